//! Pausing the game until the network is quiet, and checking every client then.

use std::collections::BTreeSet;

use abilium::Time;
use abilium::net::{Interest, Prediction};

use crate::compare::{Comparison, unnumbered};
use crate::content::Sight;
use crate::link::Weather;
use crate::player::{Machine, Player};
use crate::run::Run;
use crate::{Checked, ensure};

/// How many sends a client has to catch up in, over a perfect link.
/// A flood of events under the least budget takes many hundreds.
const PATIENCE: u32 = 4000;
const SENDS_BETWEEN_CHECKS: u32 = 2;

impl Run<'_> {
    pub fn settle(&mut self) -> Checked {
        self.game
            .runtime
            .check_invariants(&self.game.world)
            .map_err(|it| format!("the server: {it}"))?;
        // The last changes meet the bad network, since nothing comes after them to make up for a loss.
        (0..6).try_for_each(|_| self.frame(None))?;
        let longest = self
            .players
            .iter()
            .flat_map(|it| [it.up.weather, it.down.weather])
            .map(|it| it.delay + it.jitter)
            .max();
        for it in &mut self.players {
            (it.up.weather, it.down.weather) = (Weather::default(), Weather::default());
        }
        (0..longest.unwrap_or_default()).try_for_each(|_| self.frame(None))?;
        self.until(|run| run.players.iter().try_for_each(|it| run.check(it)))?;
        let predictions: Vec<_> = self.players.iter().map(|it| it.prediction).collect();
        if self.game.runtime.now() > Time::ZERO {
            self.check_predictions()?;
            self.players.iter_mut().for_each(|it| it.predict(Prediction::Nothing));
            self.until(|run| run.players.iter().try_for_each(|it| run.check(it)))?;
        }
        for (it, prediction) in self.players.iter_mut().zip(predictions) {
            it.predict(prediction);
            it.last_order = Time::ZERO;
            it.outlook.steady =
                it.machine.ids().into_iter().map(|id| (id, it.outlook.now[&id].sight)).collect();
            self.tally.entities += it.outlook.steady.len() as u64;
        }
        Ok(())
    }

    /// Lets every guess have its verdict, and closes the books.
    pub fn finish(&mut self) -> Checked {
        self.players.iter_mut().for_each(|it| it.predict(Prediction::Nothing));
        // Orders may still be waiting for their time, and a verdict waits until its event is overdue.
        (0..12).try_for_each(|_| self.frame(Some(Time::from_millis(250))))?;
        self.until(|run| {
            run.players.iter().try_for_each(|it| {
                run.check(it)?;
                it.ledger
                    .balance(true)
                    .map_err(|error| format!("client {}: {error}", it.machine.id))
            })
        })?;
        for it in &self.players {
            self.tally.owed += it.ledger.owed();
            self.tally.corrections += it.machine.client.corrections();
        }
        Ok(())
    }

    fn until(&mut self, check: impl Fn(&Self) -> Checked) -> Checked {
        let mut outcome = Ok(());
        for _ in 0..PATIENCE / SENDS_BETWEEN_CHECKS {
            (0..SENDS_BETWEEN_CHECKS).try_for_each(|_| self.frame(None))?;
            outcome = check(self);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// Compares a client with the server, in all that it does not predict.
    fn check(&self, player: &Player) -> Checked {
        let Player { machine: Machine { id: client_id, client, runtime, world }, outlook, .. } =
            player;
        let (ids, now) = (player.machine.ids(), self.game.runtime.now());
        ensure!(client.server_time() == Some(now), "client {client_id} is behind");
        for (id, it) in &outlook.now {
            let is_due = it.is_near || outlook.steady.contains_key(id);
            ensure!(!is_due || ids.contains(id), "client {client_id} lacks {id}: {it:?}");
        }
        if let Err(violation) = runtime.check_invariants(world) {
            let view = runtime.view(world);
            let culprit = violation.entity().and_then(|it| view.get(it).ok());
            let has_captured =
                culprit.is_some_and(|it| it.effects().any(|held| held.source != it.id()));
            ensure!(
                self.content.fools_owners() || self.content.has_secrets && has_captured,
                "client {client_id}: {violation}"
            );
        }
        let (view, truth) = (runtime.view(world), self.game.runtime.view(&self.game.world));
        let owned: BTreeSet<_> = client.owned().collect();
        for shown in view.iter_in_order() {
            let id = shown.id();
            let standing = outlook.now.get(&id).filter(|it| it.is_kept);
            let Some((standing, real)) = standing.zip(truth.find(id)) else {
                return Err(format!("client {client_id} should not have {id}"));
            };
            let (sight, lead) = (standing.sight, runtime.now() - now);
            ensure!(
                owned.contains(&shown.entity()) == (sight == Sight::Owner),
                "client {client_id} is wrong about owning {id}"
            );
            let is_guessed = match player.prediction {
                Prediction::Nothing => false,
                Prediction::Own => sight == Sight::Owner,
                _ => !owned.is_empty(),
            };
            if !is_guessed {
                let comparison = Comparison {
                    content: self.content,
                    sight,
                    lead,
                    precision: self.plan.precision,
                };
                comparison
                    .check(shown, real)
                    .map_err(|it| format!("client {client_id}, entity {id}, {sight:?}: {it}"))?;
            }
        }
        Ok(())
    }

    /// A client that has been corrected again and again must predict just what a new one does.
    fn check_predictions(&mut self) -> Checked {
        // An order that waits for its time is part of the prediction, and a twin could not know of it.
        let waiting = self.players.iter().map(|it| it.last_order).max().unwrap_or_default();
        let wait = (waiting - self.game.runtime.now()).max(Time::ZERO);
        self.frame(Some(wait))?;
        self.frame(Some(self.plan.frame))?;
        self.until(|run| run.players.iter().try_for_each(|it| run.check(it)))?;

        let at = self.dice.usize(..self.players.len());
        if self.players[at].prediction == Prediction::Nothing {
            return Ok(());
        }
        let (id, player) = (self.connect(), &self.players[at]);
        let (mut twin, seen) = (Machine::new(self.content, id, &[]), player.machine.ids());
        twin.client.set_prediction(player.prediction);
        for &it in &self.game.ids {
            let interest = if seen.contains(&it) { Interest::Always } else { Interest::Never };
            self.server.set_interest(id, it, interest).expect("it is connected");
        }
        player
            .outlook
            .owned
            .iter()
            .for_each(|it| self.server.own(id, *it).expect("it is connected"));
        self.twins.push(twin);
        self.until(|run| {
            ensure!(run.twins[0].ids() == seen, "a new client has other entities");
            Ok(())
        })?;
        // It ends with whole frames, since a replay repeats the length of the last step.
        let (lead, frame) =
            (self.players[at].machine.runtime.now() - self.twins[0].runtime.now(), self.plan.frame);
        self.twins[0].step(Time::from_ticks(lead.ticks() % frame.ticks()))?;
        (0..lead.ticks() / frame.ticks()).try_for_each(|_| self.twins[0].step(frame))?;
        self.until(|run| compare_twin(&run.players[at].machine, &run.twins[0]))?;
        self.twins.clear();
        self.server.disconnect(id);
        self.tally.twins += 1;
        Ok(())
    }
}

fn compare_twin(old: &Machine, twin: &Machine) -> Checked {
    ensure!(twin.runtime.now() == old.runtime.now(), "a twin's clock differs");
    let all = |it: &Machine| {
        it.runtime.view(&it.world).iter_in_order().map(unnumbered).collect::<Vec<_>>()
    };
    let (shown, fresh) = (all(old), all(twin));
    ensure!(shown.len() == fresh.len(), "a twin has other entities");
    // A bound that is not a number differs from itself, though its text does not.
    let differing = shown
        .iter()
        .zip(&fresh)
        .find(|it| it.0 != it.1 && format!("{:?}", it.0) != format!("{:?}", it.1));
    differing.map_or(Ok(()), |(shown, fresh)| {
        Err(format!("client {} predicts\n{shown:?}\nand a new one\n{fresh:?}", old.id))
    })
}
