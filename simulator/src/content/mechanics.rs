//! The opt-in mechanics of a pack, and their text.

use super::{Ability, Effect, Pack, Trigger, names};

/// What a shield holds for each stack.
pub const SHIELD: f64 = 30.0;
pub const CHANCE: f64 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Affects {
    #[default]
    Any,
    Allies,
    Foes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub radius: f64,
    pub max_targets: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aura {
    pub area: Area,
    pub affects: Affects,
    pub apply: usize,
}

/// One entry of an effect's `cooldowns`: an ability or a group, and maybe seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimerChange {
    Shift(usize, f64),
    Clear(usize),
    ShiftGroup(usize, f64),
    ClearGroup(usize),
    Recharge(usize),
}

fn reach(Area { radius, max_targets }: Area) -> String {
    format!("radius = {radius}, max_targets = {max_targets}")
}

fn affects(affects: Affects) -> String {
    format!("affects = \"{}\"", format!("{affects:?}").to_lowercase())
}

fn timer(change: TimerChange) -> String {
    let ability = |index| format!("ability = \"{}\"", names::ability(index));
    let group = |index| format!("group = \"{}\"", names::group(index));
    match change {
        TimerChange::Shift(index, seconds) => format!("{}, add = {seconds}", ability(index)),
        TimerChange::Clear(index) => format!("{}, set = 0", ability(index)),
        TimerChange::ShiftGroup(index, seconds) => format!("{}, add = {seconds}", group(index)),
        TimerChange::ClearGroup(index) => format!("{}, set = 0", group(index)),
        TimerChange::Recharge(index) => format!("{}, charges = 1", ability(index)),
    }
}

impl Effect {
    pub(super) fn mechanics(&self) -> Vec<String> {
        let apply = |effect| format!("apply = \"{}\"", names::effect(effect));
        let types = |kind| format!(", types = [\"{}\"]", names::damage_type(kind));
        let lines = [
            self.roll.as_ref().map(|roll| format!("let = {{ Roll = {} }}", roll.to_toml())),
            self.timer_change.map(|it| format!("cooldowns = [{{ {} }}]", timer(it))),
            self.aura.map(|it| {
                format!(
                    "aura = {{ {}, {}, {} }}",
                    reach(it.area),
                    affects(it.affects),
                    apply(it.apply)
                )
            }),
            self.upkeep.map(|(payer, cost)| {
                format!("upkeep = {{ {} = {cost} }}", names::attribute(payer))
            }),
            self.absorb.map(|kind| {
                format!("absorb = {{ amount = {SHIELD}{} }}", kind.map(types).unwrap_or_default())
            }),
            self.lends
                .map(|ability| format!("grant_abilities = [\"{}\"]", names::ability(ability))),
            self.on_max.map(|(next, consume)| {
                format!("on_max = {{ {}, consume = {consume} }}", apply(next))
            }),
            self.on_expire.map(|next| format!("on_expire = \"{}\"", names::effect(next))),
        ];
        lines.into_iter().flatten().collect()
    }
}

impl Trigger {
    pub(super) fn mechanics(&self, pack: &Pack) -> Vec<String> {
        let lines = [
            self.has_chance.then(|| format!("chance = {CHANCE}")),
            self.area.map(|area| format!("area = {{ {} }}", reach(area))),
            self.tag.map(|tag| format!("tags = [\"{}\"]", names::tag(pack, tag))),
        ];
        lines.into_iter().flatten().collect()
    }
}

impl Ability {
    pub(super) fn mechanics(&self) -> Vec<String> {
        let lines = [
            (self.affects != Affects::Any).then(|| affects(self.affects)),
            self.area.map(|area| format!("area = {{ {} }}", reach(area))),
            self.is_delivered_by_host.then(|| "deliver = \"host\"".to_owned()),
            self.is_toggle.then(|| "toggle = true".to_owned()),
        ];
        lines.into_iter().flatten().collect()
    }
}
