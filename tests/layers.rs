//! A module imports only from those below it, and no generator knows another.

use std::fs;
use std::path::{Path, PathBuf};

/// From the top down.
const LAYERS: [&str; 31] = [
    "cli",
    "serve",
    "collector",
    "pipeline",
    "report",
    "generators",
    "hosting",
    "gate",
    "polish",
    "oracle",
    "edits",
    "values",
    "map",
    "baseline",
    "coverage",
    "lab",
    "store",
    "models",
    "jvm",
    "openapi",
    "types",
    "sketch",
    "mutants",
    "project",
    "syntax",
    "bytecode",
    "platform",
    "patterns",
    "failure",
    "events",
    "stop",
];

fn source_files() -> impl Iterator<Item = (PathBuf, String)> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entries = walkdir::WalkDir::new(&src).sort_by_file_name().into_iter();
    entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "rs"))
        .filter(|path| !path.ends_with("src/main.rs"))
        .map(move |path| {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim().starts_with("//"));
            let module = path.strip_prefix(&src).unwrap().with_extension("");
            (module, code.collect::<Vec<_>>().join("\n"))
        })
}

/// The first name of every path that follows `prefix`, also inside `prefix{a::x, b}`.
fn names_after(prefix: &str, code: &str) -> Vec<String> {
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        let (mut depth, mut name, mut is_first) = (0, String::new(), true);
        for character in rest.chars() {
            if character.is_alphanumeric() || character == '_' {
                name.push(character);
                continue;
            }
            if is_first && !name.is_empty() {
                names.push(name.clone());
                is_first = false;
            }
            name.clear();
            match character {
                '{' if depth > 0 || is_first => depth += 1,
                '}' if depth > 0 => depth -= 1,
                ',' if depth == 1 => is_first = true,
                _ => {}
            }
            if depth == 0 {
                break;
            }
        }
    }
    names
}

#[test]
fn grouped_imports_are_seen_through() {
    let code = "use crate::{a::{x, y}, b}; crate::c::d();";
    assert_eq!(names_after("crate::", code), ["a", "b", "c"]);
}

#[test]
fn a_module_imports_only_from_those_below_it() {
    let depth = |name: &str| {
        let found = LAYERS.iter().position(|layer| *layer == name);
        found.unwrap_or_else(|| panic!("give {name} its place in LAYERS"))
    };
    for (module, code) in source_files() {
        let own = depth(&module.iter().next().unwrap().to_string_lossy());
        for imported in names_after("crate::", &code) {
            assert!(depth(&imported) >= own, "{module:?} imports {imported}");
        }
    }
}

#[test]
fn no_generator_knows_another() {
    let generator = |module: &Path| {
        let inside = module.strip_prefix("generators").ok()?.parent()?;
        Some(inside.iter().next()?.to_string_lossy().into_owned())
    };
    let all: Vec<String> = source_files()
        .filter_map(|(it, _)| generator(&it))
        .collect();
    for (module, code) in source_files() {
        let Some(own) = generator(&module) else {
            continue;
        };
        for name in names_after("crate::generators::", &code) {
            assert!(
                name == own || !all.contains(&name),
                "{module:?} imports {name}"
            );
        }
    }
}

#[test]
fn only_the_command_line_prints() {
    for (module, code) in source_files().filter(|(module, _)| !module.starts_with("cli")) {
        assert!(
            !code.contains("println!"),
            "{module:?} should emit an event"
        );
    }
}
