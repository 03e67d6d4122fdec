//! The product as its users meet it.

mod arma3;
mod battleye;
mod commands;
mod hostile;
mod http;
mod load_errors;
mod matchmaking;
mod rcon;
mod rtype;
mod secrets;
mod source_rcon;
mod steps;
mod subjects;
#[path = "../support/mod.rs"]
mod support;
mod udp;
