//! The master's filters: a run of `\key\value`, all of which must hold.

use std::net::{Ipv4Addr, SocketAddrV4};

use serde::Deserialize;
use wildmatch::WildMatch;

const MAX_FILTER_BYTES: usize = 1024;

#[derive(Deserialize)]
#[serde(default)]
pub struct Listed {
    pub address: SocketAddrV4,
    pub region: u64,
    app_id: u32,
    players: u8,
    max_players: u8,
    folder: String,
    map: String,
    name: String,
    version: String,
    tags: String,
    hidden_tags: String,
    dedicated: bool,
    secure: bool,
    linux: bool,
    password: bool,
    proxy: bool,
    white: bool,
}

impl Default for Listed {
    fn default() -> Self {
        Self {
            address: SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0),
            region: 0,
            app_id: 107_410,
            players: 0,
            max_players: 64,
            folder: "Arma3".into(),
            map: String::new(),
            name: String::new(),
            version: String::new(),
            tags: String::new(),
            hidden_tags: String::new(),
            dedicated: true,
            secure: false,
            linux: false,
            password: false,
            proxy: false,
            white: false,
        }
    }
}

impl Listed {
    /// An unknown key excludes nothing.
    fn meets(&self, (key, value): (&str, &str)) -> bool {
        let listed_in = |tags: &str, wanted: &str| tags.split(',').any(|tag| tag == wanted);
        let mut wanted = value.split(',').filter(|tag| !tag.is_empty());
        match (key, value == "1") {
            ("appid", _) => value.parse() == Ok(self.app_id),
            ("napp", _) => value.parse() != Ok(self.app_id),
            ("gamedir", _) => self.folder.eq_ignore_ascii_case(value),
            ("map", _) => self.map.eq_ignore_ascii_case(value),
            ("type", _) => self.dedicated == (value == "d"),
            ("dedicated", true) => self.dedicated,
            ("secure", true) => self.secure,
            ("linux", true) => self.linux,
            ("password", is_set) => self.password == is_set,
            ("proxy", true) => self.proxy,
            ("white", true) => self.white,
            ("empty", true) => self.players > 0,
            ("full", true) => self.players < self.max_players,
            ("noplayers", true) => self.players == 0,
            ("gametype", _) => wanted.all(|tag| listed_in(&self.tags, tag)),
            ("gamedata", _) => wanted.all(|tag| listed_in(&self.hidden_tags, tag)),
            ("gamedataor", _) => wanted.any(|tag| listed_in(&self.hidden_tags, tag)),
            ("name_match", _) => WildMatch::new_case_insensitive(value).matches(&self.name),
            ("version_match", _) => WildMatch::new(value).matches(&self.version),
            ("gameaddr", _) => value.parse() == Ok(self.address) || value.parse() == Ok(*self.address.ip()),
            _ => true,
        }
    }
}

pub struct Filter<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Filter<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let words: Vec<_> = Some(text)
            .filter(|text| text.len() <= MAX_FILTER_BYTES)?
            .trim_start_matches('\\')
            .split('\\')
            .collect();
        Some(Self(words.as_chunks().0.iter().map(|[key, value]| (*key, *value)).collect()))
    }

    pub fn collapses_hosts(&self) -> bool {
        self.0.contains(&("collapse_addr_hash", "1"))
    }

    pub fn admits(&self, server: &Listed) -> bool {
        let mut pairs = self.0.iter().copied();
        while let Some(pair @ (key, count)) = pairs.next() {
            let holds = if matches!(key, "nor" | "nand") {
                let met: Vec<_> =
                    pairs.by_ref().take(count.parse().unwrap_or(0)).map(|pair| server.meets(pair)).collect();
                if key == "nor" { !met.contains(&true) } else { met.is_empty() || met.contains(&false) }
            } else {
                server.meets(pair)
            };
            if !holds {
                return false;
            }
        }
        true
    }
}
