//! The `snapshot` step.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::{Ran, Sandbox, one_case};

const FILE: &str = "snapshots/http/server/plain/only/reply.json";

fn http(sandbox: &Sandbox, reply: &str, step: &str, options: &str) -> Ran {
    sandbox.write("r.yaml", format!("rules: [{{received: {{}}, reply: {reply}}}]"));
    sandbox.write(
        "s.yaml",
        one_case("http", &format!("[{{send: {{path: /}}}}, {{expect: {{}}}}, {{snapshot: reply, {step}}}]")),
    );
    let (_mock, address) = sandbox.mock("http --rules r.yaml");
    sandbox.run(&format!("run s.yaml --target {address} {options}"))
}

#[test]
fn a_missing_or_changed_snapshot_fails_by_field_until_it_is_accepted() {
    let sandbox = Sandbox::new();
    http(&sandbox, "{json: {map: a, mods: [x]}}", "", "").shows(1, &[FILE, "is missing"]);
    assert!(!sandbox.path(FILE).exists());
    http(&sandbox, "{json: {map: a, mods: [x]}}", "", "--update-snapshots").shows(0, &["wrote the snapshot"]);
    sandbox.write(FILE, format!("\u{feff}{}", sandbox.read(FILE).replace('\n', "\r\n")));
    http(&sandbox, "{json: {map: a, mods: [x]}}", "", "").shows(0, &[]);
    http(&sandbox, "{json: {map: b, mods: [x]}}", "", "")
        .shows(1, &["field: json.map", "expected: \"a\"", "actual: \"b\""]);
    http(&sandbox, "{json: {map: a, mods: [x, y], new: 1}}", "", "")
        .shows(1, &["json.mods[1]: \"y\"; json.new: 1"]);
    http(&sandbox, "{json: {mods: [x], map: a}}", "", "").shows(1, &["hex from byte"]);
    http(sandbox.write(FILE, "{"), "{}", "", "").shows(2, &["cannot read the snapshot"]);
}

#[test]
fn ids_times_and_secrets_are_masked_and_their_types_are_not() {
    let sandbox = Sandbox::new();
    let reply = |n: u32| {
        let url = format!("/m/{n:08}-0000-4000-8000-00000000abcd");
        format!(
            "{{headers: {{set-cookie: 's=secret-{n}'}}, json: {{matchId: {n}, created_at: x{n}, url: {url}, token: tok-{n}-abc, load: {n}}}}}"
        )
    };
    http(&sandbox, &reply(4711), "mask: load", "--update-snapshots --snapshots elsewhere").shows(0, &[]);
    let kept = sandbox.read(&FILE.replace("snapshots", "elsewhere"));
    assert!(
        !kept.contains("4711")
            && !kept.contains(&hex::encode("4711"))
            && kept.contains(&hex::encode("matchId")),
        "{kept}"
    );
    http(&sandbox, &reply(22), "mask: json.load", "--snapshots elsewhere").shows(0, &[]);
    http(&sandbox, &reply(22).replace("Id: 22", "Id: x"), "mask: load", "--snapshots elsewhere")
        .shows(1, &["json.matchId"]);
    http(&sandbox, &reply(22), "keep: matchId", "--update-snapshots").shows(0, &[]);
    http(&sandbox, &reply(22).replace("Id: 22", "Id: 23"), "keep: matchId", "").shows(1, &["json.matchId"]);
}

#[test]
fn a_compressed_body_is_compared_as_what_it_holds() {
    let sandbox = Sandbox::new();
    let reply = |level, map: &str| {
        let mut packer = GzEncoder::new(Vec::new(), Compression::new(level));
        write!(packer, r#"{{"map": "{}"}}"#, map.repeat(40)).unwrap();
        format!(
            "{{headers: {{content-encoding: gzip}}, body_hex: '{}'}}",
            hex::encode(packer.finish().unwrap())
        )
    };
    http(&sandbox, &reply(0, "a"), "", "--update-snapshots").shows(0, &[]);
    http(&sandbox, &reply(9, "a"), "", "").shows(0, &[]);
    http(&sandbox, &reply(9, "b"), "", "").shows(1, &["field: json.map"]);
}

#[test]
fn each_games_changing_values_leave_a_snapshot_stable() {
    for (protocol, profile, steps) in [
        ("rtype", "upstream", "{do: host}"),
        ("arma3", "arma3", "{send: {type: players_request}}, {expect: {type: challenge}}"),
        ("matchmaking", "rebirth", "{do: login}"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("s.yaml", one_case(protocol, &format!("[{steps}, {{snapshot: a}}]")));
        let run = format!(
            "run s.yaml --profile {profile} --spawn 'netconform mock {protocol} --profile {profile} --listen {{host}}:{{port}}'"
        );
        sandbox.run(&format!("{run} --update-snapshots")).shows(0, &[]);
        sandbox.run(&run).shows(0, &[]);
    }
}

#[test]
fn a_snapshot_stays_in_its_folder_and_has_its_name_alone() {
    for (steps, cause) in
        [("{snapshot: a/../../b}", "cannot hold `/..`"), ("{snapshot: a}, {snapshot: A}", "already has")]
    {
        let scenario = one_case("arcus", &format!("[{{do: login}}, {steps}]"));
        Sandbox::new().write("s.yaml", scenario).run("check s.yaml").shows(2, &[cause]);
    }
}

#[test]
fn a_masked_field_hides_no_more_than_its_value() {
    let sandbox = Sandbox::new();
    let reply = "{headers: {set-cookie: 'sid=abcdef; HttpOnly'}, json: {key: map, up_to_date: true, token: abcd, by_id: {00000000-0000-4000-8000-000000000001: 1}}}";
    http(&sandbox, reply, "keep: kye", "--update-snapshots").shows(2, &["`keep` names `kye`"]);
    http(&sandbox, reply, "keep: key", "--update-snapshots").shows(0, &[]);
    assert!(!sandbox.read(FILE).contains("abcd"));
    http(&sandbox, &reply.replace("abcd", "wxyz").replace("0001", "0002"), "keep: key", "").shows(0, &[]);
    for (old, new) in [
        ("map", "mode"),
        ("true", "false"),
        ("token: abcd", "token: 7"),
        ("; HttpOnly", ""),
        ("sid", "other"),
    ] {
        http(&sandbox, &reply.replace(old, new), "keep: key", "").shows(1, &["differs from the snapshot"]);
    }
}
