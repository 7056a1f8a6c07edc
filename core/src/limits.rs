//! Every capacity, in one place. Where `room` can raise one, this is its default.

/// Attributes in the vital domain.
pub const VITALS: usize = 16;
/// Attributes in the combat domain.
pub const COMBAT: usize = 32;
/// Attributes in the support domain.
pub const SUPPORT: usize = 32;
/// Attributes that `room` can give one domain.
pub const MOST_IN_A_DOMAIN: usize = 256;
/// Attributes in all domains, with the most room.
pub const ATTRIBUTES: usize = 3 * MOST_IN_A_DOMAIN;
/// Distinct tags on one entity.
pub const TAGS: usize = 32;
/// Abilities granted to one entity.
pub const GRANTS: usize = 16;
/// Cooldown groups running on one entity.
pub const GROUPS: usize = 8;
/// Regeneration rules of one template.
pub const REGEN_RULES: usize = 8;
/// Persistent effect instances on one entity.
pub const INSTANCES: usize = 16;
/// Attributes of one entity that carry contributions.
pub const MODIFIED_ATTRIBUTES: usize = 24;
/// Modifiers of one effect.
pub const MODIFIERS: usize = 16;
/// Parameters of one activation or application.
pub const PARAMETERS: usize = 64;
/// Values that one instance or payload captures.
pub const CAPTURES: usize = 32;
/// Triggers of one effect, and its intercepts.
pub const TRIGGERS: usize = 4;
/// `let` values of one effect.
pub const LETS: usize = 8;
/// Entries of one `then`, `apply`, `on_expire`, `on_end`, `instances` or `tick`, parts of one hit, and
/// arguments of a named formula.
pub const ENTRIES: usize = 8;
/// Levels of `then` below one effect.
pub const THEN_DEPTH: usize = 16;
/// Distinct names that the formulas of one pack read after `cause.`.
pub const CAUSE_NAMES: usize = 256;
/// Effects that entries apply in one transaction.
pub const APPLICATIONS: u32 = 1 << 20;
/// Stacks of one instance, if each has its own deadline.
pub const SEPARATE_STACKS: u16 = 1024;
/// Values and bytes of text that `like`, or the calls of named formulas, copy in one pack.
pub const COPIED: usize = 1 << 24;
/// Bytes of named formulas that one formula calls, directly or not.
pub const CALLED_BYTES: usize = 1 << 16;
/// Effects in one list of an ability or of a plan.
pub const LISTED_EFFECTS: usize = 32;
/// Recipients of one area, aura or target list.
pub const RECIPIENTS: usize = 256;
/// Entities that one application summons.
pub const SUMMONS: u16 = 64;
/// Living summons of summons that go back to one entity.
pub const DESCENDANTS: usize = 4096;
/// Lines of one tooltip.
pub const TOOLTIP_LINES: usize = 256;
/// Typed states in one profile.
pub const STATES: usize = 256;
/// Instants, or channel pulses, that one entity works through in a step, unless the host says otherwise.
pub const INSTANTS: u32 = 4096;
/// How far reactions set off further reactions.
pub const CHAIN_DEPTH: u8 = 8;
/// Reactions in one chain beyond its first ones.
pub const CHAIN_LENGTH: u32 = 4096;
/// Reactions that those of one chain set off, after which they set off no more.
pub const CHAIN_QUEUE: usize = 1 << 18;
/// Explanations that one operation or phase of a step records.
pub const EXPLANATIONS: usize = 1 << 18;
/// Definitions of each kind.
pub const DEFINITIONS: usize = 65_535;
/// Bytes in a name.
pub const NAME_BYTES: usize = 255;
/// Levels of nesting in a formula, and of includes.
pub const NESTING: usize = 64;

/// Reactions after which an entity's timed work waits for the next step, among so many entities.
pub fn reactions_in_timed_work(entities: usize) -> usize {
    ((1 << 17) / entities.max(1)).max(64)
}
