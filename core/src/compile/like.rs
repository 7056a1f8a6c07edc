//! What is wrong with the `like` keys. The definitions have already been filled in.

use std::collections::{HashMap, HashSet};

use super::Compiler;
use super::graph::{self, Edge};
use super::lookup::entries;
use super::problem::{At, Problem, Step};
use crate::definitions::like::Kinship;
use crate::keys::Entries;
use crate::{
    AbilityId, AttributeId, CurveId, DamageTypeId, EffectId, Id, ProfileId, TemplateId, limits,
};

impl<'d> Compiler<'d> {
    pub(super) fn check_kinship(&mut self, kinship: &Kinship) {
        let all = self.definitions;
        self.check_parents::<AttributeId, _>(kinship, &all.attribute, |it| &it.like);
        self.check_parents::<CurveId, _>(kinship, &all.curve, |it| &it.like);
        self.check_parents::<DamageTypeId, _>(kinship, &all.damage_type, |it| &it.like);
        self.check_parents::<ProfileId, _>(kinship, &all.profile, |it| &it.like);
        self.check_parents::<EffectId, _>(kinship, &all.effect, |it| &it.like);
        self.check_parents::<AbilityId, _>(kinship, &all.ability, |it| &it.like);
        self.check_parents::<TemplateId, _>(kinship, &all.template, |it| &it.like);
    }

    fn check_parents<I: Id, T>(
        &mut self,
        kinship: &Kinship,
        Entries(all): &'d Entries<T>,
        like: fn(&T) -> &Option<String>,
    ) {
        if all.iter().all(|(_, it)| like(it).is_none()) {
            return;
        }
        let section = super::declare::section(I::KIND);
        let mut edges = vec![Vec::new(); self.catalog.ids::<I>().len()];
        for (position, (name, it, at)) in entries(all, At::ROOT.key(section)).enumerate() {
            let (Some(id), at) = (self.catalog.find::<I>(name), at.key("like")) else { continue };
            self.user = Some((I::KIND, id.index() as u16));
            let parent = self.find_optional::<I>(like(it), at);
            edges[id.index()].extend(parent.map(|parent| Edge { on: parent.index(), why: at }));
            if kinship.too_large == Some((section, position)) {
                let most = limits::COPIED;
                self.error(
                    at,
                    format!("`like` may copy at most {most} values and bytes of text in one pack"),
                );
            }
        }
        self.user = None;
        for cycle in graph::sort(&edges).cycles {
            let names = self.catalog.names_of::<I>();
            let names: Vec<_> = graph::nodes(&cycle).into_iter().map(|it| names.name(it)).collect();
            let message = format!(
                "`like` goes round in a cycle: {}; one must stand alone",
                graph::spell(&names)
            );
            self.error(cycle[0].why, message);
        }
    }

    /// Whatever else is wrong with a definition whose `like` is, or with its descendants, may only
    /// be for want of what it would have inherited.
    fn drop_problems_of_orphans(&mut self, kinship: &Kinship) {
        let owner = |problem: &Problem| match *problem.at.steps() {
            [Step::Key(section), Step::Entry(position, _), ref keys @ ..] => {
                Some(((section, position), keys == [Step::Key("like")]))
            }
            _ => None,
        };
        let errors = self.problems.iter().filter(|it| it.is_error).filter_map(owner);
        let mut pending: Vec<_> = errors.filter(|it| it.1).map(|it| it.0).collect();
        pending.extend(&kinship.unfilled);
        let mut children: HashMap<_, Vec<_>> = HashMap::new();
        for &(section, child, parent) in &kinship.parents {
            children.entry((section, parent)).or_default().push((section, child));
        }
        let mut orphans = HashSet::new();
        while let Some(orphan) = pending.pop() {
            orphans.insert(orphan);
            pending.extend(children.remove(&orphan).unwrap_or_default());
        }
        self.problems.retain(|problem| {
            owner(problem).is_none_or(|(owner, is_like)| is_like || !orphans.contains(&owner))
        });
    }

    /// A mistake in a parent is reported there, and not again for each child.
    pub(super) fn drop_inherited_problems(&mut self, kinship: &Kinship) {
        self.drop_problems_of_orphans(kinship);
        let owner = |problem: &Problem| match *problem.at.steps() {
            [Step::Key(section), Step::Entry(position, _), Step::Key(key), ..] if key != "like" => {
                Some((section, position, key))
            }
            _ => None,
        };
        let parents: HashMap<_, _> =
            kinship.parents.iter().map(|it| ((it.0, it.1), it.2)).collect();
        let all: HashSet<_> =
            self.problems.iter().filter_map(|it| Some((owner(it)?, it.message.clone()))).collect();
        let is_inherited = |problem: &Problem| {
            owner(problem).is_some_and(|(section, position, key)| {
                let parent = parents.get(&(section, position));
                parent
                    .is_some_and(|it| all.contains(&((section, *it, key), problem.message.clone())))
            })
        };
        self.problems.retain(|problem| !is_inherited(problem));
    }
}
