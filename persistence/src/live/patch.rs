//! Moving the entities of a running world to new content. Each is captured, and restored in place.

use std::collections::BTreeMap;
use std::fmt;

use abilium_abilities::ForEffects;
use abilium_core::{Id, Refusal, StableId, TemplateId};
use abilium_effects::{Audience, Rules, Stage, Transaction, Workspace};
use abilium_storage::field::{LAST_CAST, LAST_INSTANCE, PLACE, REGION, SAVE_FLAGS, SERIAL};
use abilium_storage::{Cast, Flags, FragmentSet, Newcomer};
use hecs::{Entity, World};

use super::Parts;
use crate::snapshot::{
    Adjustment, Dictionary, Findings, Namer, Record, RestoreError, Restorer, Serials,
};
use crate::world::Trial;

/// Why a patch was refused. Nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PatchError {
    /// The new content lacks a template of which the world has entities.
    #[error(
        "the world has entities of the template `{0}`, which the new content lacks; keep it, or name it in a `renamed_from`"
    )]
    TemplateInUse(String),
    /// The new content names extensions that were not registered when the runtime was built.
    #[error("the new content names extensions that are not registered: {}", .0.join(", "))]
    MissingExtensions(Vec<String>),
    /// The new content's migrations do not lead from the old, or fail on some entity.
    #[error("{0}")]
    Migration(#[from] RestoreError),
    /// The world is not the runtime's, or is a client's.
    #[error("{0}")]
    Refused(#[from] Refusal),
}

/// One kind of change that a patch made to entities.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatchNote {
    text: String,
    entities: usize,
    first: StableId,
    adjustment: Option<Adjustment>,
}

impl PatchNote {
    /// What changed, in words.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// How many entities it changed.
    pub fn entities(&self) -> usize {
        self.entities
    }

    /// The lowest stable id among those.
    pub fn first(&self) -> StableId {
        self.first
    }

    /// An adjustment as data, for the C API.
    #[doc(hidden)]
    pub fn adjustment(&self) -> Option<&Adjustment> {
        self.adjustment.as_ref()
    }
}

impl fmt::Display for PatchNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}, on {} {}",
            self.text,
            self.entities,
            if self.entities == 1 { "entity" } else { "entities" }
        )
    }
}

/// What a patch did to the entities. Each list is in the order of its words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PatchReport {
    adjustments: Vec<PatchNote>,
    notices: Vec<PatchNote>,
}

impl PatchReport {
    /// What no longer fitted the content, and so was dropped or reset.
    pub fn adjustments(&self) -> &[PatchNote] {
        &self.adjustments
    }

    /// What entities took over from the new content, such as a template's new ability.
    pub fn notices(&self) -> &[PatchNote] {
        &self.notices
    }
}

#[derive(Default)]
struct Notes(BTreeMap<String, PatchNote>);

impl Notes {
    fn add(&mut self, id: StableId, notes: impl Iterator<Item = (String, Option<Adjustment>)>) {
        let mut notes: Vec<_> = notes.collect();
        notes.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        notes.dedup_by(|a, b| a.0 == b.0);
        for (text, adjustment) in notes {
            let blank = |text: &String| PatchNote {
                text: text.clone(),
                entities: 0,
                first: id,
                adjustment,
            };
            let note = self.0.entry(text).or_insert_with_key(blank);
            (note.entities, note.first) = (note.entities + 1, id.min(note.first));
        }
    }

    fn into_list(self) -> Vec<PatchNote> {
        self.0.into_values().collect()
    }
}

/// Moves every entity from the rules in `parts` to `new`, or none. Adds each cast that has been dropped
/// to `dropped`. `new` has the old rules in its lineage, and no departure is waiting to be reaped.
pub fn move_to_rules(
    parts: Parts<'_>,
    world: &mut World,
    new: &Rules,
    dropped: &mut Vec<(Entity, Cast)>,
) -> Result<PatchReport, PatchError> {
    let (old, now) = (&**parts.rules, parts.clock.now);
    let (mut namer, mut record) = (Namer::of_all(old), Record::default());
    let outlines: Vec<_> = old.ids().map(|id| namer.outline(old, id)).collect();
    let table = namer.table().clone();
    let names = Dictionary::new(new, &table)?;
    let templates: Vec<_> = outlines.iter().map(|it| it.look_up(new, &names)).collect();
    let restorer = |template: u16| Restorer {
        reconciles: true,
        adopts: true,
        templates: &templates[template.into()..=template.into()],
        ..Restorer::of_world(&names)
    };

    let (mut entities, mut trial) = (Vec::with_capacity(parts.population.len()), Trial::new(new));
    for it in parts.population.rows(world).glances() {
        let before: TemplateId = old.id(it.template());
        let template = Some(new.current(before))
            .filter(|id| new.owns(*id))
            .ok_or_else(|| PatchError::TemplateInUse(old.name(before).to_owned()))?;
        if it.is(Flags::PROXY) {
            return Err(Refusal::from(abilium_core::Code::WrongWorld)
                .because("a client must leave before it is patched")
                .into());
        }
        // Only a migration can refuse a record that is being reconciled.
        if old.schema_version != new.schema_version {
            namer.capture(old, it.bind().row(), now, &mut record);
            trial.restore(&restorer(it.template()), template, &record)?;
        }
        entities.push((it.entity(), it.template(), template));
    }

    let (mut adjustments, mut notices, mut serials) =
        (Notes::default(), Notes::default(), Vec::new());
    let (mut workspace, audience) = (Workspace::default(), Audience::default());
    for (entity, before, template) in entities {
        let bound = parts.population.rows(world).bind(entity).expect("it has just been listed");
        let row = bound.row();
        namer.capture(old, row, now, &mut record);
        serials.clear();
        serials.extend(row.slots().map(|slot| row.get(SERIAL.at(slot))));
        let counter = |fragment, field| if row.carries(fragment) { row.get(field) } else { 0 };
        let given = Serials {
            instances: &serials,
            last_instance: counter(FragmentSet::EFFECTS, LAST_INSTANCE),
            last_cast: counter(FragmentSet::ABILITIES, LAST_CAST),
        };
        let (cast, filing) = (row.cast(), (row.get(REGION), row.get(SAVE_FLAGS)));
        let blank = Newcomer {
            id: row.id(),
            template: template.index() as u16,
            shape: new.shape(template),
            place: row.get(PLACE),
        };
        parts.population.note_flags(row);

        abilium_storage::refit(
            world,
            parts.population,
            (entity, old.shape(old.id(before))),
            &blank,
        );
        let mut store = parts.population.store(world);
        let row = store.get_mut(entity).expect("it has just been refitted");
        row.set_unlogged(REGION, filing.0);
        row.set_unlogged(SAVE_FLAGS, filing.1);
        let stage = Stage {
            rules: new,
            abilities: &ForEffects,
            population: parts.population,
            audience: &audience,
            now,
            is_prediction: false,
        };
        let restorer = Restorer { serials: Some(given), ..restorer(before) };
        let restored = Transaction::run_alone(stage, &mut workspace, |tx| {
            restorer.restore_checked(tx, row, &record)
        });
        let Findings { adjustments: misfits, notices: adopted } =
            restored.expect("reconciling refuses no sound record");
        adjustments.add(blank.id, misfits.into_iter().map(|it| (it.to_string(), Some(it))));
        notices.add(blank.id, adopted.into_iter().map(|it| (it, None)));
        dropped.extend(cast.filter(|_| row.cast().is_none()).map(|cast| (entity, cast)));
        parts.population.follow(*row, blank.place);
        parts.streaming.ledger.note_states(new, *row);
    }
    follow_with_what_is_away(parts, new);
    Ok(PatchReport { adjustments: adjustments.into_list(), notices: notices.into_list() })
}

/// The records of entities that are away meet the patch when they come back.
fn follow_with_what_is_away(Parts { streaming, imports, .. }: Parts<'_>, new: &Rules) {
    (streaming.reconciles, streaming.adopts) = (true, true);
    imports.glossaries.clear();
    let states = streaming.ledger.restored_states.iter();
    let renewed =
        states.map(|(id, tags)| (*id, tags.iter().map(|tag| new.current(*tag)).collect()));
    streaming.ledger.restored_states = renewed.collect();
}
