//! All that `inspect` does. The first byte chooses the protocol.
#![no_main]

use std::sync::{Arc, LazyLock};

use netconform_harness::Watch;
use netconform_protocols::{Dialect, Overrides, Protocol};
use netconform_traffic::{Inspection, ServerPorts, Witness};

static DIALECTS: LazyLock<Vec<Arc<Dialect>>> = LazyLock::new(|| {
    Protocol::names()
        .map(|name| Dialect::new(&Protocol::built_in(name).unwrap(), None, &Overrides::default()).unwrap())
        .collect()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choice, capture @ ..] = data else { return };
    let dialect = &DIALECTS[usize::from(*choice) % DIALECTS.len()];
    let Ok(ports) = ServerPorts::detect(capture, dialect) else { return };
    let mut witness = Witness::new(dialect, false);
    Inspection::run(capture, ports, &mut witness, &mut std::io::sink(), false).unwrap();
    Watch::finish(vec![witness.watch], "capture", false, false);
});
