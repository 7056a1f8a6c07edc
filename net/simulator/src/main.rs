//! Runs a range of seeds, and prints each that fails.

use std::process::ExitCode;
use std::time::Instant;

use abilium_net_simulator::Simulator;

const USAGE: &str = "usage: abilium-net-simulator FIRST..END | --pack SEED";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let outcome = match &arguments[..] {
        [flag, seed] if flag == "--pack" => seed.parse().ok().map(|seed| {
            print!("{}", Simulator::default().pack(seed));
            ExitCode::SUCCESS
        }),
        [seeds] => {
            let ends = seeds.split_once("..");
            let seeds = ends.and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
            seeds.filter(|it| !it.is_empty()).map(check)
        }
        _ => None,
    };
    outcome.unwrap_or_else(|| {
        eprintln!("{USAGE}");
        ExitCode::from(2)
    })
}

fn check(seeds: std::ops::Range<u64>) -> ExitCode {
    let (began, mut simulator) = (Instant::now(), Simulator::default());
    let reports = seeds.clone().filter_map(|seed| simulator.run(seed).err());
    let failures = reports.inspect(|it| println!("{it}\n")).count();
    println!("{:?}", simulator.tally);
    println!("{failures} of {} seeds failed, in {:.1?}", seeds.end - seeds.start, began.elapsed());
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
