//! Two checkpoints name the first entity and field in which they differ.

use abilium::hecs::Entity;
use abilium::{Activation, Application, Checkpoint, Command, Position, StableId};

use crate::arena::Arena;
use crate::skirmish::{self, Skirmish};

fn checkpoint(arena: &mut Arena) -> Checkpoint {
    arena.runtime.checkpoint(&mut arena.world).unwrap()
}

fn peer(change: impl FnOnce(&mut Arena, [Entity; 3])) -> Checkpoint {
    let mut arena = Arena::new(skirmish::PACK);
    let entities = ["Knight", "Mage", "Rogue"].map(|template| arena.spawn(template));
    change(&mut arena, entities);
    checkpoint(&mut arena)
}

fn text_of(checkpoint: &Checkpoint) -> String {
    let mut bytes = Vec::new();
    checkpoint.write_fields(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

type Change = fn(&mut Arena, [Entity; 3]);

#[test]
fn the_first_entity_and_field_are_named() {
    let cases: [(Change, &str); 8] = [
        (
            |arena, [_, mage, rogue]| {
                [rogue, mage].into_iter().for_each(|it| arena.edit().damage(it, 5.0).unwrap())
            },
            "entity spawned:1, Health: 60 against 55",
        ),
        (
            |arena, [.., rogue]| {
                arena.edit().set_position(rogue, Position::from([1.0, 0.0, 0.0])).unwrap()
            },
            "entity spawned:2, position: [0.0, 0.0, 0.0] against [1.0, 0.0, 0.0]",
        ),
        (
            |arena, [knight, ..]| {
                let tag = arena.id("Marked");
                arena.edit().add_tag(knight, tag).unwrap();
            },
            "entity spawned:0, tag Marked: none against 1",
        ),
        (
            |arena, [knight, ..]| {
                let venom = Application::of(arena.id("Venom"));
                arena.edit().apply(knight, venom).unwrap();
            },
            "entity spawned:0, effect 2: none against Venom",
        ),
        (
            |arena, [_, mage, rogue]| {
                let dart = Activation::of(arena.id("Dart")).on(mage);
                arena.edit().activate(rogue, dart).unwrap();
            },
            "entity spawned:2, cooldown Dart: none against 0.2 s",
        ),
        (
            |arena, [_, mage, _]| arena.world.despawn(mage).unwrap(),
            "entity spawned:1, template: Mage against none",
        ),
        (|arena, _| _ = arena.spawn("Barrel"), "entity spawned:3, template: none against Barrel"),
        (
            |arena, [knight, ..]| _ = arena.runtime.commands().push(Command::kill(knight, None)),
            "commands accepted: 0 against 1",
        ),
    ];
    let ours = peer(|_, _| {});
    assert_eq!(ours.first_difference(&peer(|_, _| {})), None);
    for (change, expected) in cases {
        let theirs = peer(change);
        let (forth, back) =
            (ours.first_difference(&theirs).unwrap(), theirs.first_difference(&ours).unwrap());
        assert_eq!(forth.to_string(), expected);
        assert_eq!((back.entity(), back.field()), (forth.entity(), forth.field()));
        assert_eq!(back.values(), [forth.values()[1], forth.values()[0]]);
        assert_ne!(text_of(&ours), text_of(&theirs));
    }
}

#[test]
fn old_checkpoints_of_two_peers_show_where_they_parted() {
    let history = |slip: Option<u64>| -> Vec<Checkpoint> {
        let mut skirmish = Skirmish::new(skirmish::builder(), 32);
        let frame = |frame| {
            skirmish.frame(0);
            if slip == Some(frame) {
                let (unit, mana) =
                    (skirmish.unit(9).unwrap(), skirmish.runtime.catalog().id("Mana").unwrap());
                skirmish.runtime.edit(&mut skirmish.world).set_base(unit, mana, 0.125).unwrap();
            }
            skirmish.runtime.checkpoint(&mut skirmish.world).unwrap()
        };
        (0..30).map(frame).collect()
    };
    let (ours, theirs) = (history(None), history(Some(12)));
    let mut differences =
        ours.iter().zip(&theirs).map(|(ours, theirs)| ours.first_difference(theirs));
    assert!(differences.by_ref().take(12).all(|difference| difference.is_none()));
    let first = differences.next().unwrap().unwrap();
    assert_eq!(
        (first.entity(), first.field(), first.values()[1]),
        (StableId::placed(9), "Mana", Some("0.125"))
    );
    assert_eq!(text_of(&ours[11]), text_of(&theirs[11]));
    assert!(text_of(&theirs[12]).contains("\nplaced:9 Mana = 0.125\n"));
}

#[test]
fn the_hosts_rewound_components_are_compared_last() {
    #[derive(Clone, PartialEq)]
    struct Score(f32);
    let mut arena = Arena::of(skirmish::builder().rewind_component::<Score>().build().unwrap());
    let (knight, flag) = (arena.spawn("Knight"), arena.world.spawn((Score(f32::NAN),)));
    let mut with = |entity, score| {
        arena.world.insert_one(entity, Score(score)).unwrap();
        checkpoint(&mut arena)
    };
    let moments = [with(flag, f32::NAN), with(knight, 1.0), with(knight, 2.0), with(flag, 3.0)];
    let between =
        |a: usize, b: usize| moments[a].first_difference(&moments[b]).map(|it| it.to_string());
    let name = std::any::type_name::<Score>();
    assert_eq!(between(0, 0), None);
    assert_eq!(
        between(0, 1).unwrap(),
        format!("entity spawned:0, component {name}: none against a value")
    );
    assert_eq!(
        between(1, 2).unwrap(),
        format!("entity spawned:0, component {name}: one value against another")
    );
    assert_eq!(
        between(2, 3).unwrap(),
        format!("component {name} of {flag:?}: one value against another")
    );
}
