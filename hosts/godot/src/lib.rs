//! Abilium as a Godot 4 extension. Its manual is `docs/godot.md`, and the doc comments of the classes
//! become the editor's help.
//!
//! A game's script may call back, or free any node, whenever it runs. So no script runs while anything
//! is borrowed: a [`session::Session`] never calls one, and the [`hub::Hub`] emits signals afterwards.

mod arguments;
mod content;
mod event;
mod hub;
mod payload;
mod refusal;
mod session;
mod unit;
mod world;

use godot::prelude::*;

struct Abilium;

// SAFETY: Nodes are used only on the main thread, which `hub::on_main_thread` checks.
#[gdextension]
unsafe impl ExtensionLibrary for Abilium {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            hub::note_main_thread();
            content::loader::register();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            content::loader::unregister();
        }
    }
}

/// The object, unless it has been freed.
fn alive<T: GodotClass>(id: impl Into<Option<InstanceId>>) -> Option<Gd<T>> {
    Gd::try_from_instance_id(id.into()?).ok()
}

/// Whether a node will be gone by the end of the frame.
fn is_doomed(node: InstanceId) -> bool {
    std::iter::successors(alive::<Node>(node), |node| node.get_parent())
        .any(|node| node.is_queued_for_deletion())
}

/// A dictionary from `"key" => value` pairs.
macro_rules! record {
    ($($key:literal => $value:expr),* $(,)?) => {{
        let mut record = VarDictionary::new();
        $(record.set(&$key.to_variant(), &$value.to_variant());)*
        record
    }};
}
pub(crate) use record;
