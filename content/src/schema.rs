//! The JSON Schema of a content file, made from the same lists of keys that the loader reads.

use abilium_core::catalog::Domain;
use abilium_core::definitions::*;
use abilium_core::keys::{Entries, Fields, Items, Keyed, Keyword, Visitor};
use abilium_core::{Affects, Meta};
use serde_json::{Map, Value as Json, json};

use crate::fields::{keywords, plain_tables};

/// The schemas of the tables, by name.
type Tables = Map<String, Json>;

/// The JSON Schema (draft 7) of a content file.
pub fn schema() -> String {
    let mut tables = Tables::new();
    let mut root = object::<Definitions>(&mut tables);
    let paths = |about: &str| json!({ "type": "array", "items": { "type": "string" }, "description": about });
    let keys = &mut root["properties"];
    keys["include"] = paths("Other content files, relative to this one. Each is read once.");
    keys["tag_files"] =
        paths("Unreal tag lists: `.ini`, or `.csv` or `.json` with a `Tag` column.");
    let options = json!({
        "type": "object",
        "required": ["path"],
        "additionalProperties": false,
        "properties": {
            "path": { "type": "string", "description": "The file, relative to this one." },
            "prefix": { "type": "string", "description": "Goes before each row's name, with a dot." },
            "step": { "type": "boolean", "description": "Each value holds until the next level." },
        },
    });
    keys["curve_files"] =
        paths("Unreal curve tables in CSV or JSON: a name, then a value for each level.");
    keys["curve_files"]["items"] = json!({ "anyOf": [{ "type": "string" }, options] });
    keys["intended"] = paths(
        "Definitions that `abilium check` should not warn of, such as those that only the host uses.",
    );
    keys["library"] = json!({
        "type": "boolean",
        "description": "This file is shared between packs, so not all of its definitions need be used.",
    });
    keys["scenarios"] = json!({
        "type": "object",
        "additionalProperties": { "type": "string" },
        "description": "Scripts for `abilium test`, by name. A game's loader ignores them.",
    });
    // A trigger that only consumes a stack has nothing to apply.
    tables["Trigger"]["required"] = json!(["on"]);
    tables["Trigger"]["anyOf"] = json!([{ "required": ["apply"] }, { "required": ["consume"] }]);
    root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    root["title"] = "Abilium content".into();
    root["definitions"] = tables.into();
    format!("{root:#}")
}

trait Schema {
    fn schema(tables: &mut Tables) -> Json;
}

struct Properties<'t> {
    properties: Map<String, Json>,
    tables: &'t mut Tables,
}

impl<T: Schema> Visitor<T> for Properties<'_> {
    fn field(&mut self, key: &'static str, doc: &'static str, _: &mut T) {
        let mut schema = T::schema(self.tables);
        // Draft 7 ignores whatever is beside a reference.
        if schema.get("$ref").is_some() {
            schema = json!({ "allOf": [schema] });
        }
        schema["description"] = doc.trim().into();
        self.properties.insert(key.to_owned(), schema);
    }
}

fn object<T: Keyed + for<'t> Fields<Properties<'t>>>(tables: &mut Tables) -> Json {
    let mut visitor = Properties { properties: Map::new(), tables };
    T::blank().visit(&mut visitor);
    let mut schema = json!({ "type": "object", "properties": visitor.properties, "additionalProperties": false });
    if !T::REQUIRED.is_empty() {
        schema["required"] = T::REQUIRED.into();
    }
    schema
}

fn reference<T: Keyed + for<'t> Fields<Properties<'t>>>(tables: &mut Tables) -> Json {
    if !tables.contains_key(T::NAME) {
        // Entered first, because an effect holds an effect as its pulse.
        tables.insert(T::NAME.to_owned(), Json::Null);
        let schema = object::<T>(tables);
        tables.insert(T::NAME.to_owned(), schema);
    }
    json!({ "$ref": format!("#/definitions/{}", T::NAME) })
}

macro_rules! schemas {
    (|$tables:ident| $($type:ty => $schema:expr,)*) => {$(
        impl Schema for $type {
            fn schema(#[allow(unused_variables)] $tables: &mut Tables) -> Json {
                $schema
            }
        }
    )*};
}

macro_rules! table_schemas {
    ($($table:ty),*) => { schemas!(|tables| $($table => reference::<Self>(tables),)*); };
}

macro_rules! keyword_schemas {
    ($($keyword:ty),*) => { schemas!(|tables| $($keyword => words::<Self>(),)*); };
}

fn words<K: Keyword>() -> Json {
    json!({ "enum": K::WORDS.iter().map(|(word, _)| *word).collect::<Vec<_>>() })
}

plain_tables!(table_schemas);
keywords!(keyword_schemas);

schemas! { |tables|
    String => json!({ "type": "string" }),
    bool => json!({ "type": "boolean" }),
    Meta => json!({}),
    // Editors turn `inf` into null, which JSON has no number for.
    Value => json!({ "type": ["number", "string", "boolean", "null"] }),
    (f64, f64) => json!({ "type": "array", "items": { "type": "number" }, "minItems": 2, "maxItems": 2 }),
    Tag => json!({ "anyOf": [String::schema(tables), reference::<Self>(tables)] }),
    Listed => json!({ "anyOf": [String::schema(tables), reference::<Self>(tables)] }),
    Pulse => json!({ "anyOf": [String::schema(tables), reference::<Effect>(tables)] }),
    Curve => json!({ "anyOf": [Items::<(f64, f64)>::schema(tables), reference::<Self>(tables)] }),
    NamedFormula => json!({ "anyOf": [Value::schema(tables), reference::<Self>(tables)] }),
    DamageAmount => json!({ "anyOf": [Value::schema(tables), Items::<DamagePart>::schema(tables)] }),
    EffectList => json!({ "anyOf": [Listed::schema(tables), Items::<Listed>::schema(tables)] }),
    Liveness => json!({ "enum": [true, false, "all"] }),
    NewAttribute => json!({ "anyOf": [Value::schema(tables), reference::<Self>(tables)] }),
}

impl<T: Schema> Schema for Option<T> {
    fn schema(tables: &mut Tables) -> Json {
        T::schema(tables)
    }
}

impl<T: Schema> Schema for Items<T> {
    fn schema(tables: &mut Tables) -> Json {
        json!({ "type": "array", "items": T::schema(tables) })
    }
}

impl<T: Schema> Schema for Entries<T> {
    fn schema(tables: &mut Tables) -> Json {
        json!({ "type": "object", "additionalProperties": T::schema(tables) })
    }
}
