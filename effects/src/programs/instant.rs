//! Instant effects, pulses and damage types.

use std::ops::Range;

use abilium_core::catalog::{DamageType, Instant, Modifier, Operation, TagQuery, TimerChange};
use abilium_core::{AttributeId, Catalog, DamageTypeId, EffectId, Id, Short, TagId};
use abilium_storage::FragmentSet;

use super::assembler::{Amount, Assembler};
use super::attribute::AttributeProgram;
use super::code::{Code, Reads};

/// What lowering an effect has to look at.
pub(crate) struct Lowered<'a> {
    pub catalog: &'a Catalog,
    pub attributes: &'a [AttributeProgram],
    pub damage_types: &'a [DamageTypeProgram],
}

pub(crate) struct DamageTypeProgram {
    /// Reads what `taken` wants of the source, for damage that has no effect to do so.
    pub source_values: Code,
    /// It starts with those values and the amount in its registers, and leaves the result in the next.
    pub taken: Option<Code>,
    /// The register of the amount.
    pub amount: usize,
    pub absorbed_by: Box<[AttributeId]>,
}

impl DamageTypeProgram {
    pub fn of(catalog: &Catalog, damage_type: &DamageType) -> Self {
        let DamageType { id: _, taken, source_inputs, absorbed_by } = damage_type;
        let mut source_values = Assembler::new(catalog);
        source_values.copies(source_inputs.iter().copied());
        let taken = taken.as_ref().map(|formula| {
            let mut assembler = Assembler::given(catalog, source_inputs.clone(), |_| false);
            assembler.reserve();
            assembler.outputs([formula]);
            assembler.finish()
        });
        let (amount, absorbed_by) = (source_inputs.len(), absorbed_by.as_slice().into());
        Self { source_values: source_values.finish(), taken, amount, absorbed_by }
    }

    /// How many registers a blow of this type needs.
    pub fn registers(&self) -> usize {
        self.source_values.registers.max(self.taken.as_ref().map_or(0, |code| code.registers))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct DamageProgram {
    pub amount: Amount,
    pub damage_type: Short<DamageTypeId>,
    /// The first register of its type's `taken`.
    pub taken: usize,
    /// Whether any `dealt_damage` trigger could react to it, if it is a pulse's.
    pub is_heard: bool,
}

/// One change that an instant effect makes.
pub(crate) enum Step {
    Revive,
    Cleanse(Box<[TagQuery]>),
    Modify(AttributeId, Operation, Amount),
    RemoveTag(TagId),
    AddTag(TagId),
    Timer(TimerChange, Amount),
    Damage(DamageProgram),
}

pub struct InstantProgram {
    /// For a pulse, the persistent effect's.
    pub(crate) id: EffectId,
    /// The fragments that a recipient needs.
    pub(crate) needs: FragmentSet,
    /// Works out the `let` values, the magnitudes, and what the damage type reads of the source.
    pub(crate) code: Code,
    /// How many it needs, with those of the damage type.
    pub(crate) registers: usize,
    pub(crate) lets: Range<usize>,
    pub(crate) steps: Box<[Step]>,
    pub(crate) reads: Reads,
}

impl InstantProgram {
    pub(super) fn of(
        lowered: &Lowered<'_>,
        mut assembler: Assembler<'_>,
        effect: &Instant,
        is_heard: bool,
    ) -> Self {
        // Immunity and triggers match the tags as they stand.
        let Instant {
            id,
            tags: _,
            lets,
            cleanse,
            modifiers,
            remove_tags,
            add_tags,
            damage,
            damage_type,
            cooldowns,
            revives,
        } = effect;
        let lets = assembler.outputs(lets.iter().map(|it| &it.formula));
        let (mut needs, mut reads, mut registers) = (FragmentSet::empty(), Reads::default(), 0);
        let mut touch = |id: AttributeId| reads.target |= lowered.attributes[id.index()].lines;

        let mut steps = Vec::from_iter(revives.then_some(Step::Revive));
        steps.extend((!cleanse.is_empty()).then(|| Step::Cleanse(cleanse.as_slice().into())));
        for Modifier { attribute, operation, magnitude, live: _ } in modifiers {
            needs |= lowered.attributes[attribute.index()].domain;
            touch(*attribute);
            steps.push(Step::Modify(*attribute, *operation, assembler.amount(magnitude)));
        }
        needs.set(FragmentSet::TAGS, !add_tags.is_empty() || !remove_tags.is_empty());
        steps.extend(remove_tags.iter().copied().map(Step::RemoveTag));
        steps.extend(add_tags.iter().copied().map(Step::AddTag));
        needs.set(FragmentSet::ABILITIES, !cooldowns.is_empty());
        steps.extend(
            cooldowns.iter().map(|it| Step::Timer(it.change, assembler.amount(&it.amount))),
        );
        if let Some(damage) = damage {
            let (catalog, amount) = (lowered.catalog, assembler.amount(damage));
            let inputs = damage_type.iter().flat_map(|id| &catalog[*id].source_inputs);
            let taken = assembler.copies(inputs.copied()).start;
            catalog.death.into_iter().for_each(|death| touch(death.health));
            if let Some(program) = damage_type.map(|id| &lowered.damage_types[id.index()]) {
                program.absorbed_by.iter().copied().for_each(touch);
                reads = program.taken.iter().fold(reads, |reads, code| reads | code.reads);
                registers = taken + program.registers();
            }
            let damage_type = (*damage_type).into();
            steps.push(Step::Damage(DamageProgram { amount, damage_type, taken, is_heard }));
        }

        let code = assembler.finish();
        let (registers, reads) = (registers.max(code.registers), reads | code.reads);
        Self { id: *id, needs, code, registers, lets, steps: steps.into(), reads }
    }
}
