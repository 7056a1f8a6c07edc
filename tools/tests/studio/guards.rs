//! What the handler refuses.

use std::fs;

use abilium_tools::Studio;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::client::{Bench, Client, Game, HEADERS, Reply, post};

const STEP: &str = r#"{"call":"step","frames":1}"#;

fn get(path: &str, host: &str) -> String {
    format!("GET {path} HTTP/1.1\r\nHost: {host}\r\n\r\n")
}

#[test]
fn only_loopback_names_are_answered() {
    let mut bench = Bench::duel();
    for host in ["127.0.0.1", "127.0.0.1:80", "localhost:7420", "LOCALHOST", "[::1]:9", "[::1]"] {
        assert_eq!(bench.send(&get("/", host)).status, 200, "{host}");
    }
    for host in ["", "other.test", "localhost.other.test", "127.0.0.1.test:80", "localhost:x"] {
        assert_eq!(bench.send(&get("/", host)).status, 403, "{host}");
    }
    assert_eq!(bench.send("GET / HTTP/1.1\r\n\r\n").status, 403);
    assert_eq!(bench.send(&get("/", "localhost\r\nHost: other.test")).status, 400);
}

#[test]
fn nothing_that_another_site_can_send_changes_the_battle() {
    let mut bench = Bench::duel();
    for (ours, theirs, status) in [
        ("Host: 127.0.0.1:7420", "Host: other.test:7420", 403),
        ("http://127.0.0.1:7420", "http://other.test", 403),
        ("http://127.0.0.1:7420", "http://127.0.0.1:7421", 403),
        ("http://127.0.0.1:7420", "null", 403),
        ("same-origin", "cross-site", 403),
        ("same-origin", "same-site", 403),
        ("application/json", "text/plain", 415),
        ("application/json", "text/plain; application/json", 415),
        ("application/json", "application/x-www-form-urlencoded", 415),
        ("Content-Type: application/json\r\n", "", 415),
        ("POST", "GET", 405),
        ("POST", "OPTIONS", 405),
    ] {
        let reply = bench.send(&post(HEADERS, STEP).replace(ours, theirs));
        assert_eq!(reply.status, status, "{theirs}");
        assert!(!reply.head.contains("Access-Control"));
    }
    assert_eq!(bench.studio.battle().frames(), 0);
    assert_eq!(bench.send(&post(HEADERS, STEP)).status, 200);
    assert_eq!(bench.studio.battle().frames(), 1);
}

#[test]
fn the_page_is_served_whole_and_no_other_file_is() {
    let mut bench = Bench::duel();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/studio/page")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        let reply = bench.send(&get(&format!("/{name}"), "localhost"));
        if name.ends_with(".d.ts") {
            assert_eq!(reply.status, 404);
        } else {
            assert_eq!(reply.text(), fs::read_to_string(&path).unwrap(), "{name}");
        }
    }
    let pack = bench.folder.path().join("pack.toml");
    for path in ["/pack.toml", pack.to_str().unwrap(), "/../http.rs", "/%2e%2e/http.rs", "//", "*"]
    {
        assert_eq!(bench.send(&get(path, "localhost")).status, 404, "{path}");
    }
    let page = bench.send(&get("/?from=terminal", "localhost"));
    for part in ["text/html", "default-src 'none'", "frame-ancestors 'none'", "nosniff"] {
        assert!(page.head.contains(part), "{part}");
    }
    assert!(!page.head.contains("unsafe-"));
}

#[test]
fn requests_are_bounded() {
    let mut bench = Bench::duel();
    let with = |header: &str| format!("POST /call HTTP/1.1\r\n{HEADERS}{header}\r\n\r\n");
    for (request, status) in [
        (with(&format!("Cookie: {}", "x".repeat(17_000))), 431),
        (with(&["A: b"; 70].join("\r\n")), 431),
        (format!("GET /{}", "x".repeat(17_000)), 431),
        (with("Content-Length: 17000"), 413),
        (with("Content-Length: 18446744073709551615"), 413),
        (with("Content-Length: -1"), 400),
        (with("Content-Length: 2\r\nContent-Length: 3"), 400),
        (with("Transfer-Encoding: chunked"), 411),
        (with("Content-Length: 5"), 400),
        (String::new(), 400),
        ("\u{16}\u{3}\u{1}".to_owned(), 400),
    ] {
        assert_eq!(bench.send(&request).status, status, "{request:.200}");
    }
}

#[test]
fn a_malformed_call_is_told_what_is_wrong() {
    let mut bench = Bench::duel();
    let deep = "[".repeat(10_000);
    for (body, complaint) in [
        ("", "EOF"),
        (&deep, "malformed"),
        (r#"{"call":"dance"}"#, "dance"),
        (r#"{"call":"seek"}"#, "frame"),
        (r#"{"call":"seek","frame":-1}"#, "-1"),
        (r#"{"call":"speed","speed":1e9}"#, "from 0.1 to 16"),
        (r#"{"call":"edit","unit":"x","wish":{"kind":"use","ability":"Slash"}}"#, "digit"),
    ] {
        let reply = bench.send(&post(HEADERS, body));
        assert_eq!(reply.status, 400);
        assert!(reply.text().contains(complaint), "{}", reply.text());
    }
}

#[test]
fn extreme_numbers_do_no_harm() {
    let mut bench = Bench::duel();
    bench.call(json!({ "call": "step", "frames": i16::MAX }));
    bench.seek(u64::MAX);
    assert_eq!(bench.studio.battle().frames(), 60);
    bench.call(json!({ "call": "step", "frames": i16::MIN }));
    assert_eq!(bench.studio.battle().frames(), 0);
    for (from, to) in [(0.0, 0.0), (1.0, -1.0), (-1e300, 1e300)] {
        let window = json!({ "call": "map", "from": [from, from], "to": [to, to] });
        assert_eq!(bench.attempt(window).status, 200);
        bench.call(json!({ "call": "pick", "at": [from, to], "within": to }));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_request_gets_a_whole_response(damage: Vec<(prop::sample::Index, u8)>, count in 0..4usize) {
        let mut request = post(HEADERS, r#"{"call":"map","from":[0,0],"to":[9,9]}"#).into_bytes();
        damage.iter().take(count).for_each(|(at, byte)| *at.get_mut(&mut request) = *byte);
        let reply = Reply::of(&Game::empty(Studio::new()).respond(&request));
        prop_assert!(reply.status == 200 || (400..500).contains(&reply.status));
    }
}
