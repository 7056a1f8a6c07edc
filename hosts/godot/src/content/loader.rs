//! Has Godot load `.toml` files as content.

use std::cell::RefCell;

use godot::classes::{FileAccess, IResourceFormatLoader, ResourceLoader};
use godot::prelude::*;

use super::AbiliumContent;

pub const TYPE: &str = "AbiliumContent";

thread_local! {
    static LOADER: RefCell<Option<Gd<AbiliumContentLoader>>> = const { RefCell::new(None) };
}

pub fn register() {
    let loader = AbiliumContentLoader::new_gd();
    ResourceLoader::singleton().add_resource_format_loader(&loader);
    LOADER.set(Some(loader));
}

pub fn unregister() {
    if let Some(loader) = LOADER.take() {
        ResourceLoader::singleton().remove_resource_format_loader(&loader);
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = ResourceFormatLoader)]
struct AbiliumContentLoader;

#[godot_api]
impl IResourceFormatLoader for AbiliumContentLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        [GString::from("toml")].into()
    }

    fn handles_type(&self, type_name: StringName) -> bool {
        type_name == TYPE
    }

    fn get_resource_type(&self, path: GString) -> GString {
        if path.to_string().to_lowercase().ends_with(".toml") { TYPE } else { "" }.into()
    }

    fn load(&self, path: GString, _original: GString, _threads: bool, _cache: i32) -> Variant {
        if !FileAccess::file_exists(&path) {
            return godot::global::Error::ERR_FILE_NOT_FOUND.to_variant();
        }
        let mut content = AbiliumContent::new_gd();
        AbiliumContent::read(&mut content, &path.to_string());
        content.to_variant()
    }
}
