//! Abilities that wait for the host to release them.

use abilium::Code;

use super::Model;
use super::entity::Cast;
use super::evaluate::{seconds, ticks};
use crate::content::{Formula, Hold, names};
use crate::facts::Verdict;
use crate::operation::{FOREVER, Name, Ticks, Use};

#[derive(Clone, Copy)]
pub struct Holding {
    began: Ticks,
    earliest: Ticks,
    pub is_released: bool,
}

impl Cast {
    /// What it commits with.
    pub(super) fn final_usage(&self) -> Use {
        let mut usage = self.usage.clone();
        usage.parameters.extend(self.hold.map(|it| (names::HELD, seconds(self.ends - it.began))));
        usage
    }
}

impl Model<'_> {
    /// How long a hold may last, and its state as it starts.
    pub(super) fn holding(
        &self,
        source: Name,
        usage: &Use,
        hold: &Hold,
    ) -> Result<(Ticks, Holding), Code> {
        let scene = self.scene_of_use(source, usage);
        let time = |it: &Formula| scene.value(it).map(|it| ticks(it).max(0));
        let longest = hold.max.as_ref().map_or(Ok(FOREVER), time)?;
        let shortest = hold.min.as_ref().filter(|_| longest > 0).map_or(Ok(0), time)?.min(longest);
        Ok((
            longest,
            Holding { began: self.moment, earliest: self.moment + shortest, is_released: false },
        ))
    }

    pub(super) fn release(&mut self, source: Name, given: &Use) -> Verdict {
        let held = self.get(source).cast.clone().filter(|it| it.usage.ability == given.ability);
        let mut cast = held.ok_or(Code::NotBusy)?;
        let hold = cast.hold.filter(|it| !it.is_released).ok_or(Code::NotBusy)?;
        if given.target.is_some() || given.is_miss {
            (cast.usage.target, cast.usage.is_miss) = (self.completed(given).target, given.is_miss);
        }
        if given.target.and(cast.usage.target).is_some_and(|it| self.find(it).is_err()) {
            return Err(Code::InvalidTarget);
        }
        cast.usage.parameters.extend(&given.parameters);
        cast.ends = cast.ends.min(hold.earliest.max(self.moment));
        cast.hold = Some(Holding { is_released: true, ..hold });
        self.adjust(source).cast = Some(cast.clone());
        if cast.ends <= self.moment { self.finish_cast(source, cast) } else { Ok(()) }
    }
}
