//! Instant effects, pulses and damage types.

use std::ops::Range;

use abilium_core::catalog::{
    Clock, CooldownChange, DamagePart, DamageType, EntryList, InstanceAction, InstanceChange,
    InstanceChoice, Instant, Let, Modifier, Operation, Summon, TagQuery, TimerChange, Timers,
};
use abilium_core::formula::{Input, TagContext};
use abilium_core::{AttributeId, Catalog, DamageTypeId, EffectId, Id, Short, TagId, TemplateId};
use abilium_storage::FragmentSet;

use super::assembler::{Amount, Assembler, Guard};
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
    /// Whether that reads an attribute of the target's that has modifiers with `for`.
    pub is_scoped: bool,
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
            let given =
                source_inputs.iter().map(|it| catalog.scoped(*it, Some(TagContext::INCOMING)));
            let mut assembler =
                Assembler::given(catalog, given.collect(), &|_| false).within(TagContext::INCOMING);
            assembler.reserve();
            assembler.outputs([formula]);
            assembler.finish()
        });
        let is_scoped =
            taken.iter().flat_map(|code| &code.inputs).any(|it| matches!(it, Input::Scoped(..)));
        let (amount, absorbed_by) = (source_inputs.len(), absorbed_by.as_slice().into());
        Self { source_values: source_values.finish(), taken, is_scoped, amount, absorbed_by }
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
    pub context: TagContext,
}

pub(crate) struct InstancesProgram {
    pub choice: InstanceChoice,
    pub count: Amount,
    pub action: InstanceAction,
    pub amount: Amount,
}

pub(crate) struct SummonProgram {
    pub template: TemplateId,
    pub count: Amount,
    pub duration: Option<Amount>,
    pub max: Option<Amount>,
    pub at_aim: bool,
}

/// One change that an instant effect makes.
pub(crate) enum Step {
    Revive,
    Cleanse(Box<[TagQuery]>),
    Instances(Box<InstancesProgram>),
    /// With its position among the modifiers.
    Modify(AttributeId, Operation, Amount, u8),
    RemoveTag(TagId),
    AddTag(TagId),
    Timer(Box<Timers>, TimerChange, Amount),
    Damage(DamageProgram),
    Parts(Box<[DamageProgram]>),
    Heal(Amount),
    Summon(Box<SummonProgram>),
    Tick(Clock),
}

/// The `let` values that some trigger reads through `cause`: each name, and its register.
pub(crate) type Told = Box<[(u16, usize)]>;

/// `first` is the register of the first `let`.
pub(super) fn told(catalog: &Catalog, lets: &[Let], first: usize) -> Told {
    lets.iter()
        .zip(first..)
        .filter_map(|(it, register)| Some((catalog.cause_named(&it.name)?, register)))
        .collect()
}

pub struct InstantProgram {
    /// For a pulse, the persistent effect's.
    pub(crate) id: EffectId,
    /// The fragments that a recipient needs.
    pub(crate) needs: FragmentSet,
    /// Whether any trigger of its source's could react to it, if it is a pulse.
    pub(crate) is_heard: bool,
    pub(crate) guard: Option<Box<Guard>>,
    /// Works out the `let` values unless the guard has, the magnitudes, and what damage types read of the source.
    pub(crate) code: Code,
    /// How many it needs, with those of the damage types.
    pub(crate) registers: usize,
    pub(crate) lets: Range<usize>,
    pub(crate) steps: Box<[Step]>,
    pub(crate) then: EntryList,
    pub(crate) reads: Reads,
    pub(crate) told: Told,
}

impl InstantProgram {
    /// How many registers its magnitudes take.
    #[inline(always)]
    pub fn registers(&self) -> usize {
        self.registers
    }

    pub(super) fn of(
        lowered: &Lowered<'_>,
        assembler: Assembler<'_>,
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
            is_in_parts,
            heal,
            cooldowns,
            instances,
            revives,
            summon,
            ticks,
            when,
            then,
            context,
        } = effect;
        let (catalog, mut assembler) = (lowered.catalog, assembler.within(*context));
        let registers = assembler.outputs(lets.iter().map(|it| &it.formula));
        let (told, lets) = (told(catalog, lets, registers.start), registers);
        let guard = assembler.guard(when.as_ref());
        let (mut needs, mut reads) = (FragmentSet::empty(), Reads::default());
        let mut steps = Vec::from_iter(revives.then_some(Step::Revive));
        steps.extend((!cleanse.is_empty()).then(|| Step::Cleanse(cleanse.as_slice().into())));
        for InstanceChange { choice, count, action, amount } in instances {
            let count =
                count.as_ref().map_or(Amount::Constant(f64::MAX), |it| assembler.amount(it));
            let (choice, action, amount) = (choice.clone(), *action, assembler.amount(amount));
            steps.push(Step::Instances(Box::new(InstancesProgram {
                choice,
                count,
                action,
                amount,
            })));
        }
        for (
            Modifier { attribute, operation, magnitude, live: _, follows_all: _, for_tags: _ },
            position,
        ) in modifiers.iter().zip(0..)
        {
            needs |= lowered.attributes[attribute.index()].domain;
            reads.target |= lowered.attributes[attribute.index()].lines;
            steps.push(Step::Modify(*attribute, *operation, assembler.amount(magnitude), position));
        }
        needs.set(FragmentSet::TAGS, !add_tags.is_empty() || !remove_tags.is_empty());
        steps.extend(remove_tags.iter().copied().map(Step::RemoveTag));
        steps.extend(add_tags.iter().copied().map(Step::AddTag));
        needs.set(FragmentSet::ABILITIES, !cooldowns.is_empty());
        for CooldownChange { timers, change, amount } in cooldowns {
            steps.push(Step::Timer(Box::new(timers.clone()), *change, assembler.amount(amount)));
        }
        let parts: Box<[_]> =
            damage.iter().map(|it| lower_damage(lowered, &mut assembler, it, &mut reads)).collect();
        steps.extend(
            parts
                .first()
                .copied()
                .map(|first| if *is_in_parts { Step::Parts(parts) } else { Step::Damage(first) }),
        );
        assembler.context = Some(*context);
        steps.extend(heal.as_ref().map(|it| Step::Heal(assembler.amount(it))));
        if let Some(Summon { template, count, duration, max, at_aim }) = summon {
            let (template, count, at_aim) = (*template, assembler.amount(count), *at_aim);
            let [duration, max] =
                [duration, max].map(|it| it.as_ref().map(|it| assembler.amount(it)));
            steps.push(Step::Summon(Box::new(SummonProgram {
                template,
                count,
                duration,
                max,
                at_aim,
            })));
        }
        steps.extend(ticks.iter().copied().map(Step::Tick));
        if let Some(death) = catalog.death.filter(|_| heal.is_some() || !damage.is_empty()) {
            reads.target |= lowered.attributes[death.health.index()].lines;
        }
        let code = assembler.finish();
        let (registers, reads, steps) = (code.registers, reads | code.reads, steps.into());
        Self {
            id: *id,
            needs,
            is_heard,
            guard,
            code,
            registers,
            lets,
            steps,
            then: *then,
            reads,
            told,
        }
    }
}

fn lower_damage(
    lowered: &Lowered<'_>,
    assembler: &mut Assembler<'_>,
    part: &DamagePart,
    reads: &mut Reads,
) -> DamageProgram {
    // Triggers match the tags as they stand.
    let DamagePart { ref amount, damage_type, tags: _, context } = *part;
    assembler.context = Some(context);
    let amount = assembler.amount(amount);
    let inputs = damage_type.iter().flat_map(|id| &lowered.catalog[*id].source_inputs);
    let given = assembler.copies(inputs.copied());
    if let Some(program) = damage_type.map(|id| &lowered.damage_types[id.index()]) {
        program
            .absorbed_by
            .iter()
            .for_each(|id| reads.target |= lowered.attributes[id.index()].lines);
        *reads = program.taken.iter().fold(*reads, |reads, code| reads | code.reads);
        (given.len()..program.registers()).for_each(|_| _ = assembler.reserve());
    }
    DamageProgram { amount, damage_type: damage_type.into(), taken: given.start, context }
}
