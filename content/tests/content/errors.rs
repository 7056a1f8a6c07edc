//! Each mistake gives one error, which names it.

use crate::{assert_refused, load};

/// Each line is some content, ` => `, and words of its one error. `;;` starts a new line.
#[track_caller]
fn check(wrap: impl Fn(&str) -> String, cases: &str) {
    for case in cases.lines().filter(|line| !line.trim().is_empty()) {
        let (text, words) = case.split_once(" => ").unwrap();
        println!("{text}");
        assert_refused(load(&wrap(&text.replace(";;", "\n"))), words);
    }
}

#[test]
fn top_level_and_attributes() {
    check(
        str::to_owned,
        r#"
        efects.A = {} => unknown key `efects`
        effects = 3 => expected a table
        attributes.MANA = {} => attribute `MANA` is defined twice, first at base.toml:8
        effects.A = {};;effects.A = {} => `A` is defined twice
        death.health = "Mana" => `death` is defined twice, first at base.toml:3
        effects."" = {} => is empty
        effects."A\u0007" = {} => control character
        tags = ["A..B"] => empty part
        tags = [{ meta = 1 }] => missing key `name`
        tags = [{ name = "A", renamed_from = ["State"] }] => already means tag `State`
        tags = [{ name = "A", meta = 1 }, { name = "a", meta = 2 }] => already has a `meta`
        effects = { A.renamed_from = ["X"], B.renamed_from = ["x"] } => already means effect `A`
        curves.C = [] => at least one point
        curves.C = [[2, 1], [2, 3]] => x must rise
        curves.C = [[1, nan]] => must be finite
        curves.C = [[1, 2, 3]] => two numbers
        attributes.A.default = nan => finite
        attributes.A.default = 99999999999999999999 => too large
        attributes.A.default = "Mana" => must be a constant
        attributes.A.default = true => expected a number
        attributes.A.min = inf => finite
        attributes.A.max = "2 * Mana" => a number or an attribute
        attributes.A.max = "A" => cycle: A -> A
        attributes = { A.formula = "B", B.min = "C", C.formula = "A" } => cycle: A -> B -> C -> A
        attributes.A.formula = "source.Mana" => own attributes
        attributes.A.formula = "random(0, 1)" => cannot use `random`
        damage_types.D.taken = "param.X" => cannot read parameters
        damage_types.D.absorbed_by = ["Health"] => cannot be in `absorbed_by`
        damage_types.D.absorbed_by = ["MaxHealth"] => is derived
        damage_types.D.absorbed_by = ["Mana", "mana"] => given twice
        "#,
    );
}

#[test]
fn death() {
    let cases = [
        ("attributes.H = {}\ndeath.health = 'H'", "needs a `min`"),
        ("attributes.H = { min = 0, domain = 'combat' }\ndeath.health = 'H'", "vital domain"),
        ("attributes.H = { min = 0, formula = 1 }\ndeath.health = 'H'", "is derived"),
        ("death = {}\neffects.E.damage = 1", "missing key `health`"),
        ("effects.E.damage = 1", "needs a `[death]`"),
    ];
    for (text, words) in cases {
        assert_refused(abilium_content::load_text(text), words);
    }
}

#[test]
fn effects() {
    check(
        |keys| {
            format!(
                "effects = {{ I = {{}}, P.duration = 1, E = {{ {keys} }} }}\nabilities.A.group = {{ name = 'G', cooldown = 1 }}"
            )
        },
        r#"
        grant_tags = ["State"] => needs a `duration`
        duration = 1, damage = 1 => is for instant effects
        duration = 1, revives = true => is for instant effects
        duration = 0 => must be positive
        duration = -inf => finite
        duration = "1 - 2" => must be positive
        duration = 1e-12 => at least one tick
        duration = 1e10 => at most 100 years
        duration = [1], grant_tags = ["State"] => expected a number or a formula
        duraton = 1, grant_tags = ["State"] => unknown key
        duration = 1, Duration = 2 => defined twice
        duration = 1, period = 1 => needs a `pulse`
        duration = 1, pulse = "I" => needs a `period`
        duration = 1, upkeep.Mana = 1 => needs a `period`
        duration = 1, pulse_on_apply = true => needs a `pulse`
        duration = 1, period = 1, pulse = "P" => needs an instant effect
        duration = 1, period = 1, pulse.blocked_by = ["State"] => no meaning in a pulse
        duration = 1, on_max.apply = "I" => needs `stacking`
        duration = 1, stacking.max = 0 => from 1 to 65535
        duration = 1, stacking.max = 1.5 => whole number
        duration = 1, stacking.by = "caster" => one of "target", "source"
        duration = 1, absorb.amount = 0 => must be positive
        duration = 1, grant_tags = ["State.Dead"] => death tag
        add_tags = ["state.dead"] => death tag
        damage_type = "Nope", damage = 1 => unknown damage type
        modifiers = [{ attribute = "Mana" }] => exactly one of
        modifiers = [{ attribute = "Mana", add = 1, set = 2 }] => exactly one of
        modifiers = [{ add = 1 }] => missing key `attribute`
        modifiers = [{ attribute = 3, add = 1 }] => expected text
        modifiers = [{ attribute = "MaxHealth", add = 1 }] => is derived
        modifiers = [{ attribute = "Mana", add = 1, live = true }] => only for a persistent
        duration = 1, modifiers = [{ attribute = "Health", add = 1 }] => cannot modify health
        duration = 1, modifiers = [{ attribute = "Vitality", add = "Health", live = true }] => cycle
        duration = 1, modifiers = [{ attribute = "Mana", add = "random(0, 1)", live = true }] => draw it in a `let`
        duration = 1, let.Armor = 1, modifiers = [{ attribute = "Mana", add = "Armor", live = true }] => both a `let`
        let = { A = "B", B = "A" } => cycle: A -> B -> A
        let = { B = "A + source.Nope", A = "1" } => unknown attribute
        let = { A = 1, a = 2 } => given twice
        cooldowns = [{ ability = "A", charges = 1 }] => has no `charges`
        cooldowns = [{ group = "G", charges = 1 }] => has no `charges`
        cooldowns = [{ group = "Nope", add = 1 }] => unknown cooldown group
        cooldowns = [{ add = 1 }] => exactly one of `ability`, `group`
        duration = 1, triggers = [{ on = "died", apply = "I", chance = 50 }] => from 0 to 1
        duration = 1, triggers = [{ on = "died", apply = "I", cooldown = -1 }] => 0 or more
        duration = 1, triggers = [{ on = "died", apply = "I", affects = "foes" }] => needs an `area`
        duration = 1, triggers = [{ on = "changed", attribute = "Mana", apply = "I", tags = ["State"] }] => has no causing effect
        duration = 1, triggers = [{ on = "hit", apply = "I" }] => expected one of
        duration = 1, period = 1, aura = { apply = "I", radius = -1 } => 0 or more
        "#,
    );
}

#[test]
fn effects_that_could_pause_themselves() {
    check(
        |keys| format!("[effects]\n{}", keys.replace('{', "{ duration = 1,")),
        r#"
        A = { grant_tags = ["State.Stunned.Hard"], paused_by = ["State"] } => A -> A
        A = { grant_tags = ["Effect"], paused_by = ["Odd"] };;B = { grant_tags = ["Odd"], paused_by = ["Effect"] } => A -> B -> A
        A = { grant_tags = ["Effect"], exclusive.group = "G" };;B = { paused_by = ["Effect"], exclusive.group = "G" } => B -> A -> B
        "#,
    );
}

#[test]
fn abilities() {
    check(
        |keys| format!("effects = {{ I = {{}}, P.duration = 1 }}\nabilities.A = {{ {keys} }}"),
        r#"
        costs.MaxHealth = 1 => is derived
        costs = { Mana = 1, mana = 2 } => given twice
        costs.Mana = "random(1, 2)" => cannot use `random`
        cast = "random(1, 2)" => cannot use `random`
        cooldown = inf => finite
        parameters.X = "source.Mana" => must be a constant
        group.name = "G" => missing key `cooldown`
        charges = { max = 255, recovery = 1e8 } => within 100 years
        charges = { max = 1, recovery = 0 } => must be positive
        channel = { duration = 1, period = 0 } => must be positive
        channel = { duration = 1, period = 1, target = ["P"] } => needs an instant effect
        target = "I" => must be a list
        target = [3] => expected a name or a table
        range = -1 => 0 or more
        allow_self = "yes" => `true` or `false`
        cast = 1, usable_while_busy = true => no `cast`
        toggle = true, self = ["I"] => needs a persistent effect
        toggle = true, self = ["Nope"] => unknown effect
        deliver = "host" => needs effects in `target`
        requires = ["source.Mana"] => expected one of < <=
        requires = ["source.Mana = 1"] => write `==`
        requires = ["source.Mana < 1 within 2"] => only with `==`
        requires = ["source.Mana == 1 within -2"] => not negative
        requires = ["random(0, 1) < 1"] => cannot use `random`
        "#,
    );
}

#[test]
fn templates() {
    let effects = r#"abilities.A = {}
        [effects]
        P = { duration = 1, grant_tags = ["State"], modifiers = [{ attribute = "Armor", add = 1 }] }
        Upkeep = { duration = 1, period = 1, upkeep.Vitality = 1 }
        Needy = { damage = "param.X" }"#;
    check(
        |keys| format!("templates.T = {{ {keys} }}\n{effects}"),
        r#"
        attributes.MaxHealth = 1 => is derived
        tags = ["State.Dead"] => death tag
        without = ["combat"], attributes.Armor = 1 => `combat` fragment
        without = ["tags"], tags = ["State"] => `tags` fragment
        without = ["abilities"], abilities = ["A"] => `abilities` fragment
        without = ["effects"], effects = ["P"] => `effects` fragment
        without = ["tags"], effects = ["P"] => `tags` fragment
        without = ["combat"], effects = ["P"] => `combat` fragment
        without = ["support"], regen = [{ attribute = "Vitality", amount = 1, every = 1 }] => `support` fragment
        without = ["support"], effects = ["Upkeep"] => `support` fragment
        without = ["vital"] => expected one of
        effects = ["Needy"] => reads a parameter
        regen = [{ attribute = "Mana", amount = 1, every = 0 }] => must be positive
        regen = [{ attribute = "Mana", amount = 1, every = 1 }, { attribute = "Mana", amount = 1, every = 2 }] => given twice
        profile = "Nope" => unknown state profile
        "#,
    );
}

#[test]
fn profiles_and_migrations() {
    check(
        str::to_owned,
        r#"
        profiles.P.version = 0 => from 1 to
        profiles.P.states.S = {} => missing key `type`
        profiles.P.states = { S.type = "bool", s.type = "bool" } => given twice
        profiles.P.states.S = { type = "bool", min = 0 } => only for `integer` and `float`
        profiles.P.states.S = { type = "bool", default = 1 } => `true` or `false`
        profiles.P.states.S = { type = "integer", default = 1.5 } => whole number
        profiles.P.states.S = { type = "integer", default = 5, max = 4 } => outside
        profiles.P.states.S = { type = "float", min = 2, max = 1 } => below `min`
        profiles.P.states.S = { type = "float", thresholds = [0, -0.0] } => given twice
        profiles.P.states.S = { type = "tag", default = "Nope" } => unknown tag
        migrations = [{ from = 1 }] => below `schema_version`
        schema_version = 2;;migrations = [{ from = 1 }, { from = 1 }] => two migrations
        schema_version = 2;;migrations = [{ from = 1, rename = { A = "C", B = "C" } }] => given twice
        schema_version = 2;;migrations = [{ from = 1, convert.A = "source.A" }] => saved attributes
        "#,
    );
}

#[test]
fn doubtful_content_loads_with_a_warning() {
    let cases = [
        ("attributes.A = { min = 2, max = 1 }", "below `min`"),
        ("effects.E = { duration = inf, on_expire = 'E' }", "never runs"),
        ("schema_version = 3\nmigrations = [{ from = 1 }]", "no migration goes on from version 2"),
        (" \n", "is empty"),
        ("attributes.A = { default = 500, formula = '10' }", "`default` does nothing"),
        ("attributes.A = { domain = 'combat', default = 5, formula = '10' }", "does nothing"),
        (
            "effects.E = { duration = 1, period = 2, pulse.damage = 1 }",
            "2 s is longer than the `duration` of 1 s",
        ),
        ("abilities.A.channel = { duration = 1, period = '1 + 1' }", "no `period` ever ends"),
        (
            "effects.E.damage = 'param.Levl'\nabilities.A = { parameters.Level = 1, target = ['E'] }",
            "nothing reads this default for `Level`, but effect `E` reads `param.Levl`",
        ),
        (
            "effects.E = { duration = 1, on_expire = 'F' }
             effects.F = { duration = 1, period = 1, pulse.damage = 'param.Levl', on_expire = 'E' }
             abilities.A = { parameters.Level = 1, self = ['E'] }",
            "effect `F` reads `param.Levl`",
        ),
        ("abilities.A = { parameters.Level = 1, cooldown = 'param.Levl' }", "the ability reads"),
    ];
    for (text, words) in cases {
        let warnings = load(text).unwrap().warnings;
        assert!(matches!(&warnings[..], [only] if only.message.contains(words)), "{warnings:?}");
    }
}

#[test]
fn content_that_only_resembles_a_mistake_gets_no_warning() {
    let cases = [
        "attributes.A = { domain = 'combat', default = 5, formula = '10' }
         templates.T.without = ['combat']",
        "effects.E = { duration = 1, period = 1, pulse.damage = 1 }",
        "effects.E = { duration = inf, period = 2, pulse.damage = 1 }",
        "effects.E = { duration = 'source.Mana', period = 2, pulse.damage = 1 }",
        "effects.E = { duration = 1, period = 2, pulse.damage = 1, pulse_on_apply = true }",
        "effects.E = { duration = 1, period = 2, pulse.damage = 1, stacking.max = 2 }",
        "abilities.A.channel = { duration = 1, period = 1 }",
        "abilities.A.parameters.Level = 1",
        "abilities.A = { parameters.Level = 1, cooldown = 'param.level * param.Charge' }",
        "abilities.A = { parameters.Level = 1, cooldown = 'param.Charge', plan = 'Combo' }",
        "parameters = ['Level']\nabilities.A = { parameters.Level = 1, cooldown = 'param.Charge' }",
        "effects.E = { duration = 1, triggers = [{ on = 'damaged', apply = 'F' }] }
         effects.F.damage = 'param.amount'
         abilities.A = { parameters.Level = 1, self = ['E'] }",
    ];
    for text in cases {
        let warnings = load(text).unwrap().warnings;
        assert!(warnings.is_empty(), "{text}: {warnings:?}");
    }
}
