//! Own cooldowns, groups and charges are independent gates that run on absolute time.

use abilium::hecs::Entity;
use abilium::{About, Code};

use crate::rig::{Rig, seconds};

const PACK: &str = r#"
effects.Heal.modifiers = [{ attribute = "Health", add = 25 }]
templates.Unit.abilities = ["Mend", "Short", "Long", "Dash", "Burst"]

[abilities]
Mend = { costs.Mana = 20, cooldown = 6, self = ["Heal"] }
Short.group = { name = "Global", cooldown = 1 }
Long.group = { name = "Global", cooldown = 4 }
Dash.charges = { max = 3, recovery = 10 }
Burst = { cooldown = 1, group = { name = "Global", cooldown = 2 }, charges = { max = 1, recovery = 3 } }
"#;

fn unit() -> (Rig, Entity) {
    let mut rig = Rig::new(PACK);
    let unit = rig.spawn("Unit");
    (rig, unit)
}

/// The charges in hand, and the seconds until the next.
fn dash(rig: &Rig, unit: Entity) -> (u32, f64) {
    let charges = rig.read(unit, |unit| unit.grant(rig.id("Dash"))).unwrap().charges.unwrap();
    assert_eq!(charges.max, 3);
    (charges.held, charges.recharge.seconds())
}

#[test]
fn a_cooldown_holds_one_ability_until_its_deadline() {
    let (mut rig, unit) = unit();
    rig.activate(unit, "Mend").unwrap();
    assert_eq!((rig.value(unit, "Mana"), rig.value(unit, "Health")), (30.0, 125.0));
    rig.activate(unit, "Dash").unwrap();
    rig.advance(5.999);
    let refusal = rig.refused(Code::OnCooldown, |rig| rig.activate(unit, "Mend"));
    assert_eq!(refusal.remaining, Some(seconds(0.001)));
    rig.advance(0.001);
    rig.activate(unit, "Mend").unwrap();
}

#[test]
fn the_ability_that_activates_sets_its_groups_time() {
    let (mut rig, unit) = unit();
    let global = rig.id("Global");
    for (first, second, time) in [("Long", "Short", 4.0), ("Short", "Long", 1.0)] {
        rig.activate(unit, first).unwrap();
        let refusal = rig.refused(Code::OnGroupCooldown, |rig| rig.activate(unit, second));
        assert_eq!(refusal.about, Some(About::Group(global)));
        assert_eq!(refusal.remaining, Some(seconds(time)));
        assert_eq!(rig.read(unit, |unit| unit.group_cooldown(global)), seconds(time));
        rig.advance(time);
        assert_eq!(rig.read(unit, |unit| unit.inspect().groups), []);
    }
}

#[test]
fn charges_start_full_return_one_at_a_time_and_stop_when_full() {
    let (mut rig, unit) = unit();
    assert_eq!(dash(&rig, unit), (3, 0.0));
    rig.activate(unit, "Dash").unwrap();
    rig.advance(4.0);
    (0..2).for_each(|_| _ = rig.activate(unit, "Dash").unwrap());
    assert_eq!(dash(&rig, unit), (0, 6.0), "spending does not restart the recovery");
    let refusal = rig.refused(Code::NoCharges, |rig| rig.activate(unit, "Dash"));
    assert_eq!(refusal.remaining, Some(seconds(6.0)));

    rig.advance(17.0);
    assert_eq!(dash(&rig, unit), (2, 9.0));
    rig.advance(104.0);
    assert_eq!(dash(&rig, unit), (3, 0.0));
    rig.activate(unit, "Dash").unwrap();
    assert_eq!(dash(&rig, unit), (2, 10.0));
}

#[test]
fn an_ability_can_hold_255_charges() {
    let mut rig = Rig::new(
        "abilities.Dart.charges = { max = 255, recovery = 1 }\ntemplates.Unit.abilities = ['Dart']",
    );
    let unit = rig.spawn("Unit");
    (0..255).for_each(|_| _ = rig.activate(unit, "Dart").unwrap());
    rig.refused(Code::NoCharges, |rig| rig.activate(unit, "Dart"));
}

#[test]
fn all_three_must_be_ready() {
    let (mut rig, unit) = unit();
    rig.activate(unit, "Burst").unwrap();
    for code in [Code::OnCooldown, Code::OnGroupCooldown, Code::NoCharges] {
        rig.refused(code, |rig| rig.activate(unit, "Burst"));
        rig.advance(1.0);
    }
    rig.activate(unit, "Burst").unwrap();
}

#[test]
fn revoking_forgets_the_cooldown_and_charges_but_not_the_group() {
    let (mut rig, unit) = unit();
    let burst = rig.id("Burst");
    rig.activate(unit, "Burst").unwrap();
    rig.edit().revoke(unit, burst).unwrap();
    rig.refused(Code::NotGranted, |rig| rig.edit().revoke(unit, burst));
    rig.grant(unit, "Burst").unwrap();
    rig.refused(Code::OnGroupCooldown, |rig| rig.activate(unit, "Burst"));
    rig.advance(2.0);
    rig.activate(unit, "Burst").unwrap();
}
