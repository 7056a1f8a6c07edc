//! The entries of `then`, `apply`, `on_expire`, `on_end` and an ability's lists.

use std::collections::HashSet;

use super::Compiler;
use super::effects::is_on;
use super::fan_out::List;
use super::formulas::Context;
use super::lookup::{entries, items};
use super::problem::At;
use crate::catalog::{Area, Entry, EntryId, EntryList, Listed, Recipient};
use crate::definitions::{self, EffectList, EntryRecipient};
use crate::formula::TagContext;
use crate::{EffectId, TagId, limits};

/// Whatever names some entries.
#[derive(Clone, Copy)]
pub(super) struct Namer<'a> {
    pub reads: Context<'a>,
    pub context: TagContext,
}

impl<'d> Compiler<'d> {
    /// The context of whatever has these tags.
    pub(super) fn tag_context(&mut self, tags: &[TagId]) -> TagContext {
        let (mut tags, sets) = (tags.to_vec(), &mut self.catalog.tag_sets);
        tags.sort_unstable();
        tags.dedup();
        let set = *self.tag_sets.entry(tags).or_insert_with_key(|tags| {
            sets.push(tags.clone());
            sets.len() as u32 - 1
        });
        TagContext { set, with_ability: true }
    }

    pub(super) fn then(
        &mut self,
        list: &'d [definitions::Listed],
        namer: Namer,
        at: At<'d>,
    ) -> EntryList {
        self.at_most(list.len(), limits::ENTRIES, "entries", at);
        let entry = |(it, at): (_, At<'d>)| {
            Some(Entry { skips_the_dead: true, ..self.entry(it, namer, (at, at.key("effect")))? })
        };
        let list = items(list, at).filter_map(entry).collect();
        self.store(list)
    }

    /// What a reaction applies, to each in the area if it has one.
    pub(super) fn applied(
        &mut self,
        it: &'d Option<EffectList>,
        (namer, area): (Namer, Option<&Area>),
        at: At<'d>,
    ) -> EntryList {
        let Some(it) = it else { return EntryList::default() };
        self.at_most(it.entries.len(), limits::ENTRIES, "entries", at);
        let entry = |(entry, item): (&'d definitions::Listed, At<'d>)| {
            let at = if it.is_list { item } else { at };
            let is_name =
                entry.effect.as_ref().is_some_and(|it| *entry == definitions::Listed::new(it));
            self.entry(entry, namer, (at, if is_name { at } else { at.key("effect") }))
        };
        let list = items(&it.entries, at).filter_map(entry).collect();
        let list = self.store(list);
        self.lists.push(List::of(&self.catalog[list], area, at));
        list
    }

    /// One of an ability's lists.
    pub(super) fn listed(
        &mut self,
        list: &'d [definitions::Listed],
        (in_channel, area): (bool, Option<&Area>),
        at: At<'d>,
    ) -> Vec<Listed> {
        self.at_most(list.len(), limits::LISTED_EFFECTS, "effects", at);
        let namer = Namer { reads: Context::ACTION, context: TagContext::ABILITY };
        let entry = |(it, at): (_, At<'d>)| {
            let entry = self.entry(it, namer, (at, at.key("effect")))?;
            (!in_channel || self.expect_instant(entry.effect, "a channel", at.key("effect")))
                .then_some(entry)
        };
        let list: Vec<_> = items(list, at).filter_map(entry).collect();
        self.lists.push(List::of(&list, area, at));
        let listed = |it: Entry| Listed {
            effect: it.effect,
            optional: it.optional,
            entry: (!it.is_plain()).then(|| EntryId(self.store(vec![it]).start)),
        };
        list.into_iter().map(listed).collect()
    }

    pub(super) fn store(&mut self, mut list: Vec<Entry>) -> EntryList {
        let (start, len) = (self.catalog.entries.len() as u32, list.len() as u32);
        self.catalog.entries.append(&mut list);
        EntryList { start, len }
    }

    fn entry(
        &mut self,
        it: &'d definitions::Listed,
        Namer { reads, context }: Namer,
        (at, name_at): (At<'d>, At<'d>),
    ) -> Option<Entry> {
        let definitions::Listed { effect, optional, when, to, with, stacks, times, area, affects } =
            it;
        let effect: Option<EffectId> = self.find_required(effect, name_at);
        let stacks_up = |id| self.authored(id, &self.definitions.effect.0).0.stacking.is_some();
        let lacks_stacking = stacks.is_some() && !effect.is_none_or(stacks_up);
        self.forbid(
            [("stacks", lacks_stacking)],
            "needs an effect with `stacking`; use `times` to repeat any other",
            at,
        );
        self.at_most(with.0.len(), limits::PARAMETERS, "parameters", at.key("with"));
        let mut seen = HashSet::new();
        let parameter = |(name, value, at): (_, _, At<'d>)| {
            let value = self.formula(value, reads, at);
            self.once(&mut seen, name, at.name())?;
            Some((self.parameter(name, at.name())?, value))
        };
        let with = entries(&with.0, at.key("with")).filter_map(parameter).collect();
        let (area, affects) = self.spread((area, *affects), reads, at);
        let mut entry = Entry {
            when: when.as_ref().map(|it| self.condition(it, reads, at.key("when"))),
            stacks: stacks.as_ref().map(|it| self.formula(it, reads, at.key("stacks"))),
            times: times.as_ref().map(|it| {
                self.checked(
                    it,
                    reads,
                    ("from 0 to 255", |it| (0.0..256.0).contains(&it)),
                    at.key("times"),
                )
            }),
            effect: effect?,
            optional: is_on(*optional),
            skips_the_dead: false,
            to: match to {
                None | Some(EntryRecipient::Target) => Recipient::Target,
                Some(EntryRecipient::Source) => Recipient::Source,
                Some(EntryRecipient::Owner) => Recipient::Owner,
            },
            with,
            area,
            affects,
            context,
            lets: reads.locals.len(),
        };
        entry.skips_the_dead = !entry.is_plain();
        Some(entry)
    }
}
