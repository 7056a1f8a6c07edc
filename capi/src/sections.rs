//! The host's part in world saves: its own data, its migrations and its hooks.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use abilium::hecs::{Entity, World};
use abilium::{HostSection, Links, Region, RuntimeBuilder, SavedEntity, SectionData};

use crate::failure::Fallible;
use crate::flag::Flag;
use crate::links::{AbiliumLinks, lend};
use crate::migrating::{self, AbiliumSavedSections};
use crate::pointers::{User, bytes, definitions, null, text};
use crate::regions::{AbiliumRegion, AbiliumSaveMode, MODES};
use crate::scope::{self, Loan};
use crate::strings::c_string;
use crate::types::*;

/// Points `data` at an entity's bytes, which are copied as soon as this returns, or leaves it null if
/// there are none. Returns null, or a message that stops the save.
pub type AbiliumSaveFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        links: AbiliumLinks,
        entity: AbiliumEntity,
        data: *mut *const c_void,
        size: *mut usize,
    ) -> *const c_char,
>;
/// Returns null if saved bytes can be restored, or a message that fails the entity's record.
pub type AbiliumCheckFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        version: u32,
        data: *const c_void,
        size: usize,
    ) -> *const c_char,
>;
/// Gives an entity the bytes that were saved with it. Null `data` says that it had none.
pub type AbiliumRestoreFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        links: AbiliumLinks,
        entity: AbiliumEntity,
        version: u32,
        data: *const c_void,
        size: usize,
    ),
>;
/// Takes a saved entity from game version `from` to the next. Returns null, or a message that refuses the load.
pub type AbiliumMigrateFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        from: u32,
        saved: *mut AbiliumSavedEntity,
    ) -> *const c_char,
>;
/// Told of one entity.
pub type AbiliumEntityFn =
    Option<unsafe extern "C" fn(user: *mut c_void, links: AbiliumLinks, entity: AbiliumEntity)>;

/// Data of the host's that is saved with each entity. Refer to other entities in it by stable id,
/// with `abilium_links_id` and `abilium_links_resolve`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumHostSection {
    /// The size of this struct.
    pub size: usize,
    /// Its name in saves.
    pub name: *const c_char,
    /// The version of what `save` gives.
    pub version: u32,
    /// Gives an entity's data.
    pub save: AbiliumSaveFn,
    /// Accepts saved data, or null to accept only `version`.
    pub check: AbiliumCheckFn,
    /// Takes data that has been accepted, once every entity of the load exists.
    pub restore: AbiliumRestoreFn,
    /// Handed to the three. It must outlive the runtime.
    pub user: *mut c_void,
}

/// One record of an old save. A migrator may change the fields from `region` to `is_discarded`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumSavedEntity {
    /// The size of this struct in the library.
    pub size: usize,
    /// Its stable id.
    pub id: AbiliumStableId,
    /// Its mode.
    pub mode: AbiliumSaveMode,
    /// Whether it was in the world, rather than unloaded.
    pub was_loaded: Flag,
    /// Its region.
    pub region: AbiliumRegion,
    /// The name of its template. A new one is copied as soon as the migrator returns.
    pub template_name: *const c_char,
    /// Where it stood.
    pub position: AbiliumPosition,
    /// Set it to leave the entity out.
    pub is_discarded: Flag,
    /// Its host sections, for the `abilium_saved_sections_*` calls.
    pub sections: AbiliumSavedSections,
}

/// How a runtime's world is saved. These callbacks get no view, and may not use the runtime.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumSaving {
    /// The size of this struct.
    pub size: usize,
    /// Names the world in its saves, so that another world's are refused, or null.
    pub world_name: *const c_char,
    /// The game's own version of its saves. A later one is refused.
    pub game_version: u32,
    /// The oldest version that `migrate` takes. It is called for each from there up to `game_version`,
    /// and for no more than the last 65,536.
    pub oldest_version: u32,
    /// Migrates saves of earlier game versions, or null.
    pub migrate: AbiliumMigrateFn,
    /// Called for each entity that a saved record is for, before its sections' `restore`, or null.
    pub before_restore: AbiliumEntityFn,
    /// Called for each of those once all the entities and sections are in place, or null.
    pub after_restore: AbiliumEntityFn,
    /// Handed to the three. It must outlive the runtime.
    pub user: *mut c_void,
    /// The host's own data, restored in this order.
    pub sections: *const AbiliumHostSection,
    /// How many there are.
    pub section_count: usize,
    /// Has loads create entities with the host's ids too, for a game with no levels to spawn them from.
    pub recreates_placed: Flag,
}

/// The most game versions that one migrator spans.
const MIGRATIONS: u32 = 65_536;

/// What a callback means by null or a message.
unsafe fn verdict(message: *const c_char) -> Result<(), String> {
    if message.is_null() { Ok(()) } else { Err(CStr::from_ptr(message).to_string_lossy().into()) }
}

#[derive(Clone, Copy)]
struct Host {
    runtime: AbiliumRuntime,
    user: User,
}

impl Host {
    /// Calls a callback that returns null or a message.
    unsafe fn ask(self, callback: impl FnOnce(*mut c_void) -> *const c_char) -> Result<(), String> {
        verdict(scope::run(self.runtime, Loan::Nothing, |_| callback(self.user.0)))
    }

    unsafe fn migrate(
        self,
        migrate: AbiliumMigrateFn,
        from: u32,
        entity: &mut SavedEntity,
    ) -> Result<(), String> {
        let template = c_string(entity.template());
        let mut saved = AbiliumSavedEntity {
            size: size_of::<AbiliumSavedEntity>(),
            id: entity.id().to_bits(),
            mode: number_of(MODES, entity.mode()),
            was_loaded: entity.was_loaded().into(),
            region: entity.region().to_bits(),
            template_name: template.as_ptr(),
            position: entity.position().into(),
            is_discarded: false.into(),
            sections: 0,
        };
        let name = migrating::lend(self.runtime, entity, |sections| {
            saved.sections = sections;
            verdict(migrate.map_or(ptr::null(), |migrate| migrate(self.user.0, from, &mut saved)))?;
            // Copied here, since it may be the name of a section, which goes with the loan.
            let is_new = saved.template_name != template.as_ptr() && !saved.is_discarded.is_set();
            let name = is_new.then(|| text(saved.template_name, "").map(str::to_owned));
            name.transpose().map_err(|_| "the template's name is not text".to_owned())
        })?;
        if saved.is_discarded.is_set() {
            entity.discard();
            return Ok(());
        }
        if let Some(name) = name {
            entity.set_template(&name);
        }
        if saved.region != entity.region().to_bits() {
            entity.set_region(Region::from_bits(saved.region));
        }
        if entity.position() != saved.position.into() {
            entity.set_position(saved.position.into()).map_err(|refusal| refusal.to_string())?;
        }
        Ok(())
    }
}

struct Section {
    host: Host,
    version: u32,
    save: AbiliumSaveFn,
    check: AbiliumCheckFn,
    restore: AbiliumRestoreFn,
}

impl HostSection for Section {
    fn version(&self) -> u32 {
        self.version
    }

    fn save(
        &self,
        world: &World,
        entity: Entity,
        links: &mut Links<'_>,
    ) -> Result<Option<Vec<u8>>, String> {
        let (Some(save), mut data, mut size) = (self.save, ptr::null(), 0) else { return Ok(None) };
        // SAFETY: the host registered the function, which gives `size` bytes at `data`.
        unsafe {
            let (user, entity) = (self.host.user.0, entity_bits(entity));
            verdict(lend(self.host.runtime, (world, links), |links| {
                save(user, links, entity, &mut data, &mut size)
            }))?;
            let saved = bytes(data, size, "").map_err(|_| "it gave a size without data")?;
            Ok((!data.is_null()).then(|| saved.to_vec()))
        }
    }

    fn check(&self, SectionData { version, bytes, .. }: SectionData<'_>) -> Result<(), String> {
        match self.check {
            // SAFETY: the host registered the function.
            Some(check) => unsafe {
                self.host.ask(|user| check(user, version, bytes.as_ptr().cast(), bytes.len()))
            },
            None if version == self.version => Ok(()),
            None => Err(format!("nothing reads version {version}")),
        }
    }

    fn restore(
        &self,
        world: &mut World,
        entity: Entity,
        saved: Option<SectionData<'_>>,
        links: &mut Links<'_>,
    ) {
        let Some(restore) = self.restore else { return };
        let (version, data, size) = saved.map_or((0, ptr::null(), 0), |it| {
            (it.version, it.bytes.as_ptr().cast(), it.bytes.len())
        });
        let Host { runtime, user } = self.host;
        lend(runtime, (world, links), |links| {
            // SAFETY: the host registered the function.
            unsafe { restore(user.pointer(), links, entity_bits(entity), version, data, size) }
        });
    }
}

impl AbiliumSaving {
    pub(crate) unsafe fn register(
        &self,
        builder: RuntimeBuilder,
        runtime: AbiliumRuntime,
    ) -> Fallible<RuntimeBuilder> {
        let mut builder = self.register_migrator(builder.game_version(self.game_version), runtime);
        if !self.world_name.is_null() {
            builder = builder.world_name(text(self.world_name, "world_name")?);
        }
        if self.recreates_placed.is_set() {
            builder = builder.recreate_placed();
        }
        for def in definitions(self.sections, self.section_count, "sections")? {
            let AbiliumHostSection { name, version, save, check, restore, user, .. } = def?;
            save.ok_or_else(|| null("save"))?;
            restore.ok_or_else(|| null("restore"))?;
            let host = Host { runtime, user: User(user) };
            let section = Section { host, version, save, check, restore };
            builder = builder.section(text(name, "name")?, section);
        }
        Ok(self.register_hooks(builder, runtime))
    }

    unsafe fn register_migrator(
        &self,
        mut builder: RuntimeBuilder,
        runtime: AbiliumRuntime,
    ) -> RuntimeBuilder {
        let (host, migrate) = (Host { runtime, user: User(self.user) }, self.migrate);
        if migrate.is_some() {
            let oldest = self.oldest_version.max(self.game_version.saturating_sub(MIGRATIONS));
            for from in oldest..self.game_version {
                builder = builder.migrator(from, move |entity| host.migrate(migrate, from, entity));
            }
        }
        builder
    }

    unsafe fn register_hooks(
        &self,
        mut builder: RuntimeBuilder,
        runtime: AbiliumRuntime,
    ) -> RuntimeBuilder {
        let user = User(self.user);
        let wrap = |hook: AbiliumEntityFn| {
            let hook = hook?;
            Some(move |world: &mut World, entity, links: &mut Links<'_>| {
                lend(runtime, (world, links), |links| {
                    hook(user.pointer(), links, entity_bits(entity))
                })
            })
        };
        if let Some(hook) = wrap(self.before_restore) {
            builder = builder.before_restore(hook);
        }
        if let Some(hook) = wrap(self.after_restore) {
            builder = builder.after_restore(hook);
        }
        builder
    }
}
