//! What a build depends on beyond its scripts and source sets.
//!
//! Scripts are programs, and Gradle does not say what they read. So whatever their text names is
//! taken as read: a needless run of Gradle costs seconds, and a missed one gives stale classes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::description::{Description, Mentions};
use super::test_jvm::GIVEN_TO_EVERY_JVM;
use crate::project::building::Described;
use crate::project::building::inputs::FOREIGN_FOLDERS;
use crate::project::files::{decode_leniently, has_extension};

const SCRIPT_EXTENSIONS: [&str; 6] = ["gradle", "kts", "groovy", "kt", "java", "properties"];
const LARGEST_SCRIPT_BYTES: u64 = 1 << 20;
const LONGEST_PATH_BYTES: usize = 300;
/// The name of a variable follows each of these.
const VARIABLE_READS: [&str; 4] = ["getenv", "System.env", "environmentVariable", "env["];

pub fn of(build: &Description, build_args: &[String]) -> Mentions {
    let known = Known::of(build);
    let mut mentions = Mentions::default();
    for project in &build.projects {
        let inputs = project.task_inputs.iter().filter(|it| known.is_news(it));
        mentions
            .places
            .extend(inputs.filter_map(|it| known.folder_around(it)));
        let others = project.source_sets.iter().filter(|set| !set.is_needed);
        let of_other_tests = others.filter(|set| {
            let mut folders = project.other_tests.iter().flat_map(|it| &it.folders);
            folders.any(|it| set.outputs.contains(it))
        });
        let roots = of_other_tests.flat_map(|set| set.roots());
        mentions
            .places
            .extend(roots.filter(|it| known.is_news(it)).cloned());
    }
    let mut pending = build.configuration_files();
    let mut seen = BTreeSet::new();
    add_pinned(&build_args.join(" "), &mut mentions);
    while let Some(script) = pending.pop() {
        let Some(text) = text_of(&script).filter(|_| seen.insert(script.clone())) else {
            continue;
        };
        mentions
            .variables
            .extend(variables_in(&text).map(String::from));
        add_pinned(&text, &mut mentions);
        // A root script's `subprojects` block names files of every project.
        let dirs = build.projects.iter().map(|it| &*it.dir);
        let bases: Vec<&Path> = match script.parent() {
            Some(dir) if dir != build.top_folder && dirs.clone().any(|it| it == dir) => {
                vec![dir, &build.top_folder]
            }
            _ => dirs.collect(),
        };
        for name in paths_in(&text) {
            let found = bases
                .iter()
                .filter_map(|it| dunce::canonicalize(it.join(name)).ok());
            for place in found.filter(|it| known.is_news(it)) {
                if place.is_file() || place.starts_with(&build.top_folder) {
                    pending.push(place.clone());
                    mentions.places.insert(place);
                }
            }
        }
    }
    mentions
}

fn add_pinned(text: &str, mentions: &mut Mentions) {
    let mut named: Vec<_> = GIVEN_TO_EVERY_JVM
        .into_iter()
        .filter(|it| text.contains(it))
        .collect();
    named.extend(
        text.contains("defaultCharacterEncoding")
            .then_some("file.encoding"),
    );
    mentions
        .pinned_properties
        .extend(named.into_iter().map(String::from));
}

fn text_of(script: &Path) -> Option<String> {
    let is_script = SCRIPT_EXTENSIONS.iter().any(|it| has_extension(script, it));
    let is_small = || {
        script
            .metadata()
            .is_ok_and(|it| it.len() <= LARGEST_SCRIPT_BYTES)
    };
    let bytes = (is_script && is_small()).then(|| fs::read(script).ok())??;
    Some(decode_leniently(&bytes).into_owned())
}

fn variables_in(text: &str) -> impl Iterator<Item = &str> {
    let after_reads = VARIABLE_READS
        .iter()
        .flat_map(|read| text.split(read).skip(1));
    after_reads.filter_map(|after| {
        let words = after
            .lines()
            .next()?
            .split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let mut words = words.filter(|word| !word.is_empty());
        words.find(|word| !["get", "getOrDefault", "containsKey"].contains(word))
    })
}

/// The texts between quotes that could be relative paths. `$rootDir/a` counts as `a`.
fn paths_in(text: &str) -> BTreeSet<&str> {
    let pieces = text.lines().flat_map(|line| {
        let count = line.matches(['"', '\'']).count();
        line.split(['"', '\'']).take(count).skip(1)
    });
    let paths = pieces.filter_map(|piece| match piece.starts_with('$') {
        true => Some(piece.split_once('/')?.1),
        false => Some(piece),
    });
    paths
        .filter(|it| it.len() <= LONGEST_PATH_BYTES && Path::new(it).is_relative())
        .collect()
}

/// The places that are watched anyway, or must not be.
struct Known<'a> {
    build: &'a Description,
    folders: Vec<PathBuf>,
}

impl<'a> Known<'a> {
    fn of(build: &'a Description) -> Self {
        let mut folders: Vec<_> = build
            .projects
            .iter()
            .map(|it| it.build_dir.clone())
            .collect();
        folders.push(build.user_home.clone());
        for half in build.halves() {
            folders.extend(half.usual.into_iter().chain(half.set.roots));
            folders.push(half.set.output);
        }
        Self { build, folders }
    }

    fn is_news(&self, place: &Path) -> bool {
        let overlaps = |folder: &PathBuf| place.starts_with(folder) || folder.starts_with(place);
        !self.folders.iter().any(overlaps)
            && !self
                .build
                .projects
                .iter()
                .any(|it| it.dir.starts_with(place))
            && !place
                .iter()
                .rev()
                .take(self.depth_of(place))
                .any(|part| FOREIGN_FOLDERS.iter().any(|it| part == *it))
    }

    /// How many of its parts lie below the build's own folder.
    fn depth_of(&self, place: &Path) -> usize {
        place
            .strip_prefix(&self.build.top_folder)
            .map_or(0, |it| it.iter().count())
    }

    /// The widest folder around a task's input that is news, so that a file added there is seen.
    fn folder_around(&self, file: &Path) -> Option<PathBuf> {
        let inside = file.ancestors().take(self.depth_of(file));
        inside
            .take_while(|it| self.is_news(it))
            .last()
            .map(Path::to_path_buf)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::description::GradleProject;
    use super::*;
    use crate::project::files::slashed;
    use crate::project::files::tests::tree;

    #[test]
    fn files_that_scripts_name_and_tasks_read_are_found_through_further_scripts() {
        let (_guard, top) = tree(&[
            (
                "build.gradle",
                "\u{FEFF}// Don't\r\napply from: \"$rootDir/scripts/é.gradle\"\r\nfile('build'); file('.'); file('/')",
            ),
            (
                "scripts/é.gradle",
                "version = file('VERSION').text; systemProperty 'user.language', 'de'",
            ),
            ("VERSION", "1"),
            ("README.md", ""),
            ("build/x", ""),
            ("templates/deep/A.txt", ""),
        ]);
        let build = Description {
            projects: vec![GradleProject {
                dir: top.clone(),
                build_dir: top.join("build"),
                task_inputs: vec![
                    top.join("templates/deep/A.txt"),
                    top.join("build/x"),
                    top.join(".git/HEAD"),
                ],
                ..GradleProject::default()
            }],
            user_home: top.join("home"),
            top_folder: top.clone(),
            ..Description::default()
        };
        let mentions = of(&build, &[]);
        let places: Vec<_> = mentions.places.iter().map(|it| slashed(&top, it)).collect();
        assert_eq!(places, ["VERSION", "scripts/é.gradle", "templates"]);
        assert_eq!(
            Vec::from_iter(mentions.pinned_properties),
            ["user.language"]
        );
    }

    #[test]
    fn every_way_to_read_a_variable_gives_its_name() {
        let text = "System.getenv('A') + System.getenv().get(\"B\") + System.env.C\n\
            providers.environmentVariable(\"D\"); System.getenv()['E']";
        assert_eq!(
            BTreeSet::from_iter(variables_in(text)),
            BTreeSet::from(["A", "B", "C", "D", "E"])
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_quoted_path_is_found_whatever_stands_around_it(before in ".{0,12}", after in ".{0,12}") {
            let text = format!("{before}'conf/é.txt'{after}");
            prop_assert!(paths_in(&text).contains("conf/é.txt"));
        }
    }
}
