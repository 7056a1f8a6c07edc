//! A turn-based duel. Durations and cooldowns count their holder's own turns, on a clock that the game
//! ticks, so no time ever passes. Run it with `cargo run --example turns`.

use std::error::Error;

use abilium::hecs::{Entity, World};
use abilium::{Activation, AttributeId, Catalog, Edit, EventKind, Happening, Runtime};

const PACK: &str = r#"
tags = ["Stunned"]
attributes.Health = { default = 50, min = 0, max = 50 }
death.health = "Health"

[effects]
Cut = { damage = "random(5, 9)" }
Blow = { damage = 9 }
EndTurn = { tick = ["Turn"] }
Stun = { clock = "Turn", duration = 1, grant_tags = ["Stunned"] }
Bite = { damage = 10 }
Venom = { clock = "Turn", duration = 3, period = 1, pulse = { damage = 3 } }

[abilities]
Slash = { source_tags.blocked = ["Stunned"], target = ["Cut"] }
Bash = { source_tags.blocked = ["Stunned"], clock = "Turn", cooldown = 3, target = ["Blow", "Stun"] }
Fangs = { source_tags.blocked = ["Stunned"], clock = "Turn", cooldown = 4, target = ["Bite", "Venom"] }

[templates]
Knight = { abilities = ["Slash", "Bash"] }
Spider = { abilities = ["Slash", "Fangs"] }
"#;

/// Previews each ability, and picks the one that would hurt most right now.
fn choose(
    edit: &mut Edit<'_>,
    fighter: Entity,
    foe: Entity,
    health: AttributeId,
) -> Option<Activation> {
    let abilities: Vec<_> = edit.get(fighter).ok()?.grants().map(|grant| grant.ability).collect();
    let options = abilities.into_iter().filter_map(|ability| {
        let attack = Activation::of(ability).on(foe);
        Some((edit.preview(fighter, attack.clone()).ok()?.change(foe, health), attack))
    });
    options.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, attack)| attack)
}

fn main() -> Result<(), Box<dyn Error>> {
    let catalog = Catalog::from_toml(PACK)?;
    let (health, end_turn) = (catalog.attribute("Health")?, catalog.effect("EndTurn")?);
    let (mut runtime, mut world) =
        (Runtime::builder(catalog.clone()).seed(1).build()?, World::new());
    let knight = runtime.spawn(&mut world, catalog.template("Knight")?)?;
    let spider = runtime.spawn(&mut world, catalog.template("Spider")?)?;
    let name = |entity| if entity == knight { "the knight" } else { "the spider" };
    runtime.subscribe(&[EventKind::Damaged, EventKind::Died]);

    // A checkpoint is an undo button.
    let (undo, before) = (runtime.checkpoint(&mut world)?, runtime.state_hash(&world));
    runtime
        .edit(&mut world)
        .activate(knight, Activation::of(catalog.ability("Slash")?).on(spider))?;
    runtime.rewind(&mut world, &undo)?;
    runtime.drain_events().for_each(drop);
    assert_eq!(runtime.state_hash(&world), before);

    for round in 1..=20 {
        println!("Round {round}");
        for (fighter, foe) in [(knight, spider), (spider, knight)] {
            let mut edit = runtime.edit(&mut world);
            if let Some(attack) = choose(&mut edit, fighter, foe, health) {
                edit.activate(fighter, attack)?;
            }
            if !edit.get(fighter)?.is_dead() {
                edit.apply(fighter, end_turn)?;
            }
        }
        for event in runtime.drain_events() {
            if let Happening::Damaged { effect: Some(effect), amount, .. } = event.what {
                let effect = catalog.name(effect).unwrap_or_default();
                println!("  {effect} hurts {} for {amount:.0}", name(event.entity));
            } else {
                println!("  {} falls", name(event.entity));
                return Ok(());
            }
        }
    }
    Err("nobody won".into())
}
