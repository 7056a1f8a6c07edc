//! How the time to load a pack grows with its size.

use abilium::Catalog;

use crate::common::timing::{median, time_ns};

const ROUNDS: usize = 7;
const SIZES: [usize; 2] = [300, 3_000];

/// This many tags, effects and abilities, each of which refers to the others.
fn pack(size: usize) -> String {
    let lines = |line: fn(usize) -> String| (0..size).map(line).collect::<String>();
    format!(
        "tags = [{}]\nattributes.Health = {{ default = 100, min = 0 }}\ndeath.health = 'Health'\n[effects]\n{}[abilities]\n{}",
        lines(|n| format!("'Kind.T{n}', ")),
        lines(|n| format!(
            "E{n} = {{ tags = ['Kind.T{n}'], damage = '{n} + source.Health / 2' }}\n"
        )),
        lines(|n| format!("A{n} = {{ cooldown = 1, target = ['E{n}'] }}\n")),
    )
}

pub fn report() {
    let (packs, mut times) = (SIZES.map(pack), [const { Vec::new() }; 2]);
    for _ in 0..ROUNDS {
        for (pack, times) in packs.iter().zip(&mut times) {
            times.push(time_ns(|| Catalog::from_toml(pack).unwrap()).0);
        }
    }
    let medians = times.map(median);
    for (size, time) in SIZES.iter().zip(medians) {
        println!(
            "  {size} of each: {:.1} ms, {:.1} times the first",
            time / 1e6,
            time / medians[0]
        );
    }
}
