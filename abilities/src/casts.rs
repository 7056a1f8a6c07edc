//! Casts and channels: beginning them, resolving what falls due, and ending them.

use abilium_core::{CastId, Code, Ending, EventKind, Happening, Id, StableId, Subject, Time};
use abilium_effects::programs::{ToSpan, duration_from, period_from};
use abilium_effects::{Fault, Rules, Transaction, tags};
use abilium_storage::{Cast, Row, RowMut};
use bytemuck::Zeroable;
use hecs::Entity;

use crate::activation::{Activation, Outcome, Progress};
use crate::aim::{Aim, Pass, parties};
use crate::commit::{Activator, Cleared};
use crate::delivery::Delivery;
use crate::gates::Amounts;
use crate::parameters::Merged;
use crate::program::ChannelProgram;
use crate::stored_aim::StoredAim;
use crate::{grants, groups};

/// Ends the entity's cast or channel, if it has one.
pub fn end_cast<'s>(tx: &mut Transaction<'s>, row: RowMut<'s>, ending: Ending) {
    if let Some(cast) = tx.write.end_cast(row) {
        tx.emit(EventKind::AbilityEnded, *row, |tx| {
            Happening::ability_ended(tx.rules.id(cast.ability), cast.id(), ending)
        });
    }
}

/// How the entity's cast must end, if a tag interrupts it or its ability has been lost.
pub(crate) fn hindrance(rules: &Rules, row: Row<'_>) -> Option<Ending> {
    let ability = &rules.abilities[usize::from(row.cast()?.ability)];
    if tags::first_held(rules, row, &ability.interrupted_by).is_some() {
        return Some(Ending::Interrupted);
    }
    grants::granted_slot(rules, row, ability.id).is_none().then_some(Ending::Cancelled)
}

impl<'s> Cleared<'_, 's> {
    /// A channel's duration and period.
    #[inline(never)]
    pub fn channel_timing(
        &self,
        tx: &mut Transaction<'s>,
        channel: &ChannelProgram,
    ) -> Result<(Time, Time), Fault> {
        let mut time = |formula, to_span: ToSpan| {
            let seconds = tx.evaluate(formula, &self.cause, self.target);
            seconds.and_then(|seconds| tx.positive_span(seconds, to_span))
        };
        Ok((
            channel.duration.as_ref().map_or(Ok(Time::FOREVER), |it| time(it, duration_from))?,
            time(&channel.period, period_from)?,
        ))
    }
}

impl<'s> Activator<'s> {
    #[inline(never)]
    pub(crate) fn begin_cast(
        &self,
        tx: &mut Transaction<'s>,
        cleared: &Cleared<'_, 's>,
        time: Time,
    ) -> Result<CastId, Fault> {
        let least = cleared.aim.ability.hold.as_ref().map(|it| cleared.time(tx, it)).transpose()?;
        if let Some(group) = cleared.aim.ability.group.as_ref().filter(|it| it.starts_with_cast) {
            let time = cleared.time(tx, &group.cooldown)?;
            groups::start(tx, cleared.source, group.id, time)?;
        }
        let (started, ends) = (tx.now, tx.now + time);
        let cast = Cast { started, ends, next_pulse: Time::FOREVER, ..Cast::zeroed() };
        Ok(self.begin(tx, cleared, cast, least.map(|least| least.min(time))))
    }

    /// Ends the cast of an ability that has committed; or begins its channel, under the id of the
    /// cast if there was one.
    #[inline(never)]
    pub(crate) fn after_commit(
        &self,
        tx: &mut Transaction<'s>,
        cleared: &Cleared<'_, 's>,
        channel: Option<(Time, Time)>,
    ) -> Progress {
        let (Some((duration, period)), now) = (channel, tx.now) else {
            end_cast(tx, cleared.source, Ending::Completed);
            return Progress::Done;
        };
        let timed = |cast| Cast {
            started: now,
            ends: now + duration,
            next_pulse: now + period,
            period,
            ..cast
        };
        let id = match cleared.source.cast() {
            Some(cast) => {
                tx.write.update_cast(cleared.source, timed(cast));
                cast.id()
            }
            None => self.begin(tx, cleared, timed(Cast::zeroed()), None),
        };
        // Its own effects may have brought a tag that interrupts it.
        tx.check_cast_later(cleared.source);
        Progress::Channeling(id)
    }

    fn begin(
        &self,
        tx: &mut Transaction<'s>,
        cleared: &Cleared<'_, 's>,
        timing: Cast,
        unreleased: Option<Time>,
    ) -> CastId {
        let Cleared { aim, source, target, .. } = *cleared;
        let cast = Cast {
            ability: aim.ability.id.index() as u16,
            target: target.map_or(StableId::NOBODY, |row| row.id()),
            ..timing
        };
        let stored = StoredAim { unreleased, ..StoredAim::keeping(aim.activation, self.store) };
        let id = tx.write.begin_cast(source, cast, &stored.to_words()).id();
        tx.emit(EventKind::AbilityStarted, *source, |_| {
            Happening::ability_started(aim.ability.id, id, target.map(|row| row.entity()))
        });
        id
    }

    /// Lets a hold go: it commits now, or once its least time is up.
    pub fn release(
        &mut self,
        tx: &mut Transaction<'s>,
        (source, given): (Entity, &Activation),
        outcome: &mut Outcome,
    ) -> Result<(), Fault> {
        let (store, known) = (self.store, (self.gates.scene.programs, self.gates.reasons));
        let (ability, row, target) = parties(known, source, given, |it, _, _| store.get(it))?;
        tx.expect_up_to_date(row)?;
        let mut stored = StoredAim::of(tx.rules, *row);
        let cast = row.cast().filter(|cast| usize::from(cast.ability) == ability.id.index());
        let (mut cast, least) = cast.zip(stored.unreleased.take()).ok_or(Code::NotBusy)?;
        if given.target.is_some() || given.point.is_some() || given.listed.is_some() {
            let target = target
                .map(|it| it.ok_or_else(|| Fault::from(Code::InvalidTarget).of(Subject::Target)));
            cast.target = target.transpose()?.map_or(StableId::NOBODY, |row| row.id());
            let StoredAim { point, listed, .. } = StoredAim::keeping(given, store);

            if ability.needs_target && cast.target == StableId::NOBODY && !given.is_miss {
                return Err(Fault::from(Code::TargetRequired).of(Subject::Target));
            }
            (stored.point, stored.listed) = (point, listed);
        }
        let mut merged = Merged::new();
        stored.parameters =
            given.parameters.over(&stored.parameters, &mut merged, self.gates.reasons)?.into();
        cast.ends = tx.now.max(cast.started + least).min(cast.ends);
        tx.write.replace_cast(row, cast, &stored.to_words());
        if cast.ends > tx.now {
            outcome.progress = Progress::Casting(cast.id());
            return Ok(());
        }
        self.resolve(tx, row, row.cast().unwrap_or(cast), outcome)
    }

    /// Resolves the next thing that is due: the cast's commit, one pulse, or the channel's end.
    /// If it is refused, the caller ends the cast.
    pub fn resolve(
        &mut self,
        tx: &mut Transaction<'s>,
        source: RowMut<'s>,
        cast: Cast,
        outcome: &mut Outcome,
    ) -> Result<(), Fault> {
        if cast.is_channel() && cast.next_pulse > cast.ends {
            end_cast(tx, source, Ending::Completed);
            return Ok(());
        }
        let target = (cast.target != StableId::NOBODY).then(|| tx.find(cast.target).map(|it| *it));
        let (ability, mut merged) = (self.gates.scene.programs.at(cast.ability), Merged::new());
        let mut stored = StoredAim::of(tx.rules, *source);
        if ability.hold.is_some() && !cast.is_channel() {
            tx.rules
                .held
                .into_iter()
                .for_each(|held| stored.set_parameter(held, (cast.ends - cast.started).seconds()));
            stored.unreleased = None;
            tx.write.replace_cast(source, cast, &stored.to_words());
        }
        let activation = stored.activation(tx, (ability.id, target.is_some()));
        let (parties, pulses) = ((ability, *source, target), cast.pulses.saturating_add(1));
        if !cast.is_channel() {
            let aim = &mut Aim::new(&activation, parties, Pass::CastEnd(cast.id()));
            return self.proceed(tx, (aim, &mut merged), true, outcome);
        }
        let mut aim = Aim::new(&activation, parties, Pass::Pulse(cast.id(), pulses));
        aim.take_parameters(&mut merged, self.gates.reasons)?;
        self.pulse(tx, &aim, Cast { pulses, ..cast })
    }

    /// `cast` already counts the pulse.
    fn pulse(&self, tx: &mut Transaction<'s>, aim: &Aim<'_, 's>, cast: Cast) -> Result<(), Fault> {
        let ChannelProgram { gates, effects, .. } =
            aim.ability.channel.as_deref().ok_or(Code::NotBusy)?;
        // A pulse's gates do not look at the grant's slot.
        self.gates.pass(aim, 0, gates, &mut Amounts::new())?;
        let plan = aim.ability.plan.map(|id| self.gates.plan(aim, id, effects)).transpose()?;
        let mut cleared = self.clear(aim, plan.as_ref());
        cleared.take_planned_parameters();

        let (source, mut delivery) = (cleared.source, Delivery::new(&cleared.cause));
        tx.write.update_cast(source, Cast { next_pulse: cast.next_pulse + cast.period, ..cast });
        tx.emit(EventKind::ChannelPulsed, *source, |_| {
            Happening::channel_pulsed(aim.ability.id, cast.id(), cast.pulses)
        });
        self.sample(tx, &cleared, effects, &mut delivery)?;
        delivery.apply(tx, &mut Outcome::done())?;
        if cast.next_pulse == cast.ends {
            end_cast(tx, source, Ending::Completed);
        }
        Ok(())
    }
}
