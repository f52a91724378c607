//! Finds the folder that a project's state, configuration and patch belong to.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files::{decode_leniently, existing_folder, holds_any};
use super::gradle::SETTINGS_FILES;
use super::{BuildTool, ProjectSettings};
use crate::failure::Failure;

const CONFIGURATION: &str = "caseharden.toml";
const STATE: &str = ".caseharden";
pub(super) const POM: &str = "pom.xml";

/// The folder that the user named, or else the project around the current folder.
pub fn find_root(settings: &ProjectSettings) -> Result<PathBuf> {
    if let Some(dir) = &settings.dir {
        let root = existing_folder("--project", dir)?;
        let is_project = settings.chosen_tool() == Some(BuildTool::None)
            || is_marked(&root)
            || (root.join("src").is_dir() && BuildTool::Gradle.has_build_in(&root));
        return if is_project {
            Ok(root)
        } else {
            Err(no_project(&root, settings, false))
        };
    }
    let here = existing_folder("the current folder", Path::new("."))?;
    match settings.chosen_tool() {
        Some(BuildTool::None) => {
            let configured = here.ancestors().find(|dir| is_configured(dir));
            Ok(configured.unwrap_or(&here).to_path_buf())
        }
        _ => project_around(&here, settings).ok_or_else(|| no_project(&here, settings, true)),
    }
}

pub(super) fn no_project(
    dir: &Path,
    settings: &ProjectSettings,
    searched_upwards: bool,
) -> anyhow::Error {
    let missing = match settings.build_tool {
        Some(tool) => tool.build_file().to_owned(),
        None => format!("{POM}, {}", BuildTool::Gradle.build_file()),
    };
    let above = if searched_upwards { " or above it" } else { "" };
    Failure::usage(
        format!(
            "no project: there is no {missing} in {}{above}",
            dir.display()
        ),
        "Run this in a Maven or Gradle project, name one with --project, give a plain classpath with \
         --classes, --test-classes and --classpath, or try --example.",
    )
}

fn is_marked(dir: &Path) -> bool {
    BuildTool::Maven.has_file_in(dir)
        || BuildTool::Gradle.has_file_in(dir)
        || is_configured(dir)
        || dir.join(STATE).is_dir()
}

fn is_configured(dir: &Path) -> bool {
    dir.join(CONFIGURATION).is_file()
}

/// A module cannot be built without its siblings, so the search goes on to the top of its build,
/// unless a configuration file says that the project starts further in.
fn project_around(start: &Path, settings: &ProjectSettings) -> Option<PathBuf> {
    let nearest = start.ancestors().find(|dir| is_marked(dir))?;
    let top = match settings.tool(nearest) {
        BuildTool::Gradle => top_of_gradle_build(nearest),
        _ => top_of_reactor(nearest),
    };
    Some(top.to_path_buf())
}

/// Gradle itself goes up to the nearest settings.
fn top_of_gradle_build(start: &Path) -> &Path {
    let Some(top) = start
        .ancestors()
        .find(|dir| holds_any(dir, &SETTINGS_FILES))
    else {
        return start;
    };
    let mut inside = start.ancestors().take_while(|dir| dir.starts_with(top));
    inside.find(|dir| is_configured(dir)).unwrap_or(top)
}

/// The outermost POM that aggregates the one in `root`.
fn top_of_reactor(mut root: &Path) -> &Path {
    for outer in root.ancestors().skip(1) {
        if is_configured(root) {
            break;
        }
        if aggregates(outer, root) {
            root = outer;
        }
    }
    root
}

fn aggregates(outer: &Path, inner: &Path) -> bool {
    let Ok(pom) = fs::read(outer.join(POM)) else {
        return false;
    };
    declared_modules(&pom).iter().any(|module| {
        dunce::canonicalize(outer.join(module))
            .is_ok_and(|path| path == inner || (path.is_file() && path.parent() == Some(inner)))
    })
}

/// The `<module>` entries of a POM and its profiles, up to any fault in it: Maven reports those.
fn declared_modules(pom: &[u8]) -> Vec<String> {
    use quick_xml::events::Event;

    let text = decode_leniently(pom);
    let mut reader = quick_xml::Reader::from_str(&text);
    let mut modules = Vec::new();
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) if tag.local_name().as_ref() == "module" => {
                if let Ok(Event::Text(name)) = reader.read_event() {
                    modules.push(name.trim().to_string());
                }
            }
            Ok(Event::Eof) | Err(_) => return modules,
            Ok(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::files::tests::tree;

    const PARENT: &str = "<project><modules><module>libs/core</module>\
        <!-- <module>old</module> --></modules></project>";

    fn project_around(start: &Path) -> Option<PathBuf> {
        super::project_around(start, &ProjectSettings::default())
    }

    #[test]
    fn a_gradle_project_leads_to_the_nearest_settings_or_configuration() {
        let (_guard, root) = tree(&[
            ("settings.gradle.kts", ""),
            ("libs/core/build.gradle", ""),
            ("bare/src/A.java", ""),
            ("own/build.gradle", ""),
            ("own/caseharden.toml", ""),
            ("included/settings.gradle", ""),
            ("sample/pom.xml", "<project/>"),
        ]);
        let found = |dir: &str| project_around(&root.join(dir)).unwrap();
        assert_eq!(
            [found("libs/core"), found("bare/src")],
            [root.clone(), root.clone()]
        );
        for own in ["own", "included", "sample"] {
            assert_eq!(found(own), root.join(own));
        }
    }

    #[test]
    fn a_folder_deep_in_a_module_leads_to_its_reactor() {
        let (_guard, root) = tree(&[
            ("pom.xml", PARENT),
            ("libs/core/pom.xml", "<project/>"),
            ("libs/core/src/A.java", ""),
        ]);
        assert_eq!(project_around(&root.join("libs/core/src")), Some(root));
    }

    #[test]
    fn a_project_that_the_outer_pom_does_not_list_stands_alone() {
        let (_guard, root) = tree(&[("pom.xml", PARENT), ("old/pom.xml", "<project/>")]);
        assert_eq!(project_around(&root.join("old")), Some(root.join("old")));
    }

    #[test]
    fn a_configuration_file_ends_the_search() {
        let (_guard, root) = tree(&[
            ("pom.xml", PARENT),
            ("libs/core/pom.xml", "<project/>"),
            ("libs/core/caseharden.toml", ""),
        ]);
        let module = root.join("libs/core");
        assert_eq!(project_around(&module), Some(module));
    }

    #[test]
    fn modules_are_read_however_the_pom_was_saved() {
        let pom = "<project>\r\n<modules><module>\r\n café\r\n</module></modules></project>";
        let with_bom = [b"\xEF\xBB\xBF", pom.as_bytes()].concat();
        let latin_1 = encoding_rs::WINDOWS_1252.encode(pom).0;
        assert_eq!(declared_modules(&with_bom), ["café"]);
        assert_eq!(declared_modules(&latin_1), ["café"]);
    }
}
