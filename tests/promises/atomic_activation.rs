//! An activation that fails at any of its steps leaves both parties byte for byte as they were.

use abilium::hecs::Entity;
use abilium::{Activation, Catalog, Code, Command, Ending, EventKind, Refusal, Runtime, Subject};

use crate::arena::catalog;
use crate::rig::{Rig, repeated};

/// One way to fail, and how the refusal must read.
#[derive(Clone, Debug)]
struct Fault {
    code: Code,
    place: Option<(Subject, usize)>,
}

/// A pack in which each step of one ability fails when `param.Fault` is that step's number.
///
/// In its text, `<nan>` stands for a formula that is 1 unless it is to fail, when it is not finite.
/// `<zero>` and `<huge>` are 1 too, or else a finite number that makes a later step fail.
#[derive(Default)]
struct Pack {
    text: String,
    faults: Vec<Fault>,
}

impl Pack {
    fn add(&mut self, place: Option<(Subject, usize)>, text: &str) {
        let mut parts = text.split(['<', '>']);
        self.text += parts.next().unwrap();
        while let (Some(switch), Some(rest)) = (parts.next(), parts.next()) {
            let (wrong, code, place) = match switch {
                "nan" => ("sqrt(-param.Fault)", Code::NotFinite, place),
                "huge" => ("1e308", Code::NotFinite, place),
                "zero" => ("0", Code::NotFinite, place),
                "zero at the end" => ("0", Code::NotFinite, None),
                "no time" => ("0", Code::InvalidDuration, place),
                "missing" => ("param.Missing", Code::MissingParameter, place),
                other => panic!("unknown switch {other}"),
            };
            self.faults.push(Fault { code, place });
            self.text += &format!("if(param.Fault == {}, {wrong}, 1){rest}", self.faults.len());
        }
    }
}

const SHARED: &str = r#"
death.health = "Health"
damage_types.Odd = { taken = "random(1, 2) * amount / target.Fuse", absorbed_by = ["Shield"] }

[attributes]
Health = { default = 500, min = 0, max = "MaxHealth" }
MaxHealth = { default = 500 }
Mana = { default = 50, min = 0 }
Shield = { default = 1 }
Big = { default = 1e10 }
Fuse = { default = 1 }
Divisor = { default = 1 }
Ratio = { formula = "1 / Divisor" }
Power = { domain = "combat", default = 10 }
Luck = { domain = "support", default = 1 }

[templates]
Unit = { abilities = ["All"], tags = ["Token", "Token"], effects = ["Thorns", "Ward"] }
Bare = { tags = ["Token", "Token"], without = ["effects"] }

[effects]
Sting = { damage = "random(1, 2)" }
Ward = { duration = inf, absorb.amount = 2 }
Filler = { duration = inf }
Curse = { duration = 9, tags = ["Curse"], grant_tags = ["Cursed"], modifiers = [
    { attribute = "Power", add = "-param.P1" }, { attribute = "Luck", add = "param.P2" }] }
Hex = { duration = 9, tags = ["Hex"], modifiers = [{ attribute = "MaxHealth", add = "param.P3" }] }
Thorns = { duration = inf, triggers = [
    { on = "damaged", apply = "Sting", to = "other", chance = 0.99, cooldown = 5 },
    { on = "dealt_damage", apply = "Sting", chance = 0.99 },
    { on = "activated", apply = "Sting", cooldown = 5 }] }
"#;

const INSTANT: &str = r#"
cleanse = ["Curse"]
let = { Roll = "random(1, 2) * <nan>" }
modifiers = [
    { attribute = "Mana", add = "Roll * <nan>" },
    { attribute = "MaxHealth", add = "-<missing>" },
    { attribute = "Big", multiply = "<huge>" },
    { attribute = "Fuse", set = "<zero>" }]
remove_tags = ["Token"]
cooldowns = [{ group = "Global", add = "<nan>" }]
damage = "5 * Roll * <nan>"
damage_type = "Odd"
"#;

const PERSISTENT: &str = r#"
cleanse = ["Hex"]
let = { Roll = "random(1, 2) * <nan>" }
duration = "9 * <nan> * <no time>"
period = "<nan> * <no time>"
absorb.amount = "1000 * <nan>"
modifiers = [{ attribute = "Power", percent = "Roll * <nan>" }, { attribute = "Divisor", multiply = "<zero at the end>" }]
pulse_on_apply = true
pulse.damage = "random(1, 2) * source.Power * <nan>"
pulse.damage_type = "Odd"
pulse.modifiers = [
    { attribute = "Mana", add = "target.Luck * <nan>" },
    { attribute = "Big", multiply = "<huge>" },
    { attribute = "Fuse", set = "<zero>" }]
"#;

const ABILITY: &str = r#"
parameters = { Fault = 0, P1 = 1, P2 = 2, P3 = 3 }
requires = ["<nan> == 1"]
costs = { Mana = "10 * <nan>", Shield = "-<nan>" }
cast = "param.Cast * <nan>"
cooldown = "random(5, 6) * <nan>"
group = { name = "Global", cooldown = "random(5, 6) * <nan>" }
charges = { max = 2, recovery = 10 }
channel = { duration = "3 * <nan> * <no time>", period = "<nan> * <no time>", target = ["Sting"] }
self = ["Source0", "Source1", "Source2", "Source3"]
target = ["Target0", "Target1", "Target2", "Target3"]
"#;

/// Each side's effects are persistent, instant, persistent, instant: not the order in which they apply.
fn pack() -> (Catalog, Vec<Fault>) {
    let mut pack = Pack::default();
    let tags = repeated("'T#', 'Blocks#', 'Gift#',", 0..32);
    pack.text = format!("tags = ['Token', 'Curse', 'Cursed', 'Hex', {tags}]\n");
    pack.text += &format!("parameters = ['Cast']\n{}", repeated("abilities.A# = {}\n", 0..16));
    pack.text += SHARED;
    for (subject, first) in [(Subject::Source, 0), (Subject::Target, 4)] {
        for index in 0..4 {
            let number = first + index;
            let keys = match index % 2 {
                0 => format!(
                    "{PERSISTENT}grant_tags = ['Gift{number}']\ngrant_abilities = ['A{number}']\n\
                     stacking = {{ at_max = 'refuse' }}\n"
                ),
                _ => format!("{INSTANT}add_tags = ['Gift{number}']\n"),
            };
            let head = format!("[effects.{subject:?}{index}]\nblocked_by = ['Blocks{number}']");
            pack.add(Some((subject, index)), &(head + &keys));
        }
    }
    pack.add(None, &format!("[abilities.All]{ABILITY}"));
    (catalog(&pack.text), pack.faults)
}

struct Duel {
    rig: Rig,
    source: Entity,
    target: Entity,
}

impl Duel {
    /// Both parties hold triggers, a shield, and instances with spilled context that will be cleansed.
    fn new(catalog: &Catalog) -> Self {
        let mut rig = Rig::of(Runtime::builder(catalog.clone()).seed(7));
        let (source, target) = rig.pair("Unit");
        for (entity, effect) in [source, target].iter().flat_map(|e| [(*e, "Curse"), (*e, "Hex")]) {
            let bare = abilium::Application::of(rig.id(effect));
            let full =
                ["P1", "P2", "P3"].iter().fold(bare, |all, name| all.with(rig.id(name), 4.0));
            rig.edit().apply(entity, full).unwrap();
        }
        rig.events();
        Self { rig, source, target }
    }

    fn activation(&self, fault: usize, cast: f64) -> Activation {
        let aimed = self.rig.activation("All").on(self.target);
        aimed.with(self.rig.id("Fault"), fault as f64).with(self.rig.id("Cast"), cast)
    }

    fn party(&self, subject: Subject) -> Entity {
        if subject == Subject::Source { self.source } else { self.target }
    }

    #[track_caller]
    fn fails(&mut self, number: usize, fault: &Fault) {
        let (source, activation) = (self.source, self.activation(number, 0.0));
        let refusal =
            self.rig.refused(fault.code, |rig| rig.edit().activate(source, activation.clone()));
        fault.check(number, refusal);
    }
}

impl Fault {
    #[track_caller]
    fn check(&self, number: usize, refusal: Refusal) {
        assert_eq!(refusal.code, self.code, "fault {number}");
        if let Some(place) = self.place {
            assert_eq!(refusal.subject.zip(refusal.index), Some(place), "fault {number}");
            assert!(refusal.effect.is_some(), "fault {number}");
        }
    }
}

#[test]
fn without_a_fault_it_cleanses_draws_and_sets_off_triggers() {
    let (catalog, _) = pack();
    let mut duel = Duel::new(&catalog);
    let (before, activation) = (duel.rig.bytes(), duel.activation(0, 0.0));
    let outcome = duel.rig.edit().activate(duel.source, activation).unwrap();
    assert_eq!((outcome.cleansed(), outcome.instances().len()), (4, 4));
    assert!(duel.rig.bytes().iter().zip(&before).all(|(after, before)| after != before));
    let sting = duel.rig.id("Sting");
    let stung = duel.rig.picked(|event| match event.what {
        abilium::Happening::Applied { effect, .. } if effect == sting => Some(event.entity),
        _ => None,
    });
    assert!(stung.len() >= 3, "{stung:?}");
}

#[test]
fn each_formula_write_and_pulse_can_fail_and_the_future_is_unchanged() {
    let (catalog, faults) = pack();
    assert_eq!(faults.len(), 4 * 7 + 4 * 12 + 10);
    let (mut duel, mut twin) = (Duel::new(&catalog), Duel::new(&catalog));
    faults.iter().zip(1..).for_each(|(fault, number)| duel.fails(number, fault));

    for Duel { rig, source, target } in [&mut duel, &mut twin] {
        let sound = rig.activation("All").on(*target).with(rig.id("Cast"), 0.0);
        rig.edit().activate(*source, sound).unwrap();
        rig.advance(4.0);
    }
    assert!(duel.rig.bytes() == twin.rig.bytes());
    assert_eq!(duel.rig.events(), twin.rig.events());
}

#[test]
fn a_queued_failure_leaves_only_its_completion() {
    let (catalog, faults) = pack();
    let mut duel = Duel::new(&catalog);
    duel.rig.advance(0.0);
    let before = duel.rig.bytes();
    for number in 1..=faults.len() {
        duel.rig.push(Command::activate(duel.source, duel.activation(number, 0.0)));
        duel.rig.advance(0.0);
        assert_eq!(duel.rig.kinds(), [EventKind::Completed, EventKind::Refused], "fault {number}");
        assert!(duel.rig.bytes() == before, "fault {number}");
    }
}

#[test]
fn a_failure_at_the_end_of_a_cast_costs_no_more_than_a_cancel() {
    let (catalog, faults) = pack();
    let mut begun = 0;
    for (fault, number) in faults.iter().zip(1..) {
        let (mut duel, mut twin) = (Duel::new(&catalog), Duel::new(&catalog));
        let cast = duel.activation(number, 1.0);
        if duel.rig.edit().activate(duel.source, cast.clone()).is_err() {
            continue;
        }
        begun += 1;
        twin.rig.edit().activate(twin.source, cast).unwrap();
        twin.rig.advance(0.5);
        twin.rig.edit().cancel(twin.source).unwrap();
        twin.rig.advance(0.5);
        duel.rig.events();
        duel.rig.advance(1.0);
        let events = duel.rig.events();
        let [abilium::Event { what: abilium::Happening::AbilityEnded { ending, .. }, .. }] =
            events[..]
        else {
            panic!("fault {number}: {events:?}")
        };
        let Ending::Failed(refusal) = ending else { panic!("fault {number}: {ending:?}") };
        fault.check(number, refusal);
        assert_eq!(duel.rig.hash(), twin.rig.hash(), "fault {number}");
    }
    // Only the requirement, the two costs and the cast time are worked out as the cast starts.
    assert_eq!(begun, faults.len() - 4);
}

#[test]
fn each_effect_can_be_refused_by_the_state_of_its_recipient() {
    let (catalog, _) = pack();
    for (subject, first) in [(Subject::Source, 0), (Subject::Target, 4)] {
        let fails = |code, index, sabotage: &dyn Fn(&mut Rig, Entity)| {
            let mut duel = Duel::new(&catalog);
            let party = duel.party(subject);
            sabotage(&mut duel.rig, party);
            duel.fails(0, &Fault { code, place: Some((subject, index)) });
        };
        // The effects apply in the order 1, 3, 0, 2, and each brings one more tag.
        for (index, turn) in [1, 3, 0, 2].into_iter().zip(0..) {
            let blocker = format!("Blocks{}", first + index);
            fails(Code::Immune, index, &|rig, party| rig.add_tag(party, &blocker).unwrap());
            fails(Code::TagCapacity, index, &|rig, party| {
                (0..2).for_each(|_| rig.add_tag(party, "Token").unwrap());
                let curse = rig.id("Curse");
                rig.edit().remove_effect(party, curse).unwrap();
                (0..31 - turn).for_each(|tag| rig.add_tag(party, &format!("T{tag}")).unwrap());
            });
        }
        for (index, taken) in [(1, 2), (3, 1)] {
            fails(Code::TagNotHeld, index, &|rig, party| {
                let token = rig.id("Token");
                (0..taken).for_each(|_| rig.edit().remove_tag(party, token).unwrap());
            });
        }
        for (index, turn) in [(0, 0), (2, 1)] {
            fails(Code::StackLimit, index, &|rig, party| {
                let held = abilium::Application::of(rig.id(&format!("{subject:?}{index}")));
                let held = held.with(rig.id("Fault"), 0.0);
                rig.edit().apply(party, held).unwrap();
            });
            fails(Code::GrantCapacity, index, &|rig, party| {
                let others = (0..16).filter(|number| ![first, first + 2].contains(number));
                others.for_each(|number| rig.grant(party, &format!("A{number}")).unwrap());
                rig.grant(party, &format!("A{}", first + 2 - 2 * turn)).unwrap();
            });
        }
        fails(Code::EffectCapacity, 0, &|rig, party| {
            for cleansed in ["Curse", "Hex", "Ward"] {
                let effect = rig.id(cleansed);
                rig.edit().remove_effect(party, effect).unwrap();
            }
            (0..15).for_each(|_| _ = rig.apply(party, "Filler").unwrap());
        });
    }
}

#[test]
fn a_target_without_the_fragment_undoes_the_instant_effects_it_took() {
    let (catalog, _) = pack();
    let mut duel = Duel::new(&catalog);
    duel.target = duel.rig.spawn("Bare");
    duel.fails(0, &Fault { code: Code::MissingFragment, place: Some((Subject::Target, 0)) });
}
