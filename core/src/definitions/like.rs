//! `like`: a definition takes whatever it does not say from another of its kind.

use std::collections::{HashMap, HashSet};

use super::value::{DamageForm, Literal, PulseForm};
use super::{DamageAmount, Definitions, EffectList, Liveness, Pulse, Value};
use crate::catalog::Domain;
use crate::keys::{Entries, Items};
use crate::{Affects, Meta, limits, name_key};

/// A value that a definition and its parent can both give. By default the definition's own stands.
pub(crate) trait Inherit: Clone {
    fn inherit(&mut self, _parent: &Self) {}

    /// One for each value in it, and for each byte of its text.
    fn size(&self) -> usize {
        1
    }
}

impl Inherit for bool {}
impl Inherit for (f64, f64) {}
impl Inherit for Affects {}
impl Inherit for Domain {}
impl Inherit for Liveness {}

impl Inherit for String {
    fn size(&self) -> usize {
        1 + self.len()
    }
}

impl Inherit for Value {
    fn size(&self) -> usize {
        if let Literal::Text(text) = &self.0 { text.size() } else { 1 }
    }
}

impl<T: Inherit> Inherit for Option<T> {
    fn inherit(&mut self, parent: &Self) {
        match (self.as_mut(), parent) {
            (Some(own), Some(parent)) => own.inherit(parent),
            (Some(_), None) => {}
            (None, _) => self.clone_from(parent),
        }
    }

    fn size(&self) -> usize {
        self.iter().map(T::size).sum()
    }
}

impl<T: Inherit> Inherit for Items<T> {
    fn inherit(&mut self, parent: &Self) {
        if !self.is_given {
            self.clone_from(parent);
        }
    }

    fn size(&self) -> usize {
        self.iter().map(T::size).sum()
    }
}

impl<T: Inherit> Inherit for Entries<T> {
    /// Its own entries stay first, since their places in the file go by position.
    fn inherit(&mut self, parent: &Self) {
        let own: HashMap<u64, usize> = self.0.iter().map(|it| key(&it.0)).zip(0..).collect();
        for entry in &parent.0 {
            match own.get(&key(&entry.0)) {
                Some(&position) => self.0[position].1.inherit(&entry.1),
                None => self.0.push(entry.clone()),
            }
        }
    }

    fn size(&self) -> usize {
        self.0.iter().map(|(name, value)| name.size() + value.size()).sum()
    }
}

impl Inherit for Meta {
    fn inherit(&mut self, parent: &Self) {
        let (Self::Table(own), Self::Table(parent)) = (self, parent) else { return };
        for (key, value) in parent {
            own.entry(key.clone())
                .and_modify(|it| it.inherit(value))
                .or_insert_with(|| value.clone());
        }
    }

    fn size(&self) -> usize {
        1 + match self {
            Self::Text(text) => text.len(),
            Self::List(list) => list.iter().map(Self::size).sum(),
            Self::Table(table) => table.iter().map(|(key, value)| key.len() + value.size()).sum(),
            _ => 0,
        }
    }
}

impl Inherit for Pulse {
    fn inherit(&mut self, parent: &Self) {
        if let (PulseForm::Inline(own), PulseForm::Inline(parent)) = (&mut self.0, &parent.0) {
            own.as_mut().inherit(parent);
        }
    }

    fn size(&self) -> usize {
        match &self.0 {
            PulseForm::Named(name) => name.size(),
            PulseForm::Inline(effect) => effect.size(),
        }
    }
}

impl Inherit for DamageAmount {
    fn size(&self) -> usize {
        match &self.0 {
            DamageForm::Whole(amount) => amount.size(),
            DamageForm::Parts(parts) => parts.iter().map(Inherit::size).sum(),
        }
    }
}

impl Inherit for EffectList {
    fn inherit(&mut self, parent: &Self) {
        if !self.is_list && !parent.is_list {
            self.entries.iter_mut().zip(&parent.entries).for_each(|(own, it)| own.inherit(it));
        }
    }

    fn size(&self) -> usize {
        self.entries.iter().map(Inherit::size).sum()
    }
}

fn key(name: &str) -> u64 {
    name_key(name.trim())
}

/// What [`Definitions::inherit_all`] did.
#[derive(Debug, Default)]
pub(crate) struct Kinship {
    /// Each definition that has a parent: its section, its position and its parent's.
    pub(crate) parents: Vec<(&'static str, usize, usize)>,
    /// The section and the position of the first that would have passed [`limits::COPIED`].
    pub(crate) too_large: Option<(&'static str, usize)>,
    /// That one, and all that came after it.
    pub(crate) unfilled: Vec<(&'static str, usize)>,
    copied: usize,
}

/// A definition's `like`, and its `renamed_from` if it can have one.
type Kin<'a> = (&'a Option<String>, Option<&'a mut Items<String>>);

impl Kinship {
    fn inherit<T: Inherit>(
        &mut self,
        section: &'static str,
        Entries(all): &mut Entries<T>,
        kin: fn(&mut T) -> Kin<'_>,
    ) {
        if all.iter_mut().all(|(_, it)| kin(it).0.is_none()) {
            return;
        }
        let mut positions: HashMap<u64, usize> = all.iter().map(|it| key(&it.0)).zip(0..).collect();
        for (position, (_, it)) in all.iter_mut().enumerate() {
            let Some(former) = kin(it).1 else { continue };
            former.iter().for_each(|name| _ = positions.entry(key(name)).or_insert(position));
            // Only one definition can have had a name.
            former.is_given = true;
        }
        let parent = |it: &mut T| positions.get(&key(kin(it).0.as_ref()?)).copied();
        let parents: Vec<_> = all.iter_mut().map(|(_, it)| parent(it)).collect();
        let mut seen = HashSet::new();
        for first in 0..all.len() {
            let line = std::iter::successors(Some(first), |child| parents[*child]);
            let line: Vec<_> = line.take_while(|child| seen.insert(*child)).collect();
            for (child, parent) in line.into_iter().rev().filter_map(|it| Some((it, parents[it]?)))
            {
                self.parents.push((section, child, parent));
                let Ok([own, other]) = all.get_disjoint_mut([child, parent]) else { continue };
                if self.too_large.is_none() {
                    self.copied += other.1.size();
                }
                if self.copied > limits::COPIED {
                    self.too_large.get_or_insert((section, child));
                    self.unfilled.push((section, child));
                    continue;
                }
                own.1.inherit(&other.1);
            }
        }
    }
}

impl Definitions {
    /// Fills in each definition that has `like`. The compiler reports unknown parents and cycles.
    pub(crate) fn inherit_all(&mut self) -> Kinship {
        let mut all = Kinship::default();
        all.inherit("attributes", &mut self.attribute, |it| (&it.like, None));
        all.inherit("curves", &mut self.curve, |it| (&it.like, None));
        all.inherit("damage_types", &mut self.damage_type, |it| (&it.like, None));
        all.inherit("profiles", &mut self.profile, |it| (&it.like, None));
        all.inherit("effects", &mut self.effect, |it| (&it.like, Some(&mut it.renamed_from)));
        all.inherit("abilities", &mut self.ability, |it| (&it.like, Some(&mut it.renamed_from)));
        all.inherit("templates", &mut self.template, |it| (&it.like, Some(&mut it.renamed_from)));
        all
    }
}
