//! Definitions built in Rust are the same as those from a file.

use abilium_core::catalog::Domain;
use abilium_core::definitions::*;
use abilium_core::diagnostic::Loaded;
use abilium_core::{Affects, Meta};

use crate::{EVERY_KEY, dump};

fn text(text: &str) -> Meta {
    Meta::Text(text.into())
}

fn hit() -> Effect {
    Effect::new()
        .tags(["Effect.Fire"])
        .blocked_by(["State.Warded"])
        .cleanse(["Effect"])
        .let_value("Roll", "random(1, 2)")
        .modifiers([Modifier::new("Mana").add(-5), Modifier::new("Armor").set(0)])
        .add_tags(["State.Stunned"])
        .remove_tags(["State.Warded"])
        .damage("Roll * curve(Damage, param.Level)")
        .damage_type("Physical")
        .cooldowns([
            CooldownChange::new().ability("Fireball").add(-2),
            CooldownChange::new().ability("Fireball").charges(1),
            CooldownChange::new().group("Global").set(0),
        ])
        .revives(true)
        .meta(text("icon"))
}

fn burning() -> Effect {
    let stacking = Stacking::new()
        .by(StackBy::Source)
        .max(3)
        .duration(StackDuration::Pandemic)
        .period(StackPeriod::Reset)
        .expiry(StackExpiry::One)
        .at_max(AtMax::Refuse);
    let trigger = Trigger::new(Occasion::Damaged, "Hit")
        .to(Party::Other)
        .area(Area::new(3).max_targets(4))
        .affects(Affects::Foes)
        .chance(0.5)
        .cooldown(1)
        .tags(["Effect.Fire"]);
    Effect::new()
        .duration(8)
        .period(abilium_core::Time::from_millis(2000))
        .pulse(Effect::new().damage("0.1 * source.Vitality"))
        .pulse_on_apply(true)
        .pulse_inputs(PulseInputs::Live)
        .modifiers([Modifier::new("Armor").percent("Vitality").live(true)])
        .modifiers([Modifier::new("Mana").multiply(2)])
        .grant_tags(["State.Burning"])
        .grant_abilities(["Fireball"])
        .immunity(["Effect.Fire"])
        .paused_by(["State.Warded"])
        .exclusive(Exclusive::new("Burns").strength(1))
        .stacking(stacking)
        .triggers([trigger])
        .survives_death(true)
        .aura(Aura::new("Hit", 10).max_targets(16).affects(Affects::Allies))
        .absorb(Absorb::new(50).types(["Physical"]))
        .upkeep("Mana", 5)
        .on_max(OnMax::new("Hit").consume(true))
        .on_expire("Hit")
}

fn sear() -> Effect {
    let part = DamagePart::new("Halved(source.Resolve)").kind("Fire").tags(["Effect.Fire"]);
    let guard = Listed::new("Guard")
        .when("param.amount > 1")
        .to(EntryRecipient::Source)
        .with("Level", 2)
        .stacks(2)
        .times(3)
        .area(Area::new(2))
        .affects(Affects::Allies);
    Effect::new()
        .when("not Warded()")
        .damage(DamageAmount::parts([part]))
        .heal("curve(Steps, 2)")
        .cooldowns([CooldownChange::new().tags(["Effect.Fire"]).add(-1)])
        .instances([
            InstanceChange::new()
                .effect("Burning")
                .from(InstancesFrom::Source)
                .count(1)
                .remove(true),
            InstanceChange::new().tags(["Effect.Fire"]).stacks(1),
            InstanceChange::new().effect("Guard").add(1),
            InstanceChange::new().effect("Guard").set(1),
        ])
        .then([guard])
}

fn guard() -> Effect {
    let trigger = Trigger::new(Occasion::Changed, EffectList::of(["Hit"]))
        .attribute("Mana")
        .when("param.amount < 0")
        .by(ReactsAs::Source)
        .consume(true);
    let stacking =
        Stacking::new().by(StackBy::Source).max(4).expiry(StackExpiry::Each).max_holders(2);
    Effect::new().duration(5).stacking(stacking).triggers([trigger])
}

fn ward() -> Effect {
    let intercept = Intercept::new(Intercepted::Damage)
        .tags(["Effect.Fire"])
        .types(["Fire"])
        .when("amount > 1")
        .amount("Halved(amount)")
        .chance(0.5)
        .cooldown(1)
        .consume(true)
        .apply("Hit")
        .to(Party::Other)
        .by(ReactsAs::Source);
    Effect::new()
        .like("Guard")
        .stacking(Stacking::new().expiry(StackExpiry::All))
        .modifiers([
            Modifier::new("Resolve").add(1).for_tags(["Effect.Fire"]),
            Modifier::new("Resolve").add("stacks(target, Guard)").live(Liveness::ALL),
        ])
        .intercepts([intercept])
}

fn wisps() -> Effect {
    let cone = Listed::new("Hit").to(EntryRecipient::Owner).area(Area::new(4).angle(90));
    Effect::new()
        .summon(Summon::new("Wisp").count(2).duration(5).max(3).at(SummonAt::Aim))
        .tick(["Turn"])
        .then([cone, Listed::new("Hit").area(Area::new(4).width(1))])
}

fn wither() -> Effect {
    Effect::new()
        .clock("Turn")
        .duration(3)
        .period("source.Resolve")
        .period_inputs(PulseInputs::Live)
        .partial_pulse(true)
        .pulse(Effect::new().damage("owner.Resolve"))
        .aura(Aura::new("Hit", 2).when("target.Mana > 0").order("target.Mana"))
        .triggers([Trigger::new(Occasion::Signal, "Hit").tags(["Effect.Fire"])])
        .on_end("Hit")
        .visible_to(Visibility::Nobody)
}

fn volley() -> Ability {
    let chain = Area::new(6).max_targets(3).chain(Chain::Revisit);
    Ability::new()
        .clock("Turn")
        .cooldown(2)
        .hold(Hold::new().min(0.5).max(2))
        .area(chain.when("target.Mana > 0").order("target.Mana"))
        .on_target(["Wither", "Wisps"])
}

fn fireball() -> Ability {
    Ability::new()
        .tags(["Effect.Fire"])
        .parameter("Level", 1)
        .cost("Mana", 20)
        .cooldown("6 / source.Vitality")
        .group(Group::new("Global", 1.5).starts(GroupStart::Cast))
        .charges(Charges::new(2, 10))
        .cast(2.5)
        .channel(Channel::new(3, 1).on_self(["Hit"]).on_target(["Hit"]))
        .on_self(["Burning"])
        .on_target([Listed::new("Hit"), Listed::new("Burning").optional(true)])
        .requires(["target.Absorption == 0 within 0.01"])
        .source_tags(TagGate::new().required(["State.Warded"]).blocked(["State.Stunned"]))
        .target_tags(TagGate::new().blocked(["State.Warded"]))
        .interrupted_by(["State.Stunned"])
        .range(30)
        .affects(Affects::Foes)
        .area(Area::new(5))
        .requires_target(true)
        .allow_self(true)
        .toggle(true)
        .deliver(Delivery::Host)
        .save_version(3)
        .policies(["LineOfSight"])
        .conditions(["InArena"])
        .plan("Combo")
        .meta(text("sound"))
}

/// In another order than the file's, which must change nothing.
fn pack() -> Definitions {
    let mage = Template::new()
        .attribute("Mana", 100)
        .tags(["State.Warded"])
        .abilities(["Fireball"])
        .regen([Regen::new("Mana", 2, "1/60")])
        .team("Red")
        .profile("Hero")
        .without([Fragment::Combat])
        .room(Room::new().instances(1024).abilities(17).tags(33).modified(25).groups(9))
        .meta(text("model"));
    let level = State::new(StateType::Integer)
        .default(3)
        .immutable(true)
        .min(1)
        .max(60)
        .out_of_bounds(OutOfBounds::Clamp)
        .thresholds([10, 5])
        .meta(text("star"));
    let migration = Migration::new(1)
        .rename("Life", "Health")
        .move_to("Armor", Domain::Combat)
        .add("Vitality", 10.0)
        .add("Luck", NewAttribute::new().domain(Domain::Combat).default(1))
        .convert("Health", "Health * Scale")
        .retire(["Scale"]);
    let physical = DamageType::new()
        .taken("amount - target.Armor + source.Vitality")
        .absorbed_by(["Absorption"])
        .meta(Meta::Float(0.5));
    Definitions::new()
        .template("Mage", mage)
        .template("Sage", Template::new().like("Mage").abilities(["Flare"]))
        .ability("Flare", Ability::new().like("Fireball").on_target(["Sear", "Ward"]))
        .template("Wisp", Template::new().credit(Credit::Owner).targetable(false))
        .ability("Volley", volley())
        .effect("Wisps", wisps())
        .effect("Wither", wither())
        .effect("Ward", ward())
        .effect("Guard", guard())
        .effect("Sear", sear())
        .damage_type("Fire", DamageType::new().like("Physical"))
        .formula("Halved", NamedFormula::new("x / 2").args(["x"]))
        .formula("Warded", "has(target, State.Warded)")
        .curve("Steps", Curve::new().like("Ranks").step(false))
        .attribute("Resolve", Attribute::new().like("Armor").default(2))
        .ability("Fireball", fireball())
        .effect("Burning", burning())
        .effect("Hit", hit())
        .damage_type("Physical", physical)
        .death(Death::new("Health").tag("State.Dead"))
        .curve("Ranks", Curve::new().points([(1.0, 1.0), (5.0, 2.0)]).step(true))
        .curve("Flat", Curve::new().points([(0.0, 1.0)]).meta(Meta::Bool(true)))
        .curve("Damage", [(1.0, 25.0), (5.0, 45.0)])
        .attribute("Vitality", Attribute::new().domain(Domain::Support).default(10))
        .attribute("Armor", Attribute::new().domain(Domain::Combat))
        .attribute("Absorption", Attribute::new().min(0).visible_to(Visibility::Everyone))
        .attribute("Mana", Attribute::new().default(50).min(0).max(100))
        .attribute("MaxHealth", Attribute::new().formula("10 * Vitality").meta(Meta::Integer(1)))
        .attribute(
            "Health",
            Attribute::new().default(100).min(0).max("MaxHealth").keeps(Keeps::Share),
        )
        .tags([Tag::new("State.Burning").meta(text("flame")).visible_to(Visibility::Team)])
        .tags(["Effect.Fire", "State.Warded", "State.Stunned", "State.Dead"])
        .parameters(["Combo"])
        .profile("Squire", Profile::new().like("Hero"))
        .profile("Hero", Profile::new().version(2).state("Hero.Level", level).meta(text("sheet")))
        .schema_version(2)
        .room(AttributeRoom::new().vital(17).combat(33).support(256))
        .migrations([migration])
}

#[test]
fn rust_and_toml_compile_alike() {
    let from_file = abilium_content::load_text(EVERY_KEY).unwrap();
    assert_eq!(from_file.warnings, []);
    assert_eq!(dump(&Loaded::new(pack()).unwrap().catalog), dump(&from_file.catalog));
}

#[test]
fn errors_in_rust_say_which_keys_lead_to_them() {
    let wrong = Effect::new()
        .modifiers([Modifier::new("Mana").add(1), Modifier::new("Manna").add(f64::NAN)]);
    let errors = Loaded::new(pack().effect("Wrong", wrong)).unwrap_err();
    let found: Vec<_> =
        errors.iter().map(|it| (it.path.as_str(), it.suggestion.as_deref())).collect();
    let paths = ["effects.Wrong.modifiers[1].add", "effects.Wrong.modifiers[1].attribute"];
    assert_eq!(found, [(paths[0], None), (paths[1], Some("Mana"))]);
}
