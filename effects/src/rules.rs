//! The catalog, with the programs that it is lowered to.

use std::ops::Deref;
use std::sync::Arc;

use abilium_core::catalog::{Ability, Effect, EntryId, Occasion, Persistent, Template, Trigger};
use abilium_core::compile::Inputs;
use abilium_core::formula::{Input, TagContext};
use abilium_core::{AbilityId, AttributeId, Catalog, EffectId, Id, Subject, TemplateId, Time};
use abilium_storage::field::{EFFECT, TEMPLATE};
use abilium_storage::{Flags, FragmentSet, Key, Keys, Lines, Row, Shape};

use crate::programs::{
    AttributeProgram, DamageTypeProgram, EffectProgram, EntryProgram, Expression, Hearing,
    PersistentProgram, ProgramKind, RegenProgram, TriggerProgram,
};

/// A catalog prepared for running.
pub struct Rules {
    catalog: Arc<Catalog>,
    pub lineage: abilium_core::catalog::Lineage,
    attribute_programs: Vec<AttributeProgram>,
    effect_programs: Vec<EffectProgram>,
    pub(crate) entry_programs: Vec<EntryProgram>,
    /// By ability: its `charges.max` and `charges.recovery`.
    charge_programs: Vec<Option<[Expression; 2]>>,
    /// What `killed` triggers read of their victims, and what intercepts read of their attackers.
    /// Timed work cannot reach both parties, so it passes these values from one to the other.
    pub(crate) victim_inputs: Vec<Input>,
    pub(crate) attacker_inputs: Vec<Input>,
    /// Whether a `died` or `killed` trigger reads `cause.X`.
    pub(crate) deaths_read_causes: bool,
    /// Whether an intercept, or what it applies, might read an owner in timed work.
    pub intercepts_may_read_owners: bool,
    pub(crate) damage_programs: Vec<DamageTypeProgram>,
    /// By template.
    regeneration: Vec<Box<[RegenProgram]>>,
    shapes: Vec<Shape>,
    /// By effect.
    keys: Vec<Keys>,
    /// For each tag, whether it pauses some effect.
    pub(crate) is_pausing: Vec<bool>,
    pub(crate) health: Option<AttributeProgram>,
    pub(crate) has_partial_pulses: bool,
    /// The lines of values that regeneration and pulses touch.
    pub(crate) timed_lines: Lines,
}

impl Deref for Rules {
    type Target = Catalog;

    #[inline(always)]
    fn deref(&self) -> &Catalog {
        &self.catalog
    }
}

impl Rules {
    pub fn new(shared: Arc<Catalog>) -> Self {
        let (catalog, hearing) = (&*shared, Hearing::of(&shared));
        let attributes: Vec<_> =
            catalog.attributes.iter().map(|it| AttributeProgram::of(catalog, it)).collect();
        let damage_types: Vec<_> =
            catalog.damage_types.iter().map(|it| DamageTypeProgram::of(catalog, it)).collect();
        let effect = |it| EffectProgram::of(catalog, (&attributes, &damage_types), &hearing, it);
        let mut effects: Vec<_> = catalog.effects.iter().map(effect).collect();
        let read_by = |occasions: &[Occasion], is_wanted: fn(&Input) -> bool| {
            let programs =
                effects.iter().filter_map(EffectProgram::persistent).flat_map(|it| &it.triggers);
            let triggers =
                catalog.effects.iter().filter_map(Effect::persistent).flat_map(|it| &it.triggers);
            let mut inputs = Inputs::default();
            for (program, _) in programs.zip(triggers).filter(|it| occasions.contains(&it.1.on)) {
                inputs.add_all(program.inputs.iter().copied().filter(is_wanted));
            }
            inputs.list
        };
        let incoming = [Occasion::IncomingDamage, Occasion::IncomingHealing];
        let victim_inputs =
            read_by(&[Occasion::Killed], |it| it.subject() == Some(Subject::Target));
        let attacker_inputs = read_by(&incoming, |it| it.subject() == Some(Subject::Source));
        let deaths_read_causes =
            !read_by(&[Occasion::Died, Occasion::Killed], |it| matches!(it, Input::Cause(_)))
                .is_empty();
        for effect in effects.iter_mut().filter(|_| !attacker_inputs.is_empty()) {
            if let ProgramKind::Persistent(it) = &mut effect.kind
                && it.flags.intersects(Flags::INTERCEPTS_PULSES)
            {
                it.flags |= Flags::READS_SOURCE;
            }
        }
        let intercepts_may_read_owners = !catalog.owner_attributes.is_empty()
            && effects
                .iter()
                .filter_map(EffectProgram::persistent)
                .any(|it| it.flags.intersects(Flags::INTERCEPTS_PULSES));
        let charges = |it: &Ability| {
            let rule = it.charges.as_ref()?;
            Some(
                [&rule.max, &rule.recovery]
                    .map(|it| Expression::within(catalog, it, TagContext::ABILITY)),
            )
        };
        let rule = |it| RegenProgram::of(catalog, &attributes, it);
        let regeneration: Vec<Box<[_]>> =
            catalog.templates.iter().map(|it| it.regen.iter().map(rule).collect()).collect();
        let pulses = effects.iter().filter_map(|it| it.persistent()?.pulse.as_ref());
        let timed_lines = (regeneration.iter().flatten().map(|it| it.attribute.lines))
            .chain(pulses.map(|it| it.reads.target))
            .fold(Lines::default(), |lines, more| lines | more);
        let keys = effects.iter().zip(&catalog.effects).map(|(program, effect)| {
            program.persistent().zip(effect.persistent()).map(|(it, effect)| it.keys(effect))
        });
        let mut is_pausing = vec![false; catalog.tags.len()];
        for effect in catalog.effects.iter().filter_map(Effect::persistent) {
            effect.paused_by.iter().for_each(|query| is_pausing[query.indexes()].fill(true));
        }
        Self {
            keys: keys.map(Option::unwrap_or_default).collect(),
            is_pausing,
            has_partial_pulses: catalog
                .effects
                .iter()
                .filter_map(Effect::persistent)
                .any(|it| it.partial_pulse),
            health: catalog.death.map(|death| attributes[death.health.index()].clone()),
            shapes: catalog.templates.iter().map(|it| Shape::of(catalog, it)).collect(),
            attribute_programs: attributes,
            effect_programs: effects,
            entry_programs: catalog
                .entries
                .iter()
                .map(|it| EntryProgram::of(catalog, it))
                .collect(),
            charge_programs: catalog.abilities.iter().map(charges).collect(),
            victim_inputs,
            attacker_inputs,
            deaths_read_causes,
            intercepts_may_read_owners,
            damage_programs: damage_types,
            regeneration,
            timed_lines,
            catalog: shared,
            lineage: Default::default(),
        }
    }

    /// Today's id for one from before a patch. Any other comes back as it is.
    #[inline(always)]
    pub fn current<I: Id>(&self, id: I) -> I {
        self.lineage.current(self, id)
    }

    pub fn shape(&self, template: TemplateId) -> Shape {
        self.shapes[template.index()]
    }

    #[inline(always)]
    pub fn attribute(&self, id: AttributeId) -> &AttributeProgram {
        &self.attribute_programs[id.index()]
    }

    #[inline(always)]
    pub(crate) fn ranked(&self, rank: u16) -> &AttributeProgram {
        self.attribute(self.attributes_by_rank[usize::from(rank)])
    }

    /// Gives the keys of an effect, by its index.
    #[inline(always)]
    pub fn keys(&self) -> impl Fn(usize) -> Keys {
        |effect| self.keys[effect]
    }

    #[inline(always)]
    pub fn effect(&self, id: EffectId) -> &EffectProgram {
        &self.effect_programs[id.index()]
    }

    #[inline(always)]
    pub fn entry(&self, id: EntryId) -> &EntryProgram {
        &self.entry_programs[id.0 as usize]
    }

    /// The trigger or intercept of an effect at this position.
    pub(crate) fn trigger(&self, effect: EffectId, position: u8) -> (&Trigger, &TriggerProgram) {
        let (authored, position) =
            (self[effect].persistent().expect("only those have triggers"), usize::from(position));
        (&authored.triggers[position], &self.program_of(effect.index()).triggers[position])
    }

    /// An ability's `charges.max` and `charges.recovery`.
    #[inline(always)]
    pub fn charges(&self, id: AbilityId) -> Option<&[Expression; 2]> {
        self.charge_programs[id.index()].as_ref()
    }

    /// The program of the instance in a slot.
    #[inline(always)]
    pub(crate) fn program_at(&self, row: Row<'_>, slot: usize) -> &PersistentProgram {
        self.program_of(row.get(EFFECT.at(slot)).into())
    }

    /// The program of an instance's effect, by its index.
    #[inline(always)]
    pub(crate) fn program_of(&self, effect: usize) -> &PersistentProgram {
        self.effect_programs[effect].persistent().expect("only persistent effects have instances")
    }

    /// The effect of the instance in a slot.
    #[inline(always)]
    pub fn effect_at(&self, row: Row<'_>, slot: usize) -> &Persistent {
        let effect = &self.effects[usize::from(row.get(EFFECT.at(slot)))];
        effect.persistent().expect("only persistent effects have instances")
    }

    /// The slot and effect of each instance that may have the key, oldest first.
    #[inline]
    pub fn instances<'a>(
        &'a self,
        row: Row<'a>,
        key: Key,
    ) -> impl Iterator<Item = (usize, &'a Persistent)> {
        row.slots_with(key).map(move |slot| (slot, self.effect_at(row, slot)))
    }

    /// Those of them that are not paused.
    #[inline]
    pub fn active<'a>(
        &'a self,
        row: Row<'a>,
        key: Key,
    ) -> impl Iterator<Item = (usize, &'a Persistent)> {
        self.instances(row, key).filter(move |(slot, _)| !row.is_paused(*slot))
    }

    /// The sum of an effect's stacks over its instances, paused ones included.
    pub fn stacks(&self, row: Row<'_>, effect: EffectId) -> u32 {
        row.sum_tallies(|it| if usize::from(it.effect) == effect.index() { it.stacks } else { 0 })
    }

    #[inline(always)]
    pub fn template_of(&self, row: Row<'_>) -> &Template {
        &self.templates[usize::from(row.get(TEMPLATE))]
    }

    #[inline(always)]
    pub(crate) fn regeneration(&self, row: Row<'_>) -> &[RegenProgram] {
        let has_any = row.carries(FragmentSet::REGEN);
        if has_any { &self.regeneration[usize::from(row.get(TEMPLATE))] } else { &[] }
    }

    /// When the entity next regenerates, or its time as a summon ends.
    #[inline(always)]
    pub(crate) fn next_of_its_own(&self, row: Row<'_>) -> Time {
        let mut soonest = row.bond().map_or(Time::FOREVER, |bond| bond.ends);
        let count = self.regeneration(row).len();
        if count > 0 {
            soonest = soonest.min(row.soonest_beat(count));
        }
        soonest
    }

    /// When the entity next has any of that, a pulse or an expiry.
    pub fn next_instant(&self, row: Row<'_>) -> Time {
        self.next_of_its_own(row).min(row.soonest_instance().0)
    }

    /// When the entity next has timed work or a cast to resolve.
    pub(crate) fn next_deadline(&self, row: Row<'_>) -> Time {
        self.next_instant(row).min(row.cast().map_or(Time::FOREVER, |cast| cast.due()))
    }
}

impl std::fmt::Debug for Rules {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rules").finish_non_exhaustive()
    }
}
