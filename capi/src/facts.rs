//! Facts about definitions, for user interfaces and bots.

use std::ffi::c_char;
use std::ptr;

use abilium::{Code, Id, Intent, Meta, Team};

use crate::catalog::{consult, describe};
use crate::content::Content;
use crate::failure::Failure;
use crate::flag::Flag;
use crate::pointers::{Out, OutList, sized, text};
use crate::refusal::AbiliumRefusal;
use crate::status::AbiliumStatus;
use crate::types::*;

/// The type of a value in `meta`, or of a typed state: one of `ABILIUM_TYPE_*`.
pub type AbiliumType = u32;
/// Yes or no.
pub const ABILIUM_TYPE_BOOL: AbiliumType = 1;
/// A whole number.
pub const ABILIUM_TYPE_INTEGER: AbiliumType = 2;
/// Any other number.
pub const ABILIUM_TYPE_FLOAT: AbiliumType = 3;
/// A string; for a typed state, a `name`.
pub const ABILIUM_TYPE_TEXT: AbiliumType = 4;
/// A tag or none. Only typed states have it.
pub const ABILIUM_TYPE_TAG: AbiliumType = 5;
/// An array. Only `meta` has it.
pub const ABILIUM_TYPE_LIST: AbiliumType = 6;
/// A table. Only `meta` has it.
pub const ABILIUM_TYPE_TABLE: AbiliumType = 7;

/// How an ability is used.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumAbilityInfo {
    /// The greatest distance to the target, or infinity.
    pub range: f64,
    /// The radius of its area, or NaN.
    pub area_radius: f64,
    /// Its cooldown group, or 0.
    pub group: AbiliumId,
    /// The most recipients of its area, or 0.
    pub max_targets: u32,
    /// The most charges, or 0.
    pub max_charges: u32,
    /// Whom it may reach.
    pub affects: AbiliumAffects,
    /// A guess for bots: 1 if it seems to help its target, -1 to harm it, and otherwise 0.
    pub intent: i32,
    /// Whether activating it with no target is refused.
    pub needs_target: bool,
    /// Whether the source may be the target.
    pub allows_self: bool,
    /// Whether activating it again turns it off.
    pub is_toggle: bool,
    /// Whether its commit gives the host a payload to land.
    pub is_host_delivered: bool,
    /// Whether it may be used during a cast or channel.
    pub is_usable_while_busy: bool,
    /// Whether it can target the dead.
    pub revives: bool,
    /// The full opening of its area in degrees if that is a cone, or NaN.
    pub area_angle: f64,
    /// The width of its area if that is a line, or NaN.
    pub area_width: f64,
    /// The clock whose ticks its cooldown and charges count, or null. The catalog owns the string.
    pub clock: *const c_char,
    /// Whether it waits for `abilium_release`.
    pub has_hold: bool,
}

/// What an effect is.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumEffectInfo {
    /// The clock whose ticks its times count, or null. The catalog owns the string.
    pub clock: *const c_char,
    /// The most stacks of one instance: 1 without `stacking`, and 0 if `max` is a formula.
    pub max_stacks: u32,
    /// Whether it has a `duration`, and so makes instances.
    pub is_persistent: bool,
}

/// What an entity spawned from a template starts with.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumTemplateInfo {
    /// Its profile of typed states, or 0.
    pub profile: AbiliumId,
    /// Its team, or 0.
    pub team: AbiliumTeam,
}

/// One value in a definition's `meta`. The catalog owns the strings.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumMeta {
    /// Its type.
    pub r#type: AbiliumType,
    /// An integer, or a bool as 0 or 1.
    pub integer: i64,
    /// A float or an integer.
    pub number: f64,
    /// A text, or null.
    pub text: *const c_char,
    /// How many entries a list or a table has.
    pub count: usize,
    /// Its key if it is in a table, or null.
    pub key: *const c_char,
}

/// How an ability is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_ability(
    catalog: AbiliumCatalog,
    ability: AbiliumId,
    out: *mut AbiliumAbilityInfo,
    size: usize,
) -> AbiliumStatus {
    consult(catalog, |content| {
        let info = content.catalog.ability_info(id_of(ability)?).ok_or(Code::ForeignId)?;
        Out::sized(out, size, "out")?.give(AbiliumAbilityInfo {
            range: info.range().unwrap_or(f64::INFINITY),
            area_radius: info.area_radius().unwrap_or(f64::NAN),
            group: id_bits(info.group()),
            max_targets: info.max_targets().unwrap_or(0) as u32,
            max_charges: info.max_charges().unwrap_or(0),
            affects: number_of(AFFECTS, info.affects()),
            intent: match info.intent() {
                Intent::Helps => 1,
                Intent::Harms => -1,
                _ => 0,
            },
            needs_target: info.needs_target(),
            allows_self: info.allows_self(),
            is_toggle: info.is_toggle(),
            is_host_delivered: info.is_host_delivered(),
            is_usable_while_busy: info.is_usable_while_busy(),
            revives: info.revives(),
            area_angle: info.area_angle().unwrap_or(f64::NAN),
            area_width: info.area_width().unwrap_or(f64::NAN),
            clock: content.strings.keep_or_null(info.clock()),
            has_hold: info.has_hold(),
        })
    })
}

/// An ability's `tags`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_ability_tags(
    catalog: AbiliumCatalog,
    ability: AbiliumId,
    out: *mut AbiliumId,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    consult(catalog, |content| {
        let info = content.catalog.ability_info(id_of(ability)?).ok_or(Code::ForeignId)?;
        out?.give(info.tags().iter().map(|tag| tag.to_bits()))
    })
}

/// What an effect is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_effect(
    catalog: AbiliumCatalog,
    effect: AbiliumId,
    out: *mut AbiliumEffectInfo,
    size: usize,
) -> AbiliumStatus {
    consult(catalog, |content| {
        let info = content.catalog.effect_info(id_of(effect)?).ok_or(Code::ForeignId)?;
        Out::sized(out, size, "out")?.give(AbiliumEffectInfo {
            clock: content.strings.keep_or_null(info.clock()),
            max_stacks: info.max_stacks().unwrap_or(0),
            is_persistent: info.is_persistent(),
        })
    })
}

/// An effect's `tags`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_effect_tags(
    catalog: AbiliumCatalog,
    effect: AbiliumId,
    out: *mut AbiliumId,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    consult(catalog, |content| {
        let info = content.catalog.effect_info(id_of(effect)?).ok_or(Code::ForeignId)?;
        out?.give(info.tags().iter().map(|tag| tag.to_bits()))
    })
}

/// What a template gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_template(
    catalog: AbiliumCatalog,
    template_id: AbiliumId,
    out: *mut AbiliumTemplateInfo,
    size: usize,
) -> AbiliumStatus {
    consult(catalog, |content| {
        let info = content.catalog.template_info(id_of(template_id)?).ok_or(Code::ForeignId)?;
        let (profile, team) = (id_bits(info.profile()), info.team().to_bits());
        Out::sized(out, size, "out")?.give(AbiliumTemplateInfo { profile, team })
    })
}

/// A template's abilities, in authored order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_template_abilities(
    catalog: AbiliumCatalog,
    template_id: AbiliumId,
    out: *mut AbiliumId,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    consult(catalog, |content| {
        let out = out?;
        let info = content.catalog.template_info(id_of(template_id)?).ok_or(Code::ForeignId)?;
        out.give(info.abilities().iter().map(|ability| ability.to_bits()))
    })
}

/// The attribute that damage comes off, or 0 if the content has no `[death]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_health(
    catalog: AbiliumCatalog,
    out: *mut AbiliumId,
) -> AbiliumStatus {
    consult(catalog, |content| Out::required(out, "out")?.give(id_bits(content.catalog.health())))
}

/// The name of a team that a template mentions. The catalog owns the string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_team_name(
    catalog: AbiliumCatalog,
    team: AbiliumTeam,
    out: *mut *const c_char,
) -> AbiliumStatus {
    consult(catalog, |content| {
        let name = content.catalog.team_name(Team::from_bits(team));
        let name = name.ok_or_else(|| Failure::not_found("no template is on that team"))?;
        Out::required(out, "out")?.give(content.strings.keep(name))
    })
}

/// The names of an effect's `let` values, or of its pulse's, in the order in which events report
/// them. The catalog owns the strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_let_names(
    catalog: AbiliumCatalog,
    effect: AbiliumId,
    of_pulse: Flag,
    out: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    consult(catalog, |Content { catalog, strings }| {
        let (out, effect) = (out?, id_of(effect)?);
        catalog.name(effect).ok_or(Code::ForeignId)?;
        if of_pulse.is_set() {
            out.give(catalog.pulse_let_names(effect).map(|name| strings.keep(name)))
        } else {
            out.give(catalog.let_names(effect).map(|name| strings.keep(name)))
        }
    })
}

/// A refusal from an event or a ticket in words, as `abilium_last_error` would give it. `size` is the
/// refusal's sizeof, and `count` includes the NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_describe(
    catalog: AbiliumCatalog,
    refusal: *const AbiliumRefusal,
    size: usize,
    out: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    consult(catalog, |content| {
        out?.give_text(&content.catalog.describe(&sized(refusal, size, "refusal")?.decode()?))
    })
}

/// One step down a path, with the key if it was into a table.
fn entry<'m>(meta: &'m Meta, step: &str) -> Option<(Option<&'m str>, &'m Meta)> {
    match meta {
        Meta::List(list) => Some((None, list.get(step.parse::<usize>().ok()?)?)),
        Meta::Table(table) => {
            let found = table.get_key_value(step).or_else(|| table.iter().nth(step.parse().ok()?));
            found.map(|(key, value)| (Some(key.as_str()), value))
        }
        _ => None,
    }
}

/// A value in a definition's `meta`. `path` is "" for the whole of it, or keys and positions joined
/// by dots, such as "sounds.0". A position in a table picks an entry in the order of the keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_meta(
    catalog: AbiliumCatalog,
    id: AbiliumId,
    path: *const c_char,
    out: *mut AbiliumMeta,
    size: usize,
) -> AbiliumStatus {
    consult(catalog, |Content { catalog, strings }| {
        let (out, path) = (Out::sized(out, size, "out")?, text(path, "path")?);
        let missing = || Failure::not_found(format!("there is no meta at `{path}`"));
        let root = (None, describe(catalog, id)?.meta.ok_or_else(missing)?);
        let found = path.split_terminator('.').try_fold(root, |(_, meta), step| entry(meta, step));
        let (key, meta) = found.ok_or_else(missing)?;
        let key = strings.keep_or_null(key);
        let of = |r#type| AbiliumMeta {
            r#type,
            integer: 0,
            number: 0.0,
            text: ptr::null(),
            count: 0,
            key,
        };
        out.give(match *meta {
            Meta::Bool(value) => AbiliumMeta { integer: value.into(), ..of(ABILIUM_TYPE_BOOL) },
            Meta::Integer(integer) => {
                AbiliumMeta { integer, number: integer as f64, ..of(ABILIUM_TYPE_INTEGER) }
            }
            Meta::Float(number) => AbiliumMeta { number, ..of(ABILIUM_TYPE_FLOAT) },
            Meta::Text(ref text) => {
                AbiliumMeta { text: strings.keep(text), ..of(ABILIUM_TYPE_TEXT) }
            }
            Meta::List(ref list) => AbiliumMeta { count: list.len(), ..of(ABILIUM_TYPE_LIST) },
            Meta::Table(ref table) => AbiliumMeta { count: table.len(), ..of(ABILIUM_TYPE_TABLE) },
            _ => return Err(missing()),
        })
    })
}
