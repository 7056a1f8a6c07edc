//! The grammar and the meaning of formulas.

use abilium_core::Catalog;
use abilium_core::formula::{Formula, Input, Scope};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Outcome, assert_refused, load};

/// Attributes have their defaults, and a parameter is the number in its name after `n`.
struct Fixed<'c>(&'c Catalog);

impl Scope for Fixed<'_> {
    fn input(&mut self, input: Input) -> f64 {
        match input {
            Input::Attribute(_, id) => self.0[id].default,
            Input::Parameter(id) => self.0.name(id)[1..].parse().unwrap(),
            Input::Has(_, query) => self.0.name(query.tag).len() as f64,
            _ => 3.0,
        }
    }

    fn local(&mut self, _: u8) -> f64 {
        f64::NAN
    }

    fn random(&mut self) -> f64 {
        0.25
    }
}

fn compile(text: &str) -> Outcome {
    load(&format!("effects.E.damage = ''' {text} '''"))
}

fn damage(catalog: &Catalog) -> &Formula {
    &catalog.effects[0].instant().unwrap().damage[0].amount
}

fn value(text: &str) -> f64 {
    let catalog = compile(text).unwrap().catalog;
    damage(&catalog).evaluate(&mut Fixed(&catalog))
}

#[test]
fn formulas_give_their_values() {
    let cases = [
        ("2 + 3 * source.Armor - 8 / 4 / 2", 22.0),
        ("(2 + source.Armor) * -(1 - 3)", 18.0),
        ("1e2 + .5 + 1_000 + 2.5E-1 + +1 − 1", 1100.75),
        ("MIN(9, Target.ARMOR, 8) + max(1, 2)", 9.0),
        ("clamp(source.Armor, 10, 5)", 10.0),
        ("round(-2.5) + floor(1.9) + ceil(1.1) + abs(-4) + sqrt(source.Armor + 2)", 7.0),
        ("if(source.Armor + 1 >= 2 * 4, 1, 2) + if(source.Armor != 7, 10, 20)", 21.0),
        ("(source.Armor < 8) * 5", 5.0),
        ("random(10, 10 + 8)", 12.0),
        ("curve(Player.Damage, param.n2) + curve('player.damage', 9)", 50.0),
        ("has(source, Effect.1) + has(target, \"Odd.+1 (rare)\")", 21.0),
        ("stacks( target , E ) * source.'Mana'", 150.0),
    ];
    for (text, expected) in cases {
        assert_eq!(value(text), expected, "{text}");
    }
}

#[test]
fn constants_are_worked_out_at_load() {
    let catalog = compile("if(1 < 2, curve(Player.Damage, 2) / 8, source.Mana)").unwrap().catalog;
    assert_eq!(damage(&catalog), &Formula::Constant(2.5));
    assert_eq!(catalog.effects[0].source_inputs, []);
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("", "the formula ends"),
        ("1 +", "the formula ends"),
        ("(1", "expected `)`"),
        ("1 2", "expected an operator"),
        ("1,5", "write decimals with a point"),
        ("50%", "percentage"),
        ("2 ^ 3", "pow(x, y)"),
        ("1 < 2 < 3", "do not chain"),
        ("5s", "`5s` is not a number"),
        ("1e999", "too large"),
        ("1 / 0", "finite"),
        ("power(2, 3)", "unknown function"),
        ("min(1)", "2 or more"),
        ("clamp(1, 2)", "takes 3 arguments, not 2"),
        ("has(self, State)", "`source` or `target`"),
        ("has(source, 'State)", "never closed"),
        ("Mana", "`source.Mana` or `target.Mana`"),
        ("curve(Nope, 1)", "unknown curve"),
    ];
    for (text, words) in cases {
        assert_refused(compile(text), words);
    }
}

/// Formulas in which `#` comes before each number.
fn formulas() -> impl Strategy<Value = String> {
    (1..40_u32).prop_map(|tenths| format!("#{}", f64::from(tenths) / 10.0)).prop_recursive(
        4,
        24,
        3,
        |inner| {
            let forms = [
                "A + B - C",
                "A * B / C",
                "A - B * C",
                "(A + B) * -C",
                "min(A, B, C)",
                "clamp(A, B, C)",
                "if((A) < (B), C, 1)",
            ];
            (prop::sample::select(forms.to_vec()), [inner.clone(), inner.clone(), inner]).prop_map(
                |(form, [a, b, c])| form.replace('A', &a).replace('B', &b).replace('C', &c),
            )
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn folding_constants_never_changes_a_bit(text in formulas(), varying in any::<u64>()) {
        let expected = value(&text.replace('#', "param.n"));
        prop_assume!(expected.is_finite());
        let prefix = |index: usize| if index > 0 && varying >> (index % 64) & 1 == 1 { "param.n" } else { "" };
        let mixed: String = text.split('#').enumerate().flat_map(|(index, part)| [prefix(index), part]).collect();
        prop_assert_eq!(value(&mixed).to_bits(), expected.to_bits());
    }
}
