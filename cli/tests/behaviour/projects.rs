//! The project file, and `netconform init`.

use netconform::protocols::Protocol;

use crate::support::Sandbox;

#[test]
fn every_new_project_passes_on_the_mock() {
    for name in Protocol::names() {
        let (protocol, is_plain) =
            (Protocol::built_in(name).unwrap(), ["http", "tcp", "udp"].contains(&name));
        for (profile, role) in
            protocol.profiles().flat_map(|profile| [(profile, "server"), (profile, "client")])
        {
            let sandbox = Sandbox::new();
            sandbox.run(&format!("init {name} --role {role} --profile {profile}")).shows(0, &[]);
            sandbox.run("check scenarios").shows(0, &["1 case"]);
            // A plain protocol's mock client has nothing to say.
            if !(is_plain && role == "client") {
                sandbox.run("run scenarios --project netconform.yaml --mock").shows(0, &["1 passed"]);
            }
        }
    }
}

#[test]
fn init_names_the_real_profile_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("init arcus").shows(0, &[]);
    let project = sandbox.read("netconform.yaml");
    assert!(project.contains("profile: v2"));
    sandbox.run("run").shows(2, &["the project names no subject"]);
    sandbox.run("init rtype").shows(2, &["netconform.yaml exists already"]);
    assert_eq!(sandbox.read("netconform.yaml"), project);
    sandbox.run("check .").shows(0, &["a project of"]);
}

#[test]
fn a_project_runs_in_its_own_folder_and_shows_its_command() {
    let sandbox = Sandbox::new();
    let project = "\
suites: [source-rcon/server]
filter: command/one
spawn: netconform mock source-rcon --config game.yaml --set password=s3cr3t-word --listen {host}:{port}
settings: {command: who, output: nobody, password: s3cr3t-word}
reports: {json: out/r.json}
";
    sandbox
        .write("ci/netconform.yaml", project)
        .write("ci/game.yaml", "commands: [{name: who, output: nobody}]");
    let ran = sandbox.run("run --project ci/netconform.yaml");
    ran.shows(0, &["ci/netconform.yaml starts: netconform mock source-rcon --config game.yaml", "1 passed"]);
    assert!(!ran.output.contains("s3cr3t") && !sandbox.read("ci/out/r.json").contains("s3cr3t"));
    sandbox
        .run("run --project ci/netconform.yaml --set output=somebody --set timeout=200ms")
        .shows(1, &["--project ci/netconform.yaml"]);
}

#[test]
fn a_project_is_read_only_where_the_command_line_leaves_something_out() {
    let sandbox = Sandbox::new();
    sandbox.write("netconform.yaml", "suites: arcus/server\nprofil: v2");
    sandbox.run("run rcon/server --mock").shows(0, &[]);
    sandbox.run("run").shows(2, &["netconform.yaml:2:1", "did you mean `profile`"]);
}

#[test]
fn leave_to_disrupt_does_not_pass_to_another_target() {
    let sandbox = Sandbox::new();
    let (_mock, address) = sandbox.mock("source-rcon");
    sandbox.write(
        "netconform.yaml",
        format!("suites: source-rcon/server\nfilter: split/login/in-id\ndisruptive: true\ntarget: {address}"),
    );
    sandbox.run("run").shows(0, &["1 passed"]);
    sandbox.run(&format!("run --target {address}")).shows(4, &["add --disruptive"]);
}

#[test]
fn each_command_has_an_example_and_a_completion() {
    let sandbox = Sandbox::new();
    let completions = sandbox.run("completions bash").output;
    for command in ["run", "init", "report", "mock", "decode", "encode", "list", "check", "vectors", "schema"]
    {
        sandbox.run(&format!("{command} --help")).shows(0, &["Example", &format!("  netconform {command} ")]);
        assert!(completions.contains(&format!("netconform,{command})")));
    }
    sandbox.run("--version").shows(0, &[env!("CARGO_PKG_VERSION")]);
}
