//! Giving an ability's effects to its source, and to its target or all in its area.

use abilium::Code;

use super::Model;
use super::effects::{Cause, Magnitudes};
use super::mechanics::Chooser;
use crate::content::{Ability, Leaf};
use crate::facts::Verdict;
use crate::operation::{Name, Use};

/// A projectile in the host's hands.
#[derive(Clone)]
pub struct Payload {
    pub chooser: Chooser,
    pub usage: Use,
    pub captures: Vec<(Leaf, f64)>,
}

/// One entity's effects, with the magnitudes of the instant ones.
struct Share<'e> {
    name: Name,
    effects: Vec<(usize, Option<Magnitudes>)>,
    optional: &'e [usize],
}

/// Whom some effects are for.
#[derive(Clone, Copy)]
pub struct Lists<'e> {
    pub on_self: &'e [usize],
    pub on_target: &'e [usize],
    pub optional: &'e [usize],
    pub chooser: Chooser,
    pub target: Option<Name>,
}

impl Model<'_> {
    /// Works out the instant magnitudes, pays, and applies the effects.
    pub(super) fn deliver(
        &mut self,
        ability: &Ability,
        lists: Lists<'_>,
        cause: Cause<'_>,
        pay: impl FnOnce(&mut Self) -> Verdict,
    ) -> Verdict {
        let Lists { on_self, on_target, optional, chooser, target } = lists;
        let (mut whole, mut many) =
            (vec![self.share(cause.source, (on_self, optional), cause)?], Vec::new());
        match (ability.area, target) {
            _ if on_target.is_empty() => {}
            (Some(area), _) => {
                let revives = self.pack.effects[on_target[0]].revives;
                let is_eligible = |name| {
                    (revives || !self.get(name).is_dead)
                        && self.check_tags(name, &ability.target_tags).is_ok()
                };
                let centre = (target.unwrap_or(cause.source), target.is_some());
                for name in self.pick(chooser, centre, area, is_eligible) {
                    // One who refuses is skipped.
                    _ = self.attempt_with_draws_spent([cause.source, name], |model| {
                        model.share(name, (on_target, optional), cause).map(|it| many.push(it))
                    });
                }
            }
            (None, Some(name)) => whole.push(self.share(name, (on_target, optional), cause)?),
            (None, None) => {}
        }
        pay(self)?;
        whole.iter().try_for_each(|share| self.give_instant(share, cause))?;
        whole.iter().try_for_each(|share| self.give_persistent(share, cause))?;
        for share in &many {
            _ = self.attempt_with_draws_spent([cause.source, share.name], |model| {
                model.give_instant(share, cause).and_then(|()| model.give_persistent(share, cause))
            });
        }
        Ok(())
    }

    fn share<'e>(
        &mut self,
        name: Name,
        (effects, optional): (&[usize], &'e [usize]),
        cause: Cause<'_>,
    ) -> Result<Share<'e>, Code> {
        let pack = self.pack;
        let sample = |&index: &usize| {
            let effect = Some(&pack.effects[index]).filter(|it| it.duration.is_none());
            Ok((index, effect.map(|it| self.sample(name, it, cause)).transpose()?))
        };
        Ok(Share {
            name,
            effects: effects.iter().map(sample).collect::<Result<_, Code>>()?,
            optional,
        })
    }

    fn give_instant(&mut self, share: &Share<'_>, cause: Cause<'_>) -> Verdict {
        for (index, magnitudes) in
            share.effects.iter().filter_map(|it| Some((it.0, it.1.as_ref()?)))
        {
            match self.admit(share.name, &self.pack.effects[index]) {
                Ok(()) => self.apply_instant(share.name, index, magnitudes, cause.source)?,
                Err(code) => share.resist(index, code)?,
            }
        }
        Ok(())
    }

    fn give_persistent(&mut self, share: &Share<'_>, cause: Cause<'_>) -> Verdict {
        for &(index, _) in share.effects.iter().filter(|it| it.1.is_none()) {
            let apply = |model: &mut Self| model.apply(share.name, index, cause);
            self.attempt_with_draws_spent([cause.source, share.name], apply)
                .or_else(|code| share.resist(index, code))?;
        }
        Ok(())
    }

    /// Lands the oldest payload, which stays in flight if that is refused.
    pub(super) fn land(&mut self, name: Name) -> Verdict {
        let Payload { chooser, usage, captures } = self.world.payloads[0].clone();
        self.find(name).or(Err(Code::InvalidTarget))?;
        let ability = &self.pack.abilities[usage.ability];
        let (on_target, optional) = (&ability.on_target, &ability.optional);
        let lists = Lists { on_self: &[], on_target, optional, chooser, target: Some(name) };
        let cause = Cause {
            source: chooser.name,
            ability: Some(usage.ability),
            parameters: &usage.parameters,
            captured: Some(&captures),
        };
        self.transact(|model| model.deliver(ability, lists, cause, |_| Ok(())))?;
        self.world.payloads.remove(0);
        Ok(())
    }
}

impl Share<'_> {
    fn resist(&self, effect: usize, code: Code) -> Verdict {
        use Code::{EffectCapacity, Immune, InvalidDuration, StackLimit};
        let is_resisted = matches!(code, Immune | StackLimit | EffectCapacity | InvalidDuration);
        if is_resisted && self.optional.contains(&effect) { Ok(()) } else { Err(code) }
    }
}
