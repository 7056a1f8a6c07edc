//! Sample files of each imported format, in the ways that people save them.

use abilium_core::{CurveId, TagId};

use crate::files::utf16;
use crate::imports::{curves, tags};
use crate::{Outcome, assert_refused, load_files, names};

const CURVES: &str = include_str!("../samples/curves.csv");

/// The text as editors and spreadsheets leave it.
fn as_saved(name: &str, text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let mut forms = vec![text.to_owned(), format!("\n\n{text}\n\n"), text.trim_end().to_owned()];
    if name.ends_with("csv") {
        forms.extend([text.replace(',', ";"), text.replace(',', "\t"), text.replace('\n', ",,\n")]);
        forms.extend(
            ["Balance", "Balance,2031", "Patch,2,spring"].map(|title| format!("{title}\n{text}")),
        );
    }
    forms.push(text.replace("Tag", "tag").replace("Name", "NAME"));
    let encoded = [utf16(&windows, u16::to_le_bytes), windows.into_bytes()];
    forms.into_iter().map(String::into_bytes).chain(encoded).collect()
}

fn with_curve_files(list: &str, file: &str, bytes: &[u8]) -> Outcome {
    load_files(&[("main.toml", format!("curve_files = [{list}]").as_bytes()), (file, bytes)])
}

#[test]
fn every_form_of_a_tag_list_gives_the_same_tags() {
    let samples = [
        ("tags.ini", include_str!("../samples/tags.ini")),
        ("tags.csv", include_str!("../samples/tags.csv")),
        ("tags.json", include_str!("../samples/tags.json")),
    ];
    for (name, bytes) in samples
        .iter()
        .flat_map(|(name, text)| as_saved(name, text).into_iter().map(move |it| (name, it)))
    {
        let (shown, loaded) = (String::from_utf8_lossy(&bytes), tags(name, &bytes).unwrap());
        assert_eq!(
            names::<TagId>(&loaded.catalog),
            ["Move", "Move.Dash", "State", "State.Rooted"],
            "{shown}"
        );
        assert!(loaded.warnings.is_empty(), "{shown}");
    }
}

#[test]
fn every_form_of_a_curve_table_gives_the_same_curves() {
    for (name, text) in [("c.csv", CURVES), ("c.json", include_str!("../samples/curves.json"))] {
        for bytes in as_saved(name, text) {
            let shown = String::from_utf8_lossy(&bytes);
            let loaded = with_curve_files(&format!("'{name}'"), name, &bytes).expect(&shown);
            assert_eq!(names::<CurveId>(&loaded.catalog), ["Health", "Range"], "{shown}");
            assert_eq!(
                *loaded.catalog.curves[0].points,
                [(1.0, 80.0), (5.0, 140.5), (10.0, 300.0)]
            );
            assert_eq!(*loaded.catalog.curves[1].points, [(1.0, 4.0), (2.0, 6.0)], "{shown}");
            assert!(loaded.warnings.is_empty(), "{shown}");
        }
    }
}

#[test]
fn a_table_can_have_a_prefix_and_steps() {
    let list =
        "{ path = 'c.csv', prefix = 'Mage' }, { path = 'c.csv', prefix = 'Thief', step = true }";
    let catalog = with_curve_files(list, "c.csv", CURVES.as_bytes()).unwrap().catalog;
    assert_eq!(
        names::<CurveId>(&catalog),
        ["Mage.Health", "Mage.Range", "Thief.Health", "Thief.Range"]
    );
    assert_eq!([1, 3].map(|at| catalog.curves[at].at(1.5)), [5.0, 4.0]);
    assert_eq!([0.0, 2.0 - 2e-16, 9.0].map(|x| catalog.curves[3].at(x)), [4.0, 6.0, 6.0]);
    assert_refused(curves("---,1\nA,1\n---,1\nA,2"), "prefix = ");
}

#[test]
fn what_cannot_be_read_right_is_named() {
    let warning = |outcome: Outcome| outcome.unwrap().warnings.remove(0).message;
    assert!(warning(curves("---,1,5,10\nA,1,2")).contains("shorter than its header"));
    let reference = "+GameplayTagTableList=/Game/Moves.Moves\n+GameplayTagList=(Tag=\"A\")";
    assert!(warning(tags("t.ini", reference)).contains("`/Game/Moves.Moves`"));
    let cases = [
        ("{}", "a list with an object"),
        ("[1]", "must be an object"),
        (r#"[{"1": 2}]"#, "needs a `Name`"),
        (r#"[{"Name": "A", "Low": 2}]"#, "`Low` of `A` is not a level"),
        (r#"[{"Name": "A", "1": "x"}]"#, "no number at 1"),
    ];
    for (text, words) in cases {
        assert_refused(with_curve_files("'c.json'", "c.json", text.as_bytes()), words);
    }
}
