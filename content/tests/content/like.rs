//! A definition with `like` compiles to what it would be if written out.

use crate::{Outcome, assert_refused, catalog, dump, load, load_files, only_error, position};

#[track_caller]
fn assert_same(shared: &str, inherited: &str, written_out: &str) {
    let [inherited, written_out] =
        [inherited, written_out].map(|text| dump(&catalog(&format!("{shared}\n{text}"))));
    assert_eq!(inherited, written_out);
}

const STUN: &str = "effects.Stun = { duration = 2, grant_tags = ['State.Stunned'], \
                    stacking = { max = 3, duration = 'keep' } }";

#[test]
fn own_keys_override_and_tables_merge() {
    assert_same(
        STUN,
        "effects.E = { like = 'Stun', duration = 5, stacking.duration = 'reset' }",
        "effects.E = { duration = 5, grant_tags = ['State.Stunned'], stacking.max = 3 }",
    );
    assert_same(
        "abilities.P = { toggle = false, allow_self = true, costs = { Mana = 1, Armor = 2 }, \
         meta = { icon = 'p', sound = { file = 'p', volume = 1 } } }",
        "abilities.A = { like = 'P', allow_self = false, costs.MANA = 5, meta.sound.volume = 2 }",
        "abilities.A = { costs = { Mana = 5, Armor = 2 }, \
         meta = { icon = 'p', sound = { file = 'p', volume = 2 } } }",
    );
}

#[test]
fn an_inherited_formula_reads_the_childs_lets() {
    assert_same(
        "effects.P = { duration = 4, period = 1, let.Size = 1, pulse = { damage = 'Size', heal = 1 } }",
        "effects.E = { like = 'P', let.size = 'source.Mana', pulse.heal = 2 }",
        "effects.E = { duration = 4, period = 1, let.size = 'source.Mana', \
         pulse = { damage = 'Size', heal = 2 } }",
    );
}

#[test]
fn a_list_replaces_and_an_empty_one_clears() {
    for list in ["['State.Warded']", "[]"] {
        assert_same(
            STUN,
            &format!("effects.E = {{ like = 'Stun', grant_tags = {list} }}"),
            &format!(
                "effects.E = {{ duration = 2, grant_tags = {list}, \
                 stacking = {{ max = 3, duration = 'keep' }} }}"
            ),
        );
    }
}

#[test]
fn a_name_replaces_an_entry_whole_and_a_table_merges_with_it() {
    let shared = "effects.A = {}\neffects.B = {}\n\
                  effects.P = { duration = 1, on_expire = { effect = 'A', times = 3 } }";
    assert_same(
        shared,
        "effects.E = { like = 'P', on_expire = 'B' }",
        "effects.E = { duration = 1, on_expire = 'B' }",
    );
    assert_same(
        shared,
        "effects.E = { like = 'P', on_expire.effect = 'B' }",
        "effects.E = { duration = 1, on_expire = { effect = 'B', times = 3 } }",
    );
}

#[test]
fn every_kind_can_have_a_parent() {
    for (section, keys) in [
        ("attributes", "domain = 'combat', default = 3, min = 1"),
        ("curves", "points = [[1, 2], [3, 4]], step = true"),
        ("damage_types", "taken = 'amount / 2', absorbed_by = ['Mana']"),
        ("effects", "heal = 2, when = 'target.Mana'"),
        ("abilities", "cooldown = 2, charges = { max = 2, recovery = 1 }"),
        ("templates", "attributes.Mana = 1, team = 'Red', room.instances = 20"),
        ("profiles", "version = 2, states.Level.type = 'integer'"),
    ] {
        assert_same(
            &format!("{section}.P = {{ {keys} }}"),
            &format!("{section}.C.like = 'P'"),
            &format!("{section}.C = {{ {keys} }}"),
        );
    }
}

#[test]
fn a_chain_may_be_written_in_any_order_and_any_case() {
    assert_same(
        "",
        "abilities.C = { like = ' b', range = 3 }\nabilities.A = { cooldown = 1, cast = 1 }\n\
         abilities.B = { like = 'a', cast = 2 }",
        "abilities.C = { cooldown = 1, cast = 2, range = 3 }\n\
         abilities.A = { cooldown = 1, cast = 1 }\nabilities.B = { cooldown = 1, cast = 2 }",
    );
}

#[test]
fn a_former_name_finds_the_parent_and_is_not_inherited() {
    assert_same(
        "effects.P = { duration = 2, renamed_from = ['Old'] }",
        "effects.E.like = 'Old'",
        "effects.E.duration = 2",
    );
}

fn load_with_parent(child: &str, parent: &str) -> Outcome {
    load_files(&[
        ("main.toml", b"include = ['child.toml', 'parent.toml']"),
        ("child.toml", child.as_bytes()),
        ("parent.toml", parent.as_bytes()),
    ])
}

#[test]
fn the_parent_may_be_in_a_later_file() {
    let [inherited, written_out] = ["effects.E.like = 'P'", "effects.E.duration = 2"]
        .map(|child| dump(&load_with_parent(child, "effects.P.duration = 2").unwrap().catalog));
    assert_eq!(inherited, written_out);
}

#[test]
fn a_mistake_in_a_parent_is_reported_once_where_it_is_written() {
    let children = "effects.E.like = 'P'\neffects.F.like = 'E'";
    for mistake in ["duration = 'Nope'", "duration = [1]", "duraton = 1", "stacking.max = 2"] {
        let error = only_error(load_with_parent(children, &format!("\neffects.P.{mistake}")));
        assert!(matches!(position(&error), ("parent.toml", 2, _)), "{error:?}");
    }
}

#[test]
fn a_clash_with_an_inherited_key_points_at_the_like() {
    for (parent, own) in
        [("effects.Stun.damage = 1", "duration = 1"), (STUN, "stacking.expiry = 'each'")]
    {
        let error = only_error(load(&format!("{parent}\n[effects.E]\n{own}\nlike = 'Stun'")));
        assert!(error.message.contains("inherited through `like`"), "{}", error.message);
        assert_eq!(position(&error), ("test.toml", 4, 8));
    }
    let error =
        only_error(load(&format!("{STUN}\neffects.E = {{ like = 'Stun', absorb = {{}} }}")));
    assert_eq!(error.message, "missing key `amount`");
}

#[test]
fn an_unknown_parent_is_the_only_error_of_its_descendants() {
    let error = only_error(load(&format!(
        "{STUN}\neffects.E = {{ like = 'Stnu', stacking.max = 2 }}\n\
         effects.F = {{ like = 'E', immunity = ['State'] }}"
    )));
    assert_eq!((position(&error).1, error.suggestion.as_deref()), (2, Some("Stun")));
    let other_kind = format!("{STUN}\nabilities.A = {{ like = 'Stun', charges.max = 2 }}");
    assert_refused(load(&other_kind), "unknown ability `Stun`");
}

#[test]
fn a_cycle_is_spelled_out() {
    assert_refused(load("effects.E.like = 'e'"), "cycle: E -> E");
    let three =
        "effects = { A.like = 'B', B = { like = 'C', stacking = {} }, C.like = 'A', D.like = 'B' }";
    assert_refused(load(three), "cycle: A -> B -> C -> A; one must stand alone");
}
