//! A secret is hidden in the spellings that programs print it in.

use netconform_protocols::Redactor;

#[test]
fn every_common_spelling_is_hidden() {
    let redactor = Redactor::new(&[], Some("pä$$wörd"));
    for spelling in [
        "pä$$wörd",
        "Pä$$WöR",
        r"p\u00e4$$w\u00f6rd",
        r"p\xc3\xa4$$w\xc3\xb6rd",
        "p%C3%A4%24%24w%C3%B6rd",
        "70:c3:a4:24:24:77:c3:b6:72:64",
        "70, 0xc3, 0xa4, 0x24, 0x24, 0x77, 0xc3, 0xb6, 0x72, 0x64",
    ] {
        assert_eq!(
            redactor.text(&format!("<{spelling}>")),
            format!("<{}>", "*".repeat(spelling.chars().count()))
        );
    }
    assert_eq!(redactor.text("a word about passes"), "a word about passes");
}

#[test]
fn every_credential_in_the_settings_is_learned_whole() {
    let mut redactor = Redactor::new(&["cookie".into(), "key".into()], None);
    redactor.learn_settings(&serde_json::json!({"accounts": [
        {"id": "user-2", "cookie": "theme=dark9; session=s3cr3t; Path=/lobby"},
        {"headers": {"x-player": "Bearer t0ken"}},
        {"key": "alpha bravo"},
    ]}));
    assert_eq!(
        redactor.text("user-2|dark9|s3cr3t|/lobby|t0ken|alpha bravo"),
        "user-2|*****|******|/lobby|*****|***********"
    );
}

#[test]
fn a_bare_cookie_and_a_short_token_of_any_scheme_are_learned() {
    let mut redactor = Redactor::new(&["cookie".into(), "authorization".into()], None);
    redactor.learn_fields(&serde_json::json!({"cookie": "s3cr3t", "authorization": "Token t0ken"}));
    assert_eq!(redactor.text("s3cr3t|t0ken"), "******|*****");
}
