//! The catalog, with what is worth working out once for the hot paths.

use std::ops::Deref;
use std::sync::Arc;

use abilium_core::catalog::{
    Attribute, Effect, EffectKind, Instant, Modifier, Occasion, Persistent, Trigger,
};
use abilium_core::{AttributeId, Catalog, EffectId, Id, Subject, TemplateId};
use abilium_storage::field::{EFFECT, TEMPLATE};
use abilium_storage::{Flags, FragmentSet, Row, Shape};

use crate::context::Layout;
use crate::instant::{finite_constant, magnitudes};
use crate::plain::{LeanHit, PlainBuff, PlainHit, PlainPulse, PlainRegen};

/// What the runtime derives from one effect.
pub(crate) struct Traits {
    /// The fragments that a recipient needs.
    pub needs: FragmentSet,
    /// The fragments that the pulse needs.
    pub pulse_needs: FragmentSet,
    /// What an instance adds to its holder's flags.
    pub flags: Flags,
    /// The ranks of the attributes that it modifies.
    pub modifies: u128,
    pub layout: Layout,
    /// Whether any `dealt_damage` trigger could react to its damage.
    pub damage_is_watched: bool,
    /// How many numbers sampling it, or its pulse, works out.
    pub samples: usize,
    /// Whether it, or its pulse, does nothing but damage.
    pub is_damage_alone: bool,
    pub plain_pulse: Option<PlainPulse>,
}

/// A catalog prepared for running.
pub struct Rules {
    catalog: Arc<Catalog>,
    traits: Vec<Traits>,
    shapes: Vec<Shape>,
    /// By template; `None` where its regeneration needs a transaction.
    pub(crate) plain_regen: Vec<Option<PlainRegen>>,
    plain_hits: Vec<Option<PlainHit>>,
    lean_hits: Vec<Option<LeanHit>>,
    plain_buffs: Vec<Option<PlainBuff>>,
    pub(crate) health: Option<AttributeId>,
    pub(crate) has_kill_triggers: bool,
    pub(crate) has_toggles: bool,
    /// Whether any live pulse reads its source.
    pub(crate) reads_sources: bool,
}

impl Deref for Rules {
    type Target = Catalog;

    #[inline(always)]
    fn deref(&self) -> &Catalog {
        &self.catalog
    }
}

impl Rules {
    pub fn new(catalog: Arc<Catalog>) -> Self {
        let triggers = |occasion| {
            let persistent = catalog.effects.iter().filter_map(Effect::persistent);
            persistent
                .flat_map(|effect| &effect.triggers)
                .filter(move |trigger| trigger.on == occasion)
        };
        let watched = watched_tags(&catalog, triggers(Occasion::DealtDamage));
        let traits: Vec<Traits> = catalog
            .effects
            .iter()
            .map(|effect| traits_of(&catalog, effect, watched.as_deref()))
            .collect();
        let effects = || catalog.effects.iter().zip(&traits);
        let plain_hits: Vec<_> = effects()
            .map(|(effect, traits)| PlainHit::of(&catalog, effect, traits.damage_is_watched))
            .collect();
        Self {
            lean_hits: plain_hits.iter().map(|hit| LeanHit::of(hit.as_ref()?)).collect(),
            plain_hits,
            plain_buffs: effects()
                .map(|(effect, traits)| PlainBuff::of(&catalog, effect, traits.flags))
                .collect(),
            reads_sources: traits.iter().any(|traits| traits.flags.contains(Flags::READS_SOURCE)),
            traits,
            shapes: catalog
                .templates
                .iter()
                .map(|template| Shape::of(&catalog, template))
                .collect(),
            plain_regen: catalog
                .templates
                .iter()
                .map(|template| PlainRegen::of(&catalog, template))
                .collect(),
            health: catalog.death.map(|death| death.health),
            has_kill_triggers: triggers(Occasion::Killed).next().is_some(),
            has_toggles: catalog.abilities.iter().any(|ability| ability.toggle),
            catalog,
        }
    }

    /// The effect as a plain hit, if it is one of this catalog's.
    #[inline(always)]
    pub fn plain_hit(&self, effect: EffectId) -> Option<&PlainHit> {
        let hit = self.plain_hits.get(effect.index())?.as_ref();
        hit.filter(|hit| hit.effect.stamp() == effect.stamp())
    }

    /// The effect as a lean hit, if it is one of this catalog's.
    #[inline(always)]
    pub fn lean_hit(&self, effect: EffectId) -> Option<&LeanHit> {
        let hit = self.lean_hits.get(effect.index())?.as_ref()?;
        (hit.effect.stamp() == effect.stamp()).then_some(hit)
    }

    /// The effect as a plain buff, if it is one of this catalog's.
    #[inline(always)]
    pub fn plain_buff(&self, effect: EffectId) -> Option<&PlainBuff> {
        self.plain_buffs.get(effect.index())?.as_ref().filter(|_| effect.stamp() == self.stamp)
    }

    pub fn shape(&self, template: TemplateId) -> Shape {
        self.shapes[template.index()]
    }

    #[inline(always)]
    pub(crate) fn traits(&self, effect: EffectId) -> &Traits {
        &self.traits[effect.index()]
    }

    #[inline(always)]
    pub(crate) fn traits_at(&self, row: Row<'_>, slot: usize) -> &Traits {
        &self.traits[usize::from(row.get(EFFECT.at(slot)))]
    }

    /// The effect of the instance in a slot.
    #[inline(always)]
    pub fn effect_at(&self, row: Row<'_>, slot: usize) -> &Persistent {
        let effect = &self.effects[usize::from(row.get(EFFECT.at(slot)))];
        effect.persistent().expect("only persistent effects have instances")
    }

    /// Each instance's slot and effect, oldest first.
    #[inline]
    pub fn instances<'a>(&'a self, row: Row<'a>) -> impl Iterator<Item = (usize, &'a Persistent)> {
        (0..row.instance_count()).map(move |slot| (slot, self.effect_at(row, slot)))
    }

    /// The instances that are not paused.
    #[inline]
    pub fn active<'a>(&'a self, row: Row<'a>) -> impl Iterator<Item = (usize, &'a Persistent)> {
        self.instances(row).filter(move |(slot, _)| !row.is_paused(*slot))
    }

    /// The sum of an effect's stacks over its instances, paused ones included.
    pub fn stacks(&self, row: Row<'_>, effect: EffectId) -> u32 {
        let instances = self.instances(row).filter(|(_, held)| held.id == effect);
        instances.map(|(slot, _)| u32::from(row.instance(slot).stacks)).sum()
    }

    #[inline(always)]
    pub fn template_of(&self, row: Row<'_>) -> &abilium_core::catalog::Template {
        &self.templates[usize::from(row.get(TEMPLATE))]
    }

    #[inline(always)]
    pub(crate) fn is_health(&self, attribute: &Attribute) -> bool {
        self.health.is_some_and(|health| health.index() == attribute.id.index())
    }
}

/// For each tag, whether one of the triggers reacts to it; `None` if one reacts to everything.
fn watched_tags<'a>(
    catalog: &Catalog,
    triggers: impl Iterator<Item = &'a Trigger>,
) -> Option<Vec<bool>> {
    let mut watched = vec![false; catalog.tags.len()];
    for trigger in triggers {
        if trigger.tags.is_empty() {
            return None;
        }
        for query in &trigger.tags {
            watched[query.tag.index()..=query.last.into()].fill(true);
        }
    }
    Some(watched)
}

fn traits_of(catalog: &Catalog, effect: &Effect, watched: Option<&[bool]>) -> Traits {
    let is_watched = |instant: &Instant| {
        watched.is_none_or(|watched| instant.tags.iter().any(|tag| watched[tag.index()]))
    };
    let persistent = match &effect.kind {
        EffectKind::Persistent(persistent) => persistent,
        EffectKind::Instant(instant) => {
            return Traits {
                needs: needs_of(catalog, instant),
                pulse_needs: FragmentSet::empty(),
                flags: Flags::empty(),
                modifies: 0,
                layout: Layout::default(),
                damage_is_watched: is_watched(instant),
                samples: samples_of(catalog, instant),
                is_damage_alone: is_damage_alone(instant),
                plain_pulse: None,
            };
        }
    };
    let mut needs = FragmentSet::EFFECTS | domains_of(catalog, &persistent.modifiers);
    needs.set(FragmentSet::TAGS, !persistent.grant_tags.is_empty());
    needs.set(FragmentSet::ABILITIES, !persistent.grant_abilities.is_empty());
    let ranks = persistent.modifiers.iter().map(|modifier| catalog[modifier.attribute].rank);
    let damage_is_watched = persistent.pulse.as_ref().is_some_and(is_watched);
    Traits {
        needs,
        pulse_needs: persistent
            .pulse
            .as_ref()
            .map(|pulse| needs_of(catalog, pulse))
            .unwrap_or_default(),
        flags: flags_of(persistent),
        modifies: ranks.fold(0, |ranks, rank| ranks | 1 << rank),
        layout: Layout::of(persistent),
        damage_is_watched,
        samples: persistent.pulse.as_ref().map_or(0, |pulse| samples_of(catalog, pulse)),
        is_damage_alone: persistent.pulse.as_ref().is_none_or(is_damage_alone),
        plain_pulse: PlainPulse::of(catalog, persistent).filter(|_| !damage_is_watched),
    }
}

fn samples_of(catalog: &Catalog, instant: &Instant) -> usize {
    instant.lets.len()
        + magnitudes(instant).filter(|formula| finite_constant(formula).is_none()).count()
        + instant.damage_type.map_or(0, |damage_type| catalog[damage_type].source_inputs.len())
}

pub(crate) fn is_damage_alone(instant: &Instant) -> bool {
    let Instant { cleanse, modifiers, remove_tags, add_tags, cooldowns, revives, .. } = instant;
    let others =
        cleanse.len() + modifiers.len() + remove_tags.len() + add_tags.len() + cooldowns.len();
    others == 0 && !revives
}

fn domains_of(catalog: &Catalog, modifiers: &[Modifier]) -> FragmentSet {
    modifiers
        .iter()
        .map(|modifier| FragmentSet::of_domain(catalog[modifier.attribute].domain))
        .collect()
}

fn needs_of(catalog: &Catalog, instant: &Instant) -> FragmentSet {
    let mut needs = domains_of(catalog, &instant.modifiers);
    needs.set(FragmentSet::TAGS, !instant.add_tags.is_empty() || !instant.remove_tags.is_empty());
    needs.set(FragmentSet::ABILITIES, !instant.cooldowns.is_empty());
    needs
}

fn flags_of(effect: &Persistent) -> Flags {
    let reads_source = effect.captures.iter().any(|input| input.subject() == Some(Subject::Source));
    let mut flags = Flags::empty();
    flags.set(Flags::GRANTS_TAGS, !effect.grant_tags.is_empty());
    flags.set(Flags::TRIGGERS, !effect.triggers.is_empty());
    flags.set(Flags::ABSORBS, effect.absorb.is_some());
    flags.set(Flags::IMMUNITY, !effect.immunity.is_empty());
    flags.set(Flags::PAUSABLE, !effect.paused_by.is_empty() || effect.exclusive.is_some());
    flags.set(Flags::READS_SOURCE, effect.live_pulse && reads_source);
    flags
}
