//! Which bodies each side sends on each transport: by the document, and by the real programs.

use super::body::Form;
use super::body::Word::{self, Fixed, Integer, Json, Literal, Number, Player, Prefixed, Text, Token};
use crate::Side;

type Words = &'static [(&'static str, Word)];

const fn form(kind: &'static str, action: &'static str, fields: Words) -> Form {
    Form { kind, action, fields }
}

pub(super) fn of(is_documented: bool, is_udp: bool, from: Side) -> &'static [Form] {
    match (is_documented, is_udp, from) {
        (true, false, Side::Client) => DOCUMENTED_REQUESTS,
        (true, false, Side::Server) => DOCUMENTED_REPLIES,
        (true, true, Side::Client) => DOCUMENTED_INPUTS,
        (true, true, Side::Server) => DOCUMENTED_BROADCAST,
        (false, false, Side::Client) => REAL_REQUESTS,
        (false, false, Side::Server) => REAL_REPLIES,
        (false, true, Side::Client) => REAL_INPUTS,
        (false, true, Side::Server) => REAL_BROADCAST,
    }
}

const PING: Form = form("ping", "PING", &[]);
const PONG: Form = form("pong", "PONG", &[]);

const PLAYER: Words = &[("player", Player)];
const SEAT: Words = &[("port", Integer), ("player", Player)];
/// A sprite is all of this but the first.
const TEXT: Words = &[
    ("text", Text),
    ("id", Integer),
    ("x", Number),
    ("y", Number),
    ("asset", Token),
    ("rotation", Number),
    ("scale_x", Number),
    ("scale_y", Number),
    ("config", Token),
    ("object", Token),
];

static DOCUMENTED_REQUESTS: &[Form] = &[
    form("connect", "CONNECT", &[("name", Text)]),
    form("create", "CREATE", &[]),
    form("list_request", "LIST", &[]),
    form("join", "JOIN", SEAT),
    form("quit", "QUIT", PLAYER),
    PING,
    PONG,
];
static DOCUMENTED_REPLIES: &[Form] = &[
    form("created", "OK", &[("port", Integer), ("id", Integer)]),
    form("ok", "OK", &[("text", Text)]),
    form("ko", "KO", &[("text", Text)]),
    form("listing", "LIST", &[("instances", Json)]),
    form("joined", "JOINED", SEAT),
    PING,
    PONG,
];
static DOCUMENTED_INPUTS: &[Form] = &[
    form("ready", "READY", PLAYER),
    form("left", "LEFT", PLAYER),
    form("right", "RIGHT", PLAYER),
    form("up", "UP", PLAYER),
    form("down", "DOWN", PLAYER),
    form("space", "SPACE", PLAYER),
    form("key", "KEY", &[("key", Token), ("player", Player)]),
    form("quit", "QUIT", PLAYER),
    PING,
    PONG,
];
static DOCUMENTED_BROADCAST: &[Form] = &[
    form("sprite", "SPRITE", TEXT.split_at(1).1),
    form("start", "START", &[]),
    form("text", "TEXT", TEXT),
    form("dead", "DEAD", &[("id", Integer)]),
    form("sound", "SOUND", &[("sound", Token)]),
    PING,
    PONG,
];

const PREFIXED: Words = &[("player", Prefixed)];
const ETEXT: Words = &[
    ("etext", Literal),
    ("id", Integer),
    ("x", Fixed),
    ("y", Fixed),
    ("text", Text),
    ("size_px", Fixed),
    ("color", Token),
];
const ESOUND: Words = &[("esound", Literal), ("id", Integer), ("sound", Token)];
const ECREATE: Words = &[
    ("ecreate", Literal),
    ("id", Integer),
    ("x", Fixed),
    ("y", Fixed),
    ("asset", Token),
    ("scale_x", Fixed),
    ("scale_y", Fixed),
    ("config", Token),
    ("object", Token),
    ("speed", Fixed),
    ("direction", Token),
    ("damage", Integer),
];

static REAL_REQUESTS: &[Form] = &[
    form("create", "CREATE", &[("game", Token)]),
    form("list_request", "LIST", &[]),
    form("join", "JOIN", &[("port", Integer)]),
    form("quit", "QUIT", &[("host", Token), ("port", Integer)]),
];
static REAL_REPLIES: &[Form] = &[
    form("joined", "JOINED", &[("player", Integer), ("port", Integer)]),
    form(
        "listing",
        "LIST",
        &[
            ("name", Token),
            ("game", Token),
            ("players", Integer),
            ("max_players", Integer),
            ("port", Integer),
            ("id", Integer),
        ],
    ),
];
static REAL_INPUTS: &[Form] = &[
    form("hello", "JOIN", &[("text", Text)]),
    form("ready", "READY", &[]),
    form("left", "LEFT", PREFIXED),
    form("right", "RIGHT", PREFIXED),
    form("up", "UP", PREFIXED),
    form("down", "DOWN", PREFIXED),
    form("space", "SPACE", PREFIXED),
    form("flip", "FLIP", PREFIXED),
    form("key", "KEY", &[("key", Token), ("player", Prefixed)]),
    form("dead", "DEAD", &[("id", Integer)]),
    form("check", "CHECK", &[]),
    PING,
    PONG,
];
static REAL_BROADCAST: &[Form] = &[
    form("emove", "SPRITE", &[("emove", Literal), ("id", Integer), ("x", Fixed), ("y", Fixed)]),
    form("ecreate", "SPRITE", ECREATE),
    form("edead", "SPRITE", &[("edead", Literal), ("id", Integer)]),
    form("eflip", "FLIP", &[("eflip", Literal), ("id", Integer)]),
    form("etext", "TEXT", ETEXT),
    form("esound", "SOUND", ESOUND),
    form("greeting", "JOINED", &[("title", Text), ("width", Integer), ("height", Integer)]),
    form("count", "CHECK", &[("entities", Integer)]),
    form("reset", "RESET", &[]),
    // A snapshot puts everything under SPRITE.
    form("eflip", "SPRITE", &[("eflip", Literal), ("id", Integer)]),
    form("etext", "SPRITE", ETEXT),
    form("esound", "SPRITE", &[("esound", Literal), ("sound", Token)]),
    form("esound", "SPRITE", ESOUND),
    PING,
    PONG,
];
