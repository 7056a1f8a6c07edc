//! `abilium battle` as a program: its summary, its errors and its report.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::tempdir;

struct Ran {
    status: Option<i32>,
    out: String,
    err: String,
}

fn battle(folder: &Path, arguments: &str) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_abilium"));
    let ran =
        command.current_dir(folder).arg("battle").args(arguments.split(' ')).output().unwrap();
    let [out, err] = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: ran.status.code(), out, err }
}

fn json(ran: &Ran) -> Value {
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    serde_json::from_str(&ran.out).unwrap()
}

/// Runs `pack.toml`, and returns the report too.
fn reported(pack: &str, arguments: &str) -> (Ran, String) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("pack.toml"), pack).unwrap();
    let ran = battle(folder.path(), &format!("pack.toml --report out.html {arguments}"));
    (ran, fs::read_to_string(folder.path().join("out.html")).unwrap_or_default())
}

/// The text of the cells in the first row that names `name`.
fn row(page: &str, name: &str) -> Vec<String> {
    let line = page.lines().find(|line| line.contains(&format!("<bdi>{name}</bdi>"))).unwrap();
    let cells = line.split("<td>").skip(1);
    cells.map(|cell| cell.split_once("</td>").unwrap().0.to_owned()).collect()
}

const DUEL: &str = "
    death = { health = 'Health' }
    attributes.Health = { default = 100, min = 0 }
    effects.Hit = { damage = 10 }
    effects.Heal = { modifiers = [{ attribute = 'Health', add = 3 }] }
    effects.Calm = { duration = inf }
    abilities.Jab = { target = ['Hit'], self = ['Heal'] }
    templates.Boxer = { abilities = ['Jab'], effects = ['Calm', 'Calm'] }";

#[test]
fn json_has_the_figures_and_a_report_changes_none_of_the_outcome() {
    let folder = tempdir().unwrap();
    let ran = battle(folder.path(), "--entities 100 --seconds 2.5 --json");
    let plain = json(&ran);
    assert_eq!((&plain["entities"], &plain["frames"]), (&100.into(), &150.into()));
    assert!(plain["frame_ms_median"].as_f64().unwrap() <= plain["frame_ms_p99"].as_f64().unwrap());
    assert_eq!(ran.err, "", "progress is for terminals");
    let watched =
        json(&battle(folder.path(), "--entities 100 --seconds 2.5 --json --report r.html"));
    for key in ["activations", "pulses", "deaths", "refusals", "state_hash"] {
        assert!(!plain[key].is_null() && plain[key] == watched[key], "{key}");
    }
}

#[test]
fn without_seconds_it_stops_when_a_side_has_won() {
    let (ran, _) = reported(DUEL, "--entities 2");
    assert!(ran.out.starts_with("Red has won after 13.2 s.\n"), "{}", ran.out);
}

#[test]
fn a_battle_that_runs_on_gives_the_time_of_the_win() {
    let (ran, _) = reported(DUEL, "--entities 2 --seconds 20");
    assert!(ran.out.starts_with("Red has won after 13.2 s.\n"), "{}", ran.out);
}

#[test]
fn the_report_adds_up() {
    let (_, page) = reported(DUEL, "--entities 2 --seconds 5");
    assert_eq!(row(&page, "Jab"), ["100", "100.0%", "10", "10"]);
    assert_eq!(row(page.split_once("Healing by").unwrap().1, "Jab"), ["30", "100.0%", "10", "3"]);
    assert_eq!(row(&page, "Calm"), ["100.0%", "–"]);
}

#[test]
fn a_long_battle_makes_a_page_of_bounded_size() {
    let (_, page) = reported(DUEL, "--entities 2 --seconds 400");
    let line = page.lines().find(|line| line.starts_with("<polyline")).unwrap();
    assert!((200..=401).contains(&line.matches(',').count()));
}

#[test]
fn names_from_content_stay_text() {
    let pack = r#"
        death = { health = "Health" }
        attributes.Health = { default = 100, min = 0 }
        effects."<img src=x onerror=alert(1)>" = { duration = 9, period = 1, pulse.damage = 30 }
        abilities."</table><script>&lt;" = { target = ["<img src=x onerror=alert(1)>"] }
        templates.A = { team = "\"><iframe>", abilities = ["</table><script>&lt;"] }
        templates.B = { team = "</svg><iframe>", abilities = ["</table><script>&lt;"] }"#;
    let (ran, page) = reported(pack, "--entities 8");
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    for text in ["&lt;img src=x", "&lt;/table&gt;&lt;script&gt;&amp;lt;", "&quot;&gt;&lt;iframe"] {
        assert!(page.contains(text), "{text}");
    }
    for markup in ["<script", "<img", "<iframe", "<link", "href", "url(", "http:", "https:"] {
        assert!(!page.contains(markup), "{markup}");
    }
}

#[test]
fn a_pack_with_no_death_or_no_time_still_has_a_report() {
    let pack = "abilities.Wave = {}\ntemplates.Friend.abilities = ['Wave']";
    for (seconds, waves) in [(0, "0"), (2, "8")] {
        let (ran, page) = reported(pack, &format!("--entities 4 --seconds {seconds}"));
        assert!(
            ran.out.starts_with("Level after") && ran.err.contains("no [death]"),
            "{}",
            ran.err
        );
        assert_eq!(row(&page, "Wave"), [waves]);
        assert!(!page.contains("NaN") && !page.contains("inf%"));
    }
}

#[test]
fn packs_that_cannot_fight_say_why() {
    let immune = "tags = ['Warded']
        effects.Hex = { duration = 1, blocked_by = ['Warded'] }
        abilities.Wave = {}
        templates.Monk = { tags = ['Warded'], effects = ['Hex'], abilities = ['Wave'] }";
    let cases = [
        ("templates.Rock = {}", "a template with `abilities`"),
        ("templates.Rock.abilities = ['Roll']", "pack.toml:1:"),
        (immune, "template `Monk` cannot be spawned: immune"),
    ];
    for (pack, message) in cases {
        let (ran, page) = reported(pack, "--entities 4");
        assert_eq!((ran.status, &*ran.out, &*page), (Some(1), "", ""));
        assert!(ran.err.contains(message), "{}", ran.err);
    }
}

#[test]
fn wrong_calls_and_unwritable_reports_are_refused_before_the_battle() {
    let folder = tempdir().unwrap();
    let wrong = ["--entities 1", "--seconds NaN", "--seconds=-1", "--threads 0", "--report a.toml"];
    for arguments in wrong {
        assert_eq!(battle(folder.path(), arguments).status, Some(2), "{arguments}");
    }
    let ran = battle(folder.path(), "--entities 4 --report missing/out.html");
    assert_eq!((ran.status, &*ran.out), (Some(1), ""));
    assert!(ran.err.contains("cannot write missing/out.html"), "{}", ran.err);
}

const LOSSY: &str = "--clients 3 --loss 0.1 --latency 0.2";

#[test]
fn only_a_battle_with_clients_has_figures_for_the_network() {
    let folder = tempdir().unwrap();
    let plain = json(&battle(folder.path(), "--entities 16 --seconds 1 --json"));
    assert_eq!(plain.get("net"), None);
    let net =
        &json(&battle(folder.path(), &format!("--entities 16 --seconds 3 --json {LOSSY}")))["net"];
    let keys: Vec<_> = net.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["bytes_per_second", "corrected", "diverged", "largest_packet", "predicted"]);
    assert!(net["bytes_per_second"].as_f64().unwrap() > 0.0 && net["diverged"] == 0, "{net}");

    let (ran, page) = reported(DUEL, &format!("--entities 4 --seconds 3 {LOSSY}"));
    for words in
        ["3, with 10.0% loss and a round trip of 200 ms", "largest packet", "diverged     0"]
    {
        assert!(ran.out.contains(words), "{}", ran.out);
    }
    for name in ["Sent to each", "Largest packet", "Predicted", "Corrected", "Diverged"] {
        assert!(page.contains(&format!("<dt>{name}</dt>")), "{name}");
    }
}

#[test]
fn clients_agree_with_the_server_in_every_pack() {
    let packs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../packs");
    for pack in ["arena.toml --entities 12", "cards.toml --entities 12", "raid.toml --sides 1,10"] {
        let ran = battle(&packs, &format!("{pack} --seconds 6 --json {LOSSY}"));
        let net = &json(&ran)["net"];
        assert!(net["diverged"] == 0 && net["predicted"] != 0, "{pack}: {net} {}", ran.err);
    }
}

#[test]
fn a_battle_with_clients_saves_and_clients_join_a_loaded_one() {
    let folder = tempdir().unwrap();
    let run =
        |arguments: &str| json(&battle(folder.path(), &format!("{arguments} --json {LOSSY}")));
    let saved = run("--entities 16 --seconds 2 --save slot");
    let loaded = run("--load slot --seconds 0");
    assert_eq!(
        (&loaded["state_hash"], &loaded["net"]["diverged"]),
        (&saved["state_hash"], &0.into())
    );
    let net = &run("--load slot --seconds 2")["net"];
    assert!(net["diverged"] == 0 && net["predicted"] != 0, "{net}");
}

#[test]
fn bad_networks_are_refused_with_the_rule() {
    let folder = tempdir().unwrap();
    let refused = |arguments: &str, status, words| {
        let ran = battle(folder.path(), &format!("--entities 4 {arguments}"));
        assert_eq!((ran.status, &*ran.out), (Some(status), ""), "{arguments}");
        assert!(ran.err.contains(words), "{arguments}: {}", ran.err);
    };
    for clients in ["0", "-1", "4097"] {
        refused(&format!("--clients {clients}"), 2, "is not in 1..=4096");
    }
    for loss in ["1", "1.5", "-0.1", "NaN", "much"] {
        refused(&format!("--clients 1 --loss {loss}"), 2, "up to, but not including, 1");
    }
    for latency in ["-0.1", "NaN", "inf", "1e300", "100"] {
        refused(&format!("--clients 1 --latency {latency}"), 2, "a round trip of 0 to 5 seconds");
    }
    refused("--loss 0.1", 2, "--clients <N>");
    refused("--latency 0.1", 2, "--clients <N>");
    refused("--clients 5", 1, "there are 5 clients, and 4 units");
}
