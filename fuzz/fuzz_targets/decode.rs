//! Any bytes, as they are and with the header made right, are decoded and then restored.

#![no_main]

use abilium::{AttributeRestore, AttributeSnapshot, Snapshot, Time};
use abilium_fuzz::packs::VERSIONS;
use abilium_fuzz::scene::Scene;
use abilium_persistence::envelope::HEADER_BYTES;
use abilium_persistence::snapshot::{ATTRIBUTES, ENTITY};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    restore(bytes, 0);
    if let Some((header, body)) = bytes.split_at_checked(HEADER_BYTES) {
        let envelope = if header[..4] == ATTRIBUTES.magic { ATTRIBUTES } else { ENTITY };
        let mut sealed = Vec::new();
        envelope.seal(header[4].into(), &mut sealed, |out| out.extend_from_slice(body));
        // The checksum is written afresh, so its first byte is free to choose the setting.
        restore(&sealed, header[16].into());
    }
});

fn restore(bytes: &[u8], setting: usize) {
    let (catalog, reconciles) = (&VERSIONS[setting % 4], setting & 4 != 0);
    let scene = || {
        let scene = Scene::new(catalog, Time::ZERO).unwrap();
        (scene.entities[[2, 2, 1, 4][setting >> 3 & 3]], scene)
    };
    if let Ok(snapshot) = Snapshot::from_bytes(bytes) {
        let (entity, mut scene) = scene();
        let _ = (snapshot.template(), snapshot.target_keys().count());
        let strict = scene.bound(&snapshot);
        let restore = if reconciles { strict.reconciled() } else { strict };
        scene.attempt(entity, |edit| edit.restore(entity, restore));
    }
    if let Ok(snapshot) = AttributeSnapshot::from_bytes(bytes) {
        let ((entity, mut scene), strict) = (scene(), AttributeRestore::of(snapshot));
        let restore = if reconciles { strict.reconciled() } else { strict };
        scene.attempt(entity, |edit| edit.restore_attributes(entity, restore));
    }
}
