//! Unreal's tag lists and curve tables.

use abilium_core::{CurveId, TagId};

use crate::files::utf16;
use crate::{Outcome, assert_refused, load_files, names, only_error, position, repeated};

pub fn tags(file: &str, bytes: impl AsRef<[u8]>) -> Outcome {
    let main = format!("tag_files = ['{file}', './{file}']");
    load_files(&[("main.toml", main.as_bytes()), (file, bytes.as_ref())])
}

pub fn curves(bytes: impl AsRef<[u8]>) -> Outcome {
    load_files(&[("main.toml", b"curve_files = ['c.csv', 'c.csv']"), ("c.csv", bytes.as_ref())])
}

#[test]
fn an_ini_file_gives_its_tags() {
    let text = r#"; Теги 标签
[/Script/GameplayTags.GameplayTagsSettings]
InvalidTagCharacters="\"\',"
+GameplayTagList=(Tag="Cleared")
!GameplayTagList=ClearArray
+GameplayTagList=(Tag="A.With Space",DevComment="say \"hi\", (Tag=\"No\") [x]")
GameplayTagList=(DevComment="a \\",Tag="A.+1")
  + gameplaytaglist = ( tag = A.2-handed ) ; note
+GameplayTagList=(Tag="a.WITH SPACE",DevComment="")
;+GameplayTagList=(Tag="Commented")
+GameplayTagList=(Tag="Removed")
-GameplayTagList=(Tag="Removed")
+RestrictedGameplayTagList=(bAllowNonRestrictedChildren=True,Tag="B",DevComment="")
+CommonlyReplicatedTags=Other
"#;
    let marked = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let legacy = [b"; caf\xE9\n", text.as_bytes()].concat();
    for bytes in [text.into(), utf16(&marked, u16::to_le_bytes), marked.into_bytes(), legacy] {
        let loaded = tags("Tags.INI", bytes).unwrap();
        assert_eq!(
            names::<TagId>(&loaded.catalog),
            ["A", "A.+1", "A.2-handed", "A.With Space", "B"]
        );
        assert_eq!((loaded.warnings.len(), loaded.authored.len()), (0, 0));
    }
}

#[test]
fn redirects_become_former_names() {
    let text = r#"+GameplayTagRedirects=(OldTagName="Oldest",NewTagName="Old")
+GameplayTagRedirects=(OldTagName="Old",NewTagName="New")
+GameplayTagRedirects=(OldTagName="Lost",NewTagName="Unlisted")
+GameplayTagRedirects=(OldTagName="Loop",NewTagName="Loop")
+GameplayTagRedirects=(OldTagName="New.Child",NewTagName="New")
+GameplayTagList=(Tag="New.Child")"#;
    let loaded = tags("t.ini", text).unwrap();
    let find = |name| loaded.catalog.find::<TagId>(name).map(|id| loaded.catalog.name(id));
    assert_eq!(
        [find("Oldest"), find("Old.Child"), find("Lost")],
        [Some("New"), Some("New.Child"), None]
    );
    let warned: Vec<_> = loaded.warnings.iter().map(position).collect();
    assert_eq!(warned, [("t.ini", 3, 36), ("t.ini", 4, 36), ("t.ini", 5, 36)]);
}

#[test]
fn fourteen_thousand_tags_ten_deep_load() {
    let text = repeated("+GameplayTagList=(Tag=\"A.B.C.D.E.F.G.H.I.#\")\n", 14_000);
    assert_eq!(tags("t.ini", text).unwrap().catalog.tags.len(), 14_009);
}

#[test]
fn a_tag_table_needs_only_its_tag_column() {
    let forms = [
        "---,Tag,DevComment\n0,A.B,\"x, \"\"y\"\"\nz\"\n1,C,",
        "Tag\nA.B\n\n// it's 5\" long\nC",
        "My tags\n\nsep=;\nDevComment; TAG \nx,y; \"A.B\"\n;;\n;C;;\n",
        "Tag\tNote\r\nA.B\t\r\nTag\tNote\r\nC\t\r\n",
    ];
    for text in forms {
        assert_eq!(
            names::<TagId>(&tags("t.csv", text).unwrap().catalog),
            ["A", "A.B", "C"],
            "{text}"
        );
    }
}

#[test]
fn a_bad_tag_file_names_the_cause() {
    assert_refused(tags("t.xml", ""), "`.ini` or `.csv`");
    assert_refused(tags("t.csv", "Name,Comment\nA,b"), "column named `Tag`");
    assert_refused(tags("t.csv", "Tag,Note\nA,\"open\nB,x\n"), "never closed");
    assert_refused(tags("t.ini", "+GameplayTagList=(Tag=\"Cut"), "expected `(Tag=");
    assert_refused(tags("t.ini", b"+GameplayTagList=(Tag=\"caf\xE9\")"), "save the file as UTF-8");
    assert_eq!(
        position(&only_error(tags("t.ini", "\n+GameplayTagList=(Tag=\"A..B\")"))),
        ("t.ini", 2, 24)
    );
    assert!(tags("t.ini", "[Other]\nKey=1").unwrap().warnings[0].message.contains("nothing in it"));
}

#[test]
fn a_curve_table_gives_the_same_curves_however_it_was_saved() {
    let clean = "---,1,5,20\nA.Hit,0.5,1.125,1500\nB,-2,,4";
    let forms = [
        clean.into(),
        utf16(&format!("\u{FEFF}{clean}\r\n"), u16::to_le_bytes),
        b"// a \"comment\n,1,5,20,,\n\n,,,\n\"A.Hit\",\"0.5\", \"1.125\" ,\"1,500\"\n B ,-2,,4e0\n"
            .into(),
        b"Balance, spring\n\nName;1;5;20\nA.Hit;0,5;1,125;1.500\nB;-2;;4\n".into(),
        b"Name,1,5,20\nA.Hit,\"0,5\",\"1,125\",1 500\nName,1,5,20\nB,-2,,4\n".into(),
        b"\t\t1\t5\t20\n\tA.Hit\t.5\t1.125\t1500\n\tB\t-2\t\t4\n".to_vec(),
    ];
    for bytes in forms {
        let catalog = curves(bytes).unwrap().catalog;
        assert_eq!(names::<CurveId>(&catalog), ["A.Hit", "B"]);
        assert_eq!(*catalog.curves[0].points, [(1.0, 0.5), (5.0, 1.125), (20.0, 1500.0)]);
        assert_eq!(*catalog.curves[1].points, [(1.0, -2.0), (20.0, 4.0)]);
    }
}

#[test]
fn a_bad_curve_table_names_the_cause() {
    let cases = [
        ("Name,1\nA,\"1,500\"", "may be a decimal or thousands"),
        ("Name;1\nA;1.500", "may be a decimal or thousands"),
        ("Name,1,2\nA,0,5,1,5", "no level above it"),
        ("Name,1,2\nA,1,NaN", "`NaN` is not a number"),
        ("Name,1,2\nA,1,1 2", "`1 2` is not a number"),
        ("Name,1,2\nA,1,5%", "`5%` is not a number"),
        ("Name,Low,High\nA,1,2\nB,3,4", "first row holds its levels"),
        ("Name,5,1\nA,1,2", "must rise"),
        (",1,2\n,3,4", "is empty"),
        ("Name,1\nA,1\na,2", "defined twice, first at c.csv:2"),
        ("", "header row"),
    ];
    for (text, words) in cases {
        assert_refused(curves(text), words);
    }
    let nameless = curves("Name,1\n,3\n,4").unwrap_err();
    assert_eq!(
        nameless.iter().map(|it| it.message.ends_with("is empty")).collect::<Vec<_>>(),
        [true; 2]
    );
    assert_eq!(position(&only_error(curves("N,1,2\n\n\"A \"\"x\"\"\",1, oops"))), ("c.csv", 3, 14));
}
