//! The tree of tags, and their former names.

use std::collections::HashMap;

use super::lookup::{entries, items};
use super::problem::{At, brief};
use super::{Compiler, Redirect};
use crate::catalog::{Names, TagQuery};
use crate::{Kind, Meta, limits};

/// How many names renamed parents may pass on to their children, in all.
const INHERITED_NAMES: usize = 1 << 20;

/// A tag where it is declared: in `tags`, or as the name of a typed state.
struct Declaration<'d> {
    name: &'d str,
    former: &'d [String],
    meta: &'d Option<Meta>,
    at: At<'d>,
    name_at: At<'d>,
}

fn is_below(tag: &str, parent: &str) -> bool {
    tag.as_bytes().get(parent.len()) == Some(&b'.')
        && tag.as_bytes()[..parent.len()].eq_ignore_ascii_case(parent.as_bytes())
}

impl<'d> Compiler<'d> {
    fn tag_declarations(&self) -> impl Iterator<Item = Declaration<'d>> + use<'d> {
        let all = self.definitions;
        let listed = items(&all.tags, At::ROOT.key("tags")).filter_map(|(tag, at)| {
            let name = tag.name.as_ref()?.trim();
            let (former, meta) = (&tag.renamed_from[..], &tag.meta);
            Some(Declaration { name, former, meta, at, name_at: at.key("name") })
        });
        let states = entries(&all.profile.0, At::ROOT.key("profiles"))
            .flat_map(|(_, profile, at)| entries(&profile.state.0, at.key("states")))
            .map(|(name, state, at)| Declaration {
                name,
                former: &[],
                meta: &state.meta,
                at,
                name_at: at.name(),
            });
        listed.chain(states)
    }

    /// Numbers the tags and their implied parents depth first, and gives the last index below each.
    pub(super) fn declare_tags(&mut self) -> Option<Vec<u16>> {
        for (tag, at) in items(&self.definitions.tags, At::ROOT.key("tags")) {
            self.required(&tag.name, at.key("name"));
        }
        // The spelling of each tag, and whether it was declared rather than implied.
        let mut spellings: HashMap<String, (&str, bool)> = HashMap::new();
        for Declaration { name, name_at, .. } in self.tag_declarations() {
            if self.check_name(Kind::Tag, name, name_at).is_none() {
                continue;
            }
            if name.split('.').any(|part| part.trim().is_empty()) {
                self.error(name_at, format!("the tag `{name}` has an empty part between its dots"));
            }
            let known = spellings.entry(name.to_ascii_lowercase()).or_insert((name, false));
            *known = if known.1 { *known } else { (name, true) };
            for parent in name.rmatch_indices('.').map(|(dot, _)| &name[..dot]) {
                spellings.entry(parent.to_ascii_lowercase()).or_insert((parent, false));
            }
            self.check_count(Kind::Tag, spellings.len(), name_at)?;
        }
        let mut sorted: Vec<&str> = spellings.into_values().map(|(name, _)| name).collect();
        // No name holds a control character, so this sorts by parts.
        sorted.sort_by_cached_key(|name| name.to_ascii_lowercase().replace('.', "\0"));
        let last_below = |(index, name): (usize, &&str)| {
            (index + sorted[index + 1..].partition_point(|tag| is_below(tag, name))) as u16
        };
        let ends = sorted.iter().enumerate().map(last_below).collect();
        self.catalog.names[Kind::Tag as usize] =
            Names::new(sorted.into_iter().map(Into::into).collect());
        Some(ends)
    }

    pub(super) fn finish_tags(&mut self, ends: Vec<u16>, redirects: &'d [Redirect]) {
        let queries = self.catalog.ids().zip(ends).map(|(tag, last)| TagQuery { tag, last });
        self.catalog.tags = queries.collect();
        let mut former = vec![Vec::new(); self.catalog.tags.len()];
        let mut is_declared = vec![false; former.len()];
        let declarations: Vec<_> = self
            .tag_declarations()
            .filter_map(|tag| Some((self.tag_names().find(tag.name)?, tag)))
            .collect();
        for (index, tag) in declarations {
            if !std::mem::replace(&mut is_declared[usize::from(index)], true) {
                self.declared.push(((Kind::Tag, index), tag.name_at));
            }
            self.describe_tag(index, &tag);
            self.declare_former(Kind::Tag, index, tag.former, tag.at);
            former[usize::from(index)].extend(tag.former.iter().map(|name| name.trim().to_owned()));
        }
        self.redirect_tags(redirects, &mut former);
        self.rename_children(former);
    }

    fn tag_names(&mut self) -> &mut Names {
        &mut self.catalog.names[Kind::Tag as usize]
    }

    fn describe_tag(&mut self, index: u16, tag: &Declaration<'d>) {
        let Some(meta) = tag.meta else { return };
        if self.tag_names().meta(index.into()).is_some_and(|earlier| earlier != meta) {
            self.error(
                tag.at.key("meta").name(),
                format!("the tag `{}` already has a `meta`", tag.name),
            );
        }
        self.tag_names().set_meta(index, meta.clone());
    }

    fn redirect_tags(&mut self, redirects: &'d [Redirect], former: &mut [Vec<String>]) {
        let renamed: HashMap<String, &str> =
            redirects.iter().map(|it| (it.old.to_ascii_lowercase(), it.new.as_str())).collect();
        for (Redirect { old, new }, at) in items(redirects, At::ROOT.key("redirects")) {
            if self.check_name(Kind::Tag, old, at).is_none() {
                continue;
            }
            let next = |name: &&str| renamed.get(&name.to_ascii_lowercase()).copied();
            let mut chain = std::iter::successors(Some(new.as_str()), next).take(limits::NESTING);
            let Some(index) = chain.find_map(|name| self.tag_names().find(name)) else {
                self.warn(
                    at,
                    format!("`{old}` is redirected to `{}`, which is not listed", brief(new)),
                );
                continue;
            };
            if self.tag_names().redirect(old, index) {
                former[usize::from(index)].push(old.clone());
            } else {
                self.warn(at, format!("the redirect of `{old}` is ignored: that name is in use"));
            }
        }
    }

    /// Lets `Old.Child` find `New.Child`, unless that name already means something.
    fn rename_children(&mut self, mut former: Vec<Vec<String>>) {
        let mut budget = INHERITED_NAMES;
        // Deepest first, so that a child's own former names are renamed as well.
        for parent in (0..former.len()).rev() {
            let last = usize::from(self.catalog.tags[parent].last);
            let names = &mut self.catalog.names[Kind::Tag as usize];
            let (parents, children) = former.split_at_mut(parent + 1);
            if parents[parent].is_empty() {
                continue;
            }
            let prefix = names.name(parent).to_owned();
            for (child, known) in (parent + 1..=last).zip(children) {
                let tails: Vec<String> = (known.iter().map(String::as_str))
                    .chain([names.name(child)])
                    .filter(|name| is_below(name, &prefix))
                    .map(|name| name[prefix.len()..].to_owned())
                    .collect();
                let Some(left) = budget.checked_sub(tails.len() * parents[parent].len()) else {
                    let limit =
                        "renamed parents may give their children at most 1,048,576 former names";
                    self.error(At::ROOT.key("tags").name(), limit);
                    return;
                };
                budget = left;
                for old in parents[parent].iter().filter(|old| old.len() <= limits::NAME_BYTES) {
                    let inherited = tails.iter().map(|tail| format!("{old}{tail}"));
                    known.extend(inherited.filter(|name| names.redirect(name, child as u16)));
                }
            }
        }
    }
}
