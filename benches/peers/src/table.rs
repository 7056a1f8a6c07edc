//! The Markdown table, printed as its rows are measured.

use crate::measure::Timing;

/// The column titles. A ratio above one means slower than the workload's first side.
pub const HEADER: &str = "\
| Workload | Entities | Side | Median time | Time ÷ first side's |
|---|--:|---|--:|--:|";

/// One row for each side of a workload at one size.
pub fn rows(
    workload: &str,
    is_per_frame: bool,
    entities: usize,
    timings: &[Timing],
) -> Vec<String> {
    let row = |timing: &Timing| {
        let time = if is_per_frame {
            format!("{} ms/frame", three_figures(timing.median_ns / 1e6))
        } else {
            format!("{} ns/call", three_figures(timing.median_ns))
        };
        format!(
            "| {} | {} | {} | {time} | {}× |",
            workload,
            with_commas(entities),
            timing.side,
            three_figures(timing.median_ns / timings[0].median_ns),
        )
    };
    timings.iter().map(row).collect()
}

/// Shows as many decimals as three significant figures need.
fn three_figures(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 9.0) as usize;
    format!("{value:.decimals$}")
}

fn with_commas(count: usize) -> String {
    match count {
        ..1_000 => count.to_string(),
        _ => format!("{},{:03}", with_commas(count / 1_000), count % 1_000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_are_against_the_first_side() {
        let timings = [("a", 40.0), ("b", 300.0), ("c", 2.0)]
            .map(|(side, median_ns)| Timing { side, median_ns });
        assert_eq!(
            rows("hit", false, 1_000_000, &timings),
            [
                "| hit | 1,000,000 | a | 40.0 ns/call | 1.00× |",
                "| hit | 1,000,000 | b | 300 ns/call | 7.50× |",
                "| hit | 1,000,000 | c | 2.00 ns/call | 0.0500× |",
            ]
        );
    }
}
