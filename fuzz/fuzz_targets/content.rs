//! Any text is loaded as a pack, and as a formula within one. What loads is played and saved.

#![no_main]

use abilium::definitions::{Attribute, Definitions};
use abilium::{Catalog, Time};
use abilium_fuzz::scene::Scene;
use libfuzzer_sys::arbitrary::Unstructured;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let formula = text.lines().next().unwrap_or_default();
    let derived = Definitions::new()
        .attribute("Mana", Attribute::new().default(3))
        .attribute("Power", Attribute::new().formula(formula));
    let applied = format!(
        "attributes.Mana = {{}}\ntemplates.Mage = {{}}\n\
         effects.Gift = {{ duration = 2, modifiers = [{{ attribute = 'Mana', add = '{formula}' }}] }}"
    );
    for loaded in [Catalog::from_toml(text), Catalog::new(derived), Catalog::from_toml(&applied)] {
        match loaded {
            Ok(catalog) => play(&catalog, text),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
});

fn play(catalog: &Catalog, text: &str) {
    let outline = catalog.outline();
    catalog.ids().for_each(|ability| assert!(outline.summary(ability).is_some()));
    let Some(mut scene) = Scene::new(catalog, Time::ZERO) else { return };
    scene.check();
    // The moves come from the end of the text, where a comment can hold them.
    let moves: Vec<u8> = text.bytes().rev().take(96).collect();
    let mut input = Unstructured::new(&moves);
    while !input.is_empty() && !scene.entities.is_empty() {
        let entity = *input.choose(&scene.entities).unwrap();
        scene.play(entity, &mut input).unwrap();
    }
    for entity in scene.entities.clone() {
        scene.round_trip(entity);
    }
}
