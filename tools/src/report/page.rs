//! The page's layout, its headline figures and its charts.

use abilium::Catalog;

use super::chart::{Chart, Series};
use super::html::{card, compact, escape};
use super::tables;
use super::timeline::{PARTS, Sample, Timeline};
use super::totals::Totals;
use crate::battle::{Summary, grouped};

pub(super) fn render(
    pack: &str,
    summary: &Summary,
    catalog: &Catalog,
    totals: &Totals,
    timeline: &Timeline,
) -> String {
    let alive = by_side("Survivors", summary, timeline, |it, side| it.alive[side] as f64);
    let health = match catalog.health() {
        Some(_) => by_side("Health", summary, timeline, |it, side| it.health[side]),
        None => "<p class=\"none\">The pack has no [death], so nobody has health.</p>\n".to_owned(),
    };
    let rows = [
        [
            card("Survivors", "Living units on each side.", &alive),
            card("Health", "The sum over each side's living units.", &health),
        ],
        [
            tables::damage(catalog, totals),
            tables::healing(catalog, totals) + &tables::other_abilities(catalog, totals),
        ],
        [tables::uptime(catalog, timeline), tables::refusals(summary, totals)],
        [frame_time(timeline), tables::phases(timeline)],
    ];
    let cards: String = rows.iter().flatten().map(|it| format!("<div>\n{it}</div>\n")).collect();
    let (pack, style) = (escape(pack), include_str!("style.css"));
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>Battle report: {pack}</title>\n<style>\n{style}</style>\n</head>\n<body>\n{}\
         <main>\n{cards}</main>\n</body>\n</html>\n",
        header(&pack, summary),
    )
}

fn header(pack: &str, summary: &Summary) -> String {
    let Summary { seed, threads, state_hash, .. } = summary;
    let figures = [
        ("Units", grouped(summary.entities as u64)),
        ("Activations", grouped(summary.activations)),
        ("Pulses", grouped(summary.pulses)),
        ("Deaths", grouped(summary.deaths)),
        ("Median frame", format!("{} ms", compact(summary.frame_ms_median))),
        ("99th percentile", format!("{} ms", compact(summary.frame_ms_p99))),
    ];
    let summons = (summary.summons > 0).then(|| ("Summons", grouped(summary.summons)));
    let net = summary.net.iter().flat_map(|net| {
        [
            ("Clients", grouped(net.options.clients as u64)),
            ("Sent to each", format!("{} B/s", grouped(net.bytes_per_second.round() as u64))),
            ("Largest packet", format!("{} B", grouped(net.largest_packet as u64))),
            ("Predicted", grouped(net.predicted)),
            ("Corrected", grouped(net.corrected)),
            ("Diverged", grouped(net.diverged as u64)),
        ]
    });
    let figures: Vec<_> = (figures.into_iter().chain(summons).chain(net))
        .map(|(name, value)| format!("<div><dt>{name}</dt><dd>{value}</dd></div>\n"))
        .collect();
    format!(
        "<header>\n<p>Abilium battle report · <bdi>{pack}</bdi> · seed {seed} · {threads} {} · \
         state hash <code>{state_hash}</code></p>\n<h1>{}</h1>\n<dl>\n{}</dl>\n</header>\n",
        if *threads == 1 { "thread" } else { "threads" },
        escape(&summary.verdict()),
        figures.concat(),
    )
}

fn by_side(
    label: &str,
    summary: &Summary,
    timeline: &Timeline,
    value: impl Fn(&Sample, usize) -> f64,
) -> String {
    let series = summary.sides.iter().enumerate().map(|(position, side)| Series {
        name: &side.name,
        colour: format!("side{position}"),
        values: timeline.samples.iter().map(|sample| value(sample, position)).collect(),
    });
    let seconds = timeline.samples.iter().map(|sample| sample.seconds).collect();
    Chart { label, seconds, series: series.collect() }.lines()
}

fn frame_time(timeline: &Timeline) -> String {
    // No frame comes before the first sample.
    let samples = &timeline.samples[1..];
    let series = PARTS.iter().enumerate().map(|(part, name)| Series {
        name,
        colour: format!("part{part}"),
        values: samples.iter().map(|sample| sample.spent.mean(part)).collect(),
    });
    let seconds = samples.iter().map(|sample| sample.seconds).collect();
    let chart = Chart { label: "Frame time by phase", seconds, series: series.collect() };
    card(
        "Frame time by phase",
        "Mean milliseconds. Recording this report makes frames slower.",
        &chart.stacked(),
    )
}
