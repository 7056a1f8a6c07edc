//! Checks definitions and compiles them into a catalog.
//!
//! An error never stops the work: a stand-in takes the place of what was wrong, so that one run
//! finds every error, and the catalog is thrown away at the end.

mod abilities;
mod areas;
mod attributes;
mod captures;
mod clocks;
mod declare;
mod effects;
mod entries;
mod fan_out;
mod formulas;
mod graph;
mod idle;
mod inputs;
mod instances;
mod lets;
mod like;
mod lookup;
mod migrations;
mod misspelt;
mod named;
mod parser;
mod pausing;
mod persistent;
mod problem;
mod profiles;
mod reactions;
mod room;
mod scanner;
mod secrets;
pub(crate) mod simplify;
mod speller;
mod summons;
mod tags;
mod templates;
mod values;
mod vocabulary;

use std::collections::HashMap;

pub use inputs::{Inputs, entry_formulas};

pub use problem::{At, Problem, Step, brief};
pub use speller::Speller;

use crate::catalog::{Measured, Room};
use crate::definitions::Definitions;
use crate::{AttributeId, Catalog, Id, Kind, TagId};

/// A definition of any kind, by its index in the catalog.
pub type Defined = (Kind, u16);

/// That one definition mentions another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub used: Defined,
    /// `None` for the `[death]` table and for migrations.
    pub user: Option<Defined>,
}

/// A renaming from an imported tag list. One that does not fit is a warning, at
/// `redirects[index]`.
#[derive(Clone, Debug)]
pub struct Redirect {
    pub old: String,
    pub new: String,
}

/// All that compiling finds out.
#[derive(Debug)]
pub struct Compiled<'d> {
    /// Present unless one of the problems is an error.
    pub catalog: Option<Catalog>,
    pub problems: Vec<Problem<'d>>,
    /// Sorted and distinct.
    pub uses: Vec<Use>,
    /// Where each definition was declared. Implied tags are left out.
    pub declared: Vec<(Defined, At<'d>)>,
}

/// Checks and compiles `definitions`, once it has filled in those that have `like`.
pub fn compile<'d>(definitions: &'d mut Definitions, redirects: &'d [Redirect]) -> Compiled<'d> {
    let kinship = definitions.inherit_all();
    // Formulas declare parameters by mentioning them, but every id depends on all the names. So a
    // first pass finds the parameters, and a second compiles with them known.
    let mut compiler = Compiler::new(definitions);
    compiler.run(redirects, Vec::new());
    compiler.check_kinship(&kinship);
    if !compiler.has_errors() && !compiler.new_parameters.is_empty() {
        let parameters = compiler.new_parameters.drain().map(|(_, (_, name))| name).collect();
        compiler = Compiler::new(definitions);
        compiler.run(redirects, parameters);
        compiler.check_kinship(&kinship);
    }
    if !compiler.has_errors() {
        compiler.warn_of_idle_keys();
        compiler.warn_of_misspelt_parameters();
    }
    compiler.drop_inherited_problems(&kinship);
    compiler.uses.sort_unstable();
    compiler.uses.dedup();
    Compiled {
        catalog: (!compiler.has_errors()).then_some(compiler.catalog),
        problems: compiler.problems,
        uses: compiler.uses,
        declared: compiler.declared,
    }
}

struct Compiler<'d> {
    definitions: &'d Definitions,
    /// Filled in as the work goes on.
    catalog: Catalog,
    problems: Vec<Problem<'d>>,
    speller: Speller,
    /// For each kind that has a table of its own, the authored position of each id.
    positions: [Vec<usize>; Kind::COUNT],
    /// The parameters not yet in the catalog, by lower-cased name, with a temporary index.
    new_parameters: HashMap<String, (u16, String)>,
    /// For each attribute, those that its formula, its bounds and live modifiers on it read.
    attribute_reads: Vec<Vec<graph::Edge<At<'d>>>>,
    /// By template. Effects are checked against them before the templates are compiled.
    rooms: Vec<Room>,
    /// Those whose base one of them reads.
    followed_bases: Vec<AttributeId>,
    named: named::NamedFormulas,
    /// The position of each set among the catalog's `tag_sets`.
    tag_sets: HashMap<Vec<TagId>, u32>,
    /// What is checked once all effects are compiled.
    lists: Vec<fan_out::List<'d>>,
    measures: Vec<instances::Measured<'d>>,
    /// The definition being compiled.
    user: Option<Defined>,
    uses: Vec<Use>,
    declared: Vec<(Defined, At<'d>)>,
}

impl<'d> Compiler<'d> {
    fn new(definitions: &'d Definitions) -> Self {
        Self {
            definitions,
            catalog: empty_catalog(),
            problems: Vec::new(),
            speller: Speller::default(),
            positions: Default::default(),
            new_parameters: HashMap::new(),
            attribute_reads: Vec::new(),
            rooms: Vec::new(),
            followed_bases: Vec::new(),
            named: named::NamedFormulas::default(),
            tag_sets: HashMap::from([(Vec::new(), 0)]),
            lists: Vec::new(),
            measures: Vec::new(),
            user: None,
            uses: Vec::new(),
            declared: Vec::new(),
        }
    }

    fn run(&mut self, redirects: &'d [Redirect], parameters: Vec<String>) {
        if self.declare_names(redirects, parameters).is_none() {
            return;
        }
        self.declare_clocks();
        self.compile_curves();
        self.declare_formulas();
        self.compile_attributes();
        self.check_domains();
        self.compile_rooms();
        self.compile_death();
        self.compile_damage_types();
        self.compile_effects();
        self.settle_captures();
        self.order_pausing();
        self.rank_attributes();
        self.compile_abilities();
        self.check_fan_out();
        self.check_instance_rules();
        self.compile_profiles();
        self.compile_templates();
        self.compile_migrations();
        self.compile_secrets();
        self.assign_slots();
        self.catalog.owner_attributes.sort_unstable();
    }

    fn has_errors(&self) -> bool {
        self.problems.iter().any(|problem| problem.is_error)
    }

    fn error(&mut self, at: At<'d>, message: impl Into<String>) -> &mut Problem<'d> {
        let message = message.into();
        let (suggestion, within, first) = (None, None, None);
        self.problems.push_mut(Problem { is_error: true, message, suggestion, at, within, first })
    }

    fn warn(&mut self, at: At<'d>, message: impl Into<String>) -> &mut Problem<'d> {
        let problem = self.error(at, message);
        problem.is_error = false;
        problem
    }

    /// The authored form of a definition, and its place.
    fn authored<I: Id, T>(&self, id: I, entries: &'d [(String, T)]) -> (&'d T, At<'d>) {
        let position = self.positions[I::KIND as usize][id.index()];
        let (name, definition) = &entries[position];
        (definition, At::ROOT.key(declare::section(I::KIND)).entry(position, name))
    }

    /// Compiles every definition of one kind, in the order of their ids.
    fn each<I: Id, T, C>(
        &mut self,
        entries: &'d [(String, T)],
        mut compile: impl FnMut(&mut Self, I, &'d T, At<'d>) -> C,
    ) -> Vec<C> {
        let mut compiled = Vec::new();
        for id in self.catalog.ids::<I>() {
            self.user = Some((I::KIND, id.index() as u16));
            let (definition, at) = self.authored(id, entries);
            compiled.push(compile(self, id, definition, at));
        }
        self.user = None;
        compiled
    }
}

fn empty_catalog() -> Catalog {
    Catalog {
        stamp: 0,
        names: Default::default(),
        teams: Vec::new(),
        tags: Vec::new(),
        attributes: Vec::new(),
        attributes_by_rank: Vec::new(),
        curves: Vec::new(),
        damage_types: Vec::new(),
        effects: Vec::new(),
        abilities: Vec::new(),
        templates: Vec::new(),
        profiles: Vec::new(),
        death: None,
        schema_version: 1,
        migrations: Vec::new(),
        entries: Vec::new(),
        tag_sets: vec![Vec::new()],
        cause_names: Vec::new(),
        reads_hits: false,
        owner_attributes: Vec::new(),
        clocks: Vec::new(),
        held: None,
        measured: Measured::default(),
        secrets: Default::default(),
    }
}
