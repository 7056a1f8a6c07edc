//! Small changes to the game, none of which should change its speed much.

use crate::crowd::Crowd;
use crate::on_abilium::{self, Setup};
use crate::packs;

const ROUNDS: usize = 3;

pub fn report(crowd: Crowd) -> Result<(), String> {
    let load = |name| packs::load(&packs::path(name));
    let (catalog, formulas) = (load("horde.toml")?, load("other-formulas.toml")?);
    let (unused, derived) =
        (packs::with_unused_effects(&catalog)?, load("derived-from-health.toml")?);
    let plain = Setup { catalog: &catalog, crowd, has_listener: false };
    let variants = [
        ("other formulas", Setup { catalog: &formulas, ..plain }),
        ("unused effects", Setup { catalog: &unused, ..plain }),
        ("derived from health", Setup { catalog: &derived, ..plain }),
        ("24 host archetypes", Setup { crowd: Crowd { archetypes: 24, ..crowd }, ..plain }),
        ("one listener", Setup { has_listener: true, ..plain }),
        // Its distance from 1 is the run's noise.
        ("plain again", plain),
    ];
    let measure = |setup| {
        (on_abilium::horde(setup), on_abilium::attack_ns(setup), on_abilium::dots_ms(setup))
    };

    let plain_horde = on_abilium::horde(plain);
    // Other work on the machine only ever slows a round down, so the fastest stands.
    let mut fastest = [[f64::INFINITY; 3]; 7];
    for _ in 0..ROUNDS {
        for ((name, setup), best) in [("plain", plain)].iter().chain(&variants).zip(&mut fastest) {
            let (horde, attack_ns, dots_ms) = measure(*setup);
            horde.check_same_work(&plain_horde).map_err(|message| format!("{name}: {message}"))?;
            let times = [horde.frame_ms(), attack_ns, dots_ms];
            *best = [0, 1, 2].map(|line| best[line].min(times[line]));
        }
    }
    let [frame_ms, attack_ns, dots_ms] = fastest[0];
    println!("{:20} {:>10} {:>10} {:>10}", "", "horde", "attack", "dots");
    println!("{:20} {frame_ms:7.2} ms {attack_ns:7.0} ns {dots_ms:7.2} ms", "plain");
    for ((name, _), [horde, attack, dots]) in variants.iter().zip(&fastest[1..]) {
        let (horde, attack, dots) = (horde / frame_ms, attack / attack_ns, dots / dots_ms);
        println!("{name:20} {horde:9.2}x {attack:9.2}x {dots:9.2}x");
    }
    Ok(())
}
