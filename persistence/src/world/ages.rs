//! A record's times as ages of the world, so that its bytes stay the same while time passes.
//! This is part of the byte layout.

use abilium_core::Time;

use crate::snapshot::Record;
use crate::snapshot::record::Countdown;

/// Turns the times left into ages, in a world that is `age` old.
pub fn from_times_left(record: &mut Record, age: Time) {
    record.moments_mut(|time, countdown| {
        let (left, due) = (time.ticks(), age.ticks().wrapping_add(time.ticks()));
        *time = Time::from_ticks(match countdown {
            Countdown::Moment => due,
            // Zero says that it is not running, so the ages from zero on move up by one.
            Countdown::Timer if left == 0 => 0,
            Countdown::Timer => due.wrapping_add(i64::from(due >= 0)),
            // A backlog may be longer than the interval, so a phase cannot describe it.
            Countdown::Beat(_) if left <= 0 => left.saturating_sub(1),
            Countdown::Beat(every) => phase(left, age.ticks(), every.ticks()),
        });
    });
}

/// Undoes [`from_times_left`]. Forged times come out as something that a restore's checks judge.
pub fn to_times_left(record: &mut Record, age: Time) {
    let age = age.ticks();
    record.moments_mut(|time, countdown| {
        let due = time.ticks();
        *time = Time::from_ticks(match countdown {
            Countdown::Moment => due.wrapping_sub(age),
            Countdown::Timer if due == 0 => 0,
            Countdown::Timer => (due - i64::from(due > 0)).wrapping_sub(age),
            Countdown::Beat(every) if (0..every.ticks()).contains(&due) => {
                phase(due - 1, age.saturating_neg(), every.ticks()) + 1
            }
            Countdown::Beat(_) => due.saturating_add(1),
        });
    });
}

/// Where in an interval the sum of two times falls.
fn phase(a: i64, b: i64, every: i64) -> i64 {
    (a % every).wrapping_add(b % every).rem_euclid(every)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::Name;
    use crate::snapshot::record::{Group, Regeneration};

    fn record(timer: i64, beat: i64) -> Record {
        let [timer, next, every] = [timer, beat, 5].map(Time::from_ticks);
        let regeneration = vec![Regeneration { attribute: Name(0), every, next }];
        Record {
            groups: vec![Group { group: Name(1), left: timer, length: Time::ZERO }],
            regeneration,
            ..Record::default()
        }
    }

    fn aged(mut record: Record, age: i64) -> Record {
        from_times_left(&mut record, Time::from_ticks(age));
        record
    }

    #[test]
    fn every_time_comes_back_even_from_before_the_world_began() {
        let ages = (0..12).chain([i64::MAX - 1000, Time::LONGEST.ticks()]);
        for (age, left) in ages.flat_map(|age| (-14..=5).map(move |left| (age, left))) {
            let mut back = aged(record(left, left), age);
            to_times_left(&mut back, Time::from_ticks(age));
            assert_eq!(back, record(left, left), "at age {age}");
        }
    }

    #[test]
    fn running_and_stopped_timers_and_beats_keep_their_bytes() {
        assert_eq!(aged(record(9, 2), 10), aged(record(3, 1), 16));
        assert_eq!(aged(record(0, 5), 10), aged(record(0, 5), 25));
    }
}
