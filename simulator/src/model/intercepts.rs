//! Changing damage, healing and effects on their way to a holder.

use abilium::Code;

use super::Model;
use super::damage::{Blow, Share};
use super::entity::Instance;
use super::entries::Order;
use super::reactions::{Reaction, Work};
use super::scene::{Party, Scene};
use crate::content::{Destination, Entry, Incoming, Intercept, Leaf, Recipient, names};
use crate::facts::Verdict;
use crate::operation::Name;

impl<'a> Model<'a> {
    pub(super) fn is_negated(&mut self, name: Name, blow: &Blow) -> Result<bool, Code> {
        // An effect is all or nothing.
        let mut amounts = [Share::whole(1.0)];
        self.intercept(name, Incoming::Effect, &mut amounts, blow)?;
        Ok(amounts[0].amount == 0.0)
    }

    pub(super) fn intercept(
        &mut self,
        name: Name,
        incoming: Incoming,
        amounts: &mut [Share],
        blow: &Blow,
    ) -> Verdict {
        if self.is_intercepting {
            return Ok(());
        }
        let ids: Vec<_> = self.get(name).instances.iter().map(|it| it.id).collect();
        for id in ids {
            let Some(age) = self.age_of(name, id).filter(|age| self.get(name).is_active(*age))
            else {
                continue;
            };
            let instance = self.get(name).instances[age].clone();
            self.intercept_with(name, &instance, incoming, amounts, blow)?;
        }
        Ok(())
    }

    fn intercept_with(
        &mut self,
        name: Name,
        instance: &Instance<'a>,
        incoming: Incoming,
        amounts: &mut [Share],
        blow: &Blow,
    ) -> Verdict {
        let effect = &self.pack.effects[instance.effect];
        let (mut reactions, mut consumes) = (Vec::new(), false);
        for (place, Intercept { on, amount, damage_type, response }) in
            effect.intercepts.iter().enumerate()
        {
            let is_seen = |part: &Share| damage_type.is_none() || part.damage_type == *damage_type;
            let seen: f64 = amounts.iter().filter(|it| is_seen(it)).map(|it| it.amount).sum();
            let reaches_others = |it: &Entry| {
                response.to != Recipient::Holder
                    || it.area.is_some()
                    || it.to != Destination::Target
            };
            let is_held_back = self.link.causes.contains(&instance.effect)
                && response.apply.iter().any(reaches_others);
            if *on != incoming
                || is_held_back
                || seen <= 0.0
                || !self.has_tag(response, &blow.tags_with(amounts))
            {
                continue;
            }
            let before = if incoming == Incoming::Effect { 0.0 } else { seen };
            let mut scene =
                self.scene_of_intercept(name, instance, blow).with(Leaf::Amount, before);
            if !self.fires(
                name,
                (instance, effect.triggers.len() + place, self.moment),
                response,
                &scene,
            )? {
                continue;
            }
            consumes |= response.consumes;
            let after = self
                .work_out_if_any(amount.as_ref(), &scene, blow.drawer)?
                .unwrap_or(before)
                .max(0.0);
            for part in amounts.iter_mut().filter(|it| is_seen(it) && after != seen) {
                part.amount = after * (part.amount / seen);
            }
            let mut cause = self.cause_of_instance(name, instance, response.by_source);
            cause.parameters.extend([(names::AMOUNT, before), (names::PREVENTED, before - after)]);
            scene.parameters.clone_from(&cause.parameters);
            let orders = self
                .orders(blow.drawer, response, &cause, &scene)?
                .into_iter()
                .map(Order::choosing_without_context)
                .collect();
            reactions.push(self.reaction_of(
                name,
                instance,
                (response, Some(blow.source)),
                orders,
                &self.link,
            ));
        }
        if consumes {
            self.consume(name, instance.id);
        }
        for reaction in reactions.into_iter().filter(|it| !it.entries.is_empty()) {
            if reaction.recipient == Some(name) {
                self.apply_at_once(instance, reaction)?;
            } else {
                self.progress.set_off.push(reaction.into());
            }
        }
        Ok(())
    }

    fn scene_of_intercept(&self, name: Name, instance: &Instance<'a>, blow: &Blow) -> Scene<'a> {
        let source = Party { is_lenient: true, ..self.party_in_reach(blow.source) };
        Scene {
            pack: self.pack,
            present_source: Some(source.clone()),
            source,
            target: self.party(name),
            origin: blow.origin,
            parameters: instance.terms.scene().parameters.clone(),
            locals: vec![(Leaf::Roll, instance.terms.roll), (Leaf::CauseRoll, blow.roll)],
            context: blow.context.clone(),
        }
    }

    fn apply_at_once(&mut self, instance: &Instance<'a>, reaction: Reaction<'a>) -> Verdict {
        let Reaction { holder, entries, work: Work::Orders(orders), .. } = reaction else {
            unreachable!("an intercept works its entries out as it acts")
        };
        if !self.can_take(holder, entries) {
            return Ok(());
        }
        self.link.causes.push(instance.effect);
        self.is_intercepting = true;
        let outcome = orders.into_iter().try_for_each(|mut order| {
            if self.timed.is_some() && order.cause.source != holder {
                order.cause.captured = Some(instance.terms.scene().source.clone());
            }
            if self.reaches_others(&order, holder) {
                self.postpone(holder, order);
                return Ok(());
            }
            self.carry_out(&order.optional(), holder)
        });
        self.link.causes.pop();
        self.is_intercepting = false;
        outcome
    }
}
