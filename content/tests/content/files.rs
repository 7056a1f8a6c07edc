//! Files, folders, includes and the ways in which people save them.

use std::fs;

use abilium_content::Disk;
use abilium_core::EffectId;

use crate::{EVERY_KEY, assert_refused, dump, load_files, names, only_error, position};

pub fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn a_file_gives_the_same_catalog_however_it_was_saved() {
    let clean = dump(&abilium_content::load_text(EVERY_KEY).unwrap().catalog);
    let marked = format!("\u{FEFF}{}", EVERY_KEY.replace('\n', "\r\n"));
    let retyped = [
        ("duration = 8", "Duration = \" 8 \""),
        ("[effects.Hit]", "[ EFFECTS . \" Hit \" ]"),
        ("\"pandemic\"", "\" Pandemic\""),
        ("revives = true", "revives = \"True\""),
        ("max = 3,", "max = \"3\","),
        ("[[1, 25]", "[[\"1\", \"25\"]"),
        ("max = \"MaxHealth\"", "max = \"maxhealth \""),
        ("self = [\"Burning\"]", "self = [\"\tBURNING\"]"),
    ];
    let retyped = retyped.iter().fold(EVERY_KEY.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    });
    let forms = [
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(EVERY_KEY, u16::to_le_bytes),
        EVERY_KEY.replace('\n', "\r").into_bytes(),
        [b"# caf\xE9\n", EVERY_KEY.as_bytes()].concat(),
        retyped.into_bytes(),
    ];
    for bytes in forms {
        assert_eq!(dump(&load_files(&[("pack.toml", &bytes)]).unwrap().catalog), clean);
    }
}

#[test]
fn what_is_not_text_is_named() {
    let cases: [(&[u8], &str); 4] = [
        (b"tags = ['caf\xE9']", "save the file as UTF-8"),
        (b"\xFF\xFE\0\0a\0\0\0", "UTF-32"),
        (b"PK\x03\x04", "workbook"),
        (b"ab\0cd", "binary"),
    ];
    for (bytes, words) in cases {
        assert_refused(load_files(&[("pack.toml", bytes)]), words);
    }
}

#[test]
fn each_include_is_read_once_relative_to_its_file() {
    let loaded = load_files(&[
        ("a/main.toml", b"include = ['sub\\x.toml', './sub/../../y.toml']\neffects.Main = {}"),
        ("a/sub/x.toml", b"include = ['../../y.toml', '../main.toml']\neffects.X = {}"),
        ("y.toml", b"effects.Y = {}\n[scenarios]\nignored = 3"),
    ]);
    assert_eq!(names::<EffectId>(&loaded.unwrap().catalog), ["Main", "X", "Y"]);
}

#[test]
fn a_missing_include_is_the_only_error() {
    let error = only_error(load_files(&[(
        "main.toml",
        b"include = ['gone.toml']\nabilities.A.self = ['InThere']",
    )]));
    assert_eq!(position(&error), ("main.toml", 1, 12));
    assert_refused(abilium_content::load_text("include = ['x.toml']"), "load it from a path");
}

#[test]
fn a_folder_is_merged() {
    let folder = tempfile::tempdir().unwrap();
    let load = || abilium_content::load(folder.path(), &mut Disk);
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    assert_refused(load(), "no `.toml` file");
    write("a.toml", "include = ['shared.TOML']\neffects.A = {}");
    write("shared.TOML", "effects.B = {}");
    write("._a.toml", "\0\0");
    write("notes.txt", "not content");
    assert_eq!(names::<EffectId>(&load().unwrap().catalog), ["A", "B"]);
    write("c.toml", "include = ['sharde.toml']");
    assert_eq!(only_error(load()).suggestion.as_deref(), Some("shared.TOML"));
}

#[test]
fn scripts_know_their_lines_in_the_file() {
    let text = "include = ['unread.toml']\r\n[scenarios]\r\nz = \"\"\"\r\none\r\n\r\ntwo \\\r\n  more\r\nthree\"\"\"\r\na = \"x\\ny\"";
    let scripts = abilium_content::scripts_in_text(text).unwrap();
    let lines = |index: usize| {
        scripts[index].lines.iter().map(|(line, text)| (*line, text.as_str())).collect::<Vec<_>>()
    };
    assert_eq!((scripts[0].name.as_str(), scripts[0].line), ("z", 3));
    assert_eq!(lines(0), [(4, "one"), (5, ""), (6, "two more"), (8, "three")]);
    assert_eq!(lines(1), [(9, "x"), (9, "y")]);
    let errors = abilium_content::scripts_in_text("scenarios.a = 3").unwrap_err();
    assert!(errors[0].message.contains("a script in quotes"));
}
