//! JaCoCo's XML report as a flat list, so that two can be compared. It shares no code with the product.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use roxmltree::{Document, Node, ParsingOptions};

/// Missed and covered, by place and kind of counter. A place is such as `package a/b > class a/b/C`,
/// and that of the whole report is empty.
pub type Counts = BTreeMap<(String, String), (u64, u64)>;

/// In JaCoCo's order, as caseharden's JSON names them.
pub const KINDS: [&str; 6] = [
    "instruction",
    "branch",
    "line",
    "complexity",
    "method",
    "class",
];

pub fn read(file: &Path) -> Result<Counts> {
    let text = fs::read_to_string(file).with_context(|| format!("no {}", file.display()))?;
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let mut counts = Counts::new();
    for node in Document::parse_with_options(&text, options)?.descendants() {
        let mut put = |kind: &str, missed, covered| -> Result<()> {
            let number = |name| node.attribute(name).unwrap_or_default().parse();
            let key = (place_of(node), kind.to_lowercase());
            counts.insert(key, (number(missed)?, number(covered)?));
            Ok(())
        };
        match node.tag_name().name() {
            "counter" => put(node.attribute("type").unwrap_or(""), "missed", "covered")?,
            "line" => put("instruction", "mi", "ci").and_then(|()| put("branch", "mb", "cb"))?,
            _ => {}
        }
    }
    Ok(counts)
}

fn place_of(node: Node) -> String {
    let parts = node.ancestors().filter(|it| !it.has_tag_name("report"));
    let parts = parts.filter_map(|it| {
        let names = ["name", "desc", "line", "nr"].map(|name| it.attribute(name));
        let names = Vec::from_iter(names.into_iter().flatten());
        (!names.is_empty()).then(|| format!("{} {}", it.tag_name().name(), names.join(" ")))
    });
    let mut parts = Vec::from_iter(parts);
    parts.reverse();
    parts.join(" > ")
}

/// Covered and all, summed over the classes whose binary names, such as `a.b.C$D`, are counted.
pub fn covered_in_classes(
    counts: &Counts,
    kind: &str,
    is_counted: impl Fn(&str) -> bool,
) -> (usize, usize) {
    let (mut covered, mut all) = (0, 0);
    for ((place, its_kind), count) in counts {
        let innermost = place.rsplit(" > ").next();
        let class = innermost.and_then(|it| it.strip_prefix("class "));
        if its_kind == kind && class.is_some_and(|it| is_counted(&it.replace('/', "."))) {
            covered += count.1 as usize;
            all += (count.0 + count.1) as usize;
        }
    }
    (covered, all)
}

pub fn differences(ours: &Counts, theirs: &Counts) -> Vec<String> {
    let keys = BTreeSet::from_iter(ours.keys().chain(theirs.keys()));
    let differing = keys.into_iter().filter(|it| ours.get(it) != theirs.get(it));
    differing
        .map(|it| format!("{it:?}: {:?}, not {:?}", ours.get(it), theirs.get(it)))
        .collect()
}

/// Where one of `coverage table --json`'s tables disagrees. A range agrees if it holds the truth.
pub fn differences_of_table(table: &serde_json::Value, theirs: &Counts) -> Vec<String> {
    let packages = table["packages"].as_array().into_iter().flatten();
    let packages = packages.map(|row| match row["name"].as_str().unwrap_or_default() {
        "(default package)" => ("package ".to_owned(), row),
        name => (format!("package {}", name.replace('.', "/")), row),
    });
    let mut ours = Counts::new();
    for (place, row) in packages.chain([(String::new(), &table["total"])]) {
        for kind in KINDS {
            let number = |name| row["counters"][kind][name].as_u64();
            let key = (place.clone(), kind.to_owned());
            let least = number("covered").unwrap_or(0);
            let total = least + number("missed").unwrap_or(0);
            let truth = theirs.get(&key).map_or(0, |it| it.1);
            let covered = truth.clamp(least, number("covered_at_most").unwrap_or(least));
            ours.extend((total > 0).then_some((key, (total - covered, covered))));
        }
    }
    let mut theirs = theirs.clone();
    theirs.retain(|(place, _), _| !place.contains(" > "));
    differences(&ours, &theirs)
}
