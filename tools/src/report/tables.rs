//! What each of the page's tables holds.

use abilium::{Catalog, EffectId, Id};

use super::html::{card, compact, percent};
use super::table::{Row, table};
use super::timeline::{PARTS, Timeline};
use super::totals::{Account, Credit, Totals};
use crate::battle::{Summary, grouped};

fn name(catalog: &Catalog, id: impl Id) -> String {
    catalog.name(id).unwrap_or_default().to_owned()
}

/// The bar, then the amount, its share, the uses and the amount for each.
fn credited(
    catalog: &Catalog,
    totals: &Totals,
    bar: impl Fn(&Account) -> [f64; 2],
) -> impl Iterator<Item = Row> {
    let total: f64 = totals.accounts.values().map(|account| bar(account).iter().sum::<f64>()).sum();
    totals.accounts.iter().filter_map(move |(credit, account)| {
        let (name, note, uses) = match *credit {
            Credit::Ability(id) => (name(catalog, id), "", grouped(account.uses)),
            Credit::Effect(id) => (name(catalog, id), "effect", "–".to_owned()),
        };
        let (bar, amount) = (bar(account), bar(account).iter().sum::<f64>());
        let each = compact(amount / account.uses as f64);
        let cells = vec![compact(amount), percent(amount, total), uses, each];
        (amount > 0.0).then_some(Row { name, note, bar, cells })
    })
}

pub(super) fn damage(catalog: &Catalog, totals: &Totals) -> String {
    let bar = |it: &Account| [it.health_lost, (it.damage - it.health_lost).max(0.0)];
    let headings = ["Ability", "Damage", "Share", "Uses", "Each"];
    card(
        "Damage by ability",
        "After mitigation. The pale part was absorbed, or was overkill.",
        &table("harm", &headings, credited(catalog, totals, bar)),
    )
}

pub(super) fn healing(catalog: &Catalog, totals: &Totals) -> String {
    let headings = ["Ability", "Healing", "Share", "Uses", "Each"];
    card(
        "Healing by ability",
        "Health gained from effects, without overhealing.",
        &table("help", &headings, credited(catalog, totals, |it| [it.healing, 0.0])),
    )
}

pub(super) fn other_abilities(catalog: &Catalog, totals: &Totals) -> String {
    let rows = totals.accounts.iter().filter_map(|(credit, account)| {
        let Credit::Ability(id) = *credit else { return None };
        (account.damage == 0.0 && account.healing == 0.0).then(|| Row {
            name: name(catalog, id),
            note: if account.uses == 0 { "never used" } else { "" },
            bar: [account.uses as f64, 0.0],
            cells: vec![grouped(account.uses)],
        })
    });
    card(
        "Other abilities",
        "Those credited with no damage and no healing.",
        &table("plain", &["Ability", "Uses"], rows),
    )
}

pub(super) fn uptime(catalog: &Catalog, timeline: &Timeline) -> String {
    let rows = catalog.ids::<EffectId>().zip(&timeline.uptime).filter_map(|(id, uptime)| {
        let bar = [uptime.active as f64, uptime.paused as f64];
        let cells = bar.map(|frames| percent(frames, timeline.lived as f64)).into();
        (bar != [0.0; 2]).then(|| Row { name: name(catalog, id), note: "", bar, cells })
    });
    card(
        "Effect uptime",
        "The share of all living units' time under each effect, from samples.",
        &table("effect", &["Effect", "Active", "Paused"], rows),
    )
}

pub(super) fn refusals(summary: &Summary, totals: &Totals) -> String {
    let commands = summary.refusals.iter().map(|(code, times)| (*code, "commands", *times));
    let others = totals.refusals.iter().map(|((code, what), times)| (code.name(), *what, *times));
    let rows = commands.chain(others).map(|(code, note, times)| Row {
        name: code.to_owned(),
        note,
        bar: [times as f64, 0.0],
        cells: vec![grouped(times)],
    });
    card(
        "Refusals by reason",
        "Bots check the gates a frame ahead. A command still fails if the world changes first, or \
         on a gate behind a cast or timer that ends in that frame.",
        &table("plain", &["Reason", "Times"], rows),
    )
}

pub(super) fn phases(timeline: &Timeline) -> String {
    let spent = timeline.total_spent();
    let rows = PARTS.iter().enumerate().map(|(part, name)| Row {
        name: (*name).to_owned(),
        note: "",
        bar: [spent.ms[part], 0.0],
        cells: vec![
            format!("{:.3}", spent.mean(part)),
            percent(spent.ms[part], spent.ms.iter().sum()),
        ],
    });
    card(
        "Where frames go",
        "Over the whole battle.",
        &table("plain", &["Phase", "Mean ms", "Share"], rows),
    )
}
