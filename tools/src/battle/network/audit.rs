//! Whether a client has the very entities that it should see, as the server has them.

use abilium::{Catalog, Position, StableId, View};

use super::SIGHT;
use super::fields::{Checked, Comparison, same};
use super::player::Player;

/// One who has come into sight may stay until it is this far off.
const FURTHEST: f64 = SIGHT * 1.1;

pub(super) struct Audit<'a> {
    catalog: &'a Catalog,
    server: &'a View<'a>,
    /// Everyone, from west to east. A search would stop at 256, and would be the server's own witness.
    places: Vec<(Position, StableId)>,
    precision: f64,
}

impl<'a> Audit<'a> {
    pub fn new(catalog: &'a Catalog, server: &'a View<'a>, precision: f64) -> Self {
        let mut places: Vec<_> = server.iter().map(|it| (it.position(), it.id())).collect();
        places.sort_unstable_by(|a, b| a.0.x().total_cmp(&b.0.x()).then(a.1.cmp(&b.1)));
        Self { catalog, server, places, precision }
    }

    pub fn check(&self, player: &Player) -> Checked {
        if let Some(failure) = player.failure {
            return Err(failure.to_string());
        }
        let (client, own) = (player.runtime.view(&player.world), self.server.find(player.unit));
        same("the clock", client.now(), self.server.now())?;
        let owned = player.client.owned().map(|it| client.get(it).ok().map(|it| it.id()));
        same("what it owns", owned.collect(), Vec::from_iter(own.map(|it| Some(it.id()))))?;
        let mut due = own.iter().flat_map(|own| self.near(own.position()));
        if let Some(id) = due.find(|id| client.find(*id).is_none()) {
            return Err(format!("entity {id} is in sight, and missing"));
        }
        client.iter_in_order().try_for_each(|copy| {
            let id = copy.id();
            let (own, real) = own
                .zip(self.server.find(id))
                .filter(|(own, real)| own.position().distance(real.position()) <= FURTHEST)
                .ok_or_else(|| {
                    format!("entity {id} has gone or is out of sight, and still shows")
                })?;
            let comparison = Comparison::new(self.catalog, own, real, self.precision);
            comparison.check(copy, real).map_err(|difference| format!("entity {id}, {difference}"))
        })
    }

    fn near(&self, eye: Position) -> impl Iterator<Item = StableId> {
        let east_of_eye = move |it: &(Position, _)| f64::from(it.0.x()) - f64::from(eye.x());
        let first = self.places.partition_point(|it| east_of_eye(it) < -SIGHT);
        let strip = self.places[first..].iter().take_while(move |it| east_of_eye(it) <= SIGHT);
        strip.filter(move |it| eye.distance(it.0) <= SIGHT).map(|it| it.1)
    }
}
