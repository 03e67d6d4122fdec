//! What the settings say of the matchmaker's routes.

use netconform_protocols::Dialect;
use serde_json::Value;

pub struct Routes {
    pub is_rebirth: bool,
    pub regions: Value,
    file_route: String,
    upload_method: String,
    create_method: String,
}

impl Routes {
    pub fn new(dialect: &Dialect) -> Self {
        let text = |name| dialect.settings.text(name).to_owned();
        Self {
            is_rebirth: dialect.profile == "rebirth",
            regions: dialect.settings.data("regions"),
            file_route: text("file_route"),
            upload_method: text("upload_method"),
            create_method: text("create_method"),
        }
    }

    /// The method that a route takes, if this dialect has the route.
    pub fn method_of(&self, route: &str, path: &str) -> Option<&str> {
        // The game itself uses the short form, so both dialects serve it.
        let is_short = path.starts_with("/file/");
        Some(match route {
            "upload" | "download" if !is_short && !path.starts_with(&self.file_route) => return None,
            "host_private" | "invite" | "queue_info" if !self.is_rebirth => return None,
            "upload" if is_short && self.file_route != "/file" => "POST",
            "upload" => &self.upload_method,
            "create" => &self.create_method,
            "regions" | "get_match" | "download" | "queue_info" => "GET",
            "close" | "kill" | "quit" => "PUT",
            "remove_user" => "DELETE",
            _ => "POST",
        })
    }
}
