//! Who is credited with the damage of one fight, and why an ability was passed over.

use std::collections::{BTreeMap, HashMap};

use abilium::hecs::Entity;
use abilium::{AbilityId, EffectId, Ending, Event, Happening, Refusal};

use crate::report::Credit;

/// Why an ability was not used.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    Refused(Refusal),
    Running(EffectId),
    /// Its cast began, and has not committed.
    Unfinished,
    Interrupted,
}

#[derive(Default)]
pub(super) struct Tally {
    pub damage: BTreeMap<Credit, f64>,
    /// The caster's commits.
    pub uses: BTreeMap<AbilityId, u32>,
    /// The latest of each of the caster's abilities.
    pub obstacles: BTreeMap<AbilityId, Obstacle>,
    pub has_caster_died: bool,
}

pub(super) struct Ledger {
    pub tally: Tally,
    caster: Entity,
    dummy: Entity,
    /// What was behind each source's latest application of an effect. A `summoned` event names no ability.
    applied: HashMap<(Option<Entity>, EffectId), Credit>,
    /// What brought each summon. It is `None` for those that the dummy is behind.
    summons: HashMap<Entity, Option<Credit>>,
}

impl Ledger {
    pub fn new(caster: Entity, dummy: Entity) -> Self {
        let (applied, summons) = Default::default();
        Self { tally: Tally::default(), caster, dummy, applied, summons }
    }

    /// What brought a summon of the caster's side.
    pub fn summoner(&self, summon: Entity) -> Option<Credit> {
        *self.summons.get(&summon)?
    }

    pub fn summons(&self) -> usize {
        self.summons.len()
    }

    /// `None` for what the dummy or its summons do.
    fn credit(&self, source: Option<Entity>, own: Credit) -> Option<Credit> {
        match source {
            Some(source) if source == self.dummy => None,
            Some(source) => self.summons.get(&source).copied().unwrap_or(Some(own)),
            None => Some(own),
        }
    }

    pub fn enter(&mut self, event: &Event) {
        match event.what {
            Happening::Damaged { source, effect: Some(effect), ability, amount, .. }
                if event.entity == self.dummy =>
            {
                if let Some(credit) = self.credit(source, Credit::of(ability, effect)) {
                    *self.tally.damage.entry(credit).or_default() += amount;
                }
            }
            Happening::Applied { effect, source, ability, .. } => {
                self.applied.insert((source, effect), Credit::of(ability, effect));
            }
            Happening::Summoned { owner, effect, .. } => {
                let own = self.applied.get(&(owner, effect)).copied();
                let credit = self.credit(owner, own.unwrap_or(Credit::Effect(effect)));
                self.summons.insert(event.entity, credit);
            }
            _ if event.entity != self.caster => {}
            Happening::Activated { ability, .. } => {
                *self.tally.uses.entry(ability).or_default() += 1;
            }
            Happening::AbilityEnded { ability, ending, .. } => {
                let obstacle = match ending {
                    Ending::Completed => return,
                    Ending::Failed(refusal) => Obstacle::Refused(refusal),
                    _ => Obstacle::Interrupted,
                };
                self.tally.obstacles.insert(ability, obstacle);
            }
            Happening::AbilityStarted { ability, .. } => {
                // How an earlier cast ended says more.
                self.tally.obstacles.entry(ability).or_insert(Obstacle::Unfinished);
            }
            Happening::Died { .. } => self.tally.has_caster_died = true,
            _ => {}
        }
    }
}
