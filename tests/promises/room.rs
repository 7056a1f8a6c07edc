//! `room` raises each capacity to just what is asked, in play, in saves and in rewinds.

use abilium::hecs::Entity;
use abilium::{
    Application, Code, Fault, Happening, InstanceId, LoadOptions, RecordOutcome, Remedy, Restore,
    Runtime, Snapshot, SnapshotPart, Time, WorldSave,
};

use crate::arena::catalog;
use crate::rig::{Rig, repeated};

const MOST: &str = "instances = 1024, abilities = 256, tags = 256, modified = 256, groups = 256";

/// 768 attributes, and one more of everything else than a `Hero` with the most room can hold.
fn rig(room: &str) -> Rig {
    let pack = [
        format!("templates = {{ Unit = {{}}, Hero.room = {{ {room} }} }}\n"),
        format!("tags = ['Off', {}]\n", repeated("'T#',", 0..257)),
        "room = { vital = 256, combat = 256, support = 256 }\ndeath.health = 'Health'\n".into(),
        "[attributes]\nHealth = { default = 1e9, min = 0 }\n".into(),
        repeated("V#.default = #\n", 1..256),
        repeated("C#.domain = 'combat'\n", 0..256),
        repeated("S# = { domain = 'support', formula = '2 * C#' }\n", 0..256),
        "[abilities]\n".into(),
        repeated("A#.group = { name = 'G#', cooldown = 10 }\n", 0..257),
        "[effects]\nRot = { duration = 5, period = 1, pulse.damage = 'param.Amount' }\n".into(),
        "Plain.duration = 5\nOther = { duration = 5, modifiers = [{ attribute = 'V1', add = 1 }] }\n".into(),
        "Tag = { duration = 5, grant_tags = ['T256'] }\n".into(),
        "Lend = { duration = 5, grant_abilities = ['A256'] }\n".into(),
        repeated("Item# = { duration = 5, modifiers = [{ attribute = 'C#', add = '1 + #' }] }\n", 0..256),
    ];
    Rig::of(Runtime::builder(catalog(&pack.concat())))
}

fn rot(rig: &mut Rig, entity: Entity, amount: usize) {
    let application = Application::of(rig.id("Rot")).with(rig.id("Amount"), amount as f64);
    rig.edit().apply(entity, application).unwrap();
}

/// A hero who is at every capacity.
fn fullest() -> (Rig, Entity) {
    let mut rig = rig(MOST);
    let hero = rig.spawn("Hero");
    for number in 0..256 {
        rig.add_tag(hero, &format!("T{number}")).unwrap();
        rig.grant(hero, &format!("A{number}")).unwrap();
        rig.activate(hero, &format!("A{number}")).unwrap();
        rig.apply(hero, &format!("Item{number}")).unwrap();
    }
    rig.refused(Code::ModifierCapacity, |rig| rig.apply(hero, "Other"));
    rig.refused(Code::TagCapacity, |rig| rig.apply(hero, "Tag"));
    rig.refused(Code::GrantCapacity, |rig| rig.apply(hero, "Lend"));
    (0..768).for_each(|amount| rot(&mut rig, hero, amount));
    (rig, hero)
}

#[track_caller]
fn assert_sound(rig: &Rig) {
    assert_eq!(rig.runtime.check_invariants(&rig.world), Ok(()));
}

fn snapshot(rig: &Rig, entity: Entity) -> Snapshot {
    let bytes = rig.runtime.view(&rig.world).snapshot(entity).unwrap().to_bytes();
    Snapshot::from_bytes(&bytes).unwrap()
}

#[test]
fn each_capacity_goes_to_its_most_and_no_further() {
    let (mut rig, hero) = fullest();
    rig.refused(Code::EffectCapacity, |rig| rig.apply(hero, "Plain"));
    rig.refused(Code::TagCapacity, |rig| rig.add_tag(hero, "T256"));
    rig.refused(Code::GrantCapacity, |rig| rig.grant(hero, "A256"));
    let first = rig.id("A0");
    rig.edit().revoke(hero, first).unwrap();
    rig.grant(hero, "A256").unwrap();
    rig.refused(Code::GroupCapacity, |rig| rig.activate(hero, "A256"));
    assert_sound(&rig);

    (0..256).for_each(|it| assert_eq!(rig.value(hero, &format!("S{it}")), 2.0 * f64::from(it + 1)));
    rig.advance(5.0);
    assert_eq!(rig.value(hero, "Health"), 1e9 - 5.0 * f64::from((0..768).sum::<i32>()));
    assert_eq!((rig.value(hero, "S255"), rig.value(hero, "V255")), (0.0, 255.0));
    assert_sound(&rig);
}

#[test]
fn room_is_of_one_template_and_one_key() {
    let mut rig = rig("instances = 17");
    for (template, room) in [("Unit", 16), ("Hero", 17)] {
        let entity = rig.spawn(template);
        (0..room).for_each(|_| _ = rig.apply(entity, "Plain").unwrap());
        rig.refused(Code::EffectCapacity, |rig| rig.apply(entity, "Plain"));
        (0..32).for_each(|number| rig.add_tag(entity, &format!("T{number}")).unwrap());
        rig.refused(Code::TagCapacity, |rig| rig.add_tag(entity, "T32"));
    }
}

#[test]
fn the_fullest_hero_is_saved_restored_and_rewound() {
    let (mut game, hero) = fullest();
    game.advance(1.5);
    let (taken, arena) = (snapshot(&game, hero), &mut *game);
    let save = arena.runtime.save(&mut arena.world).unwrap().to_bytes();
    let (checkpoint, hash) = (arena.runtime.checkpoint(&mut arena.world).unwrap(), arena.hash());
    arena.advance(9.0);
    let later = arena.hash();
    let end = arena.runtime.checkpoint(&mut arena.world).unwrap();

    arena.runtime.rewind(&mut arena.world, &checkpoint).unwrap();
    assert_eq!((arena.hash(), arena.value(hero, "S255")), (hash, 512.0));
    arena.advance(9.0);
    assert_eq!(arena.hash(), later);
    arena.runtime.rewind(&mut arena.world, &end).unwrap();
    assert_eq!(game.edit().restore(hero, taken).unwrap().adjustments(), []);
    assert_eq!(game.hash(), hash);
    assert_sound(&game);

    let next = &mut *rig(MOST);
    next.runtime.load(&mut next.world, &WorldSave::from_bytes(&save).unwrap()).unwrap();
    assert_eq!(next.hash(), hash);
    next.advance(9.0);
    assert_eq!(next.hash(), later);
}

#[test]
fn a_smaller_room_refuses_a_save_or_lists_what_it_drops() {
    let (mut game, hero) = fullest();
    let (taken, arena) = (snapshot(&game, hero), &mut *game);
    let save = arena.runtime.save(&mut arena.world).unwrap();
    let cases = [
        ("instances = 1024", "instances = 1023", SnapshotPart::Effects, "Rot"),
        ("modified = 256", "modified = 255", SnapshotPart::Effects, "Item255"),
        ("tags = 256", "tags = 255", SnapshotPart::Tags, "T99"),
        ("abilities = 256", "abilities = 255", SnapshotPart::Grants, "A99"),
        ("groups = 256", "groups = 255", SnapshotPart::Groups, "G99"),
    ];
    for (was, now, section, name) in cases {
        let mut next = rig(&MOST.replace(was, now));
        let hero = next.spawn("Hero");
        let error = next.untouched_by(|it| it.edit().restore(hero, taken.clone())).unwrap_err();
        assert_eq!(
            (error.section, error.fault, error.name.as_deref()),
            (section, Fault::OverCapacity, Some(name))
        );
        assert_eq!(error.to_refusal().code, Code::RestoreFailed);

        let report = next.edit().restore(hero, Restore::of(taken.clone()).reconciled()).unwrap();
        let listed: Vec<_> = report.adjustments().iter().map(|it| (&it.cause, it.remedy)).collect();
        assert_eq!(listed, [(&error, Remedy::Dropped)]);
        assert_sound(&next);
    }

    let mut next = rig("");
    let arena = &mut *next;
    let report = arena.runtime.load(&mut arena.world, &save).unwrap();
    assert_eq!(report.count(RecordOutcome::Failed), 1);
    let report = arena.runtime.load_with(&mut arena.world, &save, &LoadOptions::new().reconciled());
    let dropped = (1024 - 16) + (256 - 32) + (256 - 16) + (256 - 8);
    // Each item that is dropped also changes a derived attribute, which is noticed.
    assert_eq!(report.unwrap().records()[0].messages().len(), dropped + (256 - 16));
    assert_sound(&next);
}

/// Each name is saved once, so it is many long ones that make a snapshot large.
#[test]
fn a_boss_of_several_megabytes_is_saved_and_restored() {
    let name = |number: usize| format!("P{number:0254}");
    let names: String = (0..10 * 1024).map(|number| format!("'{}',", name(number))).collect();
    let pack = format!(
        "parameters = [{names}]\ntemplates.Boss.room.instances = 1024\neffects.Mark.duration = 9"
    );
    let (mut game, mut next) = (Rig::new(&pack), Rig::new(&pack));
    let boss = game.spawn("Boss");
    for first in (0..10 * 1024).step_by(10) {
        let application = (first..first + 10)
            .fold(Application::of(game.id("Mark")), |it, at| it.with(game.id(&name(at)), 1.0));
        game.edit().apply(boss, application).unwrap();
    }
    let (taken, hash, arena) = (snapshot(&game, boss), game.hash(), &mut *game);
    assert!(taken.to_bytes().len() > 2 << 20);
    let save = arena.runtime.save(&mut arena.world).unwrap().to_bytes();
    arena.advance(9.0);
    game.edit().restore(boss, taken).unwrap();
    assert_eq!(game.hash(), hash);

    let next = &mut *next;
    next.runtime.load(&mut next.world, &WorldSave::from_bytes(&save).unwrap()).unwrap();
    assert_eq!(next.hash(), hash);
}

#[test]
fn a_slot_that_only_keeps_timers_gives_way_and_is_listed_if_they_run() {
    let pack = |room| {
        let direct = repeated("'A#',", 0..15);
        format!("templates.Hero = {{ room.abilities = {room}, abilities = [{direct}] }}\n")
            + &repeated("abilities.A#.cooldown = 9\n", 0..18)
            + &repeated(
                "effects.Lend# = { duration = '# - 14', grant_abilities = ['A#'] }\n",
                15..18,
            )
    };
    let (mut game, mut next) = (Rig::new(&pack(18)), Rig::new(&pack(16)));
    let (hero, heir) = (game.spawn("Hero"), next.spawn("Hero"));
    (15..18).for_each(|number| _ = game.apply(hero, &format!("Lend{number}")).unwrap());
    (16..18).for_each(|number| _ = game.activate(hero, &format!("A{number}")).unwrap());
    game.advance(2.0);

    let report =
        next.edit().restore(heir, Restore::of(snapshot(&game, hero)).reconciled()).unwrap();
    let listed = report.adjustments().iter().map(|it| (it.cause.fault, it.cause.name.as_deref()));
    assert_eq!(listed.collect::<Vec<_>>(), [(Fault::OverCapacity, Some("A16"))]);
    next.refused(Code::OnCooldown, |rig| rig.activate(heir, "A17"));
}

/// What a plain list says of one instance, in whole milliseconds.
#[derive(Clone)]
struct Dot {
    id: InstanceId,
    amount: u64,
    period: u64,
    applied: u64,
    expires: u64,
}

/// Enough comes and goes to open gaps, close them, and cross the size at which an index is kept.
#[test]
fn a_boss_does_what_a_plain_list_does() {
    let mut rig = Rig::new(
        "templates.Boss.room.instances = 1024\n[effects.Dot]\nduration = 'param.Time / 1000'\n\
         period = 'param.Period / 1000'\npulse.modifiers = [{ attribute = 'Count', add = 'param.Amount' }]",
    );
    let (boss, mut state) = (rig.spawn("Boss"), 1_u64);
    let mut roll = |sides: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % sides
    };
    let (mut dots, mut count, mut most, mut kept) = (Vec::<Dot>::new(), 0, 0, None);
    for round in 0..120 {
        let now = 50 * round;
        for _ in 0..roll(if round % 40 < 10 { 250 } else { 3 }).min(1024 - dots.len() as u64) {
            let (amount, period, time) = (roll(99), 10 + roll(200), 1 + roll(1200));
            let given = [("Amount", amount), ("Period", period), ("Time", time)].into_iter();
            let application = given.fold(Application::of(rig.id("Dot")), |it, (name, n)| {
                it.with(rig.id(name), n as f64)
            });
            let id = rig.edit().apply(boss, application).unwrap().unwrap();
            dots.push(Dot { id, amount, period, applied: now, expires: now + time });
        }
        most = most.max(dots.len());
        for _ in 0..roll(4).min(dots.len() as u64) {
            let Dot { id, .. } = dots.remove(roll(dots.len() as u64) as usize);
            rig.edit().remove_instance(boss, id).unwrap();
            rig.refused(Code::NotActive, |rig| rig.edit().remove_instance(boss, id));
        }
        let mut expected = Vec::new();
        for time in now + 1..=now + 50 {
            let pulsing = dots.iter().filter(|it| (time - it.applied) % it.period == 0);
            pulsing.clone().for_each(|it| count += it.amount);
            expected.extend(pulsing.map(|it| (it.id, false)));
            expected.extend(dots.extract_if(.., |it| it.expires == time).map(|it| (it.id, true)));
        }
        rig.events();
        let arena = &mut *rig;
        arena.runtime.step(&mut arena.world, Time::from_millis(50)).unwrap();
        if round == 55 {
            kept = Some((arena.runtime.checkpoint(&mut arena.world).unwrap(), arena.hash()));
        }
        let happened = rig.picked(|event| match event.what {
            Happening::Pulsed { instance, .. } => Some((instance, false)),
            Happening::Removed { instance, .. } => Some((instance, true)),
            _ => None,
        });
        assert_eq!((happened, rig.value(boss, "Count")), (expected, count as f64));
        let held: Vec<_> = rig.read(boss, |it| it.effects().map(|it| it.instance).collect());
        assert_eq!(held, dots.iter().map(|it| it.id).collect::<Vec<_>>());
        assert_sound(&rig);
    }
    assert!(most > 600 && dots.len() < 16, "{most} at most, and {} left", dots.len());

    let ((checkpoint, hash), arena) = (kept.unwrap(), &mut *rig);
    arena.runtime.rewind(&mut arena.world, &checkpoint).unwrap();
    assert_eq!(rig.hash(), hash);
    assert_sound(&rig);
}

/// Round magnitudes are summed ahead and the others one by one, and neither may differ by a bit.
#[test]
fn a_boss_counts_and_sums_as_a_plain_list_does() {
    let pack = "tags = ['Off', 'Torn']\nattributes.Armor.default = 0.3\ntemplates.Boss.room.instances = 300\n\
         [effects.Tear]\nduration = inf\ngrant_tags = ['Torn']\npaused_by = ['Off']\nmodifiers = [\
         { attribute = 'Armor', add = 'param.Amount' }, { attribute = 'Armor', percent = 2 }]\n\
         [effects.Pile]\nduration = 1\nstacking = { max = 999, expiry = 'one' }\n\
         modifiers = [{ attribute = 'Armor', add = 0.25 }]";
    let mut rig = Rig::of(Runtime::builder(catalog(pack)));
    let (boss, mut tears) = (rig.spawn("Boss"), Vec::<(InstanceId, f64)>::new());
    let (off, torn, tear, pile) = (rig.id("Off"), rig.id("Torn"), rig.id("Tear"), rig.id("Pile"));
    let expect = |rig: &Rig, active: &[(InstanceId, f64)], held: usize, piled: u32| {
        let added = active.iter().fold(0.25 * f64::from(piled), |sum, it| sum + it.1);
        let armor = (0.3 + added) * (1.0 + 2.0 * active.len() as f64 / 100.0);
        assert_eq!(rig.value(boss, "Armor"), armor);
        let counts = rig.read(boss, |it| [it.tag_count(torn), it.stacks(tear), it.stacks(pile)]);
        assert_eq!(counts, [active.len() as u32, held as u32, piled]);
        assert_sound(rig);
    };
    (0..300).for_each(|_| _ = rig.apply(boss, "Pile").unwrap());
    for number in 0..200 {
        let amount = match number {
            40..60 => 0.1 * f64::from(number),
            150 => 1e17,
            _ => 1.5 * f64::from(number - 100),
        };
        let application = Application::of(tear).with(rig.id("Amount"), amount);
        tears.push((rig.edit().apply(boss, application).unwrap().unwrap(), amount));
        expect(&rig, &tears, tears.len(), 300);
    }
    for piled in (100..300).rev() {
        rig.edit().remove_instance(boss, tears.remove(0).0).unwrap();
        rig.advance(1.0);
        expect(&rig, &tears, tears.len(), piled);
        if piled % 20 == 0 {
            rig.add_tag(boss, "Off").unwrap();
            expect(&rig, &[], tears.len(), piled);
            rig.edit().remove_tag(boss, off).unwrap();
        }
    }
}
