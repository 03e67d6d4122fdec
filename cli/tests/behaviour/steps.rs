//! What each step and rule means, against scripted mocks on the simulated clock.

use netconform::harness::Outcome;

use crate::support::{fails, judge, one_case, passes};

const TCP: &str = "tcp";
const DOCUMENTED: &str = "arcus";
const V2: &str = "arcus\nprofile: v2";

fn says(text: &str, more: &str) -> String {
    format!("[{{event: open, reply: {{text: \"{text}\"}}, {more}}}]")
}

#[test]
fn plain_tcp_is_cut_by_the_pattern_however_it_arrives() {
    let steps = r#"[{expect: {text: ab}}, {expect: {hex: 0x6364}}, {expect: {length: 1}}, {expect: {text: {$regex: '^f+\n$'}}}, {expect: {text: {$contains: end}}}]"#;
    for split in ["", "split: 1", "split: [3, 7]"] {
        passes(TCP, &says(r"abcdeff\nthe end", split), steps);
        fails(
            TCP,
            &says(r"abcdeff\nthe end\nmore", split),
            &steps.replace("]", ", {wait: 1s}]"),
            "left over",
        );
    }
}

#[test]
fn hex_that_looks_like_a_number_is_hex() {
    passes(
        TCP,
        "[{received: {hex: 00001234}, reply: {hex: 12e4}}]",
        "[{send: {hex: '00 00 12 34'}}, {expect: {hex: '12:E4'}}]",
    );
}

#[test]
fn a_capture_is_sent_back_and_awaited() {
    let echo = "[{event: open, reply: {text: \"t0k\\n\"}}, {received: {text: {$capture: line}}, reply: {text: '<${line}>'}}]";
    passes(
        TCP,
        echo,
        "[{expect: {text: {$capture: token}}}, {send: {text: '${token}'}}, {expect: {text: '<${token}>'}}]",
    );
}

#[test]
fn a_late_message_fails_and_the_timer_extends_the_deadline() {
    fails(TCP, &says("a", "delay: 3s"), "[{expect: {text: a}, within: 2s}]", "did not arrive within 2s");
    passes(TCP, &says("a", "delay: 3s"), "[{expect: {text: a}, within: 2s, timer: 2s}]");
}

#[test]
fn silence_is_broken_by_a_message_a_close_or_a_part_of_a_message() {
    let quiet = "[{expect: silence, for: 1s}]";
    passes(TCP, "[]", quiet);
    fails(TCP, &says("a", "delay: 900ms"), quiet, "unexpected message");
    fails(TCP, "[{event: open, delay: 900ms, then: close}]", quiet, "connection ended");
    fails(
        DOCUMENTED,
        "[{event: open, connection: 2, reply: {hex: '01'}}]",
        quiet,
        "stalled inside a message",
    );
}

#[test]
fn a_close_is_not_a_timeout_a_message_or_our_own_close() {
    passes(TCP, "[{event: open, then: reset}]", "[{expect: close}]");
    fails(TCP, "[]", "[{expect: close}]", "still open");
    fails(TCP, &says("bye", "then: close"), "[{expect: close}]", "unexpected message");
    fails(TCP, "[]", "[{close: fin}, {expect: close}]", "an earlier step closed");
    fails(TCP, "[]", "[{rules: [{event: open, then: close}]}, {expect: close}]", "connection ended");
}

#[test]
fn an_alternative_runs_its_own_steps_and_keeps_its_own_deadline() {
    let steps = "[{one_of: [[{expect: {text: a}, within: 1s}, {expect: {text: '1'}}], [{expect: {text: b}}, {expect: {text: '2'}}]]}]";
    passes(TCP, &says("a1", ""), steps);
    passes(TCP, &says("b2", "delay: 2s"), steps);
    fails(TCP, &says("b1", ""), steps, "not the one expected");
    fails(TCP, &says("a1", "delay: 2s"), steps, "unexpected message");
    fails(TCP, &says("c", ""), steps, "unexpected message");
}

#[test]
fn any_order_finds_a_fit_where_a_message_suits_two_patterns() {
    let steps = "[{any_order: [{text: {$regex: a}}, {text: {$regex: ab}}]}]";
    passes(TCP, &says(r"ab\na\n", ""), steps);
    passes(TCP, &says(r"a\nab\n", ""), steps);
    fails(TCP, &says(r"a\na\n", ""), steps, "not the one expected");
    fails(TCP, &says(r"ab\n", ""), steps, "did not arrive");
}

#[test]
fn unsolicited_messages_are_passed_over_unless_the_step_is_strict() {
    passes(V2, "[]", "[{do: handshake}, {expect: {type: instance_status}}]");
    fails(
        V2,
        "[]",
        "[{do: handshake}, {expect: {type: instance_status}, strict: true}]",
        "not the one expected",
    );
    let result =
        judge(&one_case(V2, "[{do: handshake}, {expect: {type: live_state, payload: {players: 9}}}]"), "[]");
    assert_eq!(
        (result.violations[0].field.as_deref(), result.violations[0].actual.as_deref()),
        (Some("payload.players"), Some("3"))
    );
}

#[test]
fn a_message_that_no_step_expected_fails_the_case_wherever_it_is_left() {
    fails(DOCUMENTED, "[]", "[{do: login}, {send: {type: info_request}}]", "left over");
    fails(
        DOCUMENTED,
        "[]",
        "[{do: login}, {send: {type: info_request}}, {wait: 1s}, {connect: new}]",
        "left over",
    );
    fails(
        DOCUMENTED,
        "[]",
        "[{do: login, as: a}, {send: {type: info_request}, as: a}, {do: login, as: b}]",
        "left over",
    );
}

#[test]
fn a_finding_keeps_its_level_in_any_case_and_under_any_rule() {
    let scenario = |checks: &str| {
        one_case(V2, "[{do: handshake}, {rules: [{received: {}, drop: true}]}, {wait: 1s}]")
            + "    checks: "
            + checks
    };
    let status =
        |value| format!("[{{sending: {{type: instance_status}}, patch: {{payload: {{status: {value}}}}}}}]");
    assert_eq!(judge(&scenario("ARCUS-46"), &status("x")).outcome, Outcome::Failed);
    assert_eq!(judge(&scenario("ARCUS-27"), &status("9")).outcome, Outcome::Warned);
}

#[test]
fn the_highest_cited_level_decides_the_outcome() {
    let own = "requirements: [{id: A, level: MAY, text: a}, {id: B, level: SHOULD, text: b}, {id: C, level: MUST, text: c}]\n";
    for (checks, outcome) in
        [("A", Outcome::Passed), ("[A, B]", Outcome::Warned), ("[C, B]", Outcome::Failed)]
    {
        let scenario = own.to_owned() + &one_case(TCP, &format!("[{{expect: close, checks: {checks}}}]"));
        assert_eq!(judge(&scenario, "[]").outcome, outcome);
    }
}

#[test]
fn a_message_that_a_capture_makes_invalid_is_not_sent() {
    let steps = "[{do: login}, {send: {type: info_request}}, {expect: {payload: {map: {$capture: m}}}}, {send: {type: soft_stop, payload: {timeout: '${m}'}}}]";
    fails(DOCUMENTED, "[]", steps, "cannot be sent with its captured values");
}

#[test]
fn a_list_is_one_write_and_split_makes_several() {
    let rules = "[{event: joined, then: reset, drop: true}, {event: fragment, then: reset}]";
    let both = "{do: login}, {send: [{type: allocated}, {type: allocated}]";
    passes(DOCUMENTED, rules, &format!("[{both}, split: 8}}, {{expect: {{}}}}, {{expect: {{}}}}]"));
    passes(DOCUMENTED, rules, &format!("[{both}}}, {{expect: {{}}}}, {{expect: close}}]"));
}

#[test]
fn rules_count_their_matches_and_the_first_that_applies_wins() {
    let rules = "[{received: {text: a}, skip: 1, times: 2, reply: {text: X}}, {received: {text: a}, reply: {text: y}}]";
    passes(TCP, rules, "[{send: {text: aaaa}}, {expect: {text: yXXy}}]");
}

#[test]
fn a_keep_alive_runs_for_every_actor_while_another_waits() {
    passes(V2, "[]", "[{do: handshake}, {wait: 1m}, {expect: silence, for: 1s}]");
    fails(V2, "[]", "[{do: bare-handshake}, {wait: 1m}, {expect: silence, for: 1s}]", "connection ended");
}

#[test]
fn rules_that_answer_each_other_for_ever_are_a_flood() {
    let steps = "[{rules: [{received: {text: b}, reply: {text: a}}]}, {send: {text: a}}, {expect: close}]";
    fails(TCP, "[{received: {text: a}, reply: {text: b}}]", steps, "floods");
}

#[test]
fn the_mock_game_holds_state() {
    let metadata = "{send: {type: metadata, payload: {data: [{key: map, value: dunes}]}}}";
    let changed = "{expect: {type: live_state, payload: {map: dunes}}}";
    passes(V2, "[]", &format!("[{{do: handshake}}, {metadata}, {changed}, {{do: new-session}}, {changed}]"));
    let asked = "{expect: {}}, {send: {type: info_request}}, {expect: {payload: {map: dunes}}}";
    passes(DOCUMENTED, "[]", &format!("[{{do: login}}, {metadata}, {asked}]"));
}

#[test]
fn hex_is_contained_only_as_whole_bytes() {
    let says = "[{event: open, reply: {hex: 10a0}}]";
    passes(TCP, says, "[{expect: {length: 2, hex: {$contains: A0}}}]");
    fails(TCP, says, "[{expect: {length: 2, hex: {$contains: 0a}}}]", "not the one expected");
}

#[test]
fn a_lesser_step_that_fails_does_not_pass_the_steps_after_it() {
    let steps = "[{do: handshake}, {expect: {id: 99}, checks: ARCUS-47}, {expect: close}]";
    assert_eq!(judge(&one_case(V2, steps), "[]").outcome, Outcome::Skipped);
}

#[test]
fn a_leftover_fails_a_case_of_any_level() {
    let scenario =
        one_case(DOCUMENTED, "[{do: login}, {send: {type: info_request}}]") + "    checks: ARCUS-12";
    assert_eq!(judge(&scenario, "[]").outcome, Outcome::Failed);
}

#[test]
fn a_large_message_can_be_sent_a_byte_at_a_time() {
    passes(TCP, "[]", "[{send: {text: {$repeat: x, times: 20000}}, split: 1}]");
}
