//! The options on a runner's command line.

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

/// A longer classpath goes into a file: every system limits the length of a command.
const LONGEST_INLINE_CLASSPATH: usize = 8000;
const MANIFEST_LINE_BYTES: usize = 70;

/// Ours come first, so that the build's own win.
pub fn tuning(build_options: &[String]) -> Vec<String> {
    let build_sets = |test: fn(&str) -> bool| build_options.iter().any(|option| test(option));
    let mut options = vec![
        "-ea",
        // Hot code would otherwise throw exceptions without their messages.
        "-XX:-OmitStackTraceInFastThrow",
        // The schemata make methods half as long again.
        "-XX:-DontCompileHugeMethods",
        // Their frames are larger too, and a suite's deepest recursion must still fit.
        "-Xss4m",
        "-XX:-UsePerfData",
        // Each fresh loader would otherwise bring on a full collection sooner.
        "-XX:MetaspaceSize=96m",
        "-XX:TieredStopAtLevel=1",
        // Before JDK 18, a method called 15 times by reflection gets a class of its own, in every loader.
        "-Dsun.reflect.inflationThreshold=2000",
    ];
    if !build_sets(|option| option.starts_with("-XX:+Use") && option.ends_with("GC")) {
        // Each core has a runner of its own, so a collector's threads would only get in the way.
        options.push("-XX:+UseSerialGC");
    }
    if !build_sets(|option| option.starts_with("-Xm") || option.contains("RAM")) {
        options.push("-Xms128m");
    }
    let heap = format!("-Xmx{}", heap_bytes(build_options));
    if !build_sets(|option| option.contains("MaxRAM")) {
        options.push(&heap);
    }
    let kept = build_options.iter().filter(|option| !is_unwanted(option));
    options.extend(kept.map(String::as_str));
    options.into_iter().map(String::from).collect()
}

/// The most heap that a runner can take: the build's own limit, or else 1 GB or what it starts with.
pub fn heap_bytes(build_options: &[String]) -> u64 {
    let size = |prefix: &str| {
        let text = build_options
            .iter()
            .rev()
            .find_map(|it| it.strip_prefix(prefix))?
            .to_ascii_lowercase();
        let unit = ['k', 'm', 'g', 't']
            .iter()
            .position(|it| text.ends_with(*it));
        let number: u64 = text.trim_end_matches(char::is_alphabetic).parse().ok()?;
        number.checked_mul(1 << unit.map_or(0, |it| 10 * (it + 1)))
    };
    size("-Xmx").unwrap_or_else(|| size("-Xms").unwrap_or(0).max(1 << 30))
}

/// A coverage agent would rewrite our rewritten classes, a debugger would wait for its user, and a
/// heap dump would be written for every mutant that runs out of memory.
fn is_unwanted(option: &str) -> bool {
    (option.starts_with("-javaagent:") && option.contains("jacoco"))
        || option.starts_with("-agentlib:jdwp")
        || option.starts_with("-Xrunjdwp")
        || option == "-XX:+HeapDumpOnOutOfMemoryError"
}

/// Mockito's inline mocks attach this agent to the running JVM, which takes a second process and a
/// socket in the system's temp folder. Loaded from the start, it needs neither.
pub fn mocking_agent(libraries: &[PathBuf]) -> Option<&PathBuf> {
    libraries.iter().find(|jar| {
        let name = jar.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("byte-buddy-agent") && jar.is_file()
    })
}

/// An equals sign would end the jar's path in the option, so such a jar is copied to `scratch`.
pub fn agent(jar: &Path, scratch: &Path) -> Result<OsString> {
    if !jar.as_os_str().as_encoded_bytes().contains(&b'=') {
        return Ok(option("-javaagent:", jar));
    }
    let copy = scratch.join(jar.file_name().unwrap_or_default());
    std::fs::copy(jar, &copy)?;
    Ok(option("-javaagent:", &copy))
}

pub fn option(prefix: &str, path: &Path) -> OsString {
    let mut option = OsString::from(prefix);
    option.push(path);
    option
}

/// The value for `-cp`. A long one becomes a jar in `scratch` that holds only a manifest.
pub fn classpath(entries: &[PathBuf], scratch: &Path) -> Result<OsString> {
    if let Ok(inline) = std::env::join_paths(entries)
        && inline.len() <= LONGEST_INLINE_CLASSPATH
    {
        return Ok(inline);
    }
    let path = scratch.join("classpath.jar");
    let mut jar = zip::ZipWriter::new(File::create(&path)?);
    jar.start_file(
        "META-INF/MANIFEST.MF",
        zip::write::SimpleFileOptions::default(),
    )?;
    jar.write_all(&manifest(entries))?;
    jar.finish()?;
    Ok(path.into())
}

fn manifest(entries: &[PathBuf]) -> Vec<u8> {
    let urls: Vec<String> = entries.iter().map(|entry| file_url(entry)).collect();
    let attribute = format!("Class-Path: {}", urls.join(" "));
    let lines: Vec<&[u8]> = attribute.as_bytes().chunks(MANIFEST_LINE_BYTES).collect();
    let folded = lines.join(b"\r\n ".as_slice());
    [b"Manifest-Version: 1.0\r\n".as_slice(), &folded, b"\r\n"].concat()
}

fn file_url(path: &Path) -> String {
    let text = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let mut url = String::from("file:/");
    for byte in text.trim_start_matches('/').bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._".contains(&byte) {
            url.push(char::from(byte));
        } else {
            url.push_str(&format!("%{byte:02X}"));
        }
    }
    if path.is_dir() && !url.ends_with('/') {
        url.push('/');
    }
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_builds_collector_and_heap_replace_ours() {
        let options = tuning(&["-XX:+UseG1GC".into(), "-Xmx64m".into()]);

        assert!(options.ends_with(&["-XX:+UseG1GC".into(), "-Xmx64m".into()]));
        assert!(
            !options
                .iter()
                .any(|it| it.contains("Serial") || it.starts_with("-Xms"))
        );
    }

    #[test]
    fn a_heap_is_always_limited() {
        assert_eq!(heap_bytes(&["-Xmx2m".into(), "-Xmx8G".into()]), 8 << 30);
        assert_eq!(heap_bytes(&["-Xms2048m".into()]), 2 << 30);
        assert!(tuning(&["-Xms256m".into()]).contains(&format!("-Xmx{}", 1 << 30)));
    }

    #[test]
    fn a_coverage_agent_is_dropped_and_another_is_kept() {
        let options = tuning(&[
            "-javaagent:/m2/org.jacoco.agent-runtime.jar=destfile=x".into(),
            "-javaagent:/m2/mockito-core.jar".into(),
        ]);

        let agents: Vec<_> = options.iter().filter(|it| it.contains("agent")).collect();
        assert_eq!(agents, ["-javaagent:/m2/mockito-core.jar"]);
    }
}
