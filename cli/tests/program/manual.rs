//! Every `toml` block in the README and the manual is a pack that loads, and its scenarios pass.

use std::fs;
use std::path::{Path, PathBuf};

use abilium::{Catalog, ContentError, Scenario};
use abilium_tools::script::{self, Options, READINGS, VERBS};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| pages(entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|it| it == "md") => vec![path],
        Err(_) => Vec::new(),
    }
}

/// Each block after as many blank lines as come before it, so that its line numbers are the page's.
pub fn blocks(page: &str) -> Vec<String> {
    let (mut blocks, mut lines) = (Vec::new(), (1..).zip(page.lines()));
    while let Some((number, _)) = lines.find(|(_, line)| line.trim_start().starts_with("```toml")) {
        let body = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
        blocks.push("\n".repeat(number) + &body.collect::<Vec<_>>().join("\n"));
    }
    blocks
}

/// What is wrong with a block, each as `line: message`.
fn faults(block: &str) -> Vec<String> {
    let load = || Ok::<_, ContentError>((Catalog::from_toml(block)?, Scenario::from_toml(block)?));
    let (catalog, scenarios) = match load() {
        Ok(loaded) => loaded,
        Err(error) => {
            let diagnostics = error.diagnostics().iter();
            return diagnostics
                .map(|it| format!("{}: {}", it.line().unwrap_or(0), it.message()))
                .collect();
        }
    };
    let verdicts =
        scenarios.iter().map(|it| script::run(&catalog, it.lines(), &Options::default()));
    let remarks = verdicts.flat_map(|verdict| verdict.warnings.into_iter().chain(verdict.failure));
    remarks.map(|it| format!("{}: {}: {}", it.line, it.text, it.message)).collect()
}

#[test]
fn every_block_loads_and_passes() {
    let mut found = Vec::new();
    for page in ["README.md", "docs"].into_iter().flat_map(|name| pages(root().join(name))) {
        let in_page = blocks(&fs::read_to_string(&page).unwrap());
        let faults = in_page.iter().flat_map(|block| faults(block));
        found.extend(faults.map(|fault| format!("{}:{fault}", page.display())));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn a_bad_block_is_reported_by_its_line_in_the_page() {
    let page = "# Title\n```toml\n[templates.A]\n[scenarios]\nx = 'cancel a'\n```\n\n```toml\ntgas = []\n```";
    let found: Vec<String> = blocks(page).iter().flat_map(|block| faults(block)).collect();
    assert_eq!(found[0], "5: cancel a: unknown entity `a`");
    assert!(found[1].starts_with("9: "), "{found:?}");
}

#[test]
fn every_recipe_has_a_scenario() {
    let page = fs::read_to_string(root().join("docs/cookbook.md")).unwrap();
    let recipes: Vec<&str> = page.split("\n### ").skip(1).collect();
    assert!(recipes.len() >= 15);
    for recipe in recipes {
        let is_tested = |block: &String| !Scenario::from_toml(block).unwrap().is_empty();
        assert!(blocks(recipe).iter().any(is_tested), "{recipe}");
    }
}

#[test]
fn every_command_and_expectation_is_documented() {
    let page = fs::read_to_string(root().join("docs/scenarios.md")).unwrap().replace("\\|", "|");
    for usage in VERBS.iter().map(|it| it.usage).chain(READINGS.iter().map(|it| it.usage)) {
        assert!(page.contains(&format!("`{usage}`")), "docs/scenarios.md lacks `{usage}`");
    }
}
