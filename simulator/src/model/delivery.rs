//! Giving an ability's effects to its source, and to its target or all in its area.

use abilium::Code;

use super::Model;
use super::areas::{Chooser, Reach};
use super::effects::Prepared;
use super::entries::Order;
use super::scene::Cause;
use crate::content::{Ability, Entry};
use crate::facts::Verdict;
use crate::operation::{Landing, Name};

/// A projectile in the host's hands.
#[derive(Clone)]
pub struct Payload<'a> {
    pub chooser: Chooser,
    pub cause: Cause<'a>,
    pub reach: Option<Reach<'a>>,
}

/// The applications that one list comes to for one entity.
type Share<'a> = Vec<(Name, Order<'a>, Prepared<'a>)>;

/// Whom some effects are for.
#[derive(Clone)]
pub struct Lists<'a> {
    pub on_self: &'a [Entry],
    pub on_target: &'a [Entry],
    pub chooser: Chooser,
    pub target: Option<Name>,
    /// A formula of the area that has no value refuses only once the `self` list is worked out.
    pub reach: Result<Option<Reach<'a>>, Code>,
}

impl<'a> Model<'a> {
    /// Works out the entries and the instant magnitudes, pays, and applies the effects.
    pub(super) fn deliver(
        &mut self,
        ability: &Ability,
        lists: Lists<'a>,
        cause: &Cause<'a>,
        pay: impl FnOnce(&mut Self) -> Verdict,
    ) -> Verdict {
        let Lists { on_self, on_target, chooser, target, reach } = lists;
        let centre = target.unwrap_or(cause.source);
        let is_aimed = cause.captured.is_some() || self.aims_summons(ability);
        self.progress.aim = target.filter(|_| is_aimed).map(|it| self.get(it).at);
        let (mut whole, mut many) = (self.share(cause.source, target, on_self, cause)?, Vec::new());
        match (reach?, target) {
            _ if on_target.is_empty() => {}
            (Some(reach), _) => {
                let revives = self.pack.effects[on_target[0].effect].revives;
                let is_eligible = |model: &Self, name| {
                    (revives || !model.get(name).is_dead)
                        && model.check_tags(name, &ability.target_tags).is_ok()
                };
                for (name, hit) in
                    self.pick(chooser, (centre, target.is_some()), &reach, cause, is_eligible)?
                {
                    let cause = Cause { hit, ..cause.clone() };
                    // One who refuses is skipped.
                    _ = self.attempt_with_draws_spent([cause.source, name], |model| {
                        model
                            .share(name, Some(name), on_target, &cause)
                            .map(|it| many.push((name, it)))
                    });
                }
            }
            (None, Some(name)) => whole.extend(self.share(name, Some(name), on_target, cause)?),
            (None, None) => {}
        }
        pay(self)?;
        self.give_share(whole)?;
        for (name, share) in many {
            _ = self
                .attempt_with_draws_spent([cause.source, name], |model| model.give_share(share));
        }
        Ok(())
    }

    /// `target` is whom the entries' formulas read.
    fn share(
        &mut self,
        name: Name,
        target: Option<Name>,
        entries: &'a [Entry],
        cause: &Cause<'a>,
    ) -> Result<Share<'a>, Code> {
        let mut share = Vec::new();
        for entry in entries {
            let (scene, drawer) =
                (self.scene_or_miss(cause, target), self.drawer(cause.source, name));
            let Some(order) = self.order(entry, cause, &scene, drawer)? else { continue };
            for (recipient, order) in self.recipients(&order, name)? {
                match self.prepare(recipient, &self.pack.effects[entry.effect], &order.cause) {
                    Err(_) if entry.area.is_some() => {}
                    prepared => share.push((recipient, order, prepared?)),
                }
            }
        }
        Ok(share)
    }

    fn give_share(&mut self, mut share: Share<'a>) -> Verdict {
        share.sort_by_key(|it| self.pack.effects[it.1.entry.effect].duration.is_some());
        share.into_iter().try_for_each(|(name, order, first)| self.give(name, &order, first))
    }

    /// Lands the oldest payload, which stays in flight if that is refused.
    pub(super) fn land(&mut self, name: Name, landing: &Landing) -> Verdict {
        let Payload { chooser, mut cause, reach } = self.world.payloads[0].clone();
        let struck = self
            .find(name)
            .ok()
            .filter(|it| it.is_targetable() || reach.is_some())
            .ok_or(Code::InvalidTarget)?;
        if landing.respects_affects && reach.is_none() {
            if name == chooser.name && !chooser.includes_self {
                return Err(Code::InvalidTarget);
            }
            if !chooser.is_on_side(name, struck) {
                return Err(Code::WrongTeam);
            }
        }

        cause.parameters.extend(&landing.parameters);
        let ability = &self.pack.abilities[cause.ability.expect("an ability launched it")];
        let lists = Lists {
            on_self: &[],
            on_target: &ability.on_target,
            chooser,
            target: Some(name),
            reach: Ok(reach),
        };
        self.transact(|model| model.deliver(ability, lists, &cause, |_| Ok(())))?;
        self.world.payloads.remove(0);
        Ok(())
    }
}
