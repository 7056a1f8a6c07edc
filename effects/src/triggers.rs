//! Setting reactions off. They run later, from the queue.

use abilium_core::catalog::{EntryList, Occasion, Party, Trigger};
use abilium_core::formula::{Fact, Input};
use abilium_core::{AbilityId, InstanceId, Short, StableId, Subject, TagId};
use abilium_storage::field::{INSTANCE_ABILITY, SOURCE};
use abilium_storage::{Flags, Key, RowMut, Scratch};

use crate::cause::Cause;
use crate::chains::{
    Candidate, Deed, Given, Incident, Measures, Pending, Reaction, Reason, Span, Telling, Topic,
    give,
};
use crate::context::Context;
use crate::explain::trail::Trail;
use crate::explain::{self, Stop};
use crate::inputs::Parameters;
use crate::rules::Rules;
use crate::transaction::{Note, Reach, Transaction};

/// Whether a trigger's `tags` and `attribute` allow for a cause.
pub(crate) fn matches(rules: &Rules, trigger: &Trigger, topic: Topic) -> bool {
    let has_tag = |tags: &[TagId]| trigger.tags.iter().any(|query| query.matches_any(tags));
    match topic {
        Topic::Attribute(id) => trigger.attribute == Some(id),
        _ if trigger.tags.is_empty() => true,
        Topic::Ability(id) => has_tag(&rules[id].tags),
        Topic::Signal(tag, _) => has_tag(&[tag]),
        Topic::Arrival(id) => has_tag(rules[id].tags()),
        Topic::Blow(effect, parts) => {
            effect.get(rules.stamp).and_then(|id| rules[id].instant_or_pulse()).is_some_and(|it| {
                has_tag(&it.tags)
                    || it
                        .damage
                        .iter()
                        .zip(0..)
                        .any(|(part, at)| parts & 1 << at != 0 && has_tag(&part.tags))
            })
        }
    }
}

impl<'s> Transaction<'s> {
    /// Sets off the `activated` triggers of an ability's source.
    #[inline(always)]
    pub fn set_off_activated(
        &mut self,
        row: RowMut<'s>,
        ability: AbilityId,
        target: Option<RowMut<'s>>,
    ) {
        let (on, other) = (Occasion::Activated, || target.map_or(StableId::NOBODY, |it| it.id()));
        self.set_off(row, on, || Incident::of(on, Deed::about(Topic::Ability(ability)), other()));
    }

    /// Sets off the entity's `signal` triggers.
    pub fn signal(
        &mut self,
        row: RowMut<'s>,
        tag: TagId,
        other: Option<RowMut<'s>>,
        parameters: &Parameters,
    ) {
        let (mark, start) = (self.reactions.mark(), self.reactions.parameters.len());
        self.reactions.parameters.extend_from_slice(parameters);
        let deed = Deed::about(Topic::Signal(tag, Span::since(start, &self.reactions.parameters)));
        let other = other.map_or(StableId::NOBODY, |it| it.id());
        self.set_off(row, Occasion::Signal, || Incident::of(Occasion::Signal, deed, other));
        self.reactions.drop_unused(mark);
    }

    /// Sets off the triggers of a party, given with its row if that is at hand. Timed work cannot reach
    /// another entity, so there the incident waits until timed work is over.
    #[inline(always)]
    pub(crate) fn set_off_for(
        &mut self,
        (party, id): (Option<RowMut<'s>>, StableId),
        on: Occasion,
        incident: impl FnOnce() -> Incident,
    ) {
        match (party, self.reach) {
            (Some(party), _) => self.set_off(party, on, incident),
            (None, Reach::Nobody(hearers))
                if on != Occasion::Killed && !self.is_intercepting && !hearers.contains(&id) => {}
            (None, Reach::Nobody(_)) => self.pass_on(id, incident()),
            (None, Reach::Everyone(_)) => {
                let Some(party) = self.find(id) else { return };
                self.set_off(party, on, incident);
            }
        }
    }

    #[inline(never)]
    fn pass_on(&mut self, party: StableId, mut incident: Incident) {
        incident.deed.telling = Telling::Queued(self.keep_told(incident.deed));
        let trail = if self.keeps_trails() { self.trail_to(party, &incident) } else { Trail::NONE };
        self.reactions.pending.push(Pending::Incident(party, incident, trail));
    }

    /// Appends what a cause tells to the queue's known values.
    pub(crate) fn keep_told(&mut self, Deed { topic, telling }: Deed) -> Span {
        let (rules, known) = (self.rules, &mut self.reactions.known);
        let start = known.len();
        match telling {
            Telling::Queued(span) => known.extend_from_within(span.range()),
            Telling::Registers(frame) => {
                let told = match topic {
                    Topic::Blow(id, _) => id
                        .get(rules.stamp)
                        .and_then(|id| Some(&rules.effect(id).instant_or_pulse()?.told)),
                    Topic::Arrival(id) => rules.effect(id).persistent().map(|it| &it.told),
                    Topic::Ability(_) | Topic::Attribute(_) | Topic::Signal(..) => None,
                };
                let values = self.registers.from(frame);
                known.extend(
                    told.into_iter().flatten().map(|&(name, at)| (Input::Cause(name), values[at])),
                );
            }
        }
        Span::since(start, known)
    }

    /// Sets off the triggers of the entity's active instances: oldest first, then in authored order.
    #[inline(always)]
    pub(crate) fn set_off(
        &mut self,
        row: RowMut<'s>,
        on: Occasion,
        incident: impl FnOnce() -> Incident,
    ) {
        if row.is(Flags::triggered_by(on)) {
            self.set_off_among(row, &incident(), &|_| true);
        }
    }

    /// The same, for the instances in the slots that are `chosen`.
    #[inline(never)]
    pub(crate) fn set_off_among(
        &mut self,
        row: RowMut<'s>,
        incident: &Incident,
        chosen: &dyn Fn(usize) -> bool,
    ) {
        if row.is(Flags::PROXY) {
            return;
        }
        let (rules, on) = (self.rules, incident.on);
        let (may_repeat, mut consumed) =
            (matches!(on, Occasion::Died | Occasion::Killed), Scratch::<InstanceId, 4>::new());
        for (slot, effect) in rules.instances(*row, Key::flags(Flags::triggered_by(on))) {
            let (mut is_first, mut consumes) = (true, false);
            for (position, trigger) in effect.triggers.iter().enumerate() {
                if trigger.on != on || !chosen(slot) {
                    continue;
                }
                let context = Context::of(rules, *row, slot);
                let program = &context.program.triggers[position];
                let mut verdict = match () {
                    () if row.is_paused(slot) => Err(Stop::Paused),
                    () if !matches(rules, trigger, incident.deed.topic) => Err(Stop::Tags),
                    () if !self.link.can_go_deeper() => Err(Stop::ChainDepth),
                    () if !may_repeat && self.reactions.is_among_causes(self.link, effect.id) => {
                        Err(Stop::OwnChain)
                    }
                    () => self.check_ready(context, program),
                };
                if verdict.is_ok() && program.waits {
                    self.nominate(
                        (row, context),
                        position,
                        incident,
                        std::mem::take(&mut is_first),
                    );
                    continue;
                }
                if verdict.is_ok() {
                    let Ok(decided) =
                        self.fires((row, Some(context)), program, &Cause::new(row, &[]), row)
                    else {
                        continue;
                    };
                    verdict = decided;
                }
                match verdict {
                    Ok(()) => {
                        let reaction = self.reaction_to((row, context), position, incident);
                        self.reactions.pending.push(Pending::Reaction(reaction));
                        consumes |= trigger.consume;
                    }
                    Err(stop) => self.report_silence(row, (effect.id, position), stop, |tx| {
                        tx.trail_to(row.id(), incident)
                    }),
                }
            }
            consumed.extend(consumes.then(|| row.instance_id(slot)));
        }
        consumed.iter().for_each(|instance| _ = self.consume(row, *instance));
    }

    /// Queues a trigger that is decided as its cause settles.
    #[inline(never)]
    fn nominate(
        &mut self,
        (row, context): (RowMut<'s>, Context<'_>),
        position: usize,
        incident: &Incident,
        is_first: bool,
    ) {
        let reaction = self.reaction_to((row, context), position, incident);
        let start = self.keep_told(incident.deed).range().start;
        self.keep_for_formulas(context, position);
        let (instance, known) =
            (row.instance_id(context.slot), Span::since(start, &self.reactions.known));
        let captured = (incident.on == Occasion::Killed).then_some(Subject::Target);
        self.has_waiting = true;
        self.note(row, Note::Undecided(self.reactions.pending.len()));
        self.reactions
            .pending
            .push(Pending::Candidate(reaction, Candidate { instance, is_first, known, captured }));
    }

    /// Appends what a trigger's formulas can read of its instance to the queue's known values.
    pub(crate) fn keep_for_formulas(&mut self, context: Context<'_>, position: usize) {
        let lets =
            context.program.for_reactions.iter().filter(|it| matches!(it.0, Input::OuterLet(_)));
        self.reactions.known.extend(lets.map(|&(input, at)| (input, context.capture(at))));
        let idle = self.idle(context, &context.program.triggers[position]);
        self.reactions.known.extend(idle.map(|seconds| (Input::Fact(Fact::Idle), seconds)));
    }

    #[inline(always)]
    fn reaction_to(
        &mut self,
        instance: (RowMut<'s>, Context<'_>),
        position: usize,
        incident: &Incident,
    ) -> Reaction {
        let mut reaction =
            self.reaction_of(instance, position, incident.other, &incident.measures());
        if self.keeps_trails() {
            let (trail, cause) = (
                self.trail_to(instance.0.id(), incident),
                explain::Cause::Trigger(reaction.owner, reaction.holder),
            );
            reaction.link.trail = self.reactions.trails.extend(trail, cause);
        }
        if let Topic::Signal(_, given) = incident.deed.topic {
            std::hint::cold_path();
            let (list, start) = (&mut self.reactions.parameters, reaction.parameters.range().start);
            for (name, value) in given.range().map(|at| list[at]).collect::<Scratch<_, 8>>().iter()
            {
                give(list, start, *name, Given::Value(*value));
            }
            reaction.parameters = Span::since(start, list);
        }
        reaction
    }

    /// The reaction of the trigger or intercept at this position.
    #[inline(always)]
    pub(crate) fn reaction_of(
        &mut self,
        (row, context): (RowMut<'s>, Context<'_>),
        position: usize,
        other: StableId,
        measures: &Measures,
    ) -> Reaction {
        let trigger = &self.rules.effect_at(*row, context.slot).triggers[position];
        let reaction = self.reaction_in_sources_name(context, trigger.apply, measures);
        let to = match trigger.to {
            Party::Holder => row.id(),
            Party::Other => other,
            Party::Source => reaction.source,
        };
        let source = if trigger.by_source { reaction.source } else { row.id() };
        Reaction { source, to, other, reason: Reason::Trigger(position as u8), ..reaction }
    }

    /// Sets off an `on_max`, `on_expire` or `on_end`.
    #[inline(always)]
    pub(crate) fn follow_up(&mut self, row: RowMut<'s>, slot: usize, apply: EntryList) {
        if self.link.can_go_deeper() && !apply.is_empty() {
            let reaction = self.reaction_in_sources_name(
                Context::of(self.rules, *row, slot),
                apply,
                &Measures::NONE,
            );
            self.reactions.pending.push(Pending::Reaction(reaction));
        }
    }

    /// Sets off one period of an aura.
    #[inline(never)]
    pub(crate) fn radiate(&mut self, row: RowMut<'s>, slot: usize) {
        let aura = self.rules.effect_at(*row, slot).aura.as_ref();
        let Some(aura) = aura.filter(|_| self.link.can_go_deeper()) else { return };
        let reaction = self.reaction_in_sources_name(
            Context::of(self.rules, *row, slot),
            aura.apply,
            &Measures::NONE,
        );
        self.reactions.pending.push(Pending::Reaction(Reaction {
            source: row.id(),
            reason: Reason::Aura,
            ..reaction
        }));
    }

    /// A reaction on the holder, with copies of what it needs, since its instance may be gone by its turn.
    #[inline(never)]
    pub(crate) fn reaction_in_sources_name(
        &mut self,
        context: Context<'_>,
        apply: EntryList,
        measures: &Measures,
    ) -> Reaction {
        let (Context { row, slot, program }, queue) = (context, &mut *self.reactions);
        let (parameters, known) = (queue.parameters.len(), queue.known.len());
        queue.parameters.extend(context.parameters());
        measures.add_to(&self.rules.measured, &mut queue.parameters, parameters);
        queue
            .known
            .extend(program.for_reactions.iter().map(|&(input, at)| (input, context.capture(at))));
        let mut reaction = Reaction {
            holder: row.entity(),
            source: row.get(SOURCE.at(slot)),
            to: row.id(),
            other: StableId::NOBODY,
            owner: program.id,
            apply,
            reason: Reason::FollowUp,
            ability: Short::from_bits(row.get(INSTANCE_ABILITY.at(slot))),
            origin: context.origin(),
            parameters: Span::since(parameters, &queue.parameters),
            known: Span::since(known, &queue.known),
            values: Span::default(),
            are_worked_out: false,
            link: self.link.next(),
        };
        if self.keeps_trails() {
            let trail = self.trail_so_far(reaction.ability, reaction.source);
            reaction.link.trail = self
                .reactions
                .trails
                .extend(trail, explain::Cause::FollowUp(program.id, reaction.holder));
        }
        reaction
    }
}
