//! The flags that several commands share, and the settings that they resolve to.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum, value_parser};

use crate::failure::Failure;
use crate::pipeline::{Patterns, Scope, Settings};
use crate::project::{self, BuildTool, ProjectSettings};

const EXAMPLE_FOLDER: &str = "caseharden-example";
const GENERATOR_TIME: Duration = Duration::from_secs(15 * 60);
const MAX_DURATION: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MAX_JOBS: i64 = 1024;

#[derive(Args)]
#[command(next_help_heading = "Project")]
pub struct Place {
    /// The project's root [default: found upwards from here]
    #[arg(short = 'C', long, global = true, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Work on a copy of the bundled example, kept in ./caseharden-example
    #[arg(long, global = true, conflicts_with = "project")]
    pub example: bool,
    /// The configuration [default: caseharden.toml at the project's root]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl Place {
    pub fn settings(&self) -> ProjectSettings {
        let example = self.example.then(|| PathBuf::from(EXAMPLE_FOLDER));
        ProjectSettings {
            dir: example.or_else(|| self.project.clone()),
            ..ProjectSettings::default()
        }
    }

    /// A copy that is there already is used as it is, with whatever was applied to it.
    pub fn prepare_example(&self) -> Result<()> {
        let folder = Path::new(EXAMPLE_FOLDER);
        if !self.example || folder.join("pom.xml").is_file() {
            return Ok(());
        }
        let refuse = |cause: String| {
            let next_step = "Run this in another folder, one that you may write to.";
            Failure::usage(cause, next_step)
        };
        if folder.read_dir().is_ok_and(|mut it| it.next().is_some()) {
            return Err(refuse(format!("./{EXAMPLE_FOLDER} holds other files")));
        }
        project::unpack_example(folder)
            .map_err(|error| refuse(format!("cannot write ./{EXAMPLE_FOLDER}: {error:#}")))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Print no progress and no warnings
    #[arg(short, long, global = true, overrides_with = "verbose")]
    pub quiet: bool,
    /// Print details of the work
    #[arg(short, long, global = true, overrides_with = "quiet")]
    pub verbose: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: Color,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Color {
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy, ValueEnum)]
enum BuildToolName {
    Maven,
    None,
}

#[derive(Args)]
#[command(next_help_heading = "Project")]
pub struct ProjectFlags {
    /// What describes and compiles the project [default: detected]
    #[arg(long, value_name = "TOOL")]
    build_tool: Option<BuildToolName>,
    /// One more argument for the build tool, such as -Pfast
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    build_arg: Vec<String>,
    /// The JDK to use [default: JAVA_HOME, or the one on the PATH]
    #[arg(long, value_name = "DIR")]
    java_home: Option<PathBuf>,
    /// Refuse stale classes instead of compiling them
    #[arg(long)]
    no_build: bool,
    /// One more option for the JVMs that run tests, such as -Xmx1g
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    jvm_arg: Vec<String>,
    /// One more system property for the tests
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = property)]
    property: Vec<(String, String)>,
    /// More jars and folders for the tests' classpath
    #[arg(long, value_name = "PATHS")]
    extra_classpath: Vec<PathBuf>,

    /// The compiled main classes
    #[arg(long, value_name = "DIRS", help_heading = "Plain classpath")]
    classes: Vec<PathBuf>,
    /// The main sources
    #[arg(long, value_name = "DIRS", help_heading = "Plain classpath")]
    sources: Vec<PathBuf>,
    /// The compiled tests
    #[arg(long, value_name = "DIRS", help_heading = "Plain classpath")]
    test_classes: Vec<PathBuf>,
    /// The test sources
    #[arg(long, value_name = "DIRS", help_heading = "Plain classpath")]
    test_sources: Vec<PathBuf>,
    /// The libraries, JUnit among them
    #[arg(long, value_name = "PATHS", help_heading = "Plain classpath")]
    classpath: Vec<PathBuf>,
    /// The folder that the tests run in [default: the project's root]
    #[arg(long, value_name = "DIR", help_heading = "Plain classpath")]
    working_dir: Option<PathBuf>,
}

impl ProjectFlags {
    pub fn settings(&self, place: &Place) -> ProjectSettings {
        let split = |lists: &[PathBuf]| {
            let paths = lists.iter().flat_map(std::env::split_paths);
            paths.filter(|path| !path.as_os_str().is_empty()).collect()
        };
        ProjectSettings {
            dir: place.settings().dir,
            build_tool: self.build_tool.map(|name| match name {
                BuildToolName::Maven => BuildTool::Maven,
                BuildToolName::None => BuildTool::None,
            }),
            build_args: self.build_arg.clone(),
            java_home: self.java_home.clone(),
            no_build: self.no_build,
            jvm_args: self.jvm_arg.clone(),
            properties: self.property.clone(),
            extra_classpath: split(&self.extra_classpath),
            classpath: split(&self.classpath),
            classes: split(&self.classes),
            sources: split(&self.sources),
            test_classes: split(&self.test_classes),
            test_sources: split(&self.test_sources),
            working_dir: self.working_dir.clone(),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Scope")]
struct ScopeFlags {
    /// Only this module, by name or folder
    #[arg(long, value_name = "NAME")]
    module: Vec<String>,
    /// Aim only at this Class or Class#method
    #[arg(long, value_name = "GLOB")]
    class: Vec<String>,
    /// Start only from these tests, and aim at what they reach; the whole suite still judges
    #[arg(long, value_name = "GLOB")]
    test: Vec<String>,
    /// Count only these tests as the suite
    #[arg(long, value_name = "GLOB")]
    baseline_test: Vec<String>,
    /// Do not aim at this Class or Class#method
    #[arg(long, value_name = "GLOB")]
    exclude_class: Vec<String>,
    /// Never run these tests
    #[arg(long, value_name = "GLOB")]
    exclude_test: Vec<String>,
    /// Never run tests with this JUnit tag or category
    #[arg(long, value_name = "TAG")]
    exclude_tag: Vec<String>,
}

/// The flags of every command that runs the suite.
#[derive(Args)]
pub struct RunFlags {
    #[command(flatten)]
    scope: ScopeFlags,
    /// A cap on the whole command, such as 90s [default: 15m for generators]
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Budget")]
    time: Option<Duration>,
    /// How many JVMs run tests at once [default: the cores, as far as memory allows]
    #[arg(long, value_name = "N", help_heading = "Budget")]
    #[arg(value_parser = value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Budget")]
    seed: u64,
    /// How long one test may take [default: from its time in the suite]
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Budget")]
    test_timeout: Option<Duration>,
    /// Run the suite, print the scope and an estimate, and stop
    #[arg(long, help_heading = "Budget")]
    pub dry_run: bool,
    /// Also write the run's files to this folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub project: ProjectFlags,
}

impl RunFlags {
    pub fn settings(&self, place: &Place) -> Result<Settings> {
        let scope = &self.scope;
        Ok(Settings {
            project: self.project.settings(place),
            scope: Scope {
                modules: scope.module.clone(),
                classes: Patterns::parse("--class", &scope.class)?,
                tests: Patterns::parse("--test", &scope.test)?,
                baseline_tests: Patterns::parse("--baseline-test", &scope.baseline_test)?,
                excluded_classes: Patterns::parse("--exclude-class", &scope.exclude_class)?,
                excluded_tests: Patterns::parse("--exclude-test", &scope.exclude_test)?,
                excluded_tags: scope.exclude_tag.clone(),
            },
            time: self.time,
            jobs: self.jobs.map(usize::from),
            seed: self.seed,
            test_timeout: self.test_timeout,
            effort: None,
            max_proposals: None,
            delta: 0.0,
            assert_paths: false,
            build_check: false,
        })
    }
}

#[derive(Args)]
pub struct GeneratorFlags {
    #[command(flatten)]
    pub run: RunFlags,
    /// Trials per gap; 0 only adds assertions [default: until progress stops]
    #[arg(long, value_name = "N", help_heading = "Budget")]
    effort: Option<u32>,
    /// How many proposals to deliver, best first
    #[arg(
        long,
        value_name = "N|all",
        default_value = "25",
        help_heading = "Budget"
    )]
    #[arg(value_parser = limit)]
    max_proposals: Limit,
    /// The tolerance of assertions on floating-point values
    #[arg(
        long,
        value_name = "X",
        default_value = "1e-9",
        help_heading = "Writing"
    )]
    #[arg(value_parser = tolerance)]
    delta: f64,
    /// Allow assertions on file paths, which often differ between machines
    #[arg(long, help_heading = "Writing")]
    assert_paths: bool,
    /// Write the proposals into the test sources
    #[arg(long, help_heading = "Writing")]
    pub apply: bool,
    /// Skip the closing run of the project's own build
    #[arg(long, help_heading = "Writing")]
    no_build_check: bool,
}

impl GeneratorFlags {
    pub fn settings(&self, place: &Place) -> Result<Settings> {
        Ok(Settings {
            time: Some(self.run.time.unwrap_or(GENERATOR_TIME)),
            effort: self.effort,
            max_proposals: self.max_proposals.0,
            delta: self.delta,
            assert_paths: self.assert_paths,
            build_check: !self.no_build_check,
            ..self.run.settings(place)?
        })
    }
}

#[derive(Clone, Copy)]
struct Limit(Option<usize>);

fn limit(text: &str) -> Result<Limit, &'static str> {
    match text.parse() {
        Ok(number) if number > 0 => Ok(Limit(Some(number))),
        _ if text == "all" => Ok(Limit(None)),
        _ => Err("give a number from 1, or all"),
    }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    match humantime::parse_duration(text) {
        Ok(time) if !time.is_zero() && time <= MAX_DURATION => Ok(time),
        Ok(_) => Err("give a time above zero and of at most 30 days"),
        Err(_) => Err("give a time with its unit, such as 500ms, 90s, 15m or 1h30m"),
    }
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let delta = text.parse().ok();
    delta
        .filter(|delta: &f64| delta.is_finite() && delta.is_sign_positive())
        .ok_or("give a number from 0, such as 1e-6")
}

/// As with `java -D`, a name alone has the empty value.
fn property(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=').unwrap_or((text, "")) {
        ("", _) => Err("give NAME=VALUE"),
        (name, value) => Ok((name.to_owned(), value.to_owned())),
    }
}
