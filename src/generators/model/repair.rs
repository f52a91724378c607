//! Mends a test's imports by rule, which costs no call to a model.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::imports::{ImportIndex, unknown_name};
use crate::jvm::{Compiler, SourceText};
use crate::syntax::{Addition, Import, Source};

/// Each can settle all of a test's unknown names at once, or rule out one guess for each.
const MOST_COMPILATIONS: usize = 8;

/// Returns for each addition the errors that are left, in words for a model.
pub fn mend_imports(
    (path, source): (&Path, &Source),
    additions: &mut [Addition],
    index: &ImportIndex,
    compiler: &mut Compiler,
) -> Result<Vec<Vec<String>>> {
    let mut errors = vec![Vec::new(); additions.len()];
    let mut tried = vec![BTreeSet::<Import>::new(); additions.len()];
    let mut open: Vec<usize> = (0..additions.len()).collect();
    open.retain(|at| match source.with(&[&additions[*at]]) {
        Ok(_) => true,
        Err(error) => {
            errors[*at].push(format!("{}: {error}", additions[*at].name));
            false
        }
    });
    for _ in 0..MOST_COMPILATIONS {
        let Ok(edited) = source.with(&Vec::from_iter(open.iter().map(|it| &additions[*it]))) else {
            break;
        };
        let compiled = compiler.compile(&[SourceText::new(path, &edited.text)])?;
        let lines = Vec::from_iter(edited.text.lines());
        let import_at = |line| {
            edited
                .import_lines
                .iter()
                .find(|it| it.0 == line)
                .map(|it| &it.1)
        };
        let bad_imports =
            Vec::from_iter(compiled.errors.iter().filter_map(|it| import_at(it.line)));
        let mut hopeless = Vec::new();
        for (at, span) in open.iter().copied().zip(&edited.lines) {
            let addition = &mut additions[at];
            let before = addition.imports.clone();
            tried[at].extend(addition.imports.iter().cloned());
            addition.imports.retain(|it| !bad_imports.contains(&it));
            let own = compiled.errors.iter().filter(|it| span.contains(&it.line));
            for name in BTreeSet::from_iter(own.clone().filter_map(|it| unknown_name(&it.message)))
            {
                addition
                    .imports
                    .retain(|it| !it.name.ends_with(&format!(".{name}")));
                let guess = index
                    .guesses(name, source)
                    .into_iter()
                    .find(|it| !tried[at].contains(it));
                addition.imports.extend(guess);
            }
            let described = own.map(|error| {
                let code = lines
                    .get(error.line as usize - 1)
                    .map_or("", |it| it.trim());
                let message = Vec::from_iter(error.message.split_whitespace()).join(" ");
                format!("In {}, at `{code:.200}`: {message:.300}", addition.name)
            });
            errors[at] = described.collect();
            // An error in an import can hide those of the code, or cause them.
            if !errors[at].is_empty() && addition.imports == before && bad_imports.is_empty() {
                hopeless.push(at);
            }
        }
        open.retain(|it| !hopeless.contains(it));
        if compiled.errors.is_empty() || open.is_empty() {
            break;
        }
    }
    Ok(errors)
}
