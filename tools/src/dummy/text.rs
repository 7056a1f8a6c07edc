//! An outcome as a table and a bar chart.

use std::fmt::{self, Display, Formatter};

use super::{Outcome, Spread, Sweep};

/// The characters in the longest bar.
const BAR: f64 = 40.0;

impl Display for Outcome {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { template, seconds, seeds, .. } = self;
        let target = self.target.as_deref().unwrap_or("a plain dummy");
        let plural = if *seeds == 1 { "" } else { "s" };
        writeln!(f, "{template} against {target} for {seconds} s, {seeds} seed{plural}\n")?;
        let row = |name: String, dps: Spread, uses: String| {
            let share = if self.dps.mean > 0.0 { 100.0 * dps.mean / self.dps.mean } else { 0.0 };
            let [mean, deviation, min, max] =
                [dps.mean, dps.deviation, dps.min, dps.max].map(|it| format!("{it:.2}"));
            [name, mean, deviation, min, max, format!("{share:.0}%"), uses]
        };
        let mut rows = vec![["", "DPS", "±", "min", "max", "share", "uses"].map(str::to_owned)];
        rows.extend(self.sources.iter().map(|it| match &*it.kind {
            "ability" => row(it.name.clone(), it.dps, format!("{:.1}", it.uses)),
            kind => row(format!("{} ({kind})", it.name), it.dps, String::new()),
        }));
        rows.push(row("Total".to_owned(), self.dps, String::new()));
        f.write_str(&table(&rows))?;
        if !self.unused.is_empty() {
            f.write_str("\n\nNever used")?;
        }
        self.unused.iter().try_for_each(|it| write!(f, "\n  {}: {}", it.name, it.reason))?;
        self.sweep.iter().try_for_each(|sweep| write!(f, "\n\n{sweep}"))
    }
}

impl Display for Sweep {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let most = self.points.iter().map(|it| it.dps.mean).fold(f64::MIN_POSITIVE, f64::max);
        let mut rows = vec![[self.attribute.clone(), "DPS".to_owned(), "±".to_owned()]];
        rows.extend(self.points.iter().map(|it| {
            // Single precision hides the rounding of the steps.
            let value = (it.value as f32).to_string();
            [value, format!("{:.2}", it.dps.mean), format!("{:.2}", it.dps.deviation)]
        }));
        let table = table(&rows);
        let mut lines = table.lines();
        f.write_str(lines.next().unwrap_or_default())?;
        lines.zip(&self.points).try_for_each(|(line, point)| {
            let bar = "#".repeat((BAR * (point.dps.mean / most)).round() as usize);
            write!(f, "\n{}", format!("{line}  {bar}").trim_end())
        })
    }
}

/// The first column is set to the left, and the rest to the right.
fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |row: &[String; N]| {
        let rest = (1..N).map(|column| format!("  {:>1$}", row[column], widths[column]));
        format!("{:<1$}{2}", row[0], widths[0], rest.collect::<String>()).trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
