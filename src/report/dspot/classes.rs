//! The Java files of the folder: a test class with its new tests, and with the old ones behind those.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Amplification;
use crate::bytecode::{package_of, simple_name};
use crate::syntax::{Addition, Source, WrittenTest};

#[derive(Clone, Copy)]
pub struct Shape {
    pub keeps_original_tests: bool,
    pub has_a_new_name: bool,
}

pub struct Written {
    /// From the output folder.
    pub path: PathBuf,
    pub source: Source,
}

/// The amplified class, if there is a new test, and the original one. The tests of an earlier run in
/// `folder` stay, and a proposal gets the name that it then has in the file.
pub fn written_classes(
    amplification: &mut Amplification,
    shape: Shape,
    folder: &Path,
) -> Result<(Option<Written>, Written)> {
    let (class, proposals) = (amplification.class, &mut amplification.report.proposals);
    let source = Source::read(&class.file, &class.encoding)?;
    let (old_name, originals) = (simple_name(&class.name), source.written_tests());
    let path_of = |name: &str| {
        Path::new(&package_of(&class.name).replace('.', "/")).join(format!("{name}.java"))
    };
    let is_a_parent = |name: &str| proposals.iter().any(|it| it.from.as_deref() == Some(name));
    let original = Written {
        path: Path::new("original").join(path_of(old_name)),
        source: source.without_tests(&|_, name| !is_a_parent(name))?,
    };
    if proposals.is_empty() {
        return Ok((None, original));
    }

    let name = match shape.has_a_new_name {
        true if old_name.starts_with("Test") => format!("{old_name}Ampl"),
        true => format!("Ampl{old_name}"),
        false => old_name.to_owned(),
    };
    let is_original = |host: &str, name: &str| {
        originals
            .iter()
            .any(|it| it.host == host && it.name == name)
    };
    let earlier = Source::read_or_empty(&folder.join(path_of(&name)), &class.encoding)?
        .with_class_renamed(&name, old_name)?;
    let can_stay = |it: &WrittenTest| {
        !is_original(&it.host, &it.name) && source.declared_types().contains(&it.host)
    };
    let mut additions = Vec::new();
    for test in earlier.written_tests().into_iter().filter(can_stay) {
        additions.push(source.addition_for(
            &test.host,
            &test,
            earlier.imports(),
            &BTreeSet::new(),
        )?);
    }
    for proposal in proposals {
        proposal.addition = joining(&mut additions, &proposal.addition)?;
    }
    let whole = Source::parse(
        source.with(&Vec::from_iter(&additions))?.bytes,
        &class.encoding,
    )?;
    let kept = earlier.written_tests();
    let was_kept =
        |host: &str, name: &str| kept.iter().any(|it| it.host == host && it.name == name);
    let trimmed = whole.without_tests(&|host, name| {
        !shape.keeps_original_tests && is_original(host, name) && !was_kept(host, name)
    })?;
    let amplified = Written {
        path: path_of(&name),
        source: trimmed.with_class_renamed(old_name, &name)?,
    };
    Ok((Some(amplified), original))
}

/// The test as it stands among `additions`, to which it is added unless they have it.
fn joining(additions: &mut Vec<Addition>, new: &Addition) -> Result<Addition> {
    let siblings = || additions.iter().filter(|it| it.host == new.host);
    let body = new.fingerprint()?;
    if let Some(twin) = siblings().find(|it| it.fingerprint().is_ok_and(|it| it == body)) {
        return Ok(twin.clone());
    }
    let named = new.under_a_free_name(&|name| siblings().any(|it| it.name == name))?;
    additions.push(named.clone());
    Ok(named)
}
