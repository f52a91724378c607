//! `mutations.xml`, as PIT writes it: one mutant a line, under PIT's own identity.

use super::{MutantEntry, MutantVerdict, Report};

pub const PIT_XML_FILE: &str = "mutations.xml";

impl Report {
    pub fn to_pit_xml(&self) -> Vec<u8> {
        // PIT's `partial` says that line coverage is not reported in full, not that the run was cut.
        let mut xml = String::from(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<mutations partial=\"true\">\n",
        );
        xml.extend(self.pit_mutants().map(mutation));
        xml.push_str("</mutations>\n");
        xml.into_bytes()
    }

    /// PIT has no status for a silenced mutant, and its readers would count one as missed.
    pub(super) fn pit_mutants(&self) -> impl Iterator<Item = &MutantEntry> {
        let all = self.mutants.items.iter();
        all.filter(|it| it.verdict != MutantVerdict::Silenced)
    }
}

pub fn pit_status(verdict: MutantVerdict) -> &'static str {
    match verdict {
        MutantVerdict::Killed => "KILLED",
        MutantVerdict::TimedOut => "TIMED_OUT",
        MutantVerdict::Survived => "SURVIVED",
        MutantVerdict::Uncovered => "NO_COVERAGE",
        MutantVerdict::Unjudged | MutantVerdict::Silenced | MutantVerdict::NotRun => "NOT_STARTED",
    }
}

fn mutation(mutant: &MutantEntry) -> String {
    let detected = mutant.verdict.is_detected() == Some(true);
    let status = pit_status(mutant.verdict);
    let numbers = |outer: &str, inner: &str, values: &[u32]| {
        let values = values.iter().map(|it| element(inner, &it.to_string()));
        format!("<{outer}>{}</{outer}>", values.collect::<String>())
    };
    let killing_test = match &mutant.killed_by {
        Some(killer) => element("killingTest", &killer.pit_name),
        None => "<killingTest/>".to_owned(),
    };
    let children = [
        element("sourceFile", mutant.file_name()),
        element("mutatedClass", &mutant.class),
        element("mutatedMethod", &mutant.method),
        element("methodDescription", &mutant.descriptor),
        element("lineNumber", &mutant.line.to_string()),
        element("mutator", &mutant.pit.mutator),
        numbers("indexes", "index", &mutant.pit.indexes),
        numbers("blocks", "block", &mutant.pit.blocks),
        killing_test,
        element("description", &mutant.description),
    ];
    format!(
        "<mutation detected='{detected}' status='{status}' numberOfTestsRun='{}'>{}</mutation>\n",
        mutant.tests_run,
        children.concat()
    )
}

fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escaped(text))
}

/// XML 1.0 has no way to write most control characters, which JVM names may hold.
pub(super) fn escaped(text: &str) -> String {
    let is_forbidden = |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(is_forbidden, "\u{fffd}");
    quick_xml::escape::escape(&text).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_gives_well_formed_xml() {
        let mut report = Report::default();
        report.mutants.items.push(MutantEntry {
            method: "<init>&'\u{0}\n".to_owned(),
            ..MutantEntry::default()
        });
        let xml = String::from_utf8(report.to_pit_xml()).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        let mut nodes = document.descendants();
        let method = nodes.find(|it| it.has_tag_name("mutatedMethod")).unwrap();
        assert_eq!(method.text(), Some("<init>&'\u{fffd}\u{fffd}"));
    }
}
