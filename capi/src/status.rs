//! Status codes. A test keeps the positive ones in step with [`abilium::Code`].

/// What a call returns: `ABILIUM_OK`, a positive refusal by the rules, or a negative error.
///
/// Numbers never change, and later releases may add more.
pub type AbiliumStatus = i32;

/// The call did what was asked.
pub const ABILIUM_OK: AbiliumStatus = 0;

/// A pointer that is needed is null.
pub const ABILIUM_NULL_POINTER: AbiliumStatus = -1;
/// The handle is destroyed, of another kind, or a view or links whose callback has returned.
pub const ABILIUM_STALE_HANDLE: AbiliumStatus = -2;
/// A string is not UTF-8.
pub const ABILIUM_INVALID_UTF8: AbiliumStatus = -3;
/// The buffer is too small. Nothing was written to it, and the count says what is needed.
pub const ABILIUM_SHORT_BUFFER: AbiliumStatus = -4;
/// The call is not allowed inside a callback.
pub const ABILIUM_IN_CALLBACK: AbiliumStatus = -5;
/// A size, a kind, an id or an option is not valid.
pub const ABILIUM_INVALID_ARGUMENT: AbiliumStatus = -6;
/// The catalog does not declare that name.
pub const ABILIUM_UNKNOWN_NAME: AbiliumStatus = -7;
/// The content has errors, or names an extension that is not registered; or the other side's differs.
pub const ABILIUM_INVALID_CONTENT: AbiliumStatus = -8;
/// There is no such thing to read.
pub const ABILIUM_NOT_FOUND: AbiliumStatus = -9;
/// The bytes are damaged, of a later format, or something else altogether.
pub const ABILIUM_INVALID_DATA: AbiliumStatus = -10;
/// The operating system refused something, such as a file or a thread.
pub const ABILIUM_SYSTEM_ERROR: AbiliumStatus = -11;
/// A bug in the library. If the call was changing a runtime, that can only be destroyed.
pub const ABILIUM_PANICKED: AbiliumStatus = -12;
/// The save is of a later version, or of one that nothing migrates; or the other side runs another release.
pub const ABILIUM_WRONG_VERSION: AbiliumStatus = -13;
/// One of the host's sections or migrators gave an error.
pub const ABILIUM_CALLBACK_FAILED: AbiliumStatus = -14;
/// The server had more for the client than it could keep, and has given up on it.
pub const ABILIUM_FELL_BEHIND: AbiliumStatus = -15;

/// The handle is stale, or the runtime is not attached to it.
pub const ABILIUM_INVALID_ENTITY: AbiliumStatus = 1;
/// The target is stale, or is the source without `allow_self`.
pub const ABILIUM_INVALID_TARGET: AbiliumStatus = 2;
/// The entity's template leaves out a fragment that is needed.
pub const ABILIUM_MISSING_FRAGMENT: AbiliumStatus = 3;
/// A number or a formula's result is NaN or infinite.
pub const ABILIUM_NOT_FINITE: AbiliumStatus = 4;
/// The entity still owes timed work from an earlier step.
pub const ABILIUM_BACKLOGGED: AbiliumStatus = 5;
/// The queue, or the table of tickets, has no room.
pub const ABILIUM_QUEUE_FULL: AbiliumStatus = 6;
/// The attribute is derived, or the typed state is immutable.
pub const ABILIUM_READ_ONLY: AbiliumStatus = 7;
/// Too many attributes would carry contributions.
pub const ABILIUM_MODIFIER_CAPACITY: AbiliumStatus = 8;
/// The entity would hold too many tags.
pub const ABILIUM_TAG_CAPACITY: AbiliumStatus = 9;
/// The entity has no loose count of the tag.
pub const ABILIUM_TAG_NOT_HELD: AbiliumStatus = 10;
/// A formula reads a parameter that was not given.
pub const ABILIUM_MISSING_PARAMETER: AbiliumStatus = 11;
/// A tag or an immunity blocks the effect.
pub const ABILIUM_IMMUNE: AbiliumStatus = 12;
/// The entity has no room for another instance.
pub const ABILIUM_EFFECT_CAPACITY: AbiliumStatus = 13;
/// A duration, a period or a step's length is out of range.
pub const ABILIUM_INVALID_DURATION: AbiliumStatus = 14;
/// The instance is at its maximum and refuses more stacks.
pub const ABILIUM_STACK_LIMIT: AbiliumStatus = 15;
/// There is no such instance to remove.
pub const ABILIUM_NOT_ACTIVE: AbiliumStatus = 16;
/// The entity is dead.
pub const ABILIUM_DEAD: AbiliumStatus = 17;
/// The entity has no room for another ability.
pub const ABILIUM_GRANT_CAPACITY: AbiliumStatus = 18;
/// The entity already has the ability.
pub const ABILIUM_ALREADY_GRANTED: AbiliumStatus = 19;
/// The entity does not have the ability.
pub const ABILIUM_NOT_GRANTED: AbiliumStatus = 20;
/// A cast or channel is running.
pub const ABILIUM_BUSY: AbiliumStatus = 21;
/// There is no such cast or channel to stop.
pub const ABILIUM_NOT_BUSY: AbiliumStatus = 22;
/// The ability needs a target.
pub const ABILIUM_TARGET_REQUIRED: AbiliumStatus = 23;
/// The target is too far away.
pub const ABILIUM_OUT_OF_RANGE: AbiliumStatus = 24;
/// The ability does not affect the target's side.
pub const ABILIUM_WRONG_TEAM: AbiliumStatus = 25;
/// One of the host's targeting policies said no.
pub const ABILIUM_POLICY_REFUSED: AbiliumStatus = 26;
/// A required tag is not held.
pub const ABILIUM_MISSING_TAG: AbiliumStatus = 27;
/// A blocking tag is held.
pub const ABILIUM_BLOCKED_BY_TAG: AbiliumStatus = 28;
/// The ability's own cooldown is running.
pub const ABILIUM_ON_COOLDOWN: AbiliumStatus = 29;
/// The ability's cooldown group is running.
pub const ABILIUM_ON_GROUP_COOLDOWN: AbiliumStatus = 30;
/// Too many cooldown groups are running.
pub const ABILIUM_GROUP_CAPACITY: AbiliumStatus = 31;
/// The ability has no charge left.
pub const ABILIUM_NO_CHARGES: AbiliumStatus = 32;
/// One of the ability's `requires` does not hold.
pub const ABILIUM_REQUIREMENT_NOT_MET: AbiliumStatus = 33;
/// One of the host's conditions said no.
pub const ABILIUM_CONDITION_REFUSED: AbiliumStatus = 34;
/// A cost cannot be paid.
pub const ABILIUM_CANNOT_AFFORD: AbiliumStatus = 35;
/// The host's execution plan failed or is not valid.
pub const ABILIUM_PLAN_FAILED: AbiliumStatus = 36;
/// The id belongs to another catalog.
pub const ABILIUM_FOREIGN_ID: AbiliumStatus = 37;
/// Too many parameters were given.
pub const ABILIUM_PARAMETER_CAPACITY: AbiliumStatus = 38;
/// The chain of reactions has grown too long.
pub const ABILIUM_CHAIN_LIMIT: AbiliumStatus = 39;
/// Another entity has that stable id.
pub const ABILIUM_DUPLICATE_ID: AbiliumStatus = 40;
/// The runtime is already attached to the entity.
pub const ABILIUM_ALREADY_ATTACHED: AbiliumStatus = 41;
/// The save is of another world: its `world_name` is not this runtime's. Or the handle is of another runtime.
pub const ABILIUM_WRONG_WORLD: AbiliumStatus = 42;
/// Only the dead can be revived.
pub const ABILIUM_NOT_DEAD: AbiliumStatus = 43;
/// The content has no `[death]`, so there is no health to act on.
pub const ABILIUM_NO_HEALTH: AbiliumStatus = 44;
/// The command's ticket was cancelled before it ran.
pub const ABILIUM_WITHDRAWN: AbiliumStatus = 45;
/// The entity's profile has no such typed state.
pub const ABILIUM_UNKNOWN_STATE: AbiliumStatus = 46;
/// The value is not of the typed state's type.
pub const ABILIUM_WRONG_TYPE: AbiliumStatus = 47;
/// The value is outside the bounds that are allowed.
pub const ABILIUM_OUT_OF_BOUNDS: AbiliumStatus = 48;
/// The snapshot does not fit the entity or the content.
pub const ABILIUM_RESTORE_FAILED: AbiliumStatus = 49;
/// The entity is one-shot, so it is never reset.
pub const ABILIUM_NOT_RESETTABLE: AbiliumStatus = 50;
/// One of the host's extensions panicked.
pub const ABILIUM_EXTENSION_PANICKED: AbiliumStatus = 51;
/// No target provider is registered under that name.
pub const ABILIUM_UNKNOWN_PROVIDER: AbiliumStatus = 52;
/// There is no such ticket, or it has been evicted or forgotten.
pub const ABILIUM_UNKNOWN_TICKET: AbiliumStatus = 53;
/// The placed entity has been destroyed, and does not come back.
pub const ABILIUM_DESTROYED: AbiliumStatus = 54;
/// The checkpoint belongs to another runtime.
pub const ABILIUM_FOREIGN_CHECKPOINT: AbiliumStatus = 55;

/// The names of the errors, from -1 down.
pub(crate) const ERROR_NAMES: &[&str] = &[
    "null_pointer",
    "stale_handle",
    "invalid_utf8",
    "short_buffer",
    "in_callback",
    "invalid_argument",
    "unknown_name",
    "invalid_content",
    "not_found",
    "invalid_data",
    "system_error",
    "panicked",
    "wrong_version",
    "callback_failed",
    "fell_behind",
];
