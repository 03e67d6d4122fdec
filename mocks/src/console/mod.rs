//! What the Source RCON and BattlEye mocks share: a server's commands, and a client's operations.

mod client;
mod commands;

pub use client::{Client, Session, Step};
pub use commands::Commands;
