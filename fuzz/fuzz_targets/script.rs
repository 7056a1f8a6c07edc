//! Any text is run as a scenario. A line that fails does not stop it, so that later ones are reached.

#![no_main]

use abilium_fuzz::packs::VERSIONS;
use abilium_tools::script::{self, Options, Session};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let catalog = &VERSIONS[0];
    let options = Options { max_steps: 200, max_entities: 16, ..Options::default() };
    let verdict = script::run(catalog, (1..).zip(text.lines()), &options);
    assert!(verdict.failure.is_none_or(|failure| !failure.message.is_empty()));

    let mut session = Session::new(catalog, &options).unwrap();
    for line in text.lines() {
        if let Err(fault) = session.run(line) {
            assert!(!fault.describe(catalog).is_empty());
        }
    }
    let checked = session.runtime().check_invariants(session.world());
    checked.unwrap_or_else(|violation| panic!("{violation}"));
});
