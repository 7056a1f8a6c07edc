//! Summons: asking for them, their bond with an owner, and their end.
//!
//! No entity can be spawned within a transaction, so the runtime does that once this has committed.

use abilium_core::formula::{Fact, Input};
use abilium_core::{
    AttributeId, EffectId, EventKind, Happening, Position, Region, SaveMode, Short, StableId, Team,
    TemplateId, Time, limits, rounding,
};
use abilium_storage::field::{REGION, SAVE_FLAGS};
use abilium_storage::{Bond, Flags, RowMut};
use hecs::Entity;

use crate::damage::Blow;
use crate::fault::Fault;
use crate::programs::{SummonProgram, duration_from};
use crate::transaction::{Note, Transaction};

/// What one application summons.
#[derive(Clone, Copy)]
pub struct Summoning {
    pub effect: EffectId,
    pub template: TemplateId,
    pub count: u16,
    pub max: Option<u16>,
    pub owner: StableId,
    pub founder: StableId,
    /// Who hears if it is refused: the owner, or the recipient if that is gone.
    pub asker: Entity,
    pub position: Position,
    pub team: Team,
    pub region: Region,
    pub mode: SaveMode,
    duration: Time,
    pub(crate) is_committed: bool,
}

impl<'s> Transaction<'s> {
    /// Says where an ability is aimed, for the summons of this transaction.
    pub fn note_aim(&mut self, source: RowMut<'s>, aim: Position) {
        self.notes.push((source, Note::Aim(aim)));
    }

    #[inline(never)]
    pub(crate) fn summon(&mut self, blow: &Blow<'_, 's>, it: &SummonProgram) -> Result<(), Fault> {
        let (Blow { row, cause, frame, .. }, rules) = (*blow, self.rules);
        let value = |amount| self.registers.get(frame, amount);
        let count = rounding::count_within(value(it.count), 0, limits::SUMMONS);
        let max = it.max.map(|max| rounding::count_within(value(max), 1, u16::MAX));
        let duration = it.duration.map(|seconds| self.positive_span(value(seconds), duration_from));
        let noted = self
            .notes
            .iter()
            .find_map(|it| if let Note::Aim(aim) = it.1 { Some(aim) } else { None });
        // A payload's origin is where it came from. Any other is where the ability was aimed.
        let is_carried =
            cause.ability.get(rules.stamp).is_some_and(|id| rules[id].payload.is_some());
        let aim = noted.or(cause.origin.copied().filter(|_| !is_carried)).filter(|_| it.at_aim);
        let team = cause.inputs(self.surroundings()).value(rules, None, Input::Fact(Fact::Team));
        let (asker, lineage) = (cause.source.unwrap_or(row), cause.source.and_then(|it| it.bond()));
        let founder = lineage.map_or(StableId::NOBODY, |bond| {
            let known = [bond.founder, bond.owner].into_iter().find(|id| *id != StableId::NOBODY);
            known.unwrap_or(cause.source_id)
        });
        self.reactions.summonings.push(Summoning {
            effect: rules.id(blow.effect.to_bits()),
            template: it.template,
            count,
            max,
            owner: cause.source_id,
            founder,
            asker: asker.entity(),
            position: aim.unwrap_or(row.position()),
            team: Team::from_bits(team.unwrap_or_default() as u32),
            region: asker.get(REGION),
            mode: if asker.get(SAVE_FLAGS).is_saved() {
                SaveMode::Persistent
            } else {
                SaveMode::Resettable
            },
            duration: duration.transpose()?.unwrap_or(Time::FOREVER),
            is_committed: false,
        });
        self.note(row, Note::Summoned(self.reactions.summonings.len() - 1));
        Ok(())
    }

    /// Makes a blank entity the summon that was asked for.
    pub fn bind_summon(&mut self, row: RowMut<'s>, it: &Summoning) {
        let (rules, ends) = (self.rules, self.now + it.duration);
        let defaults = rules.owner_attributes.iter().map(|id| rules[*id].default);
        self.write.set_bond(row, Bond { owner: it.owner, founder: it.founder, ends }, defaults);
        self.see_owner(row);
        self.note_family(row);
        self.emit(EventKind::Summoned, *row, |tx| {
            Happening::summoned(it.template, tx.population.entity(it.owner), it.effect)
        });
    }

    /// Has a summon remember its owner as that is now, in case it goes.
    #[inline(always)]
    pub fn see_owner(&mut self, row: RowMut<'s>) {
        if let Some(bond) = row.bond() {
            self.copy_owner(row, bond);
        }
    }

    /// Timed work cannot reach an owner, so a summon that intercepts its pulses looks beforehand.
    #[cold]
    pub fn see_owners_for_intercepts(&mut self) {
        self.population.families.for_each_living(|id| {
            if let Some(row) = self.find(id).filter(|row| row.is(Flags::INTERCEPTS_PULSES)) {
                self.see_owner(row);
            }
        });
    }

    #[cold]
    fn copy_owner(&mut self, row: RowMut<'s>, bond: Bond) {
        let (rules, Some(owner)) = (self.rules, self.find(bond.owner)) else { return };
        let value = |id: &AttributeId| owner.value(rules[*id].slot).unwrap_or(rules[*id].default);
        self.write.set_bond(row, bond, rules.owner_attributes.iter().map(value));
    }

    /// A source's owner: itself if it has none, and nobody if that is gone or out of reach.
    pub(crate) fn owner_of(&self, source: RowMut<'s>) -> Option<RowMut<'s>> {
        source.bond().map_or(Some(source), |bond| self.find(bond.owner))
    }

    /// Who gets a killer's kill.
    pub(crate) fn credited(&self, mut killer: StableId) -> StableId {
        // Snapshots can be restored so that two own each other.
        for _ in 0..limits::CHAIN_DEPTH {
            let member = self.population.families.member(killer);
            let known =
                member.map(|it| (&self.rules.templates[usize::from(it.template)], it.owner));
            // One that kills as it is spawned joins its family only once that has settled.
            let newborn = || {
                let row = self.find(killer)?;
                Some((self.rules.template_of(*row), row.bond()?.owner))
            };
            match known.or_else(newborn).filter(|it| it.0.credits_owner) {
                Some((_, owner)) => killer = owner,
                None => break,
            }
        }
        killer
    }

    /// Has the families follow the entity once this has settled, if it is a summon.
    #[inline]
    pub(crate) fn note_family(&mut self, row: RowMut<'s>) {
        if row.is(Flags::SUMMONED) {
            self.note(row, Note::Family);
        }
    }

    /// Acts on the notes about summons, when nothing can refuse the transaction any more.
    #[cold]
    pub(crate) fn commit_summons(&mut self) {
        for &(row, note) in self.notes.iter().filter(|_| !self.previewing) {
            match note {
                Note::Summoned(position) => self.reactions.summonings[position].is_committed = true,
                Note::Family if self.store().is_some() => self.population.families.follow(*row),
                Note::Family => self.population.review_later(row.id()),
                _ => {}
            }
        }
    }

    /// Ends a summon for good if its time has come.
    #[cold]
    pub(crate) fn end_summon_if_due(&mut self, row: RowMut<'s>) {
        if row.bond().is_some_and(|bond| bond.ends <= self.now) {
            self.end_summon(row);
        }
    }

    /// Ends a summon for good. One who is dying already keeps its killer.
    pub fn end_summon(&mut self, row: RowMut<'s>) {
        let Some(bond) = row.bond() else { return };
        self.write.set_bond(row, Bond { ends: Bond::OVER, ..bond }, row.seen_of_owner());
        if let Some(health) = &self.rules.health
            && !row.is(Flags::DEAD)
            && !self.is_dying(row)
        {
            self.clear_overkill(row, health);
            // Only a minimum that is not finite could refuse this, and it dies all the same.
            let _ = self.write_base(row, health, health.min(*row));
            self.die(row, (self.notes.len(), StableId::NOBODY, Short::NONE, 0));
        }
    }
}
