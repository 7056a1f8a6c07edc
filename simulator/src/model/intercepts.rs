//! Changing damage, healing and effects on their way to a holder.

use std::mem::replace;

use abilium::Code;

use super::Model;
use super::damage::Blow;
use super::entity::Instance;
use super::entries::Order;
use super::scene::{Party, Scene};
use crate::content::{Incoming, Intercept, Leaf, Recipient, names};
use crate::facts::Verdict;
use crate::operation::Name;

/// The type and the amount of each part of what is incoming.
type Amounts = [(Option<usize>, f64)];

impl<'a> Model<'a> {
    pub(super) fn is_negated(&mut self, name: Name, blow: &Blow<'a>) -> Result<bool, Code> {
        // An effect is all or nothing.
        let mut amounts = [(None, 1.0)];
        self.intercept(name, Incoming::Effect, &mut amounts, blow)?;
        Ok(amounts[0].1 == 0.0)
    }

    pub(super) fn intercept(
        &mut self,
        name: Name,
        incoming: Incoming,
        amounts: &mut Amounts,
        blow: &Blow<'a>,
    ) -> Verdict {
        if self.is_intercepting {
            return Ok(());
        }
        let ids: Vec<_> = self.get(name).active().map(|it| it.id).collect();
        for id in ids {
            let Some(age) = self.age_of(name, id).filter(|age| self.get(name).is_active(*age))
            else {
                continue;
            };
            let instance = self.get(name).instances[age].clone();
            if !self.link.causes.contains(&instance.effect) {
                self.intercept_with(name, &instance, incoming, amounts, blow)?;
            }
        }
        Ok(())
    }

    fn intercept_with(
        &mut self,
        name: Name,
        instance: &Instance<'a>,
        incoming: Incoming,
        amounts: &mut Amounts,
        blow: &Blow<'a>,
    ) -> Verdict {
        let effect = &self.pack.effects[instance.effect];
        let (mut at_once, mut consumes) = (Vec::new(), false);
        for (place, intercept) in effect.intercepts.iter().enumerate() {
            let Intercept { on, damage_type, response, .. } = intercept;
            let is_seen =
                |part: &(Option<usize>, f64)| damage_type.is_none() || part.0 == *damage_type;
            let seen: f64 = amounts.iter().filter(|it| is_seen(it)).map(|it| it.1).sum();
            if *on != incoming || seen <= 0.0 || !self.has_tag(response, &blow.tags) {
                continue;
            }
            let before = if incoming == Incoming::Effect { 0.0 } else { seen };
            let mut scene =
                self.scene_of_intercept(name, instance, blow).with(Leaf::Amount, before);
            if !self.fires(
                name,
                (instance, effect.triggers.len() + place),
                response,
                &scene,
                self.moment,
            )? {
                continue;
            }
            consumes |= response.consumes;
            let after = self
                .work_out_if_any(intercept.amount.as_ref(), &scene, name)?
                .unwrap_or(before)
                .max(0.0);
            for part in amounts.iter_mut().filter(|it| is_seen(it) && after != seen) {
                part.1 = if part.1 == seen { after } else { part.1 * (after / seen) };
            }
            let mut cause = self.cause_of_instance(name, instance, response.by_source);
            cause.parameters.extend([(names::AMOUNT, before), (names::PREVENTED, before - after)]);
            scene.parameters.clone_from(&cause.parameters);
            let orders = self.orders(name, response, &cause, &scene)?;
            let is_for_holder = match response.to {
                Recipient::Holder => true,
                Recipient::Other => blow.source == name,
                Recipient::Source => instance.terms.source == name,
            };
            let (near, far): (Vec<_>, _) =
                orders.into_iter().partition(|it| is_for_holder && !self.reaches_others(it, name));
            at_once.extend(near);
            let reaction =
                self.reaction_of(name, instance, (response, Some(blow.source)), far, &self.link);
            self.progress.set_off.extend(reaction.map(Into::into));
        }
        if consumes {
            self.consume(name, instance.id);
        }
        at_once.into_iter().try_for_each(|order| self.apply_at_once(name, instance, order))
    }

    fn scene_of_intercept(
        &self,
        name: Name,
        instance: &Instance<'a>,
        blow: &Blow<'a>,
    ) -> Scene<'a> {
        let source = Party { is_lenient: true, ..self.party_in_reach(blow.source) };
        Scene { source, ..self.scene(&self.cause_of_instance(name, instance, false), name) }
            .within(&blow.context)
            .with(Leaf::Roll, instance.terms.roll)
            .with(Leaf::CauseRoll, blow.roll)
    }

    fn apply_at_once(
        &mut self,
        name: Name,
        instance: &Instance<'a>,
        mut order: Order<'a>,
    ) -> Verdict {
        if self.timed.is_some() && order.cause.source != name {
            order.cause.captured =
                Some(Party { has_place: false, ..instance.terms.scene().source.clone() });
        }
        let link = self.link.clone();
        self.link.causes.push(instance.effect);
        let was_intercepting = replace(&mut self.is_intercepting, true);
        let outcome = self.carry_out(&order.optional(), name);
        (self.link, self.is_intercepting) = (link, was_intercepting);
        outcome
    }
}
