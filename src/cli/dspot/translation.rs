//! DSpot's options as command lines of our own: one of `mutate` for the baseline, and one of `amplify`
//! or `compare` for each test class.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Parser;

use super::choice::Choice;
use super::flags::{Amplifier, Builder, Comment, Criterion, Distributor, DspotFlags};
use crate::cli::arguments::{Arguments, Command};
use crate::cli::flags::Place;
use crate::failure::Failure;
use crate::pipeline::Settings;
use crate::project::Module;
use crate::report::dspot::TestClass;

/// As many bytes of names go into one pattern.
const LONGEST_ALTERNATIVES: usize = 600;
/// For `--example`: its class with code that no test runs.
pub const EXAMPLE_TEST: &str = "shop.AccountTest";

pub struct Translation<'a> {
    flags: &'a DspotFlags,
    pub criterion: Criterion,
    amplifiers: Vec<Amplifier>,
    root: PathBuf,
    /// The libraries of a project that is taken as a plain classpath.
    classpath: Option<OsString>,
    /// Its sources, test sources, classes and test classes.
    folders: [Vec<PathBuf>; 4],
}

#[derive(Default)]
struct Words(Vec<OsString>);

impl Words {
    fn add(&mut self, flag: &str, value: impl AsRef<OsStr>) {
        let mut word = OsString::from(format!("--{flag}="));
        word.push(value);
        self.0.push(word);
    }

    fn add_each(&mut self, flag: &str, values: impl IntoIterator<Item = impl AsRef<OsStr>>) {
        let values = values.into_iter().filter(|it| !it.as_ref().is_empty());
        values.for_each(|it| self.add(flag, it));
    }

    fn switch(&mut self, flag: &str, is_on: bool) {
        self.0.extend(is_on.then(|| format!("--{flag}").into()));
    }

    /// No configuration file is read, so that the defaults stay DSpot's.
    fn settings(self, command: &str) -> Result<Settings> {
        let arguments = Arguments::try_parse_from(
            ["caseharden".into(), command.into()]
                .into_iter()
                .chain(self.0),
        )?;
        match &arguments.command {
            Command::Mutate(flags) => flags.settings(&arguments.place),
            Command::Amplify(flags) => flags.settings(&arguments.place),
            Command::Compare(flags) => flags.settings(&arguments.place),
            _ => bail!("{command} has no settings"),
        }
    }
}

impl<'a> Translation<'a> {
    pub fn new(flags: &'a DspotFlags, place: &Place) -> Result<Self> {
        let (project, selecting) = (&flags.project, &flags.selecting);
        let root = place
            .settings()
            .dir
            .or(project.absolute_path_to_project_root.clone());
        let root = std::path::absolute(
            root.filter(|it| !it.as_os_str().is_empty())
                .unwrap_or(".".into()),
        )?;
        let (criterion, amplifiers) = match () {
            () if place.example => (
                Criterion::JacocoCoverageSelector,
                vec![Amplifier::FastLiteralAmplifier],
            ),
            () if selecting.path_pit_result.is_some() => (
                Criterion::PitMutantScoreSelector,
                flags.amplifying.amplifiers.clone(),
            ),
            () => (selecting.test_selector, flags.amplifying.amplifiers.clone()),
        };
        if criterion == Criterion::ChangeDetectorSelector
            && selecting.absolute_path_to_second_version.is_none()
        {
            return Err(Failure::usage(
                "ChangeDetectorSelector compares two versions, and only one is named",
                "Name the other with --absolute-path-to-second-version.",
            ));
        }
        let mut translation = Self {
            flags,
            criterion,
            amplifiers,
            root,
            classpath: project.full_classpath.clone().map(Into::into),
            folders: Default::default(),
        };
        let usual = [
            "src/main/java",
            "src/test/java",
            "target/classes",
            "target/test-classes",
        ];
        translation.folders =
            translation.folders_or(usual.map(|it| vec![translation.module_dir().join(it)]));
        Ok(translation)
    }

    fn module_dir(&self) -> PathBuf {
        self.root.join(
            self.flags
                .project
                .target_module
                .as_deref()
                .unwrap_or_default(),
        )
    }

    fn folders_or(&self, mut usual: [Vec<PathBuf>; 4]) -> [Vec<PathBuf>; 4] {
        let project = &self.flags.project;
        let given = [
            &project.relative_path_to_source_code,
            &project.relative_path_to_test_code,
            &project.relative_path_to_classes,
            &project.relative_path_to_test_classes,
        ];
        for (folders, given) in usual.iter_mut().zip(given) {
            let given = given.as_ref().map(|it| self.module_dir().join(it));
            let given = given.map(|it| dunce::canonicalize(&it).unwrap_or(it));
            if let Some(given) = given.filter(|it| !folders.contains(it)) {
                *folders = vec![given];
            }
        }
        usual
    }

    /// Where the options name other folders than the build has, the module is from now on a plain
    /// classpath with the build's libraries. Returns whether that is so.
    pub fn depart_from_the_build(&mut self, modules: &[&Module]) -> Result<bool> {
        let ([module], None) = (modules, &self.classpath) else {
            return Ok(false);
        };
        let own = [
            &module.sources,
            &module.test_sources,
            &module.classes,
            &module.test_classes,
        ]
        .map(Clone::clone);
        self.folders = self.folders_or(own.clone());
        if self.folders != own {
            self.classpath = Some(std::env::join_paths(&module.libraries)?);
        }
        Ok(self.classpath.is_some())
    }

    fn project(&self, module: Option<&str>) -> Words {
        let (project, mut words) = (&self.flags.project, Words::default());
        words.add("project", &self.root);
        match &self.classpath {
            Some(classpath) => {
                words.add("classpath", classpath);
                words.add(
                    "working-dir",
                    if project.use_working_directory {
                        self.root.clone()
                    } else {
                        self.module_dir()
                    },
                );
                for (flag, folders) in ["sources", "test-sources", "classes", "test-classes"]
                    .iter()
                    .zip(&self.folders)
                {
                    words.add_each(flag, folders);
                }
            }
            None => {
                words.add_each("module", module.or(project.target_module.as_deref()));
                words.add_each("build-arg", &project.build_arg);
                words.add_each("build-goal", &project.maven_pre_goals_test_execution);
                words.add_each(
                    "build-tool",
                    project.automatic_builder.map(|it| match it {
                        Builder::Maven => "maven",
                        Builder::Gradle => "gradle",
                    }),
                );
            }
        }
        let more = project
            .path_to_additional_classpath_elements
            .iter()
            .filter(|it| !it.as_os_str().is_empty());
        words.add_each("extra-classpath", more.map(|it| self.module_dir().join(it)));
        // The manual's own example has one without its dash, and one with a stray quote.
        let options = project
            .jvm_args
            .iter()
            .map(|it| it.trim().trim_matches('\''))
            .filter(|it| !it.is_empty());
        words.add_each(
            "jvm-arg",
            options.map(|it| {
                if it.starts_with('-') {
                    it.to_owned()
                } else {
                    format!("-{it}")
                }
            }),
        );
        let properties = project.system_properties.iter().filter(|it| !it.is_empty());
        words
            .0
            .extend(properties.map(|it| format!("-D{it}").into()));
        words.add_each("allow", &project.allow);
        words.add("test-timeout", format!("{}ms", project.time_out));
        let jobs = if project.execute_test_parallel {
            project.nb_parallel_exe_processors
        } else {
            1
        };
        words.add_each("jobs", (jobs > 0).then(|| jobs.to_string()));
        words
    }

    pub fn of_the_project(&self) -> Result<Settings> {
        self.project(None).settings("mutate")
    }

    fn judging(&self, module: Option<&str>, choice: &Choice) -> Words {
        let (selecting, mut words) = (&self.flags.selecting, self.project(module));
        words.add_each("exclude-test", &choice.excluded);
        if self.criterion == Criterion::PitMutantScoreSelector {
            let of_descartes = selecting
                .descartes_mutators
                .as_deref()
                .filter(|it| !it.is_empty());
            let operators = if selecting.gregor_mode {
                "STRONGER"
            } else {
                of_descartes.unwrap_or("DESCARTES")
            };
            words.add("operators", operators);
            words.add_each("class", &selecting.pit_filter_classes_to_keep);
            words.add_each("baseline-report", &selecting.path_pit_result);
            let first = choice
                .classes
                .first()
                .filter(|_| selecting.target_one_test_class);
            words.add_each("baseline-test", first.map(|it| &it.name));
        }
        words
    }

    pub fn of_the_baseline(&self, choice: &Choice) -> Result<Settings> {
        self.judging(None, choice).settings("mutate")
    }

    /// The command's name, and its settings.
    pub fn of_a_class(
        &self,
        class: &TestClass,
        choice: &Choice,
    ) -> Result<(&'static str, Settings)> {
        let (flags, amplifying) = (self.flags, &self.flags.amplifying);
        let mut words = self.judging(Some(&class.module), choice);
        words.add_each("test", patterns(class));
        let (selector, baseline) = match self.criterion {
            Criterion::PitMutantScoreSelector => (
                "kills",
                Vec::from_iter(
                    flags
                        .selecting
                        .target_one_test_class
                        .then(|| class.name.clone()),
                ),
            ),
            Criterion::JacocoCoverageSelector | Criterion::ExtendedCoverageSelector => (
                if self.criterion == Criterion::JacocoCoverageSelector {
                    "coverage"
                } else {
                    "lines"
                },
                if amplifying.dev_friendly {
                    vec![class.name.clone()]
                } else {
                    patterns(class)
                },
            ),
            Criterion::TakeAllSelector => ("all", patterns(class)),
            Criterion::ChangeDetectorSelector => ("change", Vec::new()),
        };
        words.add("selector", selector);
        words.add_each("baseline-test", baseline);
        let amplifiers = self.amplifiers.iter().map(|it| {
            if amplifying.iteration == 0 {
                "none"
            } else {
                ours(*it)
            }
        });
        words.add_each("amplifier", amplifiers);
        let iterations = if amplifying.dev_friendly {
            1
        } else {
            amplifying.iteration.max(1)
        };
        words.add("iterations", iterations.to_string());
        words.add(
            "distributor",
            match amplifying.input_ampl_distributor {
                Distributor::Random => "random",
                Distributor::TextualDistance => "textual-distance",
                Distributor::Simple => "fair-share",
            },
        );
        words.add("max-sketches", amplifying.max_test_amplified.to_string());
        words.add("seed", amplifying.random_seed.cast_unsigned().to_string());
        words.add("delta", amplifying.delta.to_string());
        words.switch("keep-assertions", amplifying.only_input_amplification);
        words.add_each(
            "max-assertions",
            (amplifying.dev_friendly && !amplifying.only_input_amplification).then_some("1"),
        );
        words.switch("assert-paths", amplifying.allow_path_in_assertions);
        words.switch("no-build-check", !flags.project.use_maven_to_exe_test);
        words.add("max-proposals", "all");
        words.add(
            "comments",
            match flags.output.with_comment {
                Comment::All => "all",
                Comment::Amplifier => "change",
                Comment::Coverage => "proof",
                Comment::None => "none",
            },
        );
        let other = flags
            .selecting
            .absolute_path_to_second_version
            .as_ref()
            .filter(|_| selector == "change");
        words
            .0
            .extend(other.map(std::path::absolute).transpose()?.map(Into::into));
        let command = if other.is_some() {
            "compare"
        } else {
            "amplify"
        };
        let mut settings = words.settings(command)?;
        settings.scope.takes_reached_classes = true;
        settings.amplifying.stays_in_its_class = true;
        (settings.counts_lines, settings.time) = (true, None);
        Ok((command, settings))
    }

    /// The `AmpOptions` of the collector's document.
    pub fn as_collected(&self) -> Vec<(&'static str, String)> {
        let (flags, is_gregor) = (self.flags, self.flags.selecting.gregor_mode);
        vec![
            ("amplifiers", format!("{:?}", self.amplifiers)),
            ("test-criterion", format!("{:?}", self.criterion)),
            ("iteration", flags.amplifying.iteration.to_string()),
            ("gregor", is_gregor.to_string()),
            ("descartes", (!is_gregor).to_string()),
            (
                "executeTestParallelWithNumberProcessors",
                flags.project.nb_parallel_exe_processors.to_string(),
            ),
        ]
    }
}

/// For its chosen tests. A few long ones, since a test that is disabled would match nothing alone.
fn patterns(class: &TestClass) -> Vec<String> {
    if class.chosen.len() == class.tests.len() {
        return vec![class.name.clone()];
    }
    let mut lists: Vec<String> = Vec::new();
    for method in &class.chosen {
        match lists
            .last_mut()
            .filter(|it| it.len() + method.len() < LONGEST_ALTERNATIVES)
        {
            Some(list) => *list += &format!(",{method}"),
            None => lists.push(method.clone()),
        }
    }
    lists
        .iter()
        .map(|it| format!("{}#{{{it}}}", class.name))
        .collect()
}

fn ours(amplifier: Amplifier) -> &'static str {
    match amplifier {
        Amplifier::MethodDuplicationAmplifier => "duplicate-call",
        Amplifier::MethodRemove => "remove-call",
        Amplifier::FastLiteralAmplifier => "fast-literal",
        Amplifier::MethodAdderOnExistingObjectsAmplifier => "add-call",
        Amplifier::ReturnValueAmplifier => "call-on-result",
        Amplifier::StringLiteralAmplifier => "string",
        Amplifier::NumberLiteralAmplifier => "number",
        Amplifier::BooleanLiteralAmplifier => "boolean",
        Amplifier::CharLiteralAmplifier => "char",
        Amplifier::AllLiteralAmplifiers => "literals",
        Amplifier::NullifierAmplifier => "null",
        Amplifier::ArrayAmplifier | Amplifier::ArrayLiteralAmplifier => "array",
        Amplifier::ReplacementAmplifier => "replace-local",
        Amplifier::AllAmplifiers => "all",
        Amplifier::None => "none",
    }
}
