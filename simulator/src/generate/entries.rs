//! Random entries, and the keys that triggers and intercepts share.

use super::Author;
use super::words::{Words, call};
use crate::content::{
    Area, Destination, Entry, Figure, Formula, Function, Leaf, Recipient, Response,
};

impl Author<'_> {
    pub(super) fn varying_area(&mut self, words: Words) -> Area {
        let words = Words { hit: false, ..words.without_random() };
        let ball =
            Area::ball(self.among([-1.0, 4.0, 50.0], words), self.among([0.0, 2.0, 3.0], words));
        if self.topics.areas { self.shaped(ball, words) } else { ball }
    }

    /// Perhaps gives an area another figure, and formulas that choose.
    fn shaped(&mut self, ball: Area, words: Words) -> Area {
        let words = Words { roll: words.roll, ..Words::ENTRY };
        let figure = match self.dice.below(6) {
            0 => Figure::Cone(self.dice.pick(&[60.0, 90.0, 180.0, 200.0, 360.0])),
            1 => Figure::Line(self.dice.pick(&[0.0, 2.0, 10.0])),
            2 | 3 => Figure::Chain { revisits: self.dice.chance(0.5) },
            _ => Figure::Ball,
        };
        // A chain differs from a ball only if it has several leaps, each of which reaches a few.
        let is_long = matches!(figure, Figure::Chain { .. }) && self.dice.chance(0.7);
        let ball = if is_long {
            Area::ball(Formula::Number(self.dice.pick(&[5.0, 6.0, 10.0])), Formula::Number(4.0))
        } else {
            ball
        };
        let when = self.dice.chance(0.3).then(|| self.test(words));
        let order = self.dice.chance(0.4).then(|| self.quantity(words));
        Area { figure, when, order, ..ball }
    }

    /// Gives an entry more keys.
    pub(super) fn enrich(&mut self, entry: &mut Entry, words: Words) {
        if self.dice.chance(0.4) {
            return;
        }
        let effect = &self.pack.effects[entry.effect];
        let (can_stack, is_last) = (effect.stacking.is_some(), effect.then.is_empty());
        entry.optional |= self.often(0.3);
        entry.when = self.maybe(0.2, |it| it.test(words));
        if self.often(0.25) {
            entry.to = Destination::Source;
        }
        if self.topics.summons && self.often(0.2) {
            entry.to = Destination::Owner;
        }
        entry.with = self.maybe(0.3, |it| (it.dice.below(3), it.among([-5.0, 2.0, 40.0], words)));
        entry.stacks = self.maybe(0.5, |it| it.among([0.0, 2.0, 4.0], words)).filter(|_| can_stack);
        entry.times = self.maybe(0.2, |it| it.among([-1.0, 2.0, 3.0], words));
        entry.area = self.maybe(0.2, |it| it.varying_area(words));
        // The loader counts a formula as its most, and limits what they multiply to.
        if let Some(area) = &mut entry.area {
            entry.affects = self.affects();
            if !is_last || entry.times.is_some() {
                area.max_targets = Formula::Number(2.0);
            }
        }
        if !is_last {
            entry.times = entry.times.take().map(|_| Formula::Number(2.0));
        }
    }

    /// Gives the entries of a reaction more keys, and sometimes another beside them.
    pub(super) fn enrich_all(&mut self, entries: &mut Vec<Entry>, words: Words) {
        if !entries.is_empty() && self.often(0.25) {
            entries.push(Entry::of(self.some_effect()));
        }
        entries.iter_mut().for_each(|entry| self.enrich(entry, words));
    }

    pub(super) fn enrich_response(
        &mut self,
        response: &mut Response,
        words: Words,
        can_consume: bool,
    ) {
        response.when = self.maybe(0.3, |it| it.test(words));
        if self.often(0.1) {
            let idle = Formula::term(Leaf::Idle, &self.pack);
            response.chance = Some(call(Function::Multiply, [idle, Formula::Number(0.5)]));
        } else if self.often(0.15) {
            response.chance = Some(self.among([-1.0, 0.6, 1.0], words));
        }
        if self.often(0.15) {
            response.cooldown = Some(self.among([-1.0, 0.5, 2.0], words));
        }
        response.consumes = can_consume && self.often(0.3);
        if response.consumes && self.dice.chance(0.2) {
            (response.apply, response.area) = (Vec::new(), None);
        }
        if response.apply.is_empty() {
            response.to = Recipient::Holder;
            return;
        }
        if self.often(0.15) {
            response.to = Recipient::Source;
        }
        response.by_source = self.often(0.2);
        if response.area.is_some() {
            response.area = Some(self.varying_area(Words { cause: false, ..words }));
        }
        self.enrich_all(&mut response.apply, Words { random: true, ..words });
    }
}
