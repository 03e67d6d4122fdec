//! The loader of scenario, rules and description files, and the showing of its errors.
#![no_main]

use std::sync::LazyLock;

use netconform_protocols::{Overrides, Redactor};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    // It would read whichever file the fuzzer happens to spell.
    if ["include", "scenarios", ".y", ".j", ".Y", ".J"].iter().any(|word| text.contains(word)) {
        return;
    }
    let path = FOLDER.path().join("scenario.yaml");
    std::fs::write(&path, text).unwrap();
    if let Err(error) = netconform_harness::check_file(&path, None, &Overrides::default()) {
        netconform_reports::load_error(&error, &Redactor::new(&["password".to_owned()], None));
    }
});
