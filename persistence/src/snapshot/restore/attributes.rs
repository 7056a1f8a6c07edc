//! Bases and current values.

use abilium_core::catalog::{Attribute, Domain};
use abilium_core::{AttributeId, Code, Id, Refusal};
use abilium_storage::{Flags, FragmentSet, RowMut, Scratch};
use smallvec::SmallVec;

use super::{Job, LEFT_OUT, MERGED, Outcome, UNKNOWN};
use crate::snapshot::migrate::{self, SavedBase};
use crate::snapshot::{Fault, Name, Remedy, SnapshotPart};

/// The base that a record gives each of the catalog's attributes.
struct Bases {
    values: Scratch<Option<f64>, 32>,
    /// The domains that the saved entity had.
    domains: FragmentSet,
}

impl Bases {
    fn get(&self, attribute: &Attribute) -> Option<f64> {
        self.values[attribute.id.index()]
    }

    fn had(&self, domain: Domain) -> bool {
        self.domains.contains(FragmentSet::of_domain(domain))
    }
}

/// A blank row has no values yet, so they cannot tell.
fn has(row: RowMut<'_>, attribute: &Attribute) -> bool {
    row.carries(FragmentSet::of_domain(attribute.domain))
}

impl<'j> Job<'j, '_> {
    /// Stores every base as the current value, with no regard to bounds yet. Returns the saved bases
    /// of the attributes that are derived.
    #[inline(always)]
    pub(super) fn bases(&mut self) -> Outcome<SmallVec<[(AttributeId, f64); 16]>> {
        let (rules, row, bases) = (self.rules, self.row, self.read_bases()?);
        for attribute in rules.attributes.iter().filter(|it| has(row, it)) {
            let base = bases.get(attribute).unwrap_or_else(|| {
                let starts = &rules.template_of(*row).attributes;
                starts.iter().find(|it| it.0 == attribute.id).map_or(attribute.default, |it| it.1)
            });
            self.tx.write.set_value(row, attribute.slot, base);
        }
        let derived = rules.attributes.iter().filter(|it| it.formula.is_some());
        Ok(derived.filter_map(|it| Some((it.id, bases.get(it)?))).collect())
    }

    pub(super) fn write_bases_alone(&mut self) -> Outcome {
        if self.row.is(Flags::DEAD) {
            return Err(Refusal::from(Code::Dead).into());
        }
        let (rules, bases) = (self.rules, self.read_bases()?);
        // In this order an attribute's bounds are final before it is clamped to them.
        for attribute in rules.attributes_by_rank.iter().map(|id| &rules[*id]) {
            if let Some(base) = bases.get(attribute).filter(|_| attribute.formula.is_none()) {
                let written = self.tx.write_base(self.row, rules.attribute(attribute.id), base);
                written.map_err(|fault| self.tx.refusal(fault))?;
            }
        }
        Ok(())
    }

    /// These are about to be recomputed. One stands only where that gives nothing finite.
    pub(super) fn current_values(&mut self) {
        for saved in &self.record.modified {
            let attribute =
                self.names.find::<AttributeId>(saved.attribute).map(|id| &self.rules[id]);
            if let Some(attribute) =
                attribute.filter(|it| self.row.modified_base(it.slot).is_some())
            {
                self.tx.write.set_value(self.row, attribute.slot, saved.value);
            }
        }
    }

    #[inline(always)]
    fn read_bases(&mut self) -> Outcome<Bases> {
        let (rules, names, record) = (self.rules, self.names, self.record);
        let values = rules.attributes.iter().map(|_| None).collect();
        let mut bases = Bases { values, domains: FragmentSet::empty() };
        let saved = |&(name, base): &(Name, f64)| {
            let entry = &names.table.entries[name.0 as usize];
            SavedBase { name: &entry.text, domain: entry.kind.domain().unwrap_or_default(), base }
        };
        let domains = record.attributes.iter().map(|it| FragmentSet::of_domain(saved(it).domain));
        bases.domains = domains.collect();
        if names.migrations.is_empty() {
            for entry in &record.attributes {
                self.take_base(&mut bases, saved(entry), names.find(entry.0))?;
            }
        } else {
            let mut migrated: Vec<_> = record.attributes.iter().map(saved).collect();
            names.migrations.iter().try_for_each(|step| migrate::apply(step, &mut migrated))?;
            for saved in migrated {
                self.take_base(&mut bases, saved, rules.find(saved.name))?;
            }
        }
        self.expect_complete(&bases)?;
        Ok(bases)
    }

    #[inline(always)]
    fn take_base(
        &mut self,
        bases: &mut Bases,
        saved: SavedBase<'_>,
        id: Option<AttributeId>,
    ) -> Outcome {
        let (rules, row) = (self.rules, self.row);
        let mut misfit = |fault, remedy, reason| {
            self.misfit((SnapshotPart::Attributes, fault), saved.name, remedy, reason)
        };
        let Some(attribute) = id.map(|id| &rules[id]) else {
            return misfit(Fault::Unknown, Remedy::Dropped, UNKNOWN);
        };
        if bases.get(attribute).is_some() {
            return misfit(Fault::Duplicate, Remedy::Dropped, MERGED);
        }
        if attribute.domain != saved.domain {
            misfit(Fault::Changed, Remedy::Reset, "it has moved to another domain")?;
        }
        if has(row, attribute) {
            bases.values[attribute.id.index()] = Some(saved.base);
        } else if bases.had(saved.domain) {
            // Otherwise a migration put it in a domain that this entity has never had.
            misfit(Fault::MissingFragment, Remedy::Dropped, LEFT_OUT)?;
        }
        Ok(())
    }

    fn expect_complete(&mut self, bases: &Bases) -> Outcome {
        let rules = self.rules;
        for attribute in rules.attributes.iter().filter(|it| bases.get(it).is_none()) {
            let is_held = has(self.row, attribute);
            if is_held && attribute.formula.is_none() && bases.had(attribute.domain) {
                let (cause, name) =
                    ((SnapshotPart::Attributes, Fault::Missing), rules.name(attribute.id));
                self.misfit(
                    cause,
                    name,
                    Remedy::Reset,
                    "it is not saved, and no migration adds it",
                )?;
            }
        }
        Ok(())
    }
}
