//! The areas of abilities, entries, triggers and auras.

use super::Compiler;
use super::formulas::Context;
use super::problem::At;
use super::simplify::INVALID;
use crate::catalog::{Area, Figure};
use crate::definitions::{self, Chain, Value};
use crate::formula::Formula;
use crate::{Affects, limits};

impl<'d> Compiler<'d> {
    pub(super) fn area(&mut self, it: &'d definitions::Area, reads: Context, at: At<'d>) -> Area {
        let definitions::Area { radius, max_targets, when, order, angle: _, width: _, chain: _ } =
            it;
        Area {
            figure: self.figure(it, at),
            ..self.ball([radius, max_targets, when, order], reads, at)
        }
    }

    pub(super) fn ball(
        &mut self,
        [radius, max_targets, when, order]: [&'d Option<Value>; 4],
        reads: Context,
        at: At<'d>,
    ) -> Area {
        let (most, extent) = (limits::RECIPIENTS as u32, Context { may_draw: false, ..reads });
        // Candidates are read as the effect lands, when whatever set it off is over.
        let choice = Context { may_draw: true, facts: &[], has_cause: false, ..reads };
        let radius = self.required(radius, at.key("radius"));
        Area {
            radius: radius.map_or(INVALID, |(it, at)| self.not_negative(it, extent, at)),
            max_targets: max_targets.as_ref().map_or(Formula::Constant(most.into()), |it| {
                self.count(it, extent, 1..=most, at.key("max_targets"))
            }),
            figure: Figure::Ball,
            when: when.as_ref().map(|it| self.condition(it, choice, at.key("when"))),
            order: order.as_ref().map(|it| self.formula(it, choice, at.key("order"))),
        }
    }

    fn figure(&mut self, it: &definitions::Area, at: At<'d>) -> Figure {
        let (has_angle, has_width) = (it.angle.is_some(), it.width.is_some());
        let others = [
            ("width", has_width && has_angle),
            ("chain", it.chain.is_some() && (has_angle || has_width)),
        ];
        self.forbid(
            others,
            "gives the area a second form; keep one of `angle`, `width` and `chain`",
            at,
        );
        let opens = ("above 0, and at most 360 degrees", |it| 0.0 < it && it <= 360.0);
        let angle =
            it.angle.as_ref().map(|it| self.checked(it, Context::CONSTANT, opens, at.key("angle")));
        let width =
            it.width.as_ref().map(|it| self.not_negative(it, Context::CONSTANT, at.key("width")));
        (angle.and_then(|it| it.constant()).map(Figure::Cone))
            .or(width.and_then(|it| it.constant()).map(Figure::Line))
            .or(it.chain.map(|it| Figure::Chain { revisits: it == Chain::Revisit }))
            .unwrap_or(Figure::Ball)
    }

    /// An `area` and whom it `affects`.
    pub(super) fn spread(
        &mut self,
        (area, affects): (&'d Option<definitions::Area>, Option<Affects>),
        context: Context,
        at: At<'d>,
    ) -> (Option<Area>, Affects) {
        let affects = affects.unwrap_or_default();
        self.forbid(
            [("affects", affects != Affects::Any && area.is_none())],
            "needs an `area`",
            at,
        );
        (area.as_ref().map(|it| self.area(it, context, at.key("area"))), affects)
    }
}
