//! Sets the events that one connection has shown against the server's.

use std::collections::BTreeMap;

use abilium::hecs::Entity;
use abilium::{AbilityId, EffectId, Ending, Event, EventKind, Happening, Id, StableId, Time};

use crate::compare::is_rounded;
use crate::content::{Content, Sight};
use crate::{Checked, ensure};

/// Whom an event is about, its kind, and the definitions and words in it.
type Gist = (StableId, EventKind, [u64; 3]);

/// An event, with stable ids in place of handles.
#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub about: StableId,
    pub party: Option<StableId>,
    /// The handle of that party.
    other: Option<Entity>,
    pub event: Event,
}

impl Fact {
    pub fn of(event: Event, id_of: impl Fn(Entity) -> Option<StableId>) -> Option<Self> {
        use Happening::*;
        let party = match event.what {
            Applied { source: it, .. }
            | Damaged { source: it, .. }
            | Healed { source: it, .. }
            | StateChanged { source: it, .. }
            | ThresholdCrossed { source: it, .. }
            | Died { killer: it, .. }
            | AbilityStarted { target: it, .. }
            | Activated { target: it, .. }
            | Summoned { owner: it, .. } => it,
            _ => None,
        };
        Some(Self {
            about: id_of(event.entity)?,
            party: party.and_then(&id_of),
            other: party,
            event,
        })
    }

    /// What it says to a client with this sight, if that may hear it. `Sight::Nobody` hears everything.
    fn gist(&self, content: &Content, sight: Sight) -> Option<Gist> {
        use Happening::*;
        let shows = |it: EffectId| content.effects[&it] <= sight;
        let has_health =
            content.catalog.health().is_some_and(|it| content.attributes[&it] <= sight);
        let (is_owner, ability_of) =
            (sight >= Sight::Owner, |it: Option<AbilityId>| it.map_or(0, n));
        let (is_heard, words) = match self.event.what {
            AttributeChanged { attribute, .. } => {
                (content.attributes[&attribute] <= sight, [n(attribute), 0, 0])
            }
            TagChanged { tag, old, new, .. } => {
                (content.tag(tag) <= sight, [n(tag), old.into(), new.into()])
            }
            StateChanged { state, .. } | ThresholdCrossed { state, .. } => {
                (content.state(state) <= sight, [n(state), 0, 0])
            }
            Applied { effect, ability, stacks, .. } => {
                (shows(effect), [n(effect), ability_of(ability), stacks.into()])
            }
            Removed { effect, reason, .. } => (shows(effect), [n(effect), reason as u64, 0]),
            PauseChanged { effect, is_paused, .. } => {
                (shows(effect), [n(effect), is_paused.into(), 0])
            }
            Pulsed { effect, .. } | Summoned { effect, .. } => (shows(effect), [n(effect), 0, 0]),
            PulseRefused { effect, refusal, .. } | ReactionRefused { effect, refusal, .. } => {
                let cause = refusal.effect.filter(|it| shows(*it)).map_or(0, n);
                (is_owner && shows(effect), [n(effect), refusal.code as u64, cause])
            }
            Resisted { ability, refusal, .. } => (
                refusal.effect.is_none_or(shows),
                [refusal.effect.map_or(0, n), refusal.code as u64, n(ability)],
            ),
            Healed { effect, ability, .. } => {
                (has_health && shows(effect), [n(effect), ability_of(ability), 0])
            }
            Damaged { effect: Some(effect), damage_type, .. } if !shows(effect) => {
                (has_health, [0, 0, damage_type.map_or(0, n)])
            }
            Damaged { effect, ability, damage_type, .. } => {
                (has_health, [effect.map_or(0, n), ability_of(ability), damage_type.map_or(0, n)])
            }
            Granted { ability, .. } | Revoked { ability, .. } => (is_owner, [n(ability), 0, 0]),
            AbilityStarted { ability, .. } | Activated { ability, .. } => {
                (true, [n(ability), 0, 0])
            }
            ChannelPulsed { ability, pulse, .. } => (true, [n(ability), pulse.into(), 0]),
            AbilityEnded { ability, ending, .. } => {
                let endings = [Ending::Completed, Ending::Cancelled, Ending::Interrupted];
                (
                    true,
                    [
                        n(ability),
                        endings.iter().position(|it| *it == ending).unwrap_or(3) as u64,
                        0,
                    ],
                )
            }
            Died { .. } | Revived { .. } => (true, [0; 3]),
            _ => (sight == Sight::Nobody, [0; 3]),
        };
        is_heard.then_some((self.about, self.event.what.kind(), words))
    }

    fn amount(&self) -> f64 {
        match self.event.what {
            Happening::AttributeChanged { new: it, .. }
            | Happening::Damaged { amount: it, .. }
            | Happening::Healed { amount: it, .. } => it,
            _ => 0.0,
        }
    }

    /// Whether a client may have been told this of a real event.
    fn tells_of(&self, real: &Self) -> bool {
        self.event.time == real.event.time
            && (self.party.is_none() || real.party.is_none() || self.party == real.party)
            && is_rounded(self.amount(), real.amount())
    }
}

fn n(id: impl Id) -> u64 {
    id.index() as u64 + 1
}

/// All the events with one gist.
#[derive(Debug, Default)]
struct Account {
    /// Those of the server's that the client may hear, and how many of them it has to.
    real: Vec<Fact>,
    owed: usize,
    /// Each with whether it has been cancelled.
    shown: Vec<(Fact, bool)>,
    /// How many of those cannot have come from the server, and how many cannot have been predicted.
    guessed: usize,
    told: usize,
    confirmed: usize,
    /// Those that were cancelled after their time had passed on the server.
    dismissed: Vec<Fact>,
}

#[derive(Default)]
pub struct Ledger {
    accounts: BTreeMap<Gist, Account>,
    /// Once the server's clock has gone back, an event's time says nothing about where it came from.
    pub has_gone_back: bool,
}

impl Ledger {
    /// Notes a server's event, which the client may hear with any of these sights.
    pub fn happen(
        &mut self,
        content: &Content,
        fact: Fact,
        sights: [Option<Sight>; 2],
        is_owed: bool,
    ) {
        let [first, second] = sights.map(|it| fact.gist(content, it?));
        for gist in first.into_iter().chain(second.filter(|it| Some(*it) != first)) {
            let account = self.accounts.entry(gist).or_default();
            account.real.push(fact);
            account.owed += usize::from(is_owed);
        }
    }

    fn account(&mut self, content: &Content, fact: &Fact) -> &mut Account {
        self.accounts.entry(fact.gist(content, Sight::Nobody).expect("it hears all")).or_default()
    }

    /// `heard` is the server's time as the client knows it.
    pub fn show(
        &mut self,
        content: &Content,
        fact: Fact,
        heard: Time,
        was_action: bool,
    ) -> Checked {
        let (is_in_order, it) = (!self.has_gone_back, self.account(content, &fact));
        it.shown.push((fact, false));
        it.guessed += usize::from(was_action || is_in_order && fact.event.time > heard);
        if is_in_order && !was_action && fact.event.time < heard {
            it.told += 1;
            ensure!(
                it.real.iter().any(|real| fact.tells_of(real)),
                "the server has no such event: {fact:?}\n{it:?}"
            );
            // One who has left and come back is another entity to the game.
            let mark = |it: &Fact| (it.event.time, it.event.entity, it.other);
            let is_again = it.dismissed.iter().any(|old| mark(old) == mark(&fact));
            ensure!(!is_again, "an event is cancelled, and then shown again: {fact:?}\n{it:?}");
        }
        Ok(())
    }

    pub fn confirm(&mut self, content: &Content, fact: Fact) -> Checked {
        let it = self.account(content, &fact);
        it.confirmed += 1;
        ensure!(
            it.real.iter().any(|real| fact.tells_of(real)),
            "the server has not confirmed {fact:?}\n{it:?}"
        );
        Ok(())
    }

    pub fn cancel(&mut self, content: &Content, fact: Fact, heard: Time) -> Checked {
        let it = self.account(content, &fact);
        let is_it = |old: &Event| (old.time, old.what) == (fact.event.time, fact.event.what);
        let Some(shown) = it.shown.iter_mut().find(|old| !old.1 && is_it(&old.0.event)) else {
            return Err(format!("what is cancelled was not shown: {fact:?}\n{it:?}"));
        };
        shown.1 = true;
        it.dismissed.extend((fact.event.time < heard).then_some(fact));
        Ok(())
    }

    /// For when every verdict is in. Only a client that stayed to the end is owed anything.
    pub fn balance(&self, has_stayed: bool) -> Checked {
        for it in self.accounts.values() {
            let cancelled = it.shown.iter().filter(|it| it.1).count();
            let (standing, verdicts) = (it.shown.len() - cancelled, it.confirmed + cancelled);
            ensure!(verdicts >= it.guessed, "a predicted event has no verdict: {it:?}");
            ensure!(verdicts + it.told <= it.shown.len(), "there are too many verdicts: {it:?}");
            ensure!(standing <= it.real.len(), "an event is shown too often: {it:?}");
            ensure!(standing >= it.owed || !has_stayed, "an event is lost: {it:?}");
        }
        Ok(())
    }

    pub fn owed(&self) -> u64 {
        self.accounts.values().map(|it| it.owed as u64).sum()
    }
}
