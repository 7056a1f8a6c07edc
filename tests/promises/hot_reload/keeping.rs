//! What a patch keeps, what it brings, and what it refuses.

use abilium::{
    AbilityId, Activation, Code, Command, EffectId, Ending, EventKind, Happening, PatchError,
    Region, Spawn, Ticket, Time,
};

use super::{PACK, changed, with_more_names};
use crate::arena::Arena;

#[test]
fn entities_keep_their_handles_components_instances_timers_commands_and_subscriptions() {
    let mut arena = Arena::new(PACK);
    let (mage, foe) = (arena.spawn("Mage"), arena.spawn("Mage"));
    arena.world.insert_one(mage, "hat").unwrap();
    let [ward, burn, might] = ["Ward", "Burn", "Might"].map(|it| arena.id::<EffectId>(it));
    let (dash, bolt): (AbilityId, _) = (arena.id("Dash"), Activation::of(arena.id("Bolt")).on(foe));
    let mut edit = arena.edit();
    let instances = [ward, ward, burn].map(|it| edit.apply(mage, it).unwrap().unwrap());
    edit.remove_instance(mage, instances[0]).unwrap();
    edit.activate(mage, dash).unwrap();
    let cast = edit.activate(mage, bolt).unwrap().cast();
    drop(edit);
    arena.runtime.subscribe_to(mage, &[EventKind::Damaged, EventKind::Applied]);
    arena.advance(2.5);
    arena.runtime.commands().push(Command::apply(mage, might)).unwrap();

    let report = arena.patch(&with_more_names()).unwrap();
    assert_eq!(report.adjustments().len(), 12, "one for each new attribute");
    assert_eq!(*arena.world.get::<&&str>(mage).unwrap(), "hat");
    let it = arena.runtime.view(&arena.world).get(mage).unwrap().inspect();
    assert!(it.effects.iter().map(|it| it.instance).eq(instances[1..].iter().copied()));
    assert_eq!(
        (it.effects[1].remaining, it.grants[1].cooldown),
        (Time::from_seconds(7.5), Time::from_seconds(3.5))
    );
    assert_eq!(it.casting.map(|it| it.id), cast);
    arena.advance(1.5);
    assert_eq!(
        [(mage, "Health"), (mage, "Power"), (foe, "Health")].map(|it| arena.value(it.0, it.1)),
        [94.0, 15.0, 99.0]
    );

    let catalog = arena.runtime.catalog().clone();
    let told = arena.runtime.drain_events().map(|event| match event.what {
        Happening::Damaged { effect: Some(effect), .. } | Happening::Applied { effect, .. } => {
            (event.step, catalog.name(effect).unwrap())
        }
        other => panic!("{other:?}"),
    });
    assert_eq!(told.collect::<Vec<_>>(), [(1, "Burn"), (2, "Burn"), (2, "Might")]);
}

#[test]
fn new_numbers_abilities_passives_and_untouched_defaults_arrive() {
    let mut arena = Arena::new(PACK);
    let (mage, veteran, rock) = (arena.spawn("Mage"), arena.spawn("Mage"), arena.spawn("Rock"));
    let (mana, effects) = (arena.id("Mana"), ["Might", "Burn"].map(|it| arena.id::<EffectId>(it)));
    arena.edit().set_base(veteran, mana, 20.0).unwrap();
    effects.into_iter().for_each(|it| _ = arena.edit().apply(mage, it).unwrap());
    let pack = changed(&[
        ("default = 50", "default = 80"),
        ("add = 5", "add = 7"),
        ("damage = 3", "damage = 4"),
        ("without = [\"abilities\", \"effects\"]", "abilities = ['Dash'], effects = ['Ward']"),
    ]);
    let report = arena.patch(&pack).unwrap();
    arena.advance(2.0);
    assert_eq!(
        [(mage, "Mana"), (veteran, "Mana"), (mage, "Power"), (mage, "Health")]
            .map(|it| arena.value(it.0, it.1)),
        [80.0, 20.0, 17.0, 96.0]
    );
    let it = arena.runtime.view(&arena.world).get(rock).unwrap().inspect();
    assert_eq!((it.grants[0].ability, it.effects[0].effect), (arena.id("Dash"), arena.id("Ward")));
    let default = report.notices().iter().find(|it| it.text().contains("`Mana`")).unwrap();
    assert_eq!((default.entities(), report.adjustments()), (2, &[][..]));
}

#[test]
fn what_no_longer_fits_is_dropped_and_reported() {
    let mut arena = Arena::new(PACK);
    let (mage, foe) = (arena.spawn("Mage"), arena.spawn("Mage"));
    let effects = ["Might", "Burn"].map(|it| arena.id::<EffectId>(it));
    let instances = effects.map(|it| arena.edit().apply(mage, it).unwrap());
    let (commands, bolt) = (arena.runtime.commands(), Activation::of(arena.id("Bolt")).on(foe));
    let request = commands.request(Command::activate(mage, bolt)).unwrap();
    arena.runtime.subscribe(&[EventKind::AbilityEnded]);
    arena.advance(1.0);

    let report =
        arena.patch(&changed(&[("Might =", "Other ="), ("cast = 3", "cast = 2")])).unwrap();
    let texts: Vec<_> = report.adjustments().iter().map(|it| it.text()).collect();
    assert!(
        texts.len() == 2 && texts[0].contains("Bolt") && texts[1].contains("Might"),
        "{texts:?}"
    );
    let it = arena.runtime.view(&arena.world).get(mage).unwrap().inspect();
    assert_eq!(
        (it.effects.len(), Some(it.effects[0].instance), it.casting),
        (1, instances[1], None)
    );
    assert_eq!(
        (arena.value(mage, "Power"), commands.ticket(request)),
        (10.0, Some(Ticket::Interrupted))
    );
    let events: Vec<_> = arena.runtime.drain_events().map(|it| it.what).collect();
    assert!(matches!(events[..], [Happening::AbilityEnded { ending: Ending::Interrupted, .. }]));
}

#[test]
fn a_patch_that_is_refused_changes_nothing_and_one_that_is_not_ends_the_checkpoints() {
    let mut arena = Arena::new(PACK);
    let (_, mage) = (arena.spawn("Rock"), arena.spawn("Mage"));
    let (checkpoint, hash) = (arena.runtime.checkpoint(&mut arena.world).unwrap(), arena.hash());
    let migrated = |formula| {
        format!(
            "schema_version = 2\nmigrations = [{{ from = 1, convert.Mana = '{formula}' }}]\n{PACK}"
        )
    };
    assert_eq!(
        arena.patch(&changed(&[("Mage =", "Wizard =")])),
        Err(PatchError::TemplateInUse("Mage".into()))
    );
    assert!(matches!(
        arena.patch(&changed(&[("cooldown = 6", "policies = ['Sight']")])),
        Err(PatchError::MissingExtensions(_))
    ));
    assert!(matches!(
        arena.patch(&format!("schema_version = 2\n{PACK}")),
        Err(PatchError::Migration(_))
    ));
    assert!(matches!(arena.patch(&migrated("1 / (Mana - 50)")), Err(PatchError::Migration(_))));
    assert_eq!(arena.hash(), hash);
    arena.runtime.rewind(&mut arena.world, &checkpoint).unwrap();

    arena.patch(&migrated("3 * Mana")).unwrap();
    assert_eq!(arena.value(mage, "Mana"), 150.0);
    assert_eq!(
        arena.runtime.rewind(&mut arena.world, &checkpoint).unwrap_err().code,
        Code::ForeignCheckpoint
    );
    let (later, hash) = (arena.runtime.checkpoint(&mut arena.world).unwrap(), arena.hash());
    arena.world.despawn(mage).unwrap();
    arena.runtime.rewind(&mut arena.world, &later).unwrap();
    assert_eq!(arena.hash(), hash);
}

#[test]
fn an_entity_that_was_away_meets_the_patch_when_it_is_back() {
    let (mut arena, region) = (Arena::new(PACK), Region::named("Cave"));
    let spawn = Spawn::of(arena.id("Mage")).region(region);
    let mage = arena.runtime.spawn(&mut arena.world, spawn).unwrap();
    let id = arena.runtime.view(&arena.world).get(mage).unwrap().id();
    arena.runtime.unload_region(&mut arena.world, region, abilium::Absence::Frozen).unwrap();
    arena.patch(&with_more_names().replace("default = 50", "default = 80")).unwrap();
    assert_eq!(arena.runtime.load_region(&mut arena.world, region).unwrap().failures().count(), 0);
    assert_eq!(arena.value(arena.runtime.find(&arena.world, id).unwrap(), "Mana"), 80.0);
}
