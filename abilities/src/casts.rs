//! Casts and channels: beginning them, and resolving what falls due.

use abilium_core::{CastId, Code, Ending, EventKind, Happening, Id, Refusal, StableId, Time};
use abilium_effects::Transaction;
use abilium_storage::{Cast, RowMut};
use bytemuck::Zeroable;

use crate::aim::Target;
use crate::commit::{Cleared, cause_of};
use crate::parameters::{Merged, merge};
use crate::{Activator, Aim, Gates, Moment, Outcome, StoredAim};

impl<'s> Activator<'_, 's> {
    pub(crate) fn begin_cast(
        &self,
        tx: &mut Transaction<'s>,
        cleared: &Cleared<'_, 's>,
        time: Time,
    ) -> Result<CastId, Refusal> {
        if let Some(group) =
            cleared.aim.ability.group.as_ref().filter(|group| group.starts_with_cast)
        {
            let time = cleared.span(tx, &group.cooldown)?;
            tx.start_group(cleared.source, group.id, time)?;
        }
        Ok(self.begin(
            tx,
            cleared,
            Cast {
                started: tx.now,
                ends: tx.now + time,
                next_pulse: Time::FOREVER,
                ..Cast::zeroed()
            },
        ))
    }

    /// Begins a channel, under the id of the cast before it if there was one.
    pub(crate) fn begin_channel(
        &self,
        tx: &mut Transaction<'s>,
        cleared: &Cleared<'_, 's>,
        (duration, period): (Time, Time),
    ) -> CastId {
        let now = tx.now;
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
            None => self.begin(tx, cleared, timed(Cast::zeroed())),
        };
        // Its own effects may have brought a tag that interrupts it.
        tx.shake_cast(cleared.source);
        id
    }

    fn begin(&self, tx: &mut Transaction<'s>, cleared: &Cleared<'_, 's>, timing: Cast) -> CastId {
        let Cleared { aim, source, target, .. } = *cleared;
        let cast = Cast {
            ability: aim.ability.id.index() as u16,
            target: target.map_or(StableId::NOBODY, |row| row.id()),
            ..timing
        };
        let id = tx.write.begin_cast(source, cast, &aim.to_stored(self.store).to_words()).id();
        tx.emit(EventKind::AbilityStarted, *source, |_| {
            Happening::ability_started(aim.ability.id, id, target.map(|row| row.entity()))
        });
        id
    }

    /// Resolves the next thing that is due: the cast's commit, one pulse, or the channel's end.
    /// If it is refused, the caller ends the cast.
    pub fn resolve(
        &mut self,
        tx: &mut Transaction<'s>,
        source: RowMut<'s>,
        cast: Cast,
    ) -> Result<(), Refusal> {
        if cast.is_channel() && cast.next_pulse > cast.ends {
            tx.end_cast(source, Ending::Completed);
            return Ok(());
        }
        let target = tx.find(cast.target);
        let named = match target {
            Some(row) => Target::Found(*row),
            None if cast.target == StableId::NOBODY => Target::None,
            None => Target::Gone,
        };
        let stored = StoredAim::of(tx.rules, *source);
        let aim = stored.aim(&tx.rules.abilities[usize::from(cast.ability)], *source, named);
        if cast.is_channel() {
            self.pulse(tx, &aim, (source, target), cast)
        } else {
            self.proceed(
                tx,
                &aim,
                (source, target),
                Moment::CastEnd(cast.id()),
                true,
                &mut Outcome::done(),
            )
        }
    }

    fn pulse(
        &self,
        tx: &mut Transaction<'s>,
        aim: &Aim<'_>,
        (source, target): (RowMut<'s>, Option<RowMut<'s>>),
        cast: Cast,
    ) -> Result<(), Refusal> {
        let effects = &aim.ability.channel.as_ref().ok_or(Code::NotBusy)?.effects;
        let (gates, pulses): (Gates<'_>, _) = (self.gates, cast.pulses.saturating_add(1));
        let (moment, mut merged) = (Moment::Pulse(cast.id(), pulses), Merged::new());
        let parameters = merge(&aim.ability.parameters, aim.overrides, &mut merged)?;
        gates.target_is_in_reach(aim, parameters, moment, &effects.on_target)?;
        let plan = gates.plan(aim, parameters, moment, effects)?;
        tx.write.update_cast(
            source,
            Cast { pulses, next_pulse: cast.next_pulse + cast.period, ..cast },
        );
        tx.emit(EventKind::ChannelPulsed, *source, |_| {
            Happening::channel_pulsed(aim.ability.id, cast.id(), pulses)
        });
        let cleared = Cleared {
            aim,
            source,
            target,
            cause: cause_of(aim, source, parameters),
            moment,
            plan: plan.as_ref(),
        };
        self.deliver(tx, &cleared, effects, &mut Outcome::done(), |_| Ok(()))?;
        if cast.next_pulse == cast.ends {
            tx.end_cast(source, Ending::Completed);
        }
        Ok(())
    }
}
