//! The summons in a battle. They fight for their side, but are no part of its strength.

use abilium::hecs::{Entity, World};
use abilium::{Catalog, EntityView, EventKind, Refusal, Runtime, StableId, TemplateId, View};

use super::HERTZ;
use super::dice::Dice;

/// The templates that some effect summons, each once.
pub(crate) fn summoned_templates(catalog: &Catalog) -> Vec<TemplateId> {
    let mut templates: Vec<_> =
        catalog.ids().filter_map(|effect| catalog.effect_info(effect)?.summons()).collect();
    templates.sort_unstable();
    templates.dedup();
    templates
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Summon {
    id: StableId,
    pub entity: Entity,
    /// The frame of each second in which it decides.
    turn: u8,
}

impl Summon {
    pub fn acts_in(&self, frame: u64) -> bool {
        frame % u64::from(HERTZ) == u64::from(self.turn)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Summons {
    /// In the order of their stable ids.
    living: Vec<Summon>,
    dead: Vec<Entity>,
}

impl Summons {
    pub fn in_view(view: &View<'_>) -> Self {
        let mut found: Vec<_> = view.iter().filter(|unit| unit.owner().is_some()).collect();
        found.sort_unstable_by_key(|unit| unit.id());
        let mut summons = Self::default();
        found.into_iter().for_each(|unit| summons.follow(unit, EventKind::Summoned));
        summons
    }

    pub fn living(&self) -> &[Summon] {
        &self.living
    }

    /// Takes note of a summon as it is now, after an event of this kind.
    pub fn follow(&mut self, unit: EntityView<'_>, kind: EventKind) {
        let (id, entity) = (unit.id(), unit.entity());
        if unit.is_dead() {
            self.dead.push(entity);
        } else if kind == EventKind::Summoned {
            let turn = Dice::new(0, 0, id.to_bits()).below(HERTZ as usize) as u8;
            let place = self.living.partition_point(|other| other.id < id);
            self.living.insert(place, Summon { id, entity, turn });
        }
    }

    /// Corpses would otherwise pile up for as long as the battle lasts.
    pub fn remove_the_dead(
        &mut self,
        runtime: &mut Runtime,
        world: &mut World,
    ) -> Result<(), Refusal> {
        if self.dead.is_empty() {
            return Ok(());
        }
        for entity in self.dead.drain(..) {
            // One that came and died within a frame is listed twice.
            if world.contains(entity) {
                runtime.destroy(world, entity)?;
            }
        }
        self.living.retain(|summon| world.contains(summon.entity));
        Ok(())
    }
}
