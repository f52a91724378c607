//! What the files of a jar, a war, a Spring Boot jar or a class folder are for.

use anyhow::Result;

use super::container::Container;

/// In an archive that has one of these folders, all other classes are its launcher's.
const APPLICATION_FOLDERS: [&str; 2] = ["BOOT-INF/", "WEB-INF/"];
const MANIFEST: &str = "META-INF/MANIFEST.MF";
const VERSIONS: &str = "META-INF/versions/";

#[derive(Default)]
pub struct Layout {
    pub classes: Vec<ClassEntry>,
    /// Places among the container's names.
    pub nested_jars: Vec<usize>,
    /// Binary names that files such as those in `META-INF/services` list.
    pub providers: Vec<String>,
    pub is_application: bool,
}

pub struct ClassEntry {
    pub index: usize,
    /// The internal name that a JVM would look for there.
    pub expected_name: String,
    /// The release that this version of the class is for, or 0. None if no JVM of ours loads it.
    pub version: Option<u32>,
}

impl Layout {
    /// `release` is the Java release that a multi-release jar is read for.
    pub fn of(container: &mut Container, release: u32) -> Result<Self> {
        let names = container.names.clone();
        let holds_code = |folder: &&str| {
            let mut inside = names.iter().filter_map(|name| name.strip_prefix(folder));
            inside.any(|rest| rest.starts_with("classes/") || rest.starts_with("lib/"))
        };
        let application = APPLICATION_FOLDERS.into_iter().find(holds_code);
        let prefix = application.map_or(String::new(), |folder| format!("{folder}classes/"));
        let is_multi_release = match container.index_of(MANIFEST) {
            Some(index) if container.is_archive() => is_multi_release(&container.read(index)?),
            _ => false,
        };
        let mut layout = Self {
            is_application: application.is_some(),
            ..Self::default()
        };
        for (index, name) in names.iter().enumerate() {
            // macOS leaves a `._Name.class` beside each file on some disks and in archives.
            if name
                .rsplit('/')
                .next()
                .is_some_and(|it| it.starts_with('.'))
            {
                continue;
            }
            let inside = name.strip_prefix(&prefix);
            if name.ends_with(".jar") {
                layout.nested_jars.push(index);
            } else if let Some(path) = inside.and_then(|it| it.strip_suffix(".class")) {
                let (version, expected_name) = split_version(path);
                let is_loaded = version == 0 || (is_multi_release && version <= release);
                layout.classes.push(ClassEntry {
                    index,
                    expected_name: expected_name.to_owned(),
                    version: is_loaded.then_some(version),
                });
            } else if lists_providers(inside.unwrap_or(name)) {
                layout.providers.extend(providers(&container.read(index)?));
            }
        }
        Ok(layout)
    }
}

fn is_multi_release(manifest: &[u8]) -> bool {
    let text = String::from_utf8_lossy(manifest).to_lowercase();
    let mut attributes = text.lines().filter_map(|line| line.split_once(':'));
    attributes.any(|(name, value)| name == "multi-release" && value.trim() == "true")
}

fn split_version(path: &str) -> (u32, &str) {
    let versioned = path
        .strip_prefix(VERSIONS)
        .and_then(|it| it.split_once('/'));
    let versioned = versioned.and_then(|(version, rest)| Some((version.parse().ok()?, rest)));
    versioned.unwrap_or((0, path))
}

fn lists_providers(name: &str) -> bool {
    let is_spring_list = name.starts_with("META-INF/spring/") && name.ends_with(".imports");
    let is_service = name.starts_with("META-INF/services/") && !name.ends_with('/');
    is_spring_list || is_service || name == "META-INF/spring.factories"
}

/// One name to a line, or `key=name,name` with backslashes between the lines.
fn providers(file: &[u8]) -> Vec<String> {
    let text = crate::project::decode_leniently(file);
    let lines = text.split(['\n', '\r']);
    let values = lines.filter_map(|line| line.split('#').next()?.rsplit('=').next());
    let names = values.flat_map(|it| it.split([',', '\\'])).map(str::trim);
    names
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn providers_are_read_from_service_files_and_factories() {
        let file = "\u{feff}a.B # the usual one\r\n#a.Old\r\nk.Key=\\\n  a.C,\\\n  a.D$E\n";
        assert_eq!(providers(file.as_bytes()), ["a.B", "a.C", "a.D$E"]);
    }
}
