//! DSpot's options, with its defaults. Each one's help names the flag of ours that it becomes.

use std::path::PathBuf;

use clap::{Arg, ArgAction, Args, ValueEnum, value_parser};

use super::collecting::CollectorFlags;
use crate::report::dspot::PitFormat;

#[derive(Args)]
#[command(mut_args = as_dspot_reads_it, after_help = "\"As\" names the flag of ours that an option becomes; see `caseharden amplify --help`.")]
pub struct DspotFlags {
    /// Left over from `java -jar`, and ignored
    #[arg(value_name = "MAIN_CLASS", value_parser = ["eu.stamp_project.Main"], hide = true)]
    main_class: Option<String>,
    #[command(flatten)]
    pub project: ProjectOptions,
    #[command(flatten)]
    pub tests: TestOptions,
    #[command(flatten)]
    pub amplifying: AmplifyingOptions,
    #[command(flatten)]
    pub selecting: SelectingOptions,
    #[command(flatten)]
    pub output: OutputOptions,
    #[command(flatten)]
    pub collector: CollectorFlags,
}

/// A switch may be given a value, as in `--clean=true`, and a name may be in any case.
fn as_dspot_reads_it(flag: Arg) -> Arg {
    match flag.get_action() {
        ArgAction::SetTrue => flag
            .action(ArgAction::Set)
            .value_parser(value_parser!(bool))
            .value_name("BOOL")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .default_value("false")
            .hide_default_value(true)
            .hide_possible_values(true),
        _ => flag.ignore_case(true),
    }
}

#[derive(Args)]
#[command(next_help_heading = "Project")]
pub struct ProjectOptions {
    /// As --project
    #[arg(long, value_name = "DIR")]
    pub absolute_path_to_project_root: Option<PathBuf>,
    /// As --module [default: every module]
    #[arg(long, value_name = "DIR")]
    pub target_module: Option<String>,
    /// As --build-tool [default: detected]
    #[arg(long, value_name = "TOOL")]
    pub automatic_builder: Option<Builder>,
    /// Takes the place of MAVEN_HOME [default: that, or M2_HOME]
    #[arg(long, value_name = "DIR")]
    pub maven_home: Option<PathBuf>,
    /// As --build-goal
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub maven_pre_goals_test_execution: Vec<String>,
    /// Have the project's own build run the new tests; without it, as --no-build-check
    #[arg(long)]
    pub use_maven_to_exe_test: bool,
    /// As --classpath: no build tool runs
    #[arg(long, value_name = "PATHS")]
    pub full_classpath: Option<PathBuf>,
    /// As --sources, from the module's folder [default: the build's, or src/main/java]
    #[arg(long, value_name = "DIR")]
    pub relative_path_to_source_code: Option<PathBuf>,
    /// As --test-sources [default: the build's, or src/test/java]
    #[arg(long, value_name = "DIR")]
    pub relative_path_to_test_code: Option<PathBuf>,
    /// As --classes [default: the build's, or target/classes]
    #[arg(long, value_name = "DIR")]
    pub relative_path_to_classes: Option<PathBuf>,
    /// As --test-classes [default: the build's, or target/test-classes]
    #[arg(long, value_name = "DIR")]
    pub relative_path_to_test_classes: Option<PathBuf>,
    /// As --extra-classpath, from the module's folder
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub path_to_additional_classpath_elements: Vec<PathBuf>,
    /// As --working-dir with the project's root, in place of the module's folder. A build chooses its own
    #[arg(long)]
    pub use_working_directory: bool,
    /// As --jvm-arg
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    pub jvm_args: Vec<String>,
    /// As -D
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub system_properties: Vec<String>,
    /// Use --nb-parallel-exe-processors runners; without it, as --jobs 1
    #[arg(long)]
    pub execute_test_parallel: bool,
    /// As --jobs, where 0 is all the cores
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u16).range(..=1024))]
    pub nb_parallel_exe_processors: u16,
    /// As --test-timeout, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 10_000, value_parser = value_parser!(u32).range(1..=86_400_000))]
    pub time_out: u32,
    /// Only gives a notice
    #[arg(long, value_name = "N")]
    pub cache_size: Option<u64>,
    /// Not DSpot's: one more argument for the build tool, such as -Pfast
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    pub build_arg: Vec<String>,
    /// Not DSpot's: let tests and mutants do more, as write:PATH, exec or net:HOST[:PORT]
    #[arg(long, value_name = "WHAT")]
    pub allow: Vec<String>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Tests")]
pub struct TestOptions {
    /// As --test: qualified classes, with * for any text, or with a backslash a regex [default: all]
    #[arg(short, long, value_name = "LIST", value_delimiter = ',')]
    pub test: Vec<String>,
    /// Regexes for the methods to start from
    #[arg(short, long, visible_aliases = ["test-cases", "test-methods"], value_name = "LIST", value_delimiter = ',')]
    pub cases: Vec<String>,
    /// As --tests-from, in place of --test and --cases
    #[arg(long, value_name = "FILE")]
    pub path_to_test_list_csv: Option<PathBuf>,
    /// As --exclude-test, for the classes that these regexes match
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub excluded_classes: Vec<String>,
    /// Methods not to start from
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub excluded_test_cases: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Amplifying")]
pub struct AmplifyingOptions {
    /// As --amplifier
    #[arg(
        short,
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "None"
    )]
    pub amplifiers: Vec<Amplifier>,
    /// As --iterations, where 0 only adds assertions
    #[arg(short, long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(..=100))]
    pub iteration: u32,
    /// As --distributor random, textual-distance or fair-share
    #[arg(
        long,
        value_name = "NAME",
        default_value = "RandomInputAmplDistributor"
    )]
    pub input_ampl_distributor: Distributor,
    /// As --max-sketches
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u32).range(1..=100_000))]
    pub max_test_amplified: u32,
    /// As --seed
    #[arg(
        long,
        value_name = "N",
        default_value_t = 23,
        allow_negative_numbers = true
    )]
    pub random_seed: i64,
    /// As --keep-assertions
    #[arg(long)]
    pub only_input_amplification: bool,
    /// As --max-assertions 1 --iterations 1, with all of the class's tests as the baseline
    #[arg(long)]
    pub dev_friendly: bool,
    /// As ours
    #[arg(long, value_name = "X", default_value_t = 0.1)]
    pub delta: f64,
    /// As --assert-paths
    #[arg(long)]
    pub allow_path_in_assertions: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Selecting")]
pub struct SelectingOptions {
    /// As --selector kills, coverage, all, change or lines
    #[arg(
        short = 's',
        long,
        visible_alias = "test-criterion",
        value_name = "NAME",
        default_value = "PitMutantScoreSelector"
    )]
    pub test_selector: Criterion,
    /// As the folder of `compare`
    #[arg(long, value_name = "DIR")]
    pub absolute_path_to_second_version: Option<PathBuf>,
    /// As --operators STRONGER; without it, DESCARTES
    #[arg(long)]
    pub gregor_mode: bool,
    /// As --operators
    #[arg(long, value_name = "LIST")]
    pub descartes_mutators: Option<String>,
    /// As --class
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub pit_filter_classes_to_keep: Vec<String>,
    /// As --baseline-report, and makes the selector PitMutantScoreSelector
    #[arg(long, value_name = "FILE")]
    pub path_pit_result: Option<PathBuf>,
    /// As --baseline-test, for the first class of --test
    #[arg(long)]
    pub target_one_test_class: bool,
    /// Only gives a notice
    #[arg(long, value_name = "VERSION")]
    pub pit_version: Option<String>,
    /// Only gives a notice
    #[arg(long, value_name = "VERSION")]
    pub descartes_version: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// The output folder, from the current one
    #[arg(
        long,
        visible_alias = "output-directory",
        value_name = "DIR",
        default_value = "target/dspot/output/"
    )]
    pub output_path: PathBuf,
    /// Empty that folder first; without it, new tests join those that are there
    #[arg(long)]
    pub clean: bool,
    /// Name the class AmplFooTest or TestFooAmpl
    #[arg(long)]
    pub generate_new_test_class: bool,
    /// Keep the old tests in the class
    #[arg(long)]
    pub keep_original_test_methods: bool,
    /// As --comments all, change, proof or none
    #[arg(long, value_name = "WHAT", default_value = "None")]
    pub with_comment: Comment,
    /// The format of the files with the mutants
    #[arg(long, value_name = "FORMAT", default_value = "XML")]
    pub pit_output_format: PitFormat,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Builder {
    Maven,
    Gradle,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
#[value(rename_all = "verbatim")]
#[allow(clippy::enum_variant_names, reason = "the names are DSpot's")]
pub enum Amplifier {
    MethodDuplicationAmplifier,
    MethodRemove,
    FastLiteralAmplifier,
    MethodAdderOnExistingObjectsAmplifier,
    ReturnValueAmplifier,
    StringLiteralAmplifier,
    NumberLiteralAmplifier,
    BooleanLiteralAmplifier,
    CharLiteralAmplifier,
    AllLiteralAmplifiers,
    NullifierAmplifier,
    ArrayAmplifier,
    ArrayLiteralAmplifier,
    ReplacementAmplifier,
    AllAmplifiers,
    None,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Distributor {
    #[value(name = "RandomInputAmplDistributor")]
    Random,
    #[value(name = "TextualDistanceInputAmplDistributor")]
    TextualDistance,
    #[value(name = "SimpleInputAmplDistributor")]
    Simple,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "verbatim")]
#[allow(clippy::enum_variant_names, reason = "the names are DSpot's")]
pub enum Criterion {
    PitMutantScoreSelector,
    JacocoCoverageSelector,
    TakeAllSelector,
    ChangeDetectorSelector,
    ExtendedCoverageSelector,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Comment {
    All,
    Amplifier,
    Coverage,
    None,
}
