//! What a server sends, and what it lets clients ask.

use std::ops::RangeInclusive;

use abilium_core::{AbilityId, Catalog, Code, ParameterId, Refusal};

use crate::NetError;
use crate::orders::Aim;
use crate::wire::packet::PACKET_BYTES;

/// How a server treats all of its clients.
#[derive(Clone, Debug)]
#[must_use]
pub struct ServerOptions {
    pub(super) packet_size: usize,
    pub(super) bytes_per_send: usize,
    pub(super) sight: f64,
    pub(super) precision: Option<f64>,
    pub(super) actions_per_step: f64,
    parameters: Vec<(AbilityId, ParameterId, RangeInclusive<f64>)>,
    listing: Vec<AbilityId>,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self {
            packet_size: 1200,
            bytes_per_send: 4800,
            sight: f64::INFINITY,
            precision: None,
            actions_per_step: 1.0,
            parameters: Vec::new(),
            listing: Vec::new(),
        }
    }
}

impl ServerOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The largest packet of either side, from 400 to 65,000 bytes. The default is 1,200.
    pub fn packet_size(self, bytes: usize) -> Self {
        Self { packet_size: bytes, ..self }
    }

    /// About how much one `send` gives one client at most, from 400 to 4,194,304 bytes. The default is 4,800.
    pub fn bytes_per_send(self, bytes: usize) -> Self {
        Self { bytes_per_send: bytes, ..self }
    }

    /// How far a client sees from each entity that it owns. The default is without limit.
    pub fn sight(self, radius: f64) -> Self {
        Self { sight: radius, ..self }
    }

    /// Sends positions too, rounded to multiples of `precision`.
    pub fn positions(self, precision: f64) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// How many actions a client may ask for, on average, for each call of `run_actions`. It may save up
    /// 32, or this many if that is more. The default is 1.
    pub fn actions_per_step(self, count: f64) -> Self {
        Self { actions_per_step: count, ..self }
    }

    /// Lets clients give an ability this parameter, within these values. By default they may give none.
    pub fn allow_parameter(
        mut self,
        ability: AbilityId,
        parameter: ParameterId,
        values: RangeInclusive<f64>,
    ) -> Self {
        self.parameters.push((ability, parameter, values));
        self
    }

    /// Lets clients choose an ability's recipients with `on_each`, or use it `on_nobody`.
    pub fn allow_lists(mut self, ability: AbilityId) -> Self {
        self.listing.push(ability);
        self
    }

    pub(super) fn check(&self, catalog: &Catalog) -> Result<(), NetError> {
        let is_positive = |it: f64| it > 0.0 && it.is_finite();
        let owns_all = self.parameters.iter().all(|it| catalog.owns(it.0) && catalog.owns(it.1))
            && self.listing.iter().all(|it| catalog.owns(*it));
        let rules = [
            (
                PACKET_BYTES.contains(&self.packet_size),
                "a packet's size must be from 400 to 65,000 bytes",
            ),
            (
                (400..=4 << 20).contains(&self.bytes_per_send),
                "the bytes of a send must be from 400 to 4,194,304",
            ),
            (self.sight >= 0.0, "the radius of sight cannot be negative"),
            (
                self.precision.is_none_or(is_positive),
                "the precision of positions must be positive and finite",
            ),
            (
                is_positive(self.actions_per_step),
                "the actions of a step must be positive and finite",
            ),
            (owns_all, "an ability or a parameter that is allowed is of another catalog"),
        ];
        rules.iter().find(|it| !it.0).map_or(Ok(()), |it| Err(NetError::InvalidOption(it.1)))
    }

    pub(super) fn follow_patch(&mut self, rules: &abilium_effects::Rules) {
        self.parameters
            .iter_mut()
            .for_each(|it| (it.0, it.1) = (rules.current(it.0), rules.current(it.1)));
        self.listing.iter_mut().for_each(|it| *it = rules.current(*it));
    }

    pub(super) fn permit(&self, aim: &Aim) -> Result<(), Refusal> {
        let is_allowed = |(name, value): &(ParameterId, f64)| {
            self.parameters
                .iter()
                .any(|it| (it.0, it.1) == (aim.ability, *name) && it.2.contains(value))
        };
        let may_list = aim.listed.is_none() || self.listing.contains(&aim.ability);
        if may_list && aim.parameters.iter().all(is_allowed) {
            Ok(())
        } else {
            Err(Code::OutOfBounds.into())
        }
    }
}
