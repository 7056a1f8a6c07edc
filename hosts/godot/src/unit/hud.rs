//! What an action bar, a cast bar, a tooltip and buff icons show.

use abilium::{AbilityId, Catalog, DamageTypeId, Estimate, Quantity, Subject, Time, TooltipLine};
use godot::prelude::*;

use super::AbiliumUnit;
use crate::arguments::{Optional, Parameters};
use crate::record;
use crate::refusal::{AbiliumRefusal, name_of};

#[godot_api(secondary)]
impl AbiliumUnit {
    /// Its abilities, in name order.
    #[func]
    fn get_abilities(&self) -> Array<StringName> {
        self.read(|it, catalog| Ok(it.grants().map(|it| name_of(catalog, it.ability)).collect()))
            .unwrap_or_default()
    }

    /// Why an ability's button is grey, or `null` if it is usable. This asks only the gates that need no target.
    #[func]
    fn check_use(&self, ability: StringName) -> Option<Gd<AbiliumRefusal>> {
        self.ask(|session, entity| {
            Ok(session.view().can_use(entity, session.catalog().ability(&ability.to_string())?)?)
        })
        .err()
    }

    /// The gate at which `activate` would be refused now, or `null`. It changes nothing.
    #[func]
    fn check_activate(
        &self,
        ability: StringName,
        #[opt(default = Optional::none())] target: Optional,
        #[opt(default = Parameters::none())] parameters: Parameters,
    ) -> Option<Gd<AbiliumRefusal>> {
        self.ask(|session, entity| {
            let activation = session.activation(entity, &ability, &target, &parameters)?;
            Ok(session.view().can_activate(entity, activation)?)
        })
        .err()
    }

    /// An ability's timers, for a sweep: `remaining` of `length`, `group_remaining` of `group_length`, `charges` of `max_charges`, and `recharge` of `recovery`. Times are in seconds. It is empty if the unit lacks the ability.
    #[func]
    fn get_cooldown(&self, ability: StringName) -> VarDictionary {
        let seconds = |time: Option<Time>| time.map_or(0.0, Time::seconds);
        let timers = self.read(|it, catalog| {
            let ability = catalog.ability(&ability.to_string())?;
            let group = catalog.ability_info(ability).and_then(|info| it.group(info.group()?));
            Ok(it.grant(ability).map(|grant| {
                record! {
                    "remaining" => grant.cooldown.seconds(),
                    "length" => grant.cooldown_length.seconds(),
                    "group_remaining" => seconds(group.map(|it| it.remaining)),
                    "group_length" => seconds(group.map(|it| it.length)),
                    "charges" => grant.charges.map_or(0, |it| it.held),
                    "max_charges" => grant.charges.map_or(0, |it| it.max),
                    "recharge" => seconds(grant.charges.map(|it| it.recharge)),
                    "recovery" => seconds(grant.charges.map(|it| it.recovery)),
                }
            }))
        });
        timers.flatten().unwrap_or_default()
    }

    /// What an ability comes to now: `costs` by attribute, `cast`, `cooldown`, `group_cooldown`, `needs_target`, `range` (`INF` if it has none), and `area_radius`, `area_angle` and `area_width` (0 if it has none). It is empty if a formula has no value.
    #[func]
    fn get_terms(
        &self,
        ability: StringName,
        #[opt(default = Optional::none())] target: Optional,
        #[opt(default = Parameters::none())] parameters: Parameters,
    ) -> VarDictionary {
        let terms = self.ask(|session, entity| {
            let activation = session.activation(entity, &ability, &target, &parameters)?;
            let catalog = session.catalog();
            let info = catalog.ability_info(activation.ability());
            let terms = session.view().terms(entity, activation)?;
            let costs = (terms.costs().iter())
                .map(|(id, cost)| (name_of(catalog, *id).to_variant(), cost.to_variant()));
            Ok(record! {
                "costs" => costs.collect::<VarDictionary>(),
                "cast" => terms.cast().seconds(),
                "cooldown" => terms.cooldown().seconds(),
                "group_cooldown" => terms.group_cooldown().seconds(),
                "needs_target" => info.as_ref().is_some_and(|it| it.needs_target()),
                "range" => terms.range().unwrap_or(f64::INFINITY),
                "area_radius" => terms.area_radius().unwrap_or(0.0),
                "area_angle" => info.as_ref().and_then(|it| it.area_angle()).unwrap_or(0.0),
                "area_width" => info.as_ref().and_then(|it| it.area_width()).unwrap_or(0.0),
            })
        });
        terms.unwrap_or_default()
    }

    /// An ability's total `damage` and `healing`, each with `least`, `usual` and `greatest`, and its `lines`. A line has an `effect`, `on_target`, a `quantity` (`damage`, `healing`, `shield`, `duration`, `add`, `percent`, `multiply` or `set`), the damage type or attribute that it is `about`, and an `amount` and `times` like the totals. It is empty if a formula has no value.
    #[func]
    fn get_tooltip(
        &self,
        ability: StringName,
        #[opt(default = Optional::none())] target: Optional,
        #[opt(default = Parameters::none())] parameters: Parameters,
    ) -> VarDictionary {
        let tooltip = self.ask(|session, entity| {
            let activation = session.activation(entity, &ability, &target, &parameters)?;
            let tooltip = session.view().tooltip(entity, activation)?;
            let lines = tooltip.lines().iter().filter_map(|it| line(it, session.catalog()));
            Ok(record! {
                "damage" => estimate(tooltip.damage()),
                "healing" => estimate(tooltip.healing()),
                "lines" => lines.collect::<Array<VarDictionary>>(),
            })
        });
        tooltip.unwrap_or_default()
    }

    /// Its running cast or channel: `ability`, `progress` from 0 to 1, `elapsed`, `remaining`, `is_channel` and `is_held`. It is empty if there is none.
    #[func]
    fn get_cast(&self) -> VarDictionary {
        let cast = self.read(|it, catalog| {
            Ok(it.casting().map(|cast| {
                record! {
                    "ability" => name_of(catalog, cast.ability),
                    "progress" => cast.progress(),
                    "elapsed" => cast.elapsed.seconds(),
                    "remaining" => cast.remaining.seconds(),
                    "is_channel" => cast.is_channel,
                    "is_held" => cast.is_held,
                }
            }))
        });
        cast.flatten().unwrap_or_default()
    }

    /// Its effect instances, oldest first. Each has `effect`, `ability`, `source`, `stacks` of `max_stacks`, `remaining` of `length` (`INF` if it is endless), `is_paused`, and what is left of its `shield`.
    #[func]
    fn get_effects(&self) -> Array<VarDictionary> {
        let effects = self.ask(|session, entity| {
            let (view, catalog) = (session.view(), session.catalog());
            let records = view.get(entity)?.effects().map(|it| {
                record! {
                    "effect" => name_of(catalog, it.effect),
                    "ability" => name_of::<AbilityId>(catalog, it.ability),
                    "source" => session.unit_with_id(it.source),
                    "stacks" => it.stacks,
                    "max_stacks" => it.max_stacks,
                    "remaining" => it.remaining.seconds(),
                    "length" => it.length.seconds(),
                    "is_paused" => it.is_paused,
                    "shield" => it.shield.unwrap_or(0.0),
                }
            });
            Ok(records.collect())
        });
        effects.unwrap_or_default()
    }
}

fn estimate(it: Estimate) -> VarDictionary {
    record! { "least" => it.least, "usual" => it.usual, "greatest" => it.greatest }
}

fn line(line: &TooltipLine, catalog: &Catalog) -> Option<VarDictionary> {
    let (quantity, about) = match line.quantity {
        Quantity::Damage(id) => ("damage", name_of::<DamageTypeId>(catalog, id)),
        Quantity::Healing => ("healing", StringName::default()),
        Quantity::Shield => ("shield", StringName::default()),
        Quantity::Duration => ("duration", StringName::default()),
        Quantity::Add(id) => ("add", name_of(catalog, id)),
        Quantity::Percent(id) => ("percent", name_of(catalog, id)),
        Quantity::Multiply(id) => ("multiply", name_of(catalog, id)),
        Quantity::Set(id) => ("set", name_of(catalog, id)),
        _ => return None,
    };
    Some(record! {
        "effect" => name_of(catalog, line.effect),
        "on_target" => line.recipient == Subject::Target,
        "quantity" => StringName::from(quantity),
        "about" => about,
        "amount" => estimate(line.amount),
        "times" => estimate(line.times),
    })
}
