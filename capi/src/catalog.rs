//! Loading content, and turning names into ids and back.

use std::ffi::{c_char, c_void};
use std::{io, ptr};

use abilium::{
    AbilityId, AttributeId, Catalog, ContentError, CurveId, DamageTypeId, EffectId, ExtensionId,
    GroupId, Id, Meta, ParameterId, ProfileId, TagId, TemplateId, UnknownName,
};

use crate::content::Content;
use crate::diagnostics::{AbiliumDiagnostics, Report};
use crate::failure::{Failure, Fallible, call};
use crate::flag::Flag;
use crate::handles::Handles;
use crate::pointers::{Out, OutList, bytes, definition, null, text, utf8};
use crate::status::*;
use crate::strings::c_string;
use crate::types::{AbiliumCatalog, AbiliumId, choose};

/// A kind of definition: one of `ABILIUM_KIND_*`.
pub type AbiliumKind = u32;
/// Attributes.
pub const ABILIUM_KIND_ATTRIBUTE: AbiliumKind = 0;
/// Tags, which also name typed states.
pub const ABILIUM_KIND_TAG: AbiliumKind = 1;
/// Curves.
pub const ABILIUM_KIND_CURVE: AbiliumKind = 2;
/// Damage types.
pub const ABILIUM_KIND_DAMAGE_TYPE: AbiliumKind = 3;
/// Effects.
pub const ABILIUM_KIND_EFFECT: AbiliumKind = 4;
/// Abilities.
pub const ABILIUM_KIND_ABILITY: AbiliumKind = 5;
/// Cooldown groups.
pub const ABILIUM_KIND_GROUP: AbiliumKind = 6;
/// Templates.
pub const ABILIUM_KIND_TEMPLATE: AbiliumKind = 7;
/// Parameters.
pub const ABILIUM_KIND_PARAMETER: AbiliumKind = 8;
/// Profiles of typed states.
pub const ABILIUM_KIND_PROFILE: AbiliumKind = 9;
/// The policies, conditions and plans that the content names.
pub const ABILIUM_KIND_EXTENSION: AbiliumKind = 10;

/// Supplies one file of a pack, or returns false if there is none. The bytes must stay valid until
/// the next call of this function, or the end of the load.
pub type AbiliumReadFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        path: *const c_char,
        data: *mut *const c_void,
        size: *mut usize,
    ) -> Flag,
>;

/// Where content comes from. Set either `path` or `toml`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumCatalogDef {
    /// The size of this struct.
    pub size: usize,
    /// A TOML file, or a folder of them.
    pub path: *const c_char,
    /// TOML text, which cannot name other files.
    pub toml: *const c_char,
    /// The length of `toml`, or 0 if it ends with a NUL.
    pub toml_size: usize,
    /// Reads the file `path`, and all that it names, in place of the disk.
    pub read: AbiliumReadFn,
    /// Handed to `read`.
    pub user: *mut c_void,
}

pub(crate) static CATALOGS: Handles<Content> = Handles::new("catalog");

/// The catalog's generic lookups, for one kind.
#[derive(Clone, Copy)]
struct Lookups {
    id: fn(&Catalog, &str) -> Result<AbiliumId, UnknownName>,
    ids: fn(&Catalog) -> Vec<AbiliumId>,
    describe: fn(&Catalog, AbiliumId) -> Option<Described<'_>>,
}

pub(crate) struct Described<'c> {
    pub current: AbiliumId,
    pub name: &'c str,
    pub meta: Option<&'c Meta>,
}

const fn lookups<I: Id>() -> Lookups {
    Lookups {
        id: |catalog, name| catalog.id::<I>(name).map(Id::to_bits),
        ids: |catalog| catalog.ids::<I>().map(Id::to_bits).collect(),
        describe: |catalog, bits| {
            let id = catalog.current(I::from_bits(bits)?)?;
            Some(Described {
                current: id.to_bits(),
                name: catalog.name(id)?,
                meta: catalog.meta(id),
            })
        },
    }
}

const KINDS: &[Lookups] = &[
    lookups::<AttributeId>(),
    lookups::<TagId>(),
    lookups::<CurveId>(),
    lookups::<DamageTypeId>(),
    lookups::<EffectId>(),
    lookups::<AbilityId>(),
    lookups::<GroupId>(),
    lookups::<TemplateId>(),
    lookups::<ParameterId>(),
    lookups::<ProfileId>(),
    lookups::<ExtensionId>(),
];

pub(crate) fn describe(catalog: &Catalog, id: AbiliumId) -> Fallible<Described<'_>> {
    Ok(KINDS
        .iter()
        .find_map(|kind| (kind.describe)(catalog, id))
        .ok_or(abilium::Code::ForeignId)?)
}

pub(crate) fn consult(
    catalog: AbiliumCatalog,
    body: impl FnOnce(&Content) -> Fallible,
) -> AbiliumStatus {
    call(|| body(&*CATALOGS.get(catalog)?))
}

impl AbiliumCatalogDef {
    unsafe fn load(&self) -> Fallible<Result<Catalog, ContentError>> {
        Ok(match (self.path.is_null(), self.toml.is_null(), self.read) {
            (true, true, _) => return Err(null("path")),
            (true, false, None) if self.toml_size == 0 => {
                Catalog::from_toml(text(self.toml, "toml")?)
            }
            (true, false, None) => {
                Catalog::from_toml(utf8(bytes(self.toml.cast(), self.toml_size, "toml")?, "toml")?)
            }
            (false, true, None) => Catalog::load(text(self.path, "path")?),
            (false, true, Some(read)) => Catalog::load_with(text(self.path, "path")?, |path| {
                let (mut data, mut size) = (ptr::null(), 0);
                if !read(self.user, c_string(path).as_ptr(), &mut data, &mut size).is_set() {
                    return Err(io::ErrorKind::NotFound.into());
                }
                let file = bytes(data, size, "data").map(<[u8]>::to_vec);
                file.map_err(|_| io::Error::other("the reader gave no data"))
            }),
            (_, false, _) => {
                return Err(Failure::invalid("`toml` goes with neither `path` nor `read`"));
            }
        })
    }
}

/// Checks and compiles content. On `ABILIUM_INVALID_CONTENT`, `abilium_last_error` has every error.
///
/// `diagnostics` may be null. Otherwise it gets the errors and warnings as data, whether or not the
/// content loads, and the caller destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_create(
    def: *const AbiliumCatalogDef,
    out: *mut AbiliumCatalog,
    diagnostics: *mut AbiliumDiagnostics,
) -> AbiliumStatus {
    call(|| {
        let diagnostics = Out::optional(diagnostics).cleared();
        let out = Out::required(out, "out")?.cleared();
        let loaded = definition(def, "def")?.load()?;
        if diagnostics.is_wanted() {
            let found = loaded.as_ref().map_or_else(ContentError::diagnostics, Catalog::warnings);
            diagnostics.put(Report::register(found));
        }
        let catalog = loaded.map_err(|error| Failure::new(ABILIUM_INVALID_CONTENT, error))?;
        out.give(CATALOGS.add(Content::new(catalog)))
    })
}

/// Frees a catalog and the strings that came from it. Its runtimes go on working.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_catalog_destroy(catalog: AbiliumCatalog) -> AbiliumStatus {
    call(|| CATALOGS.destroy(catalog))
}

/// The id of a name, regardless of ASCII case. Look each name up once and keep the id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_id(
    catalog: AbiliumCatalog,
    kind: AbiliumKind,
    name: *const c_char,
    out: *mut AbiliumId,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    consult(catalog, |content| {
        let out = out?;
        let id = (choose(KINDS, kind, "kind")?.id)(&content.catalog, text(name, "name")?);
        out.give(id.map_err(|unknown| Failure::new(ABILIUM_UNKNOWN_NAME, unknown))?)
    })
}

/// Every id of one kind, in the order of their names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_ids(
    catalog: AbiliumCatalog,
    kind: AbiliumKind,
    out: *mut AbiliumId,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    consult(catalog, |content| out?.give((choose(KINDS, kind, "kind")?.ids)(&content.catalog)))
}

/// The declared name of an id of any kind. The catalog owns the string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_name(
    catalog: AbiliumCatalog,
    id: AbiliumId,
    out: *mut *const c_char,
) -> AbiliumStatus {
    consult(catalog, |content| {
        Out::required(out, "out")?.give(content.strings.keep(describe(&content.catalog, id)?.name))
    })
}

/// The id by which a catalog from `abilium_runtime_catalog` knows one from before a patch, or
/// `ABILIUM_FOREIGN_ID` if its name has gone. Renew an id that you keep before comparing it with a new one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_catalog_current_id(
    catalog: AbiliumCatalog,
    id: AbiliumId,
    out: *mut AbiliumId,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    consult(catalog, |content| out?.give(describe(&content.catalog, id)?.current))
}
