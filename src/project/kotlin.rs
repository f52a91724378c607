//! A module's Kotlin compiler, and where to look for one that no build names.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::files::folder_from_environment;
use super::{Jdk, Module};
use crate::failure::Failure;

const GROUP: &str = "org.jetbrains.kotlin";
const COMPILERS: [&str; 2] = ["kotlin-compiler-embeddable", "kotlin-compiler"];

/// How the build compiles a module's Kotlin. Empty where it does not say.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Kotlin {
    /// The compiler's classpath.
    pub compiler: Vec<PathBuf>,
    /// The one that the build runs the compiler on.
    #[serde(default)]
    pub jdk: Option<Jdk>,
    pub main_args: Vec<String>,
    pub test_args: Vec<String>,
}

impl Module {
    /// The classpath of the build's own compiler, or else of the first that is on the module's
    /// classpath, in `KOTLIN_HOME`, or in the local Maven repository at the standard library's version.
    pub fn kotlin_compiler(&self) -> Result<Vec<PathBuf>> {
        if !self.kotlin.compiler.is_empty() {
            return Ok(self.kotlin.compiler.clone());
        }
        let is_compiler = |jar: &PathBuf| {
            jar.ends_with("kotlin-compiler.jar")
                || COMPILERS.iter().any(|it| version_of(it, jar).is_some())
        };
        if self.libraries.iter().any(is_compiler) {
            return Ok(self.libraries.clone());
        }
        // Its manifest names the other jars.
        let installed = folder_from_environment("KOTLIN_HOME");
        let installed = installed.map(|it| it.join("lib/kotlin-compiler.jar"));
        if let Some(jar) = installed.filter(|it| it.is_file()) {
            return Ok(vec![jar]);
        }
        let mut jars = self.libraries.iter();
        let standard = jars.find_map(|it| Some((it, version_of("kotlin-stdlib", it)?)));
        let in_a_repository = standard.and_then(|(jar, version)| {
            let around = jar.ancestors().nth(6).map(Path::to_owned);
            let usual = std::env::home_dir().map(|it| it.join(".m2/repository"));
            around.into_iter().chain(usual).find_map(|repository| {
                let found = COMPILERS.map(|it| with_dependencies(&repository, it, version));
                found.into_iter().find(|it| !it.is_empty())
            })
        });
        in_a_repository.ok_or_else(|| {
            let version = standard.map_or("VERSION", |(_, version)| version);
            Failure::project(
                format!("no Kotlin compiler was found for {}", self.name),
                format!(
                    "Set KOTLIN_HOME to the folder that holds lib/kotlin-compiler.jar, or fetch one \
                     with `mvn dependency:get -Dartifact={GROUP}:{}:{version}`.",
                    COMPILERS[0]
                ),
            )
        })
    }
}

fn version_of<'a>(artifact: &str, jar: &'a Path) -> Option<&'a str> {
    let name = jar.file_name()?.to_str()?.strip_suffix(".jar")?;
    let version = name.strip_prefix(artifact)?.strip_prefix('-')?;
    (version.starts_with(|it: char| it.is_ascii_digit())).then_some(version)
}

/// Those of the jars that are there. Kotlin's POMs spell out each version, and the nearest wins.
fn with_dependencies(repository: &Path, artifact: &str, version: &str) -> Vec<PathBuf> {
    let mut pending = vec![[GROUP, artifact, version].map(str::to_owned)];
    let (mut jars, mut seen) = (Vec::new(), BTreeSet::new());
    while !pending.is_empty() {
        let [group, artifact, version] = pending.remove(0);
        let folder = repository
            .join(group.replace('.', "/"))
            .join(&artifact)
            .join(&version);
        let file = |ending| folder.join(format!("{artifact}-{version}.{ending}"));
        if !file("jar").is_file() || !seen.insert(format!("{group}:{artifact}")) {
            continue;
        }
        jars.push(file("jar"));
        let pom = fs::read_to_string(file("pom")).unwrap_or_default();
        let Ok(pom) = roxmltree::Document::parse(&pom) else {
            continue;
        };
        let lists = pom.root_element().children();
        let lists = lists.filter(|it| it.has_tag_name("dependencies"));
        for dependency in lists
            .flat_map(|it| it.children())
            .filter(|it| it.is_element())
        {
            let text = |name: &str| {
                let element = dependency.children().find(|it| it.has_tag_name(name));
                element
                    .and_then(|it| it.text())
                    .unwrap_or_default()
                    .to_owned()
            };
            if matches!(&*text("scope"), "" | "compile" | "runtime") {
                pending.push(["groupId", "artifactId", "version"].map(text));
            }
        }
    }
    jars
}
