//! The master server: a fixed list, filtered and paged.

use std::collections::HashSet;
use std::net::SocketAddrV4;
use std::sync::Arc;
use std::time::Duration;

use netconform_protocols::{Dialect, Settings};
use netconform_syntax::{Error, Result};
use netconform_transport::{Action, ConnectionId, Input, Machine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::filter::{Filter, Listed};

const EVERYWHERE: u64 = 0xff;

pub struct Master {
    /// By address.
    servers: Vec<Listed>,
    page_size: usize,
    /// The sockets whose cursor counts. Any other starts from the top.
    paging: HashSet<ConnectionId>,
}

impl Master {
    pub fn new(settings: &Settings) -> Result<Self> {
        let unfit = |problem: String| Error::new(format!("setting `servers`: {problem}"));
        let read = |server: &Value| {
            let listed = Listed::deserialize(server).ok().filter(|listed| listed.address.port() != 0);
            listed.ok_or_else(|| unfit(format!("{} is no IPv4 address and port", server["address"])))
        };
        let mut servers =
            settings.data::<Vec<Value>>("servers").iter().map(read).collect::<Result<Vec<_>>>()?;
        servers.sort_by_key(|server| server.address);
        if let Some([twice, _]) = servers.array_windows().find(|[left, right]| left.address == right.address)
        {
            return Err(unfit(format!("{} is listed twice", twice.address)));
        }
        Ok(Self { servers, page_size: settings.integer("page_size") as usize, paging: HashSet::new() })
    }

    fn page(&self, request: &Value, after: Option<SocketAddrV4>) -> Option<Value> {
        let (filter, region) = (Filter::parse(request["filter"].as_str()?)?, request["region"].as_u64()?);
        let mut hosts = HashSet::new();
        let selected = self.servers.iter().filter(|server| {
            (region == EVERYWHERE || region == server.region)
                && filter.admits(server)
                && (!filter.collapses_hosts() || hosts.insert(*server.address.ip()))
        });
        let rest = selected.map(|server| server.address).filter(|address| Some(*address) > after);
        let page: Vec<_> = rest.take(self.page_size).collect();
        // The zero entry takes a place too, so after a full page it comes alone.
        Some(json!({"type": "server_list", "last": page.len() < self.page_size, "servers": page}))
    }
}

impl Machine for Master {
    fn handle(&mut self, input: Input<'_>, _: Duration, actions: &mut Vec<Action>) {
        match input {
            Input::Message(id, request)
                if request.findings.is_empty() && request.kind() == Some("list_request") =>
            {
                let is_new = self.paging.insert(id);
                let after =
                    request.value["after"].as_str().and_then(|after| after.parse().ok()).filter(|_| !is_new);
                actions.extend(self.page(&request.value, after).map(|page| Action::Send(id, page)));
            }
            Input::Closed(id) => _ = self.paging.remove(&id),
            _ => {}
        }
    }

    fn reconfigure(&mut self, dialect: &Arc<Dialect>, _: Duration, _: &mut Vec<Action>) -> Result<()> {
        let new = Self::new(&dialect.settings)?;
        *self = Self { paging: std::mem::take(&mut self.paging), ..new };
        Ok(())
    }

    fn deadline(&self) -> Option<Duration> {
        None
    }
}
