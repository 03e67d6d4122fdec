//! `adapters CRATE PROFILE`. It is an example, so that `cargo install --git` finds only netconform's binary.

use std::env;
use std::error::Error;
use std::time::Duration;

use serde_json::{Value, json};

const TIMEOUT: Duration = Duration::from_secs(2);

type Result<T> = std::result::Result<T, Box<dyn Error>>;

enum Client {
    Rcon(rcon::Connection<tokio::net::TcpStream>),
    Factorio(factorio_rcon::RconClient),
    Minecraft(minecraft_client_rs::Client),
}

impl Client {
    async fn log_in(library: &str, profile: &str) -> Result<Self> {
        let address = format!("{}:{}", env::var("NETCONFORM_HOST")?, env::var("NETCONFORM_PORT")?);
        let password = env::var("NETCONFORM_PASSWORD")?;
        Ok(match library {
            "rcon" => {
                let builder = rcon::Connection::<tokio::net::TcpStream>::builder()
                    .enable_minecraft_quirks(profile == "minecraft")
                    .enable_factorio_quirks(profile == "factorio");
                Self::Rcon(builder.connect(address, &password).await?)
            }
            "factorio-rcon" => {
                let mut client = factorio_rcon::RconClient::connect(address, &password).await?;
                client.set_timeout(TIMEOUT);
                Self::Factorio(client)
            }
            _ => {
                let mut client = minecraft_client_rs::Client::new(address)?;
                client.authenticate(password)?;
                Self::Minecraft(client)
            }
        })
    }

    async fn run(&mut self, command: &str) -> Result<String> {
        Ok(match self {
            Self::Rcon(client) => client.cmd(command).await?,
            Self::Factorio(client) => client.execute(command).await?,
            Self::Minecraft(client) => client.send_command(command.to_owned())?.body,
        })
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let (arguments, mut client): (Vec<_>, _) = (env::args().collect(), None);
    for line in std::io::stdin().lines() {
        let operation: Value = serde_json::from_str(&line?)?;
        let outcome = match (operation["op"].as_str(), &mut client) {
            (Some("login"), _) => Client::log_in(&arguments[1], &arguments[2])
                .await
                .map(|new| client = Some(new))
                .map(|()| None),
            (Some("command"), Some(client)) => {
                client.run(operation["text"].as_str().unwrap_or("")).await.map(Some)
            }
            _ => {
                println!("{}", json!({"unsupported": true}));
                continue;
            }
        };
        match outcome {
            Ok(value) => println!("{}", json!({"ok": true, "value": value})),
            Err(error) => println!("{}", json!({"ok": false, "error": error.to_string()})),
        }
    }
    Ok(())
}
