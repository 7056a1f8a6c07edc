//! Any effect, and which pulses can set off their source's triggers.

use abilium_core::catalog::{Effect, EffectKind, Instant, Occasion, Trigger};
use abilium_core::{Catalog, EffectId, Id, TagId};
use abilium_storage::{FragmentSet, Row};

use super::assembler::{Assembler, Guard};
use super::attribute::AttributeProgram;
use super::code::Reads;
use super::instant::{DamageTypeProgram, InstantProgram, Lowered};
use super::persistent::PersistentProgram;

/// Where the tags of pulses meet those of `dealt_damage` and `dealt_healing` triggers.
pub(crate) struct Hearing {
    /// For each tag, whether a pulse has it.
    is_pulsed: Vec<bool>,
    /// For each tag, whether a trigger reacts to it; `None` if one reacts to everything.
    is_heard: Option<Vec<bool>>,
}

fn on_dealing(triggers: &[Trigger]) -> impl Iterator<Item = &Trigger> {
    triggers
        .iter()
        .filter(|trigger| matches!(trigger.on, Occasion::DealtDamage | Occasion::DealtHealing))
}

fn tags_of(pulse: &Instant) -> impl Iterator<Item = &TagId> {
    pulse.tags.iter().chain(pulse.damage.iter().flat_map(|part| &part.tags))
}

impl Hearing {
    pub fn of(catalog: &Catalog) -> Self {
        let none = vec![false; catalog.tags.len()];
        let (mut is_pulsed, mut is_heard) = (none.clone(), Some(none));
        for effect in catalog.effects.iter().filter_map(Effect::persistent) {
            effect.pulse.iter().flat_map(tags_of).for_each(|tag| is_pulsed[tag.index()] = true);
            for trigger in on_dealing(&effect.triggers) {
                is_heard = is_heard.filter(|_| !trigger.tags.is_empty());
                for query in &trigger.tags {
                    is_heard.iter_mut().for_each(|it| it[query.indexes()].fill(true));
                }
            }
        }
        Self { is_pulsed, is_heard }
    }

    fn is_heard(&self, pulse: &Instant) -> bool {
        self.is_heard
            .as_ref()
            .is_none_or(|is_heard| tags_of(pulse).any(|tag| is_heard[tag.index()]))
    }

    fn hears_pulses(&self, triggers: &[Trigger]) -> bool {
        on_dealing(triggers).any(|Trigger { tags, .. }| {
            tags.is_empty() || tags.iter().any(|it| self.is_pulsed[it.indexes()].contains(&true))
        })
    }
}

#[allow(clippy::large_enum_variant, reason = "a box would be one more line to wait for")]
pub enum ProgramKind {
    Instant(InstantProgram),
    Persistent(PersistentProgram),
}

pub struct EffectProgram {
    pub id: EffectId,
    /// The fragments that a recipient needs.
    pub needs: FragmentSet,
    /// Whether it has `blocked_by`.
    pub(crate) can_be_blocked: bool,
    /// Whether it has `when`.
    pub(crate) is_guarded: bool,
    pub(crate) registers: usize,
    pub reads: Reads,
    pub kind: ProgramKind,
}

impl EffectProgram {
    pub(crate) fn of(
        catalog: &Catalog,
        (attributes, damage_types): (&[AttributeProgram], &[DamageTypeProgram]),
        hearing: &Hearing,
        effect: &Effect,
    ) -> Self {
        // A payload captures the source's inputs by name.
        let Effect { id, blocked_by, source_inputs: _, kind } = effect;
        let lowered = &Lowered { catalog, attributes, damage_types };
        let (needs, reads, kind) = match kind {
            EffectKind::Instant(effect) => {
                let program = InstantProgram::of(lowered, Assembler::new(catalog), effect, true);
                (program.needs, program.reads, ProgramKind::Instant(program))
            }
            EffectKind::Persistent(effect) => {
                // In timed work an intercept can give its holder a trigger, once the hearers are listed.
                let may_gain_triggers =
                    effect.triggers.iter().any(|it| it.on.is_intercepted() && !it.apply.is_empty());
                let hears_pulses = may_gain_triggers || hearing.hears_pulses(&effect.triggers);
                let (program, needs, reads) = PersistentProgram::of(
                    lowered,
                    effect,
                    effect.pulse.as_ref().is_some_and(|pulse| hearing.is_heard(pulse)),
                    hears_pulses,
                );
                (needs, reads, ProgramKind::Persistent(program))
            }
        };
        let (registers, is_guarded) = match &kind {
            ProgramKind::Instant(it) => (it.registers, it.guard.is_some()),
            ProgramKind::Persistent(it) => (it.code.registers, it.guard.is_some()),
        };
        Self {
            id: *id,
            needs,
            can_be_blocked: !blocked_by.is_empty(),
            is_guarded,
            registers,
            reads,
            kind,
        }
    }

    pub(crate) fn guard(&self) -> Option<&Guard> {
        match &self.kind {
            ProgramKind::Instant(it) => it.guard.as_deref(),
            ProgramKind::Persistent(it) => it.guard.as_deref(),
        }
    }

    /// The effect itself if it is instant, and otherwise its pulse.
    pub(crate) fn instant_or_pulse(&self) -> Option<&InstantProgram> {
        self.instant().or_else(|| self.persistent()?.pulse.as_ref())
    }

    /// Starts loading what applying it touches of a recipient.
    #[inline(always)]
    pub fn prefetch_recipient(&self, row: Row<'_>) {
        row.prefetch_values(self.reads.target);
        if self.needs.contains(FragmentSet::EFFECTS) {
            row.prefetch_effects();
        }
    }

    #[inline(always)]
    pub fn instant(&self) -> Option<&InstantProgram> {
        if let ProgramKind::Instant(instant) = &self.kind { Some(instant) } else { None }
    }

    #[inline(always)]
    pub fn persistent(&self) -> Option<&PersistentProgram> {
        if let ProgramKind::Persistent(persistent) = &self.kind { Some(persistent) } else { None }
    }
}
