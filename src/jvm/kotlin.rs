//! The worker that keeps a module's Kotlin compiler warm. It reads and writes files, in a temp folder.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::json;

use super::compiler::{CompileError, Compiled, PATIENCE, SourceText};
use super::{Reply, Worker, jars};
use crate::failure::Failure;
use crate::mutants::ClassBytes;
use crate::project::{Jdk, Module, files_below, has_extension, slashed};

/// Only a verbose compiler tells which classes come from which source.
const ALWAYS: [&str; 5] = [
    "-no-stdlib",
    "-no-reflect",
    "-nowarn",
    "-verbose",
    "-Xreport-output-files",
];
/// Warnings are for the project's own build to judge.
const NEVER: [&str; 2] = ["-Werror", "-Wextra"];

pub(super) struct Kotlinc {
    jdk: Jdk,
    module: Module,
    state_dir: PathBuf,
    /// Started by the first source.
    worker: Option<Worker>,
}

#[derive(Deserialize)]
struct Answer {
    exit: String,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    severity: String,
    text: String,
    path: Option<PathBuf>,
    line: u32,
}

impl Kotlinc {
    pub fn new(jdk: &Jdk, module: &Module, state_dir: &Path) -> Self {
        Self {
            jdk: jdk.clone(),
            module: module.clone(),
            state_dir: state_dir.to_owned(),
            worker: None,
        }
    }

    /// Each source comes with its position in the request. Main sources and tests are compiled apart,
    /// as the build does, since their options and the names of their `internal` members differ.
    pub fn compile(
        &mut self,
        sources: &[(usize, &SourceText)],
        result: &mut Compiled,
    ) -> Result<()> {
        let depth_in = |roots: &[PathBuf], file: &Path| {
            let around = roots.iter().filter(|it| file.starts_with(it));
            around.map(|it| it.components().count()).max()
        };
        let (main, tests): (Vec<_>, Vec<_>) = sources.iter().copied().partition(|(_, it)| {
            depth_in(&self.module.sources, it.path())
                > depth_in(&self.module.test_sources, it.path())
        });
        for (sources, is_main) in [(main, true), (tests, false)] {
            if !sources.is_empty() {
                self.compile_half(&sources, is_main, result)?;
            }
        }
        Ok(())
    }

    fn compile_half(
        &mut self,
        sources: &[(usize, &SourceText)],
        is_main: bool,
        result: &mut Compiled,
    ) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let folder = dunce::canonicalize(scratch.path())?;
        let output = folder.join("classes");
        let mut arguments = self.options(is_main)?;
        arguments.extend(["-d".to_owned(), output.to_string_lossy().into_owned()]);
        for (position, source) in sources {
            // The file's name is that of the class which holds its top-level functions.
            let own = folder.join(position.to_string());
            let file = own.join(source.path().file_name().unwrap_or_default());
            fs::create_dir(own)?;
            fs::write(&file, source.text)?;
            arguments.push(file.to_string_lossy().into_owned());
        }
        let answer = self.ask(&arguments)?;

        let position_of = |file: &Path| {
            let own = file.strip_prefix(&folder).ok()?.iter().next()?;
            own.to_str()?.parse::<usize>().ok()
        };
        let of_severity = |severity| {
            answer
                .messages
                .iter()
                .filter(move |it| it.severity == severity)
        };
        if answer.exit != "OK" {
            let errors = || of_severity("ERROR").chain(of_severity("EXCEPTION"));
            let located = errors().any(|it| it.path.is_some() || it.severity == "EXCEPTION");
            if !located {
                return Err(self.broken(errors().next().map_or(&answer.exit, |it| &it.text)));
            }
            result.errors.extend(errors().map(|it| {
                CompileError {
                    source: it.path.as_deref().and_then(position_of),
                    line: it.line,
                    message: it
                        .text
                        .split("\n\tat ")
                        .next()
                        .unwrap_or_default()
                        .to_owned(),
                }
            }));
            return Ok(());
        }
        // Such a message names one file that was written, and then its sources.
        for message in of_severity("OUTPUT") {
            let mut files = message.text.lines().map(Path::new);
            let class = files.find(|it| it.starts_with(&output) && has_extension(it, "class"));
            if let (Some(class), Some(source)) = (class, files.find_map(position_of)) {
                let name = slashed(&output, &class.with_extension("")).replace('/', ".");
                let bytes = fs::read(class)?;
                result.add(source, ClassBytes { name, bytes });
            }
        }
        Ok(())
    }

    fn options(&self, is_main: bool) -> Result<Vec<String>> {
        let module = &self.module;
        let (written, own, others) = match is_main {
            true => (&module.kotlin.main_args, &module.classes, &[][..]),
            false => (
                &module.kotlin.test_args,
                &module.test_classes,
                &module.classes[..],
            ),
        };
        let friends: Vec<&PathBuf> = own.iter().chain(others).collect();
        let libraries = module.libraries.iter().chain(&module.compile_only);
        let classpath = env::join_paths(friends.iter().copied().chain(libraries))?;
        let friends: Vec<_> = friends.iter().map(|it| it.to_string_lossy()).collect();

        let mut options = written.clone();
        options.retain(|it| !NEVER.contains(&it.as_str()));
        options.extend(ALWAYS.map(str::to_owned));
        options.extend((friends.iter()).map(|it| format!("-Xfriend-paths={it}")));
        let sets_target = written.iter().any(|it| it.starts_with("-Xjdk-release"));
        let release = module
            .release
            .filter(|_| module.kotlin.compiler.is_empty() && !sets_target);
        let target = release.map(|it| match it {
            ..=8 => "1.8".to_owned(),
            _ => it.to_string(),
        });
        for (option, value) in [
            ("-classpath", Some(classpath.to_string_lossy().into_owned())),
            (
                "-jdk-home",
                Some(self.jdk.home.to_string_lossy().into_owned()),
            ),
            ("-module-name", module_name(own)),
            ("-jvm-target", target),
        ] {
            let value = value.filter(|_| !written.iter().any(|it| it == option));
            options.extend(value.into_iter().flat_map(|it| [option.to_owned(), it]));
        }
        Ok(options)
    }

    fn ask(&mut self, arguments: &[String]) -> Result<Answer> {
        let worker = match &mut self.worker {
            Some(worker) if worker.is_alive() => worker,
            idle => {
                let mut classpath = vec![jars::worker_jar(&self.state_dir)?];
                classpath.extend(self.module.kotlin_compiler()?);
                let jdk = self.module.kotlin.jdk.as_ref().unwrap_or(&self.jdk);
                idle.insert(Worker::unconfined(
                    jdk,
                    &classpath,
                    "caseharden.compiler.Kotlinc",
                )?)
            }
        };
        match worker.request("compile", &json!({ "arguments": arguments }), PATIENCE) {
            Ok(Reply::Answer(answer)) => Ok(answer),
            Ok(Reply::Died(cause)) => Err(self.broken(&cause)),
            Ok(Reply::TimedOut) => bail!(
                "the Kotlin compiler gave no answer in {} seconds",
                PATIENCE.as_secs()
            ),
            Err(error) if worker.is_alive() => Err(self.broken(&error.to_string())),
            Err(error) => Err(error),
        }
    }

    fn broken(&self, cause: &str) -> anyhow::Error {
        Failure::project(
            format!(
                "the Kotlin compiler does not work for {}: {cause:.600}",
                self.module.name
            ),
            "Check that it is the one that compiled the project, and that it runs on the JDK that --java-home names.",
        )
    }
}

/// The compiler leaves it beside the classes, and the names of `internal` members end in it.
fn module_name(folders: &[PathBuf]) -> Option<String> {
    let mut files = folders
        .iter()
        .flat_map(|it| files_below(&it.join("META-INF")));
    let file = files.find(|it| has_extension(it, "kotlin_module"))?;
    Some(file.file_stem()?.to_string_lossy().into_owned())
}
