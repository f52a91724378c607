//! Puts the names of DSpot's options in the place of ours in an error.

use crate::failure::Failure;

const OPTIONS: [(&str, &str); 13] = [
    ("--project", "--absolute-path-to-project-root"),
    ("--module", "--target-module"),
    ("--build-tool", "--automatic-builder"),
    ("--build-goal", "--maven-pre-goals-test-execution"),
    ("--classpath", "--full-classpath"),
    (
        "--extra-classpath",
        "--path-to-additional-classpath-elements",
    ),
    ("--sources", "--relative-path-to-source-code"),
    ("--test-sources", "--relative-path-to-test-code"),
    ("--classes", "--relative-path-to-classes"),
    ("--test-classes", "--relative-path-to-test-classes"),
    ("--class", "--pit-filter-classes-to-keep"),
    ("--operators", "--descartes-mutators"),
    ("--baseline-report", "--path-pit-result"),
];

pub fn in_dspots_words(mut error: anyhow::Error) -> anyhow::Error {
    if let Some(failure) = error.downcast_mut::<Failure>() {
        failure.cause = reworded(&failure.cause);
        failure.next_step = reworded(&failure.next_step);
    }
    error
}

fn reworded(text: &str) -> String {
    let is_a_break = |it: char| !it.is_alphanumeric() && it != '-';
    String::from_iter(text.split_inclusive(is_a_break).map(|piece| {
        let word = piece.trim_end_matches(is_a_break);
        match OPTIONS.iter().find(|it| it.0 == word) {
            Some((ours, theirs)) => piece.replacen(ours, theirs, 1),
            None => piece.to_owned(),
        }
    }))
}
