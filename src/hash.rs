//! The state hash: gameplay state under stable ids, with times as time remaining.

use abilium_abilities::{StoredAim, groups};
use abilium_core::{Id, Position, Time, limits};
use abilium_effects::Rules;
use abilium_effects::context::{Context, position_words};
use abilium_storage::field::{
    GRANT, RANDOM, READY, RECHARGED, REGEN_DUE, REGION, SAVE_FLAGS, TEMPLATE,
};
use abilium_storage::{Flags, Row, SpillKey};
use arrayvec::ArrayVec;
use hecs::World;

use crate::Runtime;

impl Runtime {
    /// A hash of all gameplay state, for desync checks and tests.
    ///
    /// For one release and one pack it is equal across thread counts, platforms, rewinds and reloads.
    /// It covers unloaded records, tombstones and dormant states too. It leaves out handles, the
    /// clock's absolute reading, the seed and counters, queues and tickets. It reads every entity.
    pub fn state_hash(&self, world: &World) -> u64 {
        let (rules, now) = (&*self.rules, self.clock.now);
        let mut chunks = self.population.rows(world).chunks(4096);
        let mut sums = vec![0u64; chunks.len()];
        self.threads.for_rows(self.population.len()).for_each(
            &mut chunks,
            &mut sums,
            |chunk, sum| {
                let mut digest = Digest { rules, now, bytes: Vec::with_capacity(1024) };
                // A sum does not depend on the order of the rows.
                *sum = chunk.bind().rows().fold(0, |sum, row| sum.wrapping_add(digest.of(row)));
            },
        );
        let away = self.streaming.ledger.digests(now, |id| self.find(world, id).is_some());
        sums.into_iter().chain(away.iter().map(|it| it.2)).fold(0, u64::wrapping_add)
    }
}

/// One entity's term of the sum.
pub(crate) fn of_entity(rules: &Rules, now: Time, row: Row<'_>) -> u64 {
    Digest { rules, now, bytes: Vec::with_capacity(1024) }.of(row)
}

struct Digest<'a> {
    rules: &'a Rules,
    now: Time,
    bytes: Vec<u8>,
}

impl Digest<'_> {
    fn of(&mut self, row: Row<'_>) -> u64 {
        self.bytes.clear();
        self.identity_and_attributes(row);
        self.tags_and_states(row);
        self.instances(row);
        self.abilities(row);
        self.cast(row);
        xxhash_rust::xxh3::xxh3_64(&self.bytes)
    }

    #[inline]
    fn word(&mut self, word: impl Into<u64>) {
        self.bytes.extend_from_slice(&word.into().to_le_bytes());
    }

    fn words(&mut self, words: impl ExactSizeIterator<Item = u64>) {
        self.word(words.len() as u64);
        words.for_each(|word| self.word(word));
    }

    /// Adding zero makes -0 and 0 alike.
    fn number(&mut self, number: f64) {
        self.word((number + 0.0).to_bits());
    }

    fn span(&mut self, span: Time) {
        self.word(span.ticks() as u64);
    }

    fn deadline(&mut self, deadline: Time) {
        self.span(deadline - self.now);
    }

    fn position(&mut self, position: Position) {
        let words = position_words(position.to_array().map(|coordinate| coordinate + 0.0).into());
        words.into_iter().for_each(|word| self.word(word));
    }

    fn identity_and_attributes(&mut self, row: Row<'_>) {
        let rules = self.rules;
        self.word(row.id().to_bits());
        self.word(
            u64::from(row.team().to_bits()) << 32
                | u64::from(row.get(TEMPLATE)) << 1
                | u64::from(row.is(Flags::DEAD)),
        );
        self.word(row.get(REGION).to_bits());
        self.word(row.get(SAVE_FLAGS).to_bits());
        self.position(row.position());
        self.word(row.get(RANDOM));
        for attribute in &rules.attributes {
            for number in
                [row.value(attribute.slot), row.modified_base(attribute.slot)].into_iter().flatten()
            {
                self.number(number);
            }
        }
        for rule in 0..rules.template_of(row).regen.len() {
            self.deadline(row.get(REGEN_DUE.at(rule)));
        }
    }

    fn tags_and_states(&mut self, row: Row<'_>) {
        let rules = self.rules;
        let counted = |tag| u64::from(tag) << 16 | u64::from(row.loose_count(rules.id(tag)));
        let mut tags: ArrayVec<u64, { limits::TAGS }> = row.loose_tags().map(counted).collect();
        tags.sort_unstable();
        self.words(tags.into_iter());
        for state in
            0..rules.template_of(row).profile.map_or(0, |profile| rules[profile].states.len())
        {
            self.words(row.segment(SpillKey::State(state as u16)).iter());
        }
    }

    fn instances(&mut self, row: Row<'_>) {
        self.word(row.instance_count() as u64);
        for slot in 0..row.instance_count() {
            let (instance, context) = (row.instance(slot), Context::of(self.rules, row, slot));
            let effect = self.rules.effect_at(row, slot);
            self.word(
                (effect.id.index() as u64) << 32
                    | u64::from(instance.ability.to_bits()) << 16
                    | u64::from(instance.stacks),
            );
            self.word(
                u64::from(instance.periods) << 16
                    | u64::from(instance.parameters) << 8
                    | u64::from(instance.has_origin),
            );
            self.word(instance.source.to_bits());
            self.deadline(instance.expires);
            self.deadline(instance.next_pulse);
            self.span(instance.period);
            (0..effect.modifiers.len())
                .for_each(|position| self.number(context.magnitude(position)));
            (0..effect.captures.len()).for_each(|position| self.number(context.capture(position)));
            context.pool().into_iter().for_each(|pool| self.number(pool));
            context.duration().into_iter().for_each(|duration| self.span(duration));
            let timers = context.triggers_ready().into_iter().zip(&effect.triggers);
            for (ready, _) in timers.filter(|(_, trigger)| trigger.cooldown > Time::ZERO) {
                // While backlogged the entity is behind the clock, and a past deadline still counts.
                let is_behind =
                    row.is(Flags::OWES_INSTANTS) && ready > self.rules.next_instant(row);
                self.span(if is_behind { ready - self.now } else { self.now.until(ready) });
            }
            context.origin().into_iter().for_each(|origin| self.position(origin));
            for (name, value) in context.parameters() {
                self.word(name.index() as u64);
                self.number(value);
            }
        }
    }

    fn abilities(&mut self, row: Row<'_>) {
        let left = |deadline| self.now.until(deadline).ticks() as u64;
        let grant = |slot| {
            let ability =
                u64::from(row.get(GRANT.at(slot))) << 1 | u64::from(row.is_direct_grant(slot));
            [ability, left(row.get(READY.at(slot))), left(row.get(RECHARGED.at(slot)))]
        };
        // A slot that keeps neither a direct grant nor a running timer says nothing.
        let says_something =
            |[ability, ready, recharged]: &[u64; 3]| ability & 1 | ready | recharged != 0;
        let mut grants: ArrayVec<_, { limits::GRANTS }> =
            (0..row.grant_count()).map(grant).filter(says_something).collect();
        let mut groups: ArrayVec<_, { limits::GROUPS }> = groups::running(row, self.now)
            .map(|(group, ready)| [group.into(), left(ready)])
            .collect();
        grants.sort_unstable();
        groups.sort_unstable();
        self.words(grants.as_flattened().iter().copied());
        self.words(groups.as_flattened().iter().copied());
    }

    fn cast(&mut self, row: Row<'_>) {
        let Some(cast) = row.cast() else { return };
        self.word(u64::from(cast.pulses) << 16 | u64::from(cast.ability));
        self.word(cast.target.to_bits());
        [cast.started, cast.ends, cast.next_pulse]
            .into_iter()
            .for_each(|deadline| self.deadline(deadline));
        self.span(cast.period);
        let mut aim = StoredAim::of(self.rules, row);
        aim.point = aim.point.map(|point| point.to_array().map(|it| it + 0.0).into());
        aim.parameters.iter_mut().for_each(|(_, value)| *value += 0.0);
        self.words(aim.to_words().into_iter());
    }
}
