//! The committed header is what cbindgen makes of the source, and its numbers follow the runtime's.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use abilium::{Code, EventKind, Queue};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

static HEADER: LazyLock<String> = LazyLock::new(|| {
    let config = cbindgen::Config::from_file(Path::new(CRATE).join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config);
    let mut header = Vec::new();
    builder.with_src(Path::new(CRATE).join("src/lib.rs")).generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
});

/// The header's numeric constants with this prefix, by the rest of their names in lower case.
fn constants(prefix: &str) -> BTreeMap<String, i64> {
    let definitions = HEADER.lines().filter_map(|line| {
        let (name, number) =
            line.strip_prefix("#define ")?.strip_prefix(prefix)?.split_once(' ')?;
        Some((name.to_lowercase(), number.parse().ok()?))
    });
    definitions.collect()
}

#[test]
fn the_header_is_not_stale() {
    let path = Path::new(CRATE).join("include/abilium.h");
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&path, &*HEADER).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == *HEADER, "run: UPDATE_HEADER=1 cargo test -p abilium-capi --test header");
}

#[test]
fn statuses_match_the_refusal_codes() {
    let constants = constants("ABILIUM_");
    for code in Code::ALL {
        let number = constants.get(code.name());
        assert_eq!(number, Some(&(*code as i64)), "add `{code}` to capi/src/status.rs");
    }
}

#[test]
fn every_event_and_queue_has_a_number() {
    let events = constants("ABILIUM_EVENT_");
    for kind in EventKind::ALL {
        assert!(events.contains_key(kind.name()), "add {kind:?} to capi/src/event_kinds.rs");
    }
    assert_eq!(constants("ABILIUM_QUEUE_OF_").len(), Queue::ALL.len());
}
