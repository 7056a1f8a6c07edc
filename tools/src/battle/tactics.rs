//! What bots know of the content, worked out once.

use abilium::hecs::Entity;
use abilium::{
    AbilityId, Activation, AttributeId, Catalog, EntityView, GroupId, Id, Intent, TemplateId,
};

use super::dice::weight_of;
use super::field::{HERTZ, SIGHT, SPACING};

/// Whom a bot looks for before it uses an ability.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    Nobody,
    Foe,
    Ally,
    FallenAlly,
}

/// How a bot uses one ability.
#[derive(Clone, Copy)]
pub(crate) struct Tactic {
    pub ability: AbilityId,
    pub weight: u32,
    pub mark: Mark,
    /// How near the mark must be.
    pub reach: f64,
    /// False for an area around the user, which only needs its mark to be inside.
    pub is_aimed: bool,
    pub allows_self: bool,
    pub has_cooldown: bool,
    pub group: Option<GroupId>,
    pub is_toggle: bool,
    pub is_usable_while_busy: bool,
}

impl Tactic {
    pub fn of(catalog: &Catalog, ability: AbilityId) -> Option<Self> {
        let info = catalog.ability_info(ability)?;
        let is_pointed = info.area_angle().or(info.area_width()).is_some();
        let is_aimed =
            is_pointed || info.needs_target() || info.range().is_some() || info.is_host_delivered();
        // A cone or a line starts at its user, so it falls short of a mark beyond its length.
        let length = info.area_radius().filter(|_| is_pointed || !is_aimed);
        let mark = match info.intent() {
            _ if !is_aimed && info.area_radius().is_none() => Mark::Nobody,
            _ if info.revives() => Mark::FallenAlly,
            Intent::Helps => Mark::Ally,
            _ => Mark::Foe,
        };
        Some(Self {
            ability,
            weight: weight_of(catalog, ability),
            mark,
            reach: info.range().into_iter().chain(length).reduce(f64::min).unwrap_or(SIGHT),
            is_aimed,
            allows_self: info.allows_self(),
            has_cooldown: info.has_cooldown(),
            group: info.group(),
            is_toggle: info.is_toggle(),
            is_usable_while_busy: info.is_usable_while_busy(),
        })
    }

    pub fn aimed_at(&self, mark: Entity) -> Activation {
        let plain = Activation::of(self.ability);
        if self.is_aimed { plain.on(mark) } else { plain }
    }
}

/// How a bot plays one template.
#[derive(Default)]
pub(super) struct Role {
    pub tactics: Vec<Tactic>,
    /// The reach of its favourite attack. With no foe that near, it moves.
    pub reach: f64,
    full_health: f64,
}

pub(super) struct Playbook {
    tactics: Vec<Tactic>,
    roles: Vec<Role>,
    health: Option<AttributeId>,
    /// The least of any role's reach, and of the space between units.
    closest: f32,
}

impl Playbook {
    pub fn new(catalog: &Catalog) -> Self {
        Self {
            tactics: catalog.ids().filter_map(|id| Tactic::of(catalog, id)).collect(),
            roles: catalog.ids::<TemplateId>().map(|_| Role::default()).collect(),
            health: catalog.health(),
            closest: SPACING,
        }
    }

    /// Learns a template from a unit that has just been spawned from it.
    pub fn study(&mut self, recruit: EntityView<'_>) {
        let tactics: Vec<_> = recruit.grants().map(|grant| *self.tactic(grant.ability)).collect();
        let attacks = tactics.iter().filter(|tactic| tactic.mark == Mark::Foe);
        let favourite =
            attacks.max_by(|a, b| a.weight.cmp(&b.weight).then(a.reach.total_cmp(&b.reach)));
        let reach = favourite.map_or(SIGHT, |tactic| tactic.reach);
        self.closest = self.closest.min(reach as f32);
        self.roles[recruit.template().index()] =
            Role { tactics, reach, full_health: self.health(recruit) };
    }

    /// How far a unit walks in a frame: little enough that neighbours stay within each other's reach.
    pub fn stride(&self) -> f32 {
        self.closest / 8.0 / HERTZ as f32
    }

    /// How finely positions are sent to clients: a small part of any reach.
    pub fn precision(&self) -> f64 {
        f64::from(self.closest / 32.0).max(1e-6)
    }

    pub fn tactic(&self, ability: AbilityId) -> &Tactic {
        &self.tactics[ability.index()]
    }

    pub fn role(&self, unit: EntityView<'_>) -> &Role {
        &self.roles[unit.template().index()]
    }

    fn health(&self, unit: EntityView<'_>) -> f64 {
        self.health.and_then(|health| unit.value(health)).unwrap_or_default()
    }

    /// How much health it has lost since it was spawned.
    pub fn wounds(&self, unit: EntityView<'_>) -> f64 {
        self.role(unit).full_health - self.health(unit)
    }
}
