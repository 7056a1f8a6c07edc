//! Tables with a bar in each row, longest first.

use super::html::escape;

pub(super) struct Row {
    pub name: String,
    /// A few words after the name.
    pub note: &'static str,
    /// The solid part of the bar, and the pale part after it.
    pub bar: [f64; 2],
    /// Markup, one for each heading after the first.
    pub cells: Vec<String>,
}

impl Row {
    fn length(&self) -> f64 {
        self.bar[0] + self.bar[1]
    }

    fn render(&self, longest: f64) -> String {
        let widths = self.bar.map(|part| 100.0 * part / longest);
        let [solid, pale] = widths.map(|width| if width.is_finite() { width } else { 0.0 });
        let note = if self.note.is_empty() {
            String::new()
        } else {
            format!(" <small>{}</small>", self.note)
        };
        format!(
            "<tr><th scope=\"row\"><bdi>{}</bdi>{note}</th><td class=\"bar\"><div>\
             <i style=\"width:{solid:.1}%\"></i><i style=\"width:{pale:.1}%\"></i></div></td>{}</tr>\n",
            escape(&self.name),
            self.cells.iter().map(|cell| format!("<td>{cell}</td>")).collect::<String>(),
        )
    }
}

/// `colour` is the class that gives the bars theirs.
pub(super) fn table(colour: &str, headings: &[&str], rows: impl Iterator<Item = Row>) -> String {
    let mut rows: Vec<Row> = rows.collect();
    rows.sort_by(|a, b| b.length().total_cmp(&a.length()));
    let Some(longest) = rows.first().map(Row::length) else {
        return "<p class=\"none\">None in this battle.</p>\n".to_owned();
    };
    let figures: String =
        headings[1..].iter().map(|heading| format!("<th scope=\"col\">{heading}</th>")).collect();
    format!(
        "<table class=\"{colour}\">\n<thead><tr><th scope=\"col\" colspan=\"2\">{}</th>{figures}</tr>\
         </thead>\n<tbody>\n{}</tbody></table>\n",
        headings[0],
        rows.iter().map(|row| row.render(longest)).collect::<String>(),
    )
}
