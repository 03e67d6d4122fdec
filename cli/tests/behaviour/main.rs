//! The product as its users meet it.

mod commands;
mod hostile;
mod load_errors;
mod secrets;
mod steps;
mod subjects;
#[path = "../support/mod.rs"]
mod support;
