//! One unit's decision: a pure function of the seed, the frame, its stable id and the world.

use abilium::hecs::Entity;
use abilium::{
    Activation, Affects, CastId, Casting, EntityView, Position, Search, Team, Time, View,
};
use smallvec::SmallVec;

use super::FRAME;
use super::dice::Dice;
use super::field::{FOES, SIGHT};
use super::summons::Summon;
use super::tactics::{Mark, Playbook, Tactic};

/// A hold is let go on the first turn after this, which is the second.
const PATIENCE: Time = Time::from_millis(1500);
const TURN: Time = Time::from_millis(1000);

pub(super) enum Decision {
    Use(Entity, Activation),
    Release(Entity, Activation),
    Cancel(Entity, CastId),
    Advance(Entity, Position),
    /// It would advance, but only the server knows the whole field.
    Stranded,
}

/// What all bots share in one frame.
pub(super) struct Situation<'a> {
    pub view: &'a View<'a>,
    pub playbook: &'a Playbook,
    /// It is empty on a client.
    pub roster: &'a [Entity],
    /// Each side's part of the roster. They are empty if the sides are level.
    pub ranks: &'a [(Team, Vec<Entity>); 2],
    pub summons: &'a [Summon],
    /// The numbers of the units that clients play, in order.
    pub remote: &'a [usize],
    /// How many of the roster are alive.
    pub survivors: usize,
    pub seed: u64,
    pub frame: u64,
}

impl Situation<'_> {
    /// What the unit with this number does on its turn. `found` is scratch space.
    pub fn decide(&self, number: usize, found: &mut Vec<Entity>) -> Option<Decision> {
        let unit = self.roster.get(number).filter(|_| self.remote.binary_search(&number).is_err());
        self.decide_for(*unit?, Some(number), found)
    }

    /// Where a unit goes that its client has found stranded.
    pub fn advance(&self, number: usize, found: &mut Vec<Entity>) -> Option<Decision> {
        let unit = self.living(*self.roster.get(number)?)?;
        let dice = Dice::new(self.seed, self.frame, unit.id().to_bits());
        let mut bot = Bot { situation: self, number: Some(number), unit, dice, found };
        bot.advance(self.playbook.role(unit).reach)
    }

    /// The same for anyone. A summon has no number.
    pub fn decide_for(
        &self,
        unit: Entity,
        number: Option<usize>,
        found: &mut Vec<Entity>,
    ) -> Option<Decision> {
        let unit = self.living(unit)?;
        let dice = Dice::new(self.seed, self.frame, unit.id().to_bits());
        Bot { situation: self, number, unit, dice, found }.decide()
    }

    fn living(&self, unit: Entity) -> Option<EntityView<'_>> {
        self.view.get(unit).ok().filter(|unit| !unit.is_dead())
    }
}

struct Bot<'a> {
    situation: &'a Situation<'a>,
    number: Option<usize>,
    unit: EntityView<'a>,
    dice: Dice,
    found: &'a mut Vec<Entity>,
}

impl<'a> Bot<'a> {
    /// Draws abilities by weight until one can be used.
    fn decide(&mut self) -> Option<Decision> {
        let playbook = self.situation.playbook;
        let role = playbook.role(self.unit);
        // Listing the grants is slower, and only needed for those that an effect has lent it.
        let mut tactics: SmallVec<[&Tactic; 16]> = if self.dice.below(8) == 0 {
            self.unit.grants().map(|grant| playbook.tactic(grant.ability)).collect()
        } else {
            role.tactics.iter().collect()
        };
        if let Some(cast) = self.unit.casting() {
            if cast.is_held && cast.elapsed > PATIENCE && cast.remaining > FRAME {
                return Some(self.let_go(cast));
            }
            tactics.retain(|tactic| tactic.is_usable_while_busy || self.can_follow(tactic, cast));
        }
        loop {
            let drawn = self.dice.weighted(tactics.iter().map(|tactic| tactic.weight))?;
            let tactic = tactics.swap_remove(drawn);
            if !self.is_ready(tactic) {
                continue;
            }
            match self.find_mark(tactic) {
                Some(mark) => {
                    if let Some(decision) = self.attempt(tactic, mark) {
                        return Some(decision);
                    }
                }
                None if tactic.mark == Mark::Foe && tactic.reach >= role.reach => {
                    return self.advance(role.reach);
                }
                None => {}
            }
        }
    }

    /// Aims afresh, since the first mark may have died or moved.
    fn let_go(&mut self, cast: Casting) -> Decision {
        let (unit, tactic) = (self.unit.entity(), self.situation.playbook.tactic(cast.ability));
        // The last turn's release was refused, and a hold with no `max` would last for ever.
        if cast.elapsed > PATIENCE + TURN {
            return Decision::Cancel(unit, cast.id);
        }
        match self.find_mark(tactic) {
            Some(mark) => Decision::Release(unit, tactic.aimed_at(mark)),
            None => Decision::Cancel(unit, cast.id),
        }
    }

    /// Whether the ability can come straight after the cast or channel. `can_activate` stops at
    /// `busy`, so it says nothing of the timers, nor of what the cast's commit will use up.
    fn can_follow(&self, tactic: &Tactic, cast: Casting) -> bool {
        let is_used_up = || {
            let charges = self.unit.grant(tactic.ability).and_then(|grant| grant.charges);
            tactic.has_cooldown || tactic.is_toggle || charges.is_some_and(|it| it.held <= 1)
        };
        cast.remaining <= FRAME
            && tactic.group.is_none_or(|group| self.unit.group_cooldown(group) <= FRAME)
            && !(cast.ability == tactic.ability && !cast.is_channel && is_used_up())
    }

    /// The cheap reads that save a search. A command runs one frame from now.
    fn is_ready(&self, tactic: &Tactic) -> bool {
        let is_on = || {
            let own = (Some(tactic.ability), self.unit.id());
            self.unit.effects().any(|effect| (effect.ability, effect.source) == own)
        };
        self.unit.grant(tactic.ability).is_some_and(|grant| {
            grant.cooldown <= FRAME
                && grant.charges.is_none_or(|it| it.held > 0 || it.recharge <= FRAME)
        }) && !(tactic.is_toggle && is_on())
    }

    fn attempt(&self, tactic: &Tactic, mark: Entity) -> Option<Decision> {
        let (source, activation) = (self.unit.entity(), tactic.aimed_at(mark));
        let wait = match self.situation.view.can_activate(source, activation.clone()) {
            Ok(()) => Time::ZERO,
            Err(refusal) => refusal.remaining?,
        };
        (wait <= FRAME).then_some(Decision::Use(source, activation))
    }

    fn find_mark(&mut self, tactic: &Tactic) -> Option<Entity> {
        let reach = tactic.reach;
        let mark = match tactic.mark {
            Mark::Nobody => Some(self.unit),
            Mark::Foe => self.foe_in_squad(reach).or_else(|| self.nearest_foe(reach)),
            Mark::Ally => self.most_wounded_ally(tactic),
            Mark::FallenAlly => {
                let search = self.around(reach, Affects::Allies).including_dead().limit(4);
                self.search(&search).find(|ally| ally.is_dead())
            }
        };
        mark.map(EntityView::entity)
    }

    /// Glances at any foe in its squad, then at one beside it, which is cheaper than a search.
    fn foe_in_squad(&mut self, reach: f64) -> Option<EntityView<'a>> {
        let (situation, number) = (self.situation, self.number?);
        let (drawn, here) = (self.dice.below(FOES.len()), self.unit.position());
        [FOES[drawn], FOES[drawn % 2]]
            .into_iter()
            .filter_map(|foe| situation.living(*situation.roster.get(number ^ foe)?))
            .find(|foe| here.distance(foe.position()) <= reach && foe.team() != self.unit.team())
    }

    fn nearest_foe(&mut self, reach: f64) -> Option<EntityView<'a>> {
        self.search(&self.around(reach, Affects::Foes).limit(1)).next()
    }

    fn most_wounded_ally(&mut self, tactic: &Tactic) -> Option<EntityView<'a>> {
        let playbook = self.situation.playbook;
        let itself = (tactic.allows_self || !tactic.is_aimed).then_some(self.unit);
        self.search(&self.around(tactic.reach, Affects::Allies).limit(4))
            .chain(itself)
            .max_by(|a, b| playbook.wounds(*a).total_cmp(&playbook.wounds(*b)))
    }

    fn around(&self, reach: f64, affects: Affects) -> Search {
        Search::radius(self.unit.position(), reach.min(SIGHT)).seen_by(self.unit.entity(), affects)
    }

    fn search(&mut self, search: &Search) -> impl Iterator<Item = EntityView<'a>> + use<'a, '_> {
        let view = self.situation.view;
        // A search that is refused finds nobody.
        _ = view.search(search, self.found);
        self.found.iter().filter_map(|entity| view.get(*entity).ok())
    }

    /// Joins the fight beside a foe drawn from the whole field, so that the last survivors meet
    /// without a search whose cost grows with the field.
    fn advance(&mut self, reach: f64) -> Option<Decision> {
        let (situation, team) = (self.situation, self.unit.team());
        if situation.roster.is_empty() {
            return Some(Decision::Stranded);
        }
        // Two who always moved at once would swap places for ever.
        if self.dice.below(4) == 0 {
            return None;
        }
        // The fewer are left, the more draws each can afford, and needs.
        let draws = (2 * situation.roster.len() / situation.survivors.max(1)).max(4);
        // A few draws from everyone would hardly ever find a side that is far outnumbered.
        let theirs =
            situation.ranks.iter().find(|(other, ranks)| *other != team && !ranks.is_empty());
        let pool = theirs.map_or(situation.roster, |(_, ranks)| ranks);
        let foe = (0..draws)
            .filter_map(|_| situation.living(*pool.get(self.dice.below(pool.len()))?))
            .find(|other| other.team() != team)?;
        let ([x, y, z], gap) = (foe.position().to_array(), reach.min(SIGHT) as f32 / 2.0);
        let beside = Position::new(x + gap * self.dice.signed(), y + gap * self.dice.signed(), z);
        Some(Decision::Advance(self.unit.entity(), beside))
    }
}
