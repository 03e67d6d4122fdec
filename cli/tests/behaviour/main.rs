//! The product as its users meet it.

mod admin;
mod arma3;
mod baselines;
mod battleye;
mod captures;
mod commands;
mod described;
mod faults;
mod fuzz;
mod hostile;
mod http;
mod load;
mod load_errors;
mod matchmaking;
mod peer;
mod played;
mod projects;
mod proxy;
mod rcon;
mod reloading;
mod reports;
mod rtype;
mod secrets;
mod snapshots;
mod source_rcon;
mod steering;
mod steps;
mod subjects;
#[path = "../support/mod.rs"]
mod support;
mod udp;
