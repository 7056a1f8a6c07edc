//! An id from before a patch works while its name exists.

use abilium::{
    AbilityId, Activation, Application, AttributeId, Code, Damage, EffectId, Landing, Plan,
    Position, Runtime, Search, Signal, StaticPlan, TagId, TemplateId, Time,
};

use super::{PACK, changed, with_more_names};
use crate::arena::{Arena, catalog};

#[test]
fn every_call_takes_an_old_id_even_after_several_patches() {
    let (old, mut arena) = (catalog(PACK), Arena::new(PACK));
    for pack in
        [with_more_names(), PACK.to_owned(), changed(&[("Rock =", "Stone =")]), with_more_names()]
    {
        arena.patch(&pack).unwrap();
    }
    let template: TemplateId = old.id("Mage").unwrap();
    let [mage, foe] = [(); 2].map(|()| arena.runtime.spawn(&mut arena.world, template).unwrap());
    let [health, mana] = ["Health", "Mana"].map(|it| old.id::<AttributeId>(it).unwrap());
    let [blessed, omen] = ["Mark.Blessed", "Hero.Omen"].map(|it| old.id::<TagId>(it).unwrap());
    let [cut, burn, echo] = ["Cut", "Burn", "Echo"].map(|it| old.id::<EffectId>(it).unwrap());
    let [bolt, dash, shot] = ["Bolt", "Dash", "Shot"].map(|it| old.id::<AbilityId>(it).unwrap());
    let (edge, fire) = (old.id("Edge").unwrap(), old.id("Fire").unwrap());
    let aim = Activation::of(bolt).on(foe).with(edge, 1.0);

    let mut edit = arena.edit();
    assert_eq!(edit.preview(mage, aim.clone()).unwrap().change(foe, health), -1.0);
    assert_eq!(edit.view().tooltip(mage, aim.clone()).unwrap().damage().usual, 1.0);
    edit.view().can_activate(mage, aim.clone()).and(edit.view().can_use(mage, bolt)).unwrap();
    edit.set_base(mage, mana, 7.0).and_then(|()| edit.add_to_base(mage, mana, 1.0)).unwrap();
    edit.add_tag(mage, blessed).and_then(|()| edit.revoke(mage, dash)).unwrap();
    edit.set_state(mage, omen, blessed, None).unwrap();
    edit.apply(foe, Application::of(cut).with(edge, 2.0)).unwrap();
    edit.damage(foe, Damage::of(8.0).typed(fire)).unwrap();
    edit.apply(foe, echo).unwrap();
    edit.signal(foe, Signal::of(blessed).with(edge, 8.0)).unwrap();
    let instance = edit.apply(mage, Application::of(burn).with(edge, 3.0)).unwrap().unwrap();
    edit.activate(mage, shot).and_then(|_| edit.activate(mage, aim)).unwrap();
    drop(edit);
    let payload = arena.runtime.drain_payloads().next().unwrap();
    arena.edit().land(&payload, Landing::on(foe).with(edge, 16.0)).unwrap();
    arena.advance(3.0);

    let (view, mut found) = (arena.runtime.view(&arena.world), Vec::new());
    let (it, today) = (view.get(mage).unwrap(), arena.runtime.catalog());
    assert_eq!(
        (view.get(foe).unwrap().value(health), it.base(mana), it.min(health)),
        (Some(69.0), Some(8.0), Some(0.0))
    );
    assert_eq!((it.has_tag(blessed), it.tag_count(blessed), it.stacks(burn)), (true, 1, 1));
    assert_eq!(
        (it.remaining(burn), it.parameter(instance, edge)),
        (Time::from_seconds(7.0), Some(3.0))
    );
    assert_eq!((it.grant(bolt).unwrap().cooldown, it.grant(dash)), (Time::from_seconds(8.0), None));
    assert_eq!(it.group_cooldown(old.id("Global").unwrap()), Time::from_seconds(1.0));
    assert_eq!(it.state(omen).unwrap().value(), today.current(blessed).into());
    view.search(&Search::radius(Position::ORIGIN, 1.0).with_tag(blessed), &mut found).unwrap();
    assert_eq!(
        (found, today.name(burn), today.current(burn)),
        (vec![mage], Some("Burn"), today.id("Burn").ok())
    );
}

#[test]
fn an_id_whose_name_has_gone_is_refused_and_one_that_is_renamed_follows() {
    let mut arena = Arena::new(PACK);
    let (mage, [ward, might]) =
        (arena.spawn("Mage"), ["Ward", "Might"].map(|it| arena.id::<EffectId>(it)));
    arena
        .patch(&changed(&[
            ("Ward =", "Wall ="),
            ("Might = {", "Brawn = { renamed_from = ['Might'],"),
        ]))
        .unwrap();
    assert_eq!(arena.edit().apply(mage, ward).unwrap_err().code, Code::ForeignId);
    arena.edit().apply(mage, might).unwrap();
    assert_eq!((arena.runtime.catalog().current(ward), arena.value(mage, "Power")), (None, 15.0));
    let stranger: EffectId = catalog("effects.Burn.duration = 1").id("Burn").unwrap();
    assert_eq!(arena.edit().apply(mage, stranger).unwrap_err().code, Code::ForeignId);
}

#[test]
fn an_extension_keeps_its_place_and_its_old_ids() {
    let planned = |pack: &str| pack.replace("cooldown = 6", "plan = 'Rally'");
    let old = catalog(&planned(PACK));
    let plan = StaticPlan::new(Plan::append().on_self(old.id("Might").unwrap()));
    let mut arena = Arena::of(Runtime::builder(old.clone()).plan("Rally", plan).build().unwrap());
    let mage = arena.spawn("Mage");
    arena.patch(&planned(&with_more_names())).unwrap();
    arena.edit().activate(mage, old.ability("Dash").unwrap()).unwrap();
    assert_eq!(arena.value(mage, "Power"), 15.0);
}
