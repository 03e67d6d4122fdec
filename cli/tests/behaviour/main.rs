//! The product as its users meet it.

mod arma3;
mod commands;
mod hostile;
mod http;
mod load_errors;
mod matchmaking;
mod rcon;
mod rtype;
mod secrets;
mod steps;
mod subjects;
#[path = "../support/mod.rs"]
mod support;
mod udp;
