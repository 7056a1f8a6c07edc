//! Has an export take along the files that a pack names, which Godot does not know of.

use std::collections::HashSet;

use godot::classes::{EditorExportPlugin, EditorPlugin, IEditorExportPlugin, IEditorPlugin};
use godot::prelude::*;

use super::files::Reading;
use super::loader::TYPE;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct AbiliumEditorPlugin {
    exporter: Option<Gd<AbiliumExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for AbiliumEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = AbiliumExportPlugin::new_gd();
        self.base_mut().add_export_plugin(&exporter);
        self.exporter = Some(exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
struct AbiliumExportPlugin {
    added: HashSet<String>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for AbiliumExportPlugin {
    fn get_name(&self) -> GString {
        "Abilium".into()
    }

    fn export_file(&mut self, path: GString, type_name: GString, _features: PackedStringArray) {
        if type_name != TYPE {
            return;
        }
        // Errors are not reported, since a file that is only ever included need not be sound alone.
        for (name, bytes) in Reading::of(&path.to_string()).0.files.into_iter().skip(1) {
            if let Some(bytes) = bytes.filter(|_| self.added.insert(name.clone())) {
                self.base_mut().add_file(&name, &bytes.into(), false);
            }
        }
    }

    fn export_end(&mut self) {
        self.added.clear();
    }

    // Godot calls these three only for a plugin that asks to customize, but the trait demands them.

    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}
