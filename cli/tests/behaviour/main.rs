//! The product as its users meet it.

mod arma3;
mod baselines;
mod battleye;
mod commands;
mod hostile;
mod http;
mod load_errors;
mod matchmaking;
mod projects;
mod rcon;
mod reports;
mod rtype;
mod secrets;
mod snapshots;
mod source_rcon;
mod steps;
mod subjects;
#[path = "../support/mod.rs"]
mod support;
mod udp;
