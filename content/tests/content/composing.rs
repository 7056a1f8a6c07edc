//! Each likely mistake with the composing keys gives one error, on its own line, with a remedy.

use abilium_core::outline::traps;

use crate::{catalog, load, only_error, position};

/// What the mistakes name. It is sound, and each mistake goes on the line after it.
const SOUND: &str = r#"damage_types.Fire = {}
effects.Hit = { let = { Crit = 1 }, damage = 1 }
effects.Buff = { duration = 1 }
formulas.Scaled = { args = ["x"], value = "x * target.Mana" }
"#;

/// Each line stands for the `#` in `frame`. After ` => ` come words of its error or its suggestion.
#[track_caller]
pub fn check(frame: &str, cases: &str) {
    for case in cases.lines().filter(|line| !line.trim().is_empty()) {
        let (text, words) = case.trim().split_once(" => ").unwrap();
        println!("{text}");
        let error = only_error(load(&format!("{SOUND}{}", frame.replace('#', text))));
        let (file, line, _) = position(&error);
        assert_eq!((file, line), ("test.toml", SOUND.lines().count() + 1));
        let said = format!("{} <{}>", error.message, error.suggestion.unwrap_or_default());
        assert!(said.contains(words), "`{said}` does not say `{words}`");
    }
}

#[test]
fn words_in_formulas() {
    check(
        "effects.E.when = '#'",
        r#"
        target.Mana = 3 => write `==`
        target.Mana > 1 && target.Mana < 3 => join tests with `and` or `or`
        !has(target, State.Warded) => write `not`
        1 < target.Mana < 3 => comparisons do not chain
        target.Mana and => the formula ends
        target.Mana ^ 2 => `pow(x, y)`
        target.Mana ** 2 => `pow(x, y)`
        target.Mana % 2 => `mod(x, y)`
        pow(2) => takes 2 arguments, not 1
        mod(2, 0) => must be a finite number
        pick(1) => and then what to pick from
        base(Mana) => `source.Mana` or `target.Mana`
        base(param.X) => as in `base(source.Might)`
        distance => <distance()>
        distance(source, target) => takes no arguments
        hit.indx => <hit.index>
        health_lost => <param.health_lost>
        trigger.idle => only a trigger's or an intercept's `chance`
        cause.Crit => only a trigger, or an intercept
        remaining(Buff) => must be `source` or `target`
        stacks(target, Buff, me) => the third argument must be
        remaining(target, Hit) => needs a `duration`
        shield(target, Buff) => needs `absorb`
        pending(target, Buff) => needs a `pulse` with `damage`
        casting(target, State.Wardde) => <State.Warded>
        Scaled => <Scaled(x)>
        Scaled() => the call must be `Scaled(x)`
        Scalde(1) => <Scaled>
        "#,
    );
}

#[test]
fn what_pending_cannot_foresee() {
    check(
        "effects.E = { period = 1, let.Due = 'pending(target, E)', # }",
        r#"
        duration = inf, pulse.damage = 1 => needs a finite `duration`
        duration = 3, pulse.damage = "random(1, 2)" => draw it in the effect's `let`
        duration = 3, pulse.damage = 1, pulse_inputs = "live" => needs `pulse_inputs = "snapshot"`
        "#,
    );
}

#[test]
fn named_formulas() {
    check(
        "#",
        r#"
        formulas.F = "F()" => cannot call itself: F -> F
        formulas.min = 1 => give the formula another name
        formulas.SCALED = 1 => defined twice
        formulas."a b" = 1 => letters, digits and `_`
        formulas.F = { args = ["x"] } => missing key `value`
        formulas.F = { args = ["x", "X"], value = 1 } => given twice
        formulas.F = "source.Mnaa" => <Mana>
        abilities.A.range = "Scaled(2)" => cannot read the target; use `requires`
        "#,
    );
    // It is reported where it is written, and not again at each call.
    check("formulas.F = '#'\neffects.E = { damage = 'F()', heal = 'F()' }", "1 + => formula ends");
}

#[test]
fn entries() {
    let cases = r#"
        effect = "Hti" => <Hit>
        optional = true => missing key `effect`
        effect = "Hit", to = "self" => one of "target", "source"
        effect = "Hit", chance = 0.5 => the keys here are effect, optional, when
        effect = "Buff", stacks = 2 => use `times` to repeat any other
        effect = "Hit", times = -1 => from 0 to 255
        effect = "Hit", affects = "foes" => needs an `area`
        effect = "Hit", area = {} => missing key `radius`
        effect = "Hit", area.radius = "random(1, 2)" => cannot use `random`
        effect = "Hit", with = { A = 1, a = 2 } => given twice
        effect = "Hit", with.A = "overheal" => <param.overheal>
        "#;
    for frame in [
        "effects.E.then = [{ # }]",
        "effects.E = { duration = 1, period = 1, pulse.then = [{ # }] }",
        "effects.E = { duration = 1, on_expire = { # } }",
        "effects.E = { duration = 1, triggers = [{ on = 'died', apply = ['Hit', { # }] }] }",
        "abilities.A.target = [{ # }]",
    ] {
        check(frame, cases);
    }
}

#[test]
fn effects() {
    check(
        "effects.E = { # }",
        r#"
        then = "Hit" => put it in `[ ]`
        then = ["E"] => E -> E; use `times`
        duration = 1, heal = 3 => put it in the `pulse`
        duration = 1, instances = [{ effect = "Buff", remove = true }] => is for instant effects
        intercepts = [{ on = "damage", amount = 0 }] => needs a `duration`
        damage = { type = "Fire", amount = 1 } => put it in `[ ]`
        damage = [{ type = "Fire" }] => missing key `amount`
        damage = [{ type = "Fier", amount = 1 }] => <Fire>
        damage = [{ amount = 1 }], damage_type = "Fire" => give each part a `type`
        heal = 1, damage_type = "Fire" => needs `damage`
        modifiers = [{ attribute = "Mana", add = 1, for = ["State"] }] => only for a persistent
        duration = 1, modifiers = [{ attribute = "Mana", add = 1, live = "tags" }] => or "all"
        "#,
    );
    crate::assert_refused(abilium_content::load_text("effects.E.heal = 1"), "needs a `[death]`");
}

#[test]
fn triggers() {
    check(
        "effects.E = { duration = 1, triggers = [{ on = 'damaged', apply = 'Hit', # }] }",
        r#"
        when = "amount > 3" => <param.amount>
        when = "Crit" => <cause.Crit>
        when = "cause.Crti" => <cause.Crit>
        when = "random(0, 1) < 0.5" => give it a `chance`
        when = "trigger.idle > 1" => `chance` can read
        chance = 30 => from 0 to 1
        to = "target" => one of "self", "other", "source"
        by = "other" => one of "self", "source"
        consume = 1 => `true` or `false`
        attribute = "Mana" => only for `on = "changed"`
        "#,
    );
    check(
        "effects.E = { duration = 1, triggers = [{ # }] }",
        r#"
        on = "damage", apply = "Hit" => <damaged>
        on = "healed" => missing key `apply`
        on = "changed", apply = "Hit" => missing key `attribute`
        on = "changed", attribute = "Mana", to = "other", apply = "Hit" => no other party
        on = "dispelled", consume = true => no stack to take
        "#,
    );
}

#[test]
fn intercepts() {
    check(
        "effects.E = { duration = 1, intercepts = [{ # }] }",
        r#"
        amount = 0 => missing key `on`
        on = "damaged", amount = 0 => <damage>
        on = "effect" => needs `tags`
        on = "effect", tags = ["State"], amount = 0 => negated whole
        on = "effect", tags = ["State"], when = "cause.Crit" => an intercept of damage or healing
        on = "healing", types = ["Fire"], amount = 0 => only for `on = "damage"`
        on = "damage", amount = 0, when = "random(0, 1) < 0.5" => give it a `chance`
        "#,
    );
}

#[test]
fn an_intercept_that_takes_a_parameter_for_the_blow_is_a_trap() {
    let traps = |amount: &str| {
        let intercept = format!("{{ on = 'damage', amount = '{amount}' }}");
        traps(&catalog(&format!("effects.E = {{ duration = 1, intercepts = [{intercept}] }}")))
    };
    assert!(traps("param.amount / 2")[0].1.contains("write `amount`"));
    assert_eq!(traps("amount - param.amount"), []);
}

#[test]
fn instances_and_stacking() {
    check(
        "effects.E.instances = [{ # }]",
        r#"
        effect = "Buff" => exactly one of `remove`, `stacks`, `add`, `set`
        effect = "Buff", remove = false => exactly one of `remove`
        effect = "Buff", add = 1, set = 1 => exactly one of `remove`
        remove = true => exactly one of `effect`, `tags`
        effect = "Buff", tags = ["State"], remove = true => exactly one of `effect`, `tags`
        effect = "Hit", remove = true => has no `duration`
        effect = "Buff", count = -1, remove = true => 0 or more
        effect = "Buff", from = "target", remove = true => one of "any", "source"
        "#,
    );
    check(
        "effects.E = { duration = 1, # }",
        r#"
        stacking.max_holders = 1 => needs `by = "source"`
        stacking = { by = "source", max_holders = 0 } => from 1 to 256
        stacking = { by = "source", max_holders = "source.Mana" } => must be a constant
        stacking = { expiry = "each", duration = "keep" } => `duration` cannot go with
        stacking.expiry = "each", absorb.amount = 1 => `absorb` cannot go with
        stacking.expiry = "each", period = 1, pulse = "Hit", pulse_inputs = "live" => cannot go with
        "#,
    );
}

#[test]
fn abilities() {
    check(
        "abilities.A = { # }",
        r#"
        tags = ["State.Wardde"] => <State.Warded>
        range = "target.Mana" => use `requires`
        range = "random(1, 2)" => cannot use `random`
        charges = { max = "param.Rank", recovery = 1 } => only the source's attributes, tags and stacks
        charges = { max = 2, recovery = "target.Mana" } => only the source's
        "#,
    );
}
