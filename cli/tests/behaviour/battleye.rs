//! BattlEye on real sockets, and the checksum that would tell of the password.

use crate::support::{Sandbox, one_case};

#[test]
fn both_mocks_pass_over_real_sockets() {
    let (sandbox, options) = (
        Sandbox::new(),
        "--set settle=100ms --set quiet_command=noop --strict --filter 'command/*' --filter 'bad-header/*'",
    );
    let server = "netconform mock battleye --quiet --listen {host}:{port}";
    sandbox.run(&format!("run battleye/server --spawn '{server}' {options}")).shows(0, &[" 0 skipped"]);
    let client = "netconform mock battleye --quiet --role client --target {host}:{port}";
    sandbox
        .run(&format!("run battleye/client --spawn '{client}' --jobs 4 {options}"))
        .shows(0, &[" 0 skipped"]);
}

#[test]
fn no_checksum_of_a_password_is_shown() {
    let sandbox = Sandbox::new();
    let checksum = |crc: &str| {
        let login = format!(r#"'{{"type":"login","password":"LetMeIn42"{crc}}}'"#);
        sandbox.run(&format!("encode battleye --from client {login}")).output[4..12].to_owned()
    };
    let [right, swapped] = ["", r#","crc":"big_endian""#].map(checksum);
    let steps = r#"
      - {send: {type: login, password: "${password}", crc: big_endian}, invalid: true}
      - send: {type: login, password: "${password}"}
      - wait: 1s
      - expect: {type: reply}"#;
    let mock = format!(
        "sh -c \"echo got 4245{right}ff00; exec netconform mock battleye --listen {{host}}:{{port}}\""
    );
    let ran = sandbox
        .write("s.yaml", one_case("battleye", steps))
        .run(&format!("run s.yaml --spawn '{mock}' --report json=r.json"));
    ran.shows(1, &["got 4245********ff00", "stored big-endian"]);
    for text in [ran.output.replace(' ', ""), sandbox.read("r.json")] {
        assert!(!text.contains(&right) && !text.contains(&swapped), "{text}");
    }
}
