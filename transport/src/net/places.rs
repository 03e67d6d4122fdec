//! Reads the addresses that a user gives for a protocol's endpoints.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use netconform_protocols::Protocol;
use netconform_syntax::{Error, Result};

use crate::{Remote, Trust};

type Places = Vec<(String, Remote)>;

/// Reads each `[NAME=]HOST:PORT` or `[NAME=]URL`. With neither a name nor a scheme, it is for the first endpoint.
pub fn places(given: &[String], protocol: &Protocol, authority: Option<&Path>) -> Result<Places> {
    let endpoints = protocol.endpoints();
    let mut places = Places::new();
    for text in given {
        if text.contains(['@', '?']) {
            return Err(Error::new("an address holds no credentials and no query")
                .help("use --set password=… or NETCONFORM_PASSWORD"));
        }
        let named = text.split_once('=').filter(|(name, _)| !name.contains([':', '/']));
        let (name, rest) = named.map_or((None, text.as_str()), |(name, rest)| (Some(name), rest));
        let (scheme, rest) =
            rest.split_once("://").map_or((None, rest), |(scheme, rest)| (Some(scheme), rest));
        let implied = scheme.map(|scheme| if scheme == "https" { "http" } else { scheme });
        let name = name.or(implied).unwrap_or(&endpoints[0]);
        if let Some(unknown) =
            [name].into_iter().chain(implied).find(|name| endpoints.iter().all(|known| known != name))
        {
            return Err(Error::unknown(&format!("{} endpoint", protocol.name), unknown, endpoints));
        }
        if places.iter().any(|(known, _)| known == name) {
            return Err(Error::new(format!("the endpoint `{name}` is given two addresses"))
                .help("name each, as in http=127.0.0.1:8080"));
        }
        let remote = remote(rest, scheme).filter(|remote| remote.base_path.is_empty() || name == "http");
        let remote = remote.ok_or_else(|| {
            Error::new(format!("`{text}` is not an address"))
                .help("write HOST:PORT, such as 127.0.0.1:19001 or [::1]:19001, or a URL")
        })?;
        let tls = (scheme == Some("https")).then(|| Trust::new(authority)).transpose().map_err(Error::new)?;
        places.push((name.to_owned(), Remote { tls, ..remote }));
    }
    places.sort_by_key(|(name, _)| endpoints.iter().position(|known| known == name));
    Ok(places)
}

/// As `places`, for addresses to listen on.
pub fn local_places(given: &[String], protocol: &Protocol) -> Result<Places> {
    let places = places(given, protocol, None)?;
    match places.iter().any(|(_, remote)| remote.tls.is_some() || !remote.base_path.is_empty()) {
        true => Err(Error::new("--listen takes HOST:PORT, with neither TLS nor a path")),
        false => Ok(places),
    }
}

/// Where to listen for an endpoint. One that is given no address takes a free port on the first's host, or on loopback.
pub fn local_place(given: &[(String, Remote)], endpoint: &str) -> Remote {
    match (given.iter().find(|(name, _)| name == endpoint), given.first()) {
        (Some((_, own)), _) => own.clone(),
        (None, Some((_, first))) => Remote { port: 0, ..first.clone() },
        (None, None) => SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into(),
    }
}

fn remote(text: &str, scheme: Option<&str>) -> Option<Remote> {
    let (authority, path) = text.split_at(text.find('/').unwrap_or(text.len()));
    let (host, port) = match (authority.rsplit_once(':').filter(|_| !authority.ends_with(']')), scheme) {
        (Some((host, port)), _) => (host, port.parse().ok()?),
        (None, Some("http")) => (authority, 80),
        (None, Some("https")) => (authority, 443),
        (None, _) => return None,
    };
    let is_host = !host.is_empty() && (!host.contains(':') || (host.starts_with('[') && host.ends_with(']')));
    let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'#');
    (is_host && is_plain).then(|| Remote {
        host: host.to_owned(),
        port,
        base_path: path.trim_end_matches('/').to_owned(),
        tls: None,
    })
}
