//! An ordinary game on Abilium, beside the same game written by hand on hecs, in one run.
//!
//! `cargo bench -p abilium-benches --bench horde -- [PACK|cliffs|net|parts|rollback] [UNITS] [HOST_ARCHETYPES]`
//!
//! Every unit moves on every frame, acts once a second on a foe anywhere in memory, and is replaced
//! when it dies. The host listens to `Damaged`, `Applied` and `Died`.

mod arguments;
mod by_hand;
mod cliffs;
mod crowd;
mod measure;
mod net;
mod on_abilium;
mod packs;
mod parts;
mod random;
mod rollback;

use std::process::ExitCode;

use abilium::Catalog;
use arguments::{Arguments, Mode};
use crowd::Crowd;
use on_abilium::Setup;

fn main() -> ExitCode {
    if arguments::is_cargo_test() {
        return ExitCode::SUCCESS;
    }
    let usual = || packs::load(&packs::path("horde.toml"));
    let outcome = Arguments::parse().and_then(|Arguments { mode, crowd }| match mode {
        Mode::Compare(pack) => compare(&packs::load(&pack)?, crowd),
        Mode::Cliffs => cliffs::report(crowd),
        Mode::Net => usual().map(|it| net::report(&it, crowd)),
        Mode::Parts => usual().map(|it| parts::report(&it, crowd)),
        Mode::Rollback => usual().map(|it| rollback::report(&it, crowd)),
    });
    if let Err(message) = outcome {
        eprintln!("{message}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn compare(catalog: &Catalog, crowd: Crowd) -> Result<(), String> {
    let setup = Setup { catalog, crowd, has_listener: false };
    let (ours, hand) = (on_abilium::horde(setup), by_hand::horde(crowd));
    ours.check_same_work(&hand)?;
    print_ratio("horde", "ms a frame", ours.frame_ms(), hand.frame_ms());
    print_ratio("attack", "ns", on_abilium::attack_ns(setup), by_hand::attack_ns(crowd));
    print_ratio("dots", "ms a frame", on_abilium::dots_ms(setup), by_hand::dots_ms(crowd));
    let scope_ns = |archetypes| {
        on_abilium::scope_ns(Setup { crowd: Crowd { units: 5000, archetypes }, ..setup })
    };
    let (few, many) = (scope_ns(1), scope_ns(256));
    println!(
        "scope   {:.1}x  a view and one read: {many:.0} ns among 256 archetypes, {few:.0} ns in one",
        many / few
    );
    match ours.bytes_each {
        Some(bytes) => println!("bytes   {bytes}  resident for each unit, the host's own included"),
        None => println!("bytes   not measured on this system"),
    }
    println!("hash    {:.2}x  of the horde's frame", ours.hash);
    println!("checkpoint {:.2}x  of the horde's frame", ours.checkpoint);
    println!(
        "patch   {:.2}x  of a save and a load: {:.0} against {:.0} ms",
        ours.patch_ms / ours.reload_ms,
        ours.patch_ms,
        ours.reload_ms
    );
    Ok(())
}

fn print_ratio(name: &str, unit: &str, ours: f64, hand: f64) {
    println!(
        "{name:7} {:.2}x  the hand-written time: {ours:.2} against {hand:.2} {unit}",
        ours / hand
    );
}
