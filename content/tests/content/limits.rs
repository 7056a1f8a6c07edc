//! Each limit, at it and one past it.

use abilium_content::{Disk, load_text};
use abilium_core::definitions::*;
use abilium_core::diagnostic::Loaded;

use crate::{Outcome, assert_refused, load, load_files, only_error, position, repeated};

#[track_caller]
fn check(limit: usize, words: &str, attempt: impl Fn(usize) -> Outcome) {
    attempt(limit).unwrap();
    assert_refused(attempt(limit + 1), words);
}

#[test]
fn bytes_in_a_file() {
    // Trailing zero bytes are dropped, which makes a file of any size quick to read.
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), "tags = ['A']").unwrap();
    check(64 << 20, "64 MiB", |size| {
        file.as_file().set_len(size as u64).unwrap();
        abilium_content::load(file.path(), &mut Disk)
    });
    let too_much = " ".repeat((64 << 20) + 1);
    assert_refused(load_text(&too_much), "64 MiB");
    assert_refused(load_files(&[("pack.toml", too_much.as_bytes())]), "64 MiB");
}

fn check_definitions(add: impl Fn(Definitions, String) -> Definitions) {
    check(65_535, "65,535", |count| {
        Loaded::new((0..count).map(|index| format!("N{index}")).fold(Definitions::new(), &add))
    });
}

#[test]
fn definitions_of_a_kind_with_a_table() {
    check_definitions(|all, name| all.damage_type(name, DamageType::new()));
}

#[test]
fn tags_with_their_implied_parents() {
    check(65_534, "65,535", |count| {
        Loaded::new(Definitions::new().tags((0..count).map(|index| format!("P.{index}"))))
    });
}

#[test]
fn names_that_are_declared_by_being_mentioned() {
    check_definitions(|all, name| all.parameters([name]));
    check(65_535, "65,535", |count| {
        let ability = Ability::new().conditions((0..count).map(|index| format!("N{index}")));
        Loaded::new(Definitions::new().ability("A", ability))
    });
}

#[test]
fn bytes_in_a_name() {
    let places = [
        "effects.'#' = {}",
        "tags = ['#']",
        "effects.E.damage = 'param.#'",
        "effects.E.renamed_from = ['#']",
        "templates.T.team = '#'",
        "abilities.A.plan = '#'",
        "abilities.A.group = { name = '#', cooldown = 1 }",
        "profiles.P.states.S = { type = 'name', default = '#' }",
    ];
    for place in places {
        check(255, "255", |bytes| {
            load(&place.replace('#', &format!("é{}", "x".repeat(bytes - 2))))
        });
    }
}

#[test]
fn nesting_in_a_formula() {
    for (open, close) in
        [("(", ")"), ("-", ""), ("abs(1 < 2 + 3 * ", ")"), ("curve(Player.Damage, ", ")")]
    {
        check(64, "64 levels", |depth| {
            load(&format!(
                "effects.E.damage = '{}source.Mana{}'",
                open.repeat(depth),
                close.repeat(depth)
            ))
        });
    }
    assert_refused(load(&format!("effects.E.damage = '{}'", "(".repeat(100_000))), "64 levels");
}

#[test]
fn nesting_of_includes() {
    check(64, "64 levels", |depth| {
        let read = |path: &str| {
            let level: usize = path.parse().unwrap();
            Ok(if level == depth {
                "tags = []".into()
            } else {
                format!("include = ['{}']", level + 1).into()
            })
        };
        abilium_content::load("0".as_ref(), &mut abilium_content::Hosted(read))
    });
}

#[test]
fn nesting_of_toml() {
    check(64, "64 levels", |depth| {
        load(&format!("[effects.E]\nmeta = {}{}", "[".repeat(depth), "]".repeat(depth)))
    });
    assert_refused(load(&format!("effects.E.meta{} = 1", ".a".repeat(100))), "64 levels");
    let dotted = format!("{{ {}a = ", "a.".repeat(70));
    assert_refused(
        load(&format!("effects.E.meta = {}1{}", dotted.repeat(70), "}".repeat(70))),
        "64 levels",
    );
}

#[test]
fn attributes_in_a_domain() {
    for (domain, limit) in [("vital", 16), ("combat", 32), ("support", 32)] {
        check(limit, &format!("limit is {limit}"), |count| {
            load_text(&repeated(&format!("attributes.A#.domain = '{domain}'\n"), count))
        });
    }
}

#[test]
fn room_for_attributes() {
    for domain in ["vital", "combat", "support"] {
        let attempt = |room: usize, count| {
            let attributes = repeated(&format!("attributes.A#.domain = '{domain}'\n"), count);
            load_text(&format!("room.{domain} = {room}\n{attributes}"))
        };
        check(40, &format!("raise the top-level `room.{domain}`"), |count| attempt(40, count));
        check(256, "limit is 256", |count| attempt(256, count));
        check(256, "to 256, not 257", |room| attempt(room, 100));
    }
    let twice = [
        ("a.toml", &b"include = ['b.toml']\nroom.vital = 20"[..]),
        ("b.toml", b"room.combat = 40"),
    ];
    assert_refused(load_files(&twice), "`room` is defined twice");
}

#[test]
fn room_is_a_whole_number_from_the_default_to_the_most() {
    let keys = [
        ("instances", 16, 1024),
        ("abilities", 16, 256),
        ("tags", 32, 256),
        ("modified", 24, 256),
        ("groups", 8, 256),
    ];
    for (key, least, most) in keys {
        let attempt = |room: f64| load(&format!("[templates.T.room]\n{key} = {room}"));
        let rule = format!("`{key}` must be a whole number from {least} to {most}");
        check(most, &rule, |room| attempt(room as f64));
        attempt(least.into()).unwrap();
        assert_refused(attempt(f64::from(least) + 0.5), &rule);
        let error = only_error(attempt(f64::from(least) - 1.0));
        assert_eq!(position(&error), ("test.toml", 2, key.len() + 4));
    }
}

#[test]
fn what_is_given_must_fit_the_room() {
    let shared = format!(
        "tags = [{}]\n{}effects.E.duration = 1\neffects.P.duration = 1\ntemplates.Small = {{}}\n\
         templates.T.room = {{ instances = 40, abilities = 40, tags = 40 }}\n",
        repeated("'T#',", 41),
        repeated("abilities.A# = {}\n", 41),
    );
    let cases = [
        ("tags", "templates.T.tags", "'T#',"),
        ("abilities", "templates.T.abilities", "'A#',"),
        ("instances", "templates.T.effects", "'P',"),
        ("tags", "effects.I.add_tags", "'T#',"),
        ("tags", "effects.E.grant_tags", "'T#',"),
        ("abilities", "effects.E.grant_abilities", "'A#',"),
    ];
    for (key, list, item) in cases {
        check(40, &format!("limit is 40; raise the template's `room.{key}`"), |count| {
            load(&format!("{shared}{list} = [{}]", repeated(item, count)))
        });
    }
}

#[test]
fn lists_and_counts() {
    let shared = format!(
        "tags = [{}]\nabilities = {{ {} A = {{ @a }} }}\ntemplates.T = {{ @t }}\nprofiles.P.states = {{ @p }}\n\
         [attributes]\n{}[effects]\nI = {{}}\nE = {{ @e }}\n{}",
        repeated("'T#',", 33),
        repeated("A# = {},", 17),
        repeated("C#.domain = 'combat'\n", 25),
        repeated("P# = { duration = 1, grant_tags = ['T#'] }\n", 17),
    );
    let cases = [
        (16, "@e", "modifiers = [~]", "{ attribute = 'Mana', add = 1 },"),
        (8, "@e", "let = { ~ }", "L# = 1,"),
        (4, "@e", "duration = 1, triggers = [~]", "{ on = 'died', apply = 'I' },"),
        (32, "@e", "duration = 1, grant_tags = [~]", "'T#',"),
        (16, "@e", "duration = 1, grant_abilities = [~]", "'A#',"),
        (32, "@e", "duration = 1, period = 1, pulse.damage = '~ 0'", "has(source, T#) +"),
        (64, "@e", "duration = 1, period = 1, pulse.damage = '~ 0'", "param.P# +"),
        (65_535, "@e", "duration = 1, stacking.max = '~ 0'", "1+"),
        (64, "@a", "parameters = { ~ }", "P# = 1,"),
        (32, "@a", "target = [~]", "'I',"),
        (255, "@a", "charges = { recovery = 1, max = '~ 0' }", "1+"),
        (256, "@a", "area = { radius = 1, max_targets = '~ 0' }", "1+"),
        (32, "@t", "tags = [~]", "'T#',"),
        (16, "@t", "abilities = [~]", "'A#',"),
        (16, "@t", "effects = [~]", "'P#',"),
        (8, "@t", "regen = [~]", "{ attribute = 'C#', amount = 1, every = 1 },"),
        (256, "@p", "~", "S#.type = 'bool',"),
    ];
    for (limit, slot, keys, item) in cases {
        check(limit, &limit.to_string(), |count| {
            let text = shared.replace(slot, &keys.replace('~', &repeated(item, count)));
            load(&["@a", "@t", "@p", "@e"].iter().fold(text, |text, slot| text.replace(slot, "")))
        });
    }
}

#[test]
fn tags_that_effects_give_at_spawn() {
    check(32, "limit is 32", |count| {
        load(&format!(
            "tags = [{0}]\ntemplates.T = {{ tags = [{0}], effects = ['Add', 'Grant'] }}\n[effects]\n\
             Add.add_tags = ['State', 'T0']\nGrant = {{ duration = 1, grant_tags = ['Effect'] }}",
            repeated("'T#',", count - 2)
        ))
    });
}

#[test]
fn attributes_modified_at_spawn() {
    check(24, "limit is 24", |count| {
        let modifier = |index| Modifier::new(format!("C{index}")).add(1);
        let effect = |range: std::ops::Range<usize>| {
            Effect::new().duration(1).modifiers(range.map(modifier))
        };
        let combat = Attribute::new().domain(abilium_core::catalog::Domain::Combat);
        let all = (0..count).fold(Definitions::new(), |all, index| {
            all.attribute(format!("C{index}"), combat.clone())
        });
        let all = all.effect("A", effect(0..16)).effect("B", effect(16..count));
        Loaded::new(all.template("T", Template::new().effects(["A", "B"])))
    });
}

#[test]
fn values_in_a_payload() {
    check(32, "at most 32", |count| {
        let damage = repeated("has(source, T#) + ", count);
        load(&format!(
            "tags = [{}]\neffects.E.damage = '{damage} 0'\nabilities.A = {{ target = ['E'], deliver = 'host' }}",
            repeated("'T#',", 33)
        ))
    });
}

#[test]
fn long_chains_of_definitions_need_no_stack() {
    const LINKS: usize = 5000;
    let link = |all: Definitions, index: usize| {
        let (this, next) = (format!("N{index:04}"), format!("N{:04}", index + 1));
        let effect =
            Effect::new().duration(1).grant_tags([&this]).paused_by([&next]).on_expire(&next);
        all.tags([next]).effect(this, effect)
    };
    let last = Effect::new().duration("1 + has(source, N0000)");
    let all = (0..LINKS).fold(Definitions::new().tags(["N0000"]).effect("N5000", last), link);
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    let catalog =
        small_stack.spawn(move || Loaded::new(all).unwrap().catalog).unwrap().join().unwrap();
    let first = catalog.effects[0].persistent().unwrap();
    assert_eq!((usize::from(first.pause_depth), first.captures.len()), (LINKS - 1, 1));
}
