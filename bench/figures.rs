//! Summaries of several measurements, and their printed forms.

use std::fmt::Display;

pub fn share(part: usize, whole: usize) -> String {
    match whole {
        0 => format!("{part} of 0"),
        _ => format!(
            "{part} of {whole} ({:.2}%)",
            100.0 * part as f64 / whole as f64
        ),
    }
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|it| it.ln()).sum::<f64>() / values.len() as f64).exp()
}

#[derive(Clone, Copy)]
pub struct Spread {
    pub least: f64,
    pub median: f64,
    pub most: f64,
}

impl Spread {
    /// There must be at least one value.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted: Vec<f64> = values.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len() - 1;
        Self {
            least: sorted[0],
            median: sorted[last / 2].midpoint(sorted[last.div_ceil(2)]),
            most: sorted[last],
        }
    }

    /// The median, and the range if there is one.
    pub fn text(self, decimals: usize, unit: &str) -> String {
        let [least, median, most] =
            [self.least, self.median, self.most].map(|it| format!("{it:.decimals$}"));
        match least == most {
            true => format!("{median} {unit}"),
            false => format!("{median} {unit} ({least}–{most})"),
        }
    }
}

/// A table in Markdown with one column for each thing measured. Every column has the same labels.
pub fn table(columns: &[(String, Vec<(String, String)>)]) -> String {
    let row = |label: &str, cells: Vec<&str>| format!("| {label} | {} |\n", cells.join(" | "));
    let mut text = row("", columns.iter().map(|(title, _)| &title[..]).collect());
    text += &format!("|{}\n", "---|".repeat(columns.len() + 1));
    let labels = columns.first().into_iter().flat_map(|(_, cells)| cells);
    for (at, (label, _)) in labels.enumerate() {
        text += &row(
            label,
            columns.iter().map(|(_, cells)| &cells[at].1[..]).collect(),
        );
    }
    text
}

pub fn cell(label: &str, value: impl Display) -> (String, String) {
    (label.to_owned(), value.to_string())
}
