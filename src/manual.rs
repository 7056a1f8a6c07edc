//! Runs the manual's Rust examples as doctests.

macro_rules! pages {
    ($($(#[$needs:meta])? $module:ident $path:literal,)*) => {
        $(
            #[cfg(doctest)]
            $(#[$needs])?
            #[doc = include_str!(concat!("../", $path))]
            mod $module {}
        )*

        #[cfg(test)]
        const LISTED: &[&str] = &[$($path),*];
    };
}

pages! {
    readme "README.md",
    content "docs/content.md",
    rollback "docs/rollback.md",
    rules "docs/rules.md",
    typed_state "docs/typed-state.md",
    saving "docs/saving.md",
    snapshots "docs/snapshots.md",
    first_steps "docs/first-steps.md",
    embedding_rust "docs/embedding-rust.md",
    summons "docs/summons.md",
    host_driven "docs/host-driven.md",
    hud "docs/hud.md",
    hot_reload "docs/hot-reload.md",
    explanations "docs/explanations.md",
    #[cfg(feature = "net")]
    multiplayer "docs/multiplayer.md",
}

#[test]
fn every_page_with_rust_in_it_is_listed() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    for entry in std::fs::read_dir(root.join("docs")).unwrap() {
        let page = format!("docs/{}", entry.unwrap().file_name().display());
        // The doctests of `abilium-tools` run these two, since their examples need that crate.
        if page.ends_with(".md")
            && !["docs/scenarios.md", "docs/studio.md"].contains(&page.as_str())
            && std::fs::read_to_string(root.join(&page)).unwrap().contains("```rust")
        {
            assert!(LISTED.contains(&page.as_str()), "add {page} to src/manual.rs");
        }
    }
}
