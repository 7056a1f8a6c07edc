//! Reading and editing a saved entity's host sections in a migrator.

use std::cell::RefCell;
use std::ffi::{c_char, c_void};

use abilium::SavedEntity;

use crate::failure::{Failure, Fallible, call};
use crate::pointers::{OutList, bytes, text};
use crate::scope::{self, Loan};
use crate::status::*;
use crate::strings::Strings;
use crate::types::AbiliumRuntime;

/// The host sections of the record that a migrator is handed. It is valid on that thread until the
/// migrator returns.
pub type AbiliumSavedSections = u64;

/// A saved entity's data in one host section.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumSavedSection {
    /// The section's name, which is valid until the migrator returns.
    pub name: *const c_char,
    /// The bytes, which are valid until then too, unless this section is set or removed.
    pub data: *const c_void,
    /// How many there are.
    pub data_size: usize,
    /// Their version.
    pub version: u32,
}

/// What a migrator's handle stands for. The trait hides the borrow, whose lifetime a loan cannot name.
pub(crate) trait Migrant {
    fn edit(&self, body: &mut dyn FnMut(&mut SavedEntity, &Strings));
}

impl Migrant for (RefCell<&mut SavedEntity>, Strings) {
    fn edit(&self, body: &mut dyn FnMut(&mut SavedEntity, &Strings)) {
        body(&mut self.0.borrow_mut(), &self.1);
    }
}

/// Runs a migrator of `runtime` with a handle to the entity's sections.
pub(crate) fn lend<T>(
    runtime: AbiliumRuntime,
    entity: &mut SavedEntity,
    callback: impl FnOnce(AbiliumSavedSections) -> T,
) -> T {
    scope::run(runtime, Loan::Saved(&(RefCell::new(entity), Strings::default())), callback)
}

fn edit(
    sections: AbiliumSavedSections,
    mut body: impl FnMut(&mut SavedEntity, &Strings),
) -> Fallible {
    scope::with_loan(sections, |loan| {
        let Loan::Saved(migrant) = loan else {
            let message = format!("{sections:#x} is not the sections of a migrator on this thread");
            return Err(Failure::new(ABILIUM_STALE_HANDLE, message));
        };
        migrant.edit(&mut body);
        Ok(())
    })
}

/// In a migrator: the sections in which the entity has data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_saved_sections_list(
    sections: AbiliumSavedSections,
    out: *mut AbiliumSavedSection,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    call(|| {
        let (out, mut all) = (OutList::sized(out, size, capacity, count)?, Vec::new());
        edit(sections, |entity, strings| {
            all.extend(entity.sections().map(|(name, it)| AbiliumSavedSection {
                name: strings.keep(name),
                data: it.bytes.as_ptr().cast(),
                data_size: it.bytes.len(),
                version: it.version,
            }));
        })?;
        out.give(all)
    })
}

/// In a migrator: gives the entity data in a section, in place of any that it had there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_saved_sections_set(
    sections: AbiliumSavedSections,
    name: *const c_char,
    version: u32,
    data: *const c_void,
    data_size: usize,
) -> AbiliumStatus {
    call(|| {
        // Copied first, since they may be the very bytes that they replace.
        let (name, mut data) = (text(name, "name")?, bytes(data, data_size, "data")?.to_vec());
        edit(sections, |entity, _| entity.set_section(name, version, std::mem::take(&mut data)))
    })
}

/// In a migrator: makes a section absent, so that its `restore` is not called for the entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_saved_sections_remove(
    sections: AbiliumSavedSections,
    name: *const c_char,
) -> AbiliumStatus {
    call(|| {
        let name = text(name, "name")?;
        edit(sections, |entity, _| entity.remove_section(name))
    })
}
