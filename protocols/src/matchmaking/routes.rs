//! Which route a request asks for. Whether its method suits the route is for the server to say.

use serde_json::{Map, Value};

/// A `{name}` takes one segment. The first that fits wins.
const ROUTES: [(&str, &str); 17] = [
    ("regions", "api/v1/config/MATCH_MAKING_REGIONS/raw"),
    ("join", "api/v1/queue"),
    ("cancel", "api/v1/queue/cancel"),
    ("queue_info", "api/v1/queue/info"),
    ("login", "api/v1/auth/provider/steam/login"),
    ("create", "api/v1/match/create"),
    ("get_match", "api/v1/match/{match}"),
    ("register", "api/v1/match/{match}/register"),
    ("close", "api/v1/match/{match}/Close"),
    ("kill", "api/v1/match/{match}/Kill"),
    ("quit", "api/v1/match/{match}/Quit"),
    ("remove_user", "api/v1/match/{match}/user/{user}"),
    ("upload", "api/v1/file/{version}/{seed}/{map}"),
    ("upload", "file/{version}/{seed}/{map}"),
    ("event", "metrics/matchmaking/event"),
    ("host_private", "api/matchmaking/register_private_match"),
    ("invite", "api/matchmaking/join_private_match"),
];

pub fn find(request: &Map<String, Value>) -> Option<(&'static str, Map<String, Value>)> {
    let segments = crate::http::segments(request);
    let fits = |template: &str| {
        let mut wanted = template.split('/');
        let all_fit = segments.iter().all(|segment| {
            wanted
                .next()
                .is_some_and(|part| part == segment || (part.starts_with('{') && !segment.is_empty()))
        });
        all_fit && wanted.next().is_none()
    };
    let (route, template) = ROUTES.into_iter().find(|(_, template)| fits(template))?;
    let named = template.split('/').zip(&segments).filter_map(|(part, segment)| {
        Some((part.strip_prefix('{')?.strip_suffix('}')?.into(), segment.as_ref().into()))
    });
    let route = match route {
        "join" if request.get("json").is_some_and(|json| json["checkOnly"] == true) => "poll",
        "upload" if request["method"] == "GET" || request["method"] == "HEAD" => "download",
        other => other,
    };
    Some((route, named.collect()))
}
