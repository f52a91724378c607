//! Finds the JDK that compiles and runs the project: `--java-home`, then `JAVA_HOME`, then the path.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use super::Jdk;
use super::files::{folder_from_environment, on_path};
use crate::failure::Failure;

const OLDEST_RELEASE: u32 = 8;
const REMEDY: &str =
    "Install a JDK (8 or later), and name its folder with --java-home or JAVA_HOME.";

pub fn find_jdk(java_home: Option<&Path>) -> Result<Jdk> {
    if let Some(home) = java_home {
        return jdk_at(home).map_err(|why| Failure::usage(format!("--java-home: {why}"), REMEDY));
    }
    if let Some(home) = folder_from_environment("JAVA_HOME") {
        return jdk_at(&home).map_err(|why| Failure::project(format!("JAVA_HOME: {why}"), REMEDY));
    }
    let program = on_path(&program_name("javac")).or_else(|| on_path(&program_name("java")));
    let Some(home) = program.as_deref().and_then(home_of) else {
        return Err(Failure::project(
            "no JDK: JAVA_HOME is not set, and there is no working java on the PATH",
            REMEDY,
        ));
    };
    jdk_at(&home).map_err(|why| Failure::project(format!("no JDK on the PATH: {why}"), REMEDY))
}

fn program_name(name: &str) -> String {
    format!("{name}{EXE_SUFFIX}")
}

fn program_in(home: &Path, name: &str) -> PathBuf {
    home.join("bin").join(program_name(name))
}

/// Version managers and macOS put a stand-in on the path, which only the JVM can see through.
fn home_of(program: &Path) -> Option<PathBuf> {
    let real = dunce::canonicalize(program).ok()?;
    let home = real.parent()?.parent()?;
    if home.join("release").is_file() {
        return Some(home.to_path_buf());
    }
    jvm_property(&program.with_file_name(program_name("java")), "java.home").map(PathBuf::from)
}

pub(super) fn jdk_at(given: &Path) -> Result<Jdk, String> {
    let shown = given.display();
    let mut home = dunce::canonicalize(given).map_err(|error| format!("{shown}: {error}"))?;
    // JDK 8 calls the runtime inside it its home.
    if home.ends_with("jre") && !program_in(&home, "javac").is_file() {
        home.pop();
    }
    let java = program_in(&home, "java");
    if !program_in(&home, "javac").is_file() {
        return Err(if program_in(given, "java").is_file() {
            format!("{shown} is a Java runtime without a compiler (bin/javac), not a JDK")
        } else {
            format!("{shown} is not a JDK: it has no bin/javac")
        });
    }
    let version = fs::read_to_string(home.join("release"))
        .ok()
        .and_then(|text| value_of("JAVA_VERSION", &text))
        .or_else(|| jvm_property(&java, "java.version"))
        .ok_or_else(|| format!("{} does not start", java.display()))?;
    match feature_release(&version) {
        Some(release) if release >= OLDEST_RELEASE => Ok(Jdk {
            home,
            release,
            version,
        }),
        _ => Err(format!("{shown} is Java {version}, which is too old")),
    }
}

fn jvm_property(java: &Path, name: &str) -> Option<String> {
    let output = Command::new(java)
        .args(["-XshowSettings:properties", "-version"])
        .stdin(Stdio::null())
        .output()
        .ok()?;
    value_of(name, &String::from_utf8_lossy(&output.stderr))
}

fn value_of(name: &str, lines: &str) -> Option<String> {
    lines
        .lines()
        .filter_map(|line| line.split_once('='))
        .find(|(key, _)| key.trim() == name)
        .map(|(_, value)| value.trim().trim_matches('"').to_string())
}

/// 8 for `1.8` and `1.8.0_412`; 17 for `17`, `17.0.2` and `17-ea`.
pub(super) fn feature_release(version: &str) -> Option<u32> {
    let version = version.trim();
    let version = version.strip_prefix("1.").unwrap_or(version);
    let digits = version.split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::files::tests::tree;

    #[test]
    fn old_and_new_version_schemes_give_the_feature_release() {
        let releases = ["1.8.0_412", "1.8", "11.0.2", "25-ea", "next"].map(feature_release);
        assert_eq!(releases, [Some(8), Some(8), Some(11), Some(25), None]);
    }

    #[test]
    fn the_runtime_inside_jdk_8_leads_to_the_jdk() {
        let (_guard, home) = tree(&[
            ("release", "JAVA_VERSION=\"1.8.0_412\"\r\n"),
            (&format!("bin/javac{EXE_SUFFIX}"), ""),
            (&format!("jre/bin/java{EXE_SUFFIX}"), ""),
        ]);
        let jdk = jdk_at(&home.join("jre")).unwrap();
        assert_eq!((jdk.home, jdk.release), (home, 8));
    }

    #[test]
    fn jdk_7_is_refused() {
        let (_guard, home) = tree(&[
            ("release", "JAVA_VERSION=\"1.7.0_80\""),
            (&format!("bin/javac{EXE_SUFFIX}"), ""),
        ]);
        assert!(jdk_at(&home).unwrap_err().contains("too old"));
    }
}
