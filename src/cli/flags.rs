//! The flags that say where the project is, how it is built and how output looks.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::failure::Failure;
use crate::project::{self, BuildTool, ProjectSettings};

const EXAMPLE_FOLDER: &str = "caseharden-example";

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
    Gradle,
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
    /// A goal or task to run before compiling, such as one that generates sources
    #[arg(long, value_name = "GOAL")]
    build_goal: Vec<String>,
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
    /// The same flags for another run of caseharden in the same folder.
    pub fn as_words(&self, place: &Place) -> Vec<OsString> {
        let mut words = Vec::new();
        let mut add = |flag: &str, values: Vec<OsString>| {
            for value in values {
                let mut word = OsString::from(flag);
                word.push(value);
                words.push(word);
            }
        };
        fn each<'a, T: AsRef<OsStr> + 'a>(
            values: impl IntoIterator<Item = &'a T>,
        ) -> Vec<OsString> {
            values.into_iter().map(OsString::from).collect()
        }
        let tool = self.build_tool.and_then(|it| it.to_possible_value());
        let properties = self
            .property
            .iter()
            .map(|(name, value)| format!("{name}={value}").into());
        add("--project=", each(&place.settings().dir));
        add("--config=", each(&place.config));
        add(
            "--build-tool=",
            Vec::from_iter(tool.map(|it| it.get_name().into())),
        );
        add("--build-arg=", each(&self.build_arg));
        add("--build-goal=", each(&self.build_goal));
        add("--java-home=", each(&self.java_home));
        add(
            "--no-build",
            Vec::from_iter(self.no_build.then(OsString::new)),
        );
        add("--jvm-arg=", each(&self.jvm_arg));
        add("-D", properties.collect());
        add("--extra-classpath=", each(&self.extra_classpath));
        add("--classes=", each(&self.classes));
        add("--sources=", each(&self.sources));
        add("--test-classes=", each(&self.test_classes));
        add("--test-sources=", each(&self.test_sources));
        add("--classpath=", each(&self.classpath));
        add("--working-dir=", each(&self.working_dir));
        words
    }

    pub fn settings(&self, place: &Place) -> ProjectSettings {
        let split = |lists: &[PathBuf]| {
            let paths = lists.iter().flat_map(std::env::split_paths);
            paths.filter(|path| !path.as_os_str().is_empty()).collect()
        };
        ProjectSettings {
            dir: place.settings().dir,
            build_tool: self.build_tool.map(|name| match name {
                BuildToolName::Maven => BuildTool::Maven,
                BuildToolName::Gradle => BuildTool::Gradle,
                BuildToolName::None => BuildTool::None,
            }),
            build_args: self.build_arg.clone(),
            build_goals: self.build_goal.clone(),
            main_only: false,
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

/// As with `java -D`, a name alone has the empty value.
fn property(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=').unwrap_or((text, "")) {
        ("", _) => Err("give NAME=VALUE"),
        (name, value) => Ok((name.to_owned(), value.to_owned())),
    }
}
