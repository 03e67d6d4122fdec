//! The manual's examples run as shown, its generated tables are current, and the editor schema fits the loader.

mod support;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use netconform::harness::{CASE_KEYS, FILE_KEYS, STEP_KEYS, scenario_files};
use netconform::protocols::{OPERATORS, Protocol, SettingKind};
use netconform::syntax;
use netconform::transport::RULE_KEYS;
use regex::{Captures, Regex};
use serde_json::{Value, json};
use support::{Sandbox, repository};

fn pages() -> Vec<String> {
    let in_folder =
        |folder| fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let paths = ["", "docs", "docs/protocols"].into_iter().flat_map(in_folder);
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

fn is_config(block: &str) -> bool {
    block.starts_with("# config.yaml")
}

fn is_scenario_or_rules(block: &str) -> bool {
    let is_description = block.contains("\ndescribes:") || block.contains("\nextends:");
    !is_description
        && !is_config(block)
        && !block.starts_with("# netconform.yaml")
        && !block.contains("\nknown:")
        && !block.contains("\nmocks:")
}

fn editor_schema() -> Value {
    serde_json::from_str(&Sandbox::new().run("schema").output).unwrap()
}

#[test]
fn console_examples_print_what_they_show() {
    let times = Regex::new(r" *\d+ ms |in \d+\.\d+s").unwrap();
    let mut commands = 0;
    for page in pages() {
        let sandbox = Sandbox::new();
        for file in blocks(&page, "yaml") {
            sandbox.write(file.lines().next().unwrap().strip_prefix("# ").unwrap(), file);
        }
        for example in
            blocks(&page, "console").into_iter().flat_map(|block| block.split("$ netconform ").skip(1))
        {
            let (arguments, shown) = example.split_once('\n').unwrap();
            assert_eq!(
                times.replace_all(&sandbox.run(arguments).output, "…"),
                times.replace_all(shown, "…"),
                "{arguments}"
            );
            commands += 1;
        }
    }
    assert!(commands >= 10);
}

#[test]
fn the_manuals_adapter_is_the_one_that_the_interop_run_uses() {
    let read = |path| fs::read_to_string(repository().join(path)).unwrap();
    assert_eq!(blocks(&read("docs/adapters.md"), "python"), [read("examples/adapters/mcrcon_adapter.py")]);
}

#[test]
fn the_manuals_tests_are_the_ones_that_run() {
    let read = |path| fs::read_to_string(repository().join(path)).unwrap();
    let page = read("docs/mocks-in-tests.md");
    for (language, path) in [
        ("rust", "cli/examples/mock_server.rs"),
        ("python", "examples/tests/test_with_mock.py"),
        ("js", "examples/tests/mock.test.mjs"),
    ] {
        assert_eq!(blocks(&page, language), [read(path).trim_start_matches("#![cfg(test)]\n\n")]);
    }
}

#[test]
fn config_examples_load() {
    for protocol in ["rcon", "matchmaking", "rtype", "arma3", "source-rcon", "battleye"] {
        let page = fs::read_to_string(repository().join(format!("docs/protocols/{protocol}.md"))).unwrap();
        let sandbox = Sandbox::new();
        sandbox
            .write("config.yaml", blocks(&page, "yaml").into_iter().find(|block| is_config(block)).unwrap());
        sandbox.run(&format!("list {protocol}/server --config config.yaml")).shows(0, &[protocol]);
        sandbox.mock(&format!("{protocol} --config config.yaml"));
    }
}

fn settings_table(protocol: &Protocol) -> String {
    let mut table = String::from("| Setting | Profile | Default | Meaning |\n|---|---|---|---|\n");
    let mut listed = BTreeSet::new();
    for profile in protocol.profiles() {
        for (name, setting) in protocol.settings(profile).filter(|(name, _)| listed.insert(*name)) {
            let everywhere =
                protocol.profiles().all(|other| protocol.settings(other).any(|(known, _)| known == name));
            let default = match &setting.kind {
                SettingKind::Choice(choices) => format!("`{}`", choices.join("`, or `")),
                SettingKind::Data(_) if setting.default_value().to_string().len() > 20 => String::new(),
                _ => format!("`{}`", setting.default_value()).replace('"', "").replace("``", ""),
            };
            writeln!(
                table,
                "| `{name}` | {} | {default} | {} |",
                if everywhere { "all" } else { profile },
                setting.about
            )
            .unwrap();
        }
    }
    table
}

fn profiles_table(protocol: &Protocol) -> String {
    let mut table = String::from("| Profile | Its own defaults |\n|---|---|\n");
    for profile in protocol.profiles().filter(|profile| !protocol.defaults(profile).is_empty()) {
        let spelt = |(name, text): (&String, &String)| format!("`{name}={}`", text.escape_debug());
        let defaults: Vec<_> = protocol.defaults(profile).iter().map(spelt).collect();
        writeln!(table, "| `{profile}` | {} |", defaults.join(", ")).unwrap();
    }
    table
}

fn requirements_table(protocol: &Protocol) -> String {
    let mut table =
        String::from("| Id | Profile | Role | Level | Requirement | Basis |\n|---|---|---|---|---|---|\n");
    for each in protocol.requirements() {
        let profile = if each.profiles.is_empty() { "all".into() } else { each.profiles.join(", ") };
        let role = each.role.as_deref().unwrap_or("both");
        writeln!(
            table,
            "| {} | {profile} | {role} | {} | {} | {} |",
            each.id, each.level, each.text, each.basis
        )
        .unwrap();
    }
    table
}

#[test]
fn generated_tables_are_current() {
    let section = Regex::new(r"(?s)<!-- generated: (\w+) -->\n.*?<!-- end -->").unwrap();
    for name in Protocol::names() {
        let (protocol, path) =
            (Protocol::built_in(name).unwrap(), repository().join(format!("docs/protocols/{name}.md")));
        let page = fs::read_to_string(&path).unwrap();
        assert!(section.is_match(&page));
        let current = section.replace_all(&page, |found: &Captures<'_>| {
            let table = match &found[1] {
                "settings" => settings_table(&protocol),
                "profiles" => profiles_table(&protocol),
                _ => requirements_table(&protocol),
            };
            format!("<!-- generated: {} -->\n{table}<!-- end -->", &found[1])
        });
        match std::env::var_os("UPDATE_DOCS") {
            Some(_) => fs::write(path, &*current).unwrap(),
            None => assert!(current == page, "run `UPDATE_DOCS=1 cargo test --test docs`"),
        }
    }
}

#[test]
fn the_editor_schema_accepts_every_shipped_file_and_refuses_slips() {
    let validator = jsonschema::validator_for(&editor_schema()).unwrap();
    let shipped = scenario_files(&repository().join("scenarios/data"))
        .unwrap()
        .into_iter()
        .map(|path| fs::read_to_string(path).unwrap());
    let pages = pages();
    let examples =
        pages.iter().flat_map(|page| blocks(page, "yaml")).filter(|block| is_scenario_or_rules(block));
    for text in shipped.chain(examples.map(str::to_owned)) {
        let file = syntax::parse("file", &text).unwrap().to_json().unwrap();
        assert_eq!(validator.iter_errors(&file).map(|error| error.to_string()).next(), None);
    }
    for step in [
        json!({"expct": {}}),
        json!({"expect": {"a": {"$regx": ""}}}),
        json!({"wait": 5}),
        json!({"send": {}, "within": "1s"}),
    ] {
        assert!(!validator.is_valid(
            &json!({"protocol": "tcp", "tests": "server", "cases": [{"id": "a", "steps": [step]}]})
        ));
    }
}

#[test]
fn the_editor_schema_has_the_loaders_keys() {
    fn keys(schema: &Value) -> BTreeSet<&str> {
        schema["properties"].as_object().unwrap().keys().map(String::as_str).collect()
    }
    let schema = editor_schema();
    let definitions = &schema["definitions"];
    assert_eq!(keys(&schema), FILE_KEYS.into_iter().chain(["role"]).collect());
    assert_eq!(keys(&definitions["case"]), CASE_KEYS.into());
    assert_eq!(keys(&definitions["rule"]), RULE_KEYS.into());
    let in_schema: BTreeSet<_> = definitions["step"]["oneOf"].as_array().unwrap().iter().map(keys).collect();
    let in_loader = STEP_KEYS
        .map(|(action, more)| [&[action, "as", "via", "checks"], more].concat().into_iter().collect());
    assert_eq!(in_schema, in_loader.into());
    assert!(
        OPERATORS
            .iter()
            .all(|operator| definitions["pattern"].to_string().contains(&format!("\"{operator}\"")))
    );
}
