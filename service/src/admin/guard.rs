//! Who may use the admin API.

use std::net::IpAddr;

use netconform_syntax::{Error, Result};
use netconform_transport::Remote;
use serde_json::Value;
use subtle::ConstantTimeEq;

use super::Refusal;

const MIN_TOKEN_BYTES: usize = 16;

pub(super) struct Guard {
    is_loopback: bool,
    token: Option<String>,
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host
            .trim_start_matches('[')
            .trim_end_matches(']')
            .parse()
            .is_ok_and(|host: IpAddr| host.to_canonical().is_loopback())
}

impl Guard {
    pub fn new(bound: &Remote, token: Option<String>) -> Result<Self> {
        let guard =
            Self { is_loopback: is_loopback(&bound.host), token: token.filter(|token| !token.is_empty()) };
        match &guard.token {
            None if !guard.is_loopback => {
                Err(Error::new("an admin address that is not loopback needs a token")
                    .help("set NETCONFORM_ADMIN_TOKEN, and send it as `Authorization: Bearer TOKEN`"))
            }
            Some(token) if !guard.is_loopback && token.len() < MIN_TOKEN_BYTES => {
                Err(Error::new(format!("NETCONFORM_ADMIN_TOKEN needs at least {MIN_TOKEN_BYTES} characters")))
            }
            _ => Ok(guard),
        }
    }

    pub fn admit(&self, headers: &Value, is_public: bool) -> std::result::Result<(), Refusal> {
        let header = |name| headers[name].as_str();
        let host = header("host").unwrap_or_default();
        let name = host
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(host, |(name, _)| name);
        // A page can point a name of its own at 127.0.0.1. Elsewhere any name may be the right one, and the token decides.
        if self.is_loopback && !is_loopback(name) {
            return Err(Refusal::new(403, "the Host is not this machine's loopback"));
        }
        let is_own =
            |origin: &str| origin.split_once("://").is_some_and(|(_, own)| own.eq_ignore_ascii_case(host));
        let is_from_afar =
            header("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
        if !header("origin").is_none_or(is_own) || (is_from_afar && !is_public) {
            return Err(Refusal::new(403, "the request comes from a foreign origin"));
        }
        let given = header("authorization").and_then(|value| value.split_once(' '));
        let given =
            given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, token)| token);
        match self
            .token
            .as_ref()
            .is_none_or(|token| is_public || token.as_bytes().ct_eq(given.as_bytes()).into())
        {
            true => Ok(()),
            false => Err(Refusal::new(401, "send the admin token as `Authorization: Bearer TOKEN`")),
        }
    }
}
