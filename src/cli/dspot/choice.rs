//! The test classes and methods that DSpot's patterns choose.

use std::collections::BTreeSet;

use anyhow::Result;
use fancy_regex::Regex;

use super::flags::TestOptions;
use crate::failure::Failure;
use crate::pipeline::read_test_list;
use crate::project::Module;
use crate::report::dspot::TestClass;
use crate::syntax::{Language, Source, find_source};

#[derive(Default)]
pub struct Choice {
    /// In the order of the patterns that chose them.
    pub classes: Vec<TestClass>,
    pub excluded: Vec<String>,
    /// One for each pattern that matches nothing. The others go on.
    pub errors: Vec<String>,
}

pub fn choose(options: &TestOptions, modules: &[&Module]) -> Result<Choice> {
    let (mut choice, mut all) = (Choice::default(), Vec::new());
    let exclusions = regexes("--excluded-classes", &options.excluded_classes)?;
    for module in modules {
        for name in BTreeSet::from_iter(
            module
                .tests
                .classes
                .iter()
                .filter_map(|it| it.split('$').next()),
        ) {
            match exclusions.iter().any(|it| matches(it, name)) {
                true => choice.excluded.push(name.to_owned()),
                false => all.push((*module, name)),
            }
        }
    }
    let listed = options
        .path_to_test_list_csv
        .as_deref()
        .map(read_test_list)
        .transpose()?;
    let cases = regexes("--cases", &options.cases)?;
    let is_chosen = |class: &str, method: &str| {
        let is_wanted = match &listed {
            Some(listed) => listed.contains(class) || listed.contains(&format!("{class}#{method}")),
            None => cases.is_empty() || cases.iter().any(|it| matches(it, method)),
        };
        is_wanted
            && !options
                .excluded_test_cases
                .iter()
                .any(|it| it.trim() == method)
    };
    let mut patterns = match &listed {
        Some(listed) => Vec::from_iter(listed.iter().filter_map(|it| it.split('#').next())),
        None => Vec::from_iter(options.test.iter().flat_map(|it| items_of(it))),
    };
    patterns.dedup();
    if patterns.first().is_none_or(|it| *it == "all") {
        patterns = vec!["*"];
    }
    for pattern in patterns {
        let regex = whole_name("--test", &as_a_regex(pattern))?;
        let mut has_matched = false;
        for (module, name) in all.iter().filter(|it| matches(&regex, it.1)) {
            let Some(class) = test_class(module, name, &is_chosen)? else {
                continue;
            };
            has_matched = true;
            if !choice
                .classes
                .iter()
                .any(|it| it.file == class.file && it.name == class.name)
            {
                choice.classes.push(class);
            }
        }
        choice.errors.extend((!has_matched).then(|| {
            format!("no test that is chosen lies in a Java class that {pattern:.200} matches")
        }));
    }
    Ok(choice)
}

fn test_class(
    module: &Module,
    name: &str,
    is_chosen: &dyn Fn(&str, &str) -> bool,
) -> Result<Option<TestClass>> {
    let file = find_source(&module.test_sources, name, &module.encoding);
    let Some(file) = file.filter(|it| Language::of(it) == Language::Java) else {
        return Ok(None);
    };
    let written = Source::read(&file, &module.encoding)?
        .written_tests()
        .into_iter();
    let tests = Vec::from_iter(
        written
            .filter(|it| it.host.split('$').next() == Some(name))
            .map(|it| it.name),
    );
    let chosen = Vec::from_iter(tests.iter().filter(|it| is_chosen(name, it)).cloned());
    Ok((!chosen.is_empty()).then(|| TestClass {
        name: name.to_owned(),
        module: module.name.clone(),
        file,
        encoding: module.encoding.clone(),
        tests,
        chosen,
    }))
}

/// DSpot's manual also has a colon between classes. In a regex it may be part of a group.
fn items_of(text: &str) -> Vec<&str> {
    let items = text.split(|it| it == ':' && !text.contains("(?"));
    items.map(str::trim).filter(|it| !it.is_empty()).collect()
}

fn as_a_regex(pattern: &str) -> String {
    match pattern.contains('\\') {
        true => pattern.to_owned(),
        false => pattern
            .replace('.', "\\.")
            .replace('$', "\\$")
            .replace('*', ".*"),
    }
}

fn regexes(flag: &str, texts: &[String]) -> Result<Vec<Regex>> {
    let texts = texts.iter().map(|it| it.trim()).filter(|it| !it.is_empty());
    texts.map(|it| whole_name(flag, it)).collect()
}

fn whole_name(flag: &str, text: &str) -> Result<Regex> {
    Regex::new(&format!("^(?:{text})$")).map_err(|error| {
        Failure::usage(
            format!("{flag} {text:.80} is no regex: {error}"),
            "Write .* for any text, as in com.shop.*Test.",
        )
    })
}

fn matches(regex: &Regex, name: &str) -> bool {
    regex.is_match(name).unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_a_glob_unless_it_has_a_backslash() {
        let fits = |pattern| {
            matches(
                &whole_name("", &as_a_regex(pattern)).unwrap(),
                "a.b.CartTest",
            )
        };
        assert!(["a.*", "a.b.Cart*", "a.b.(Cart|Till)Test", r"a\..*Test"].map(fits) == [true; 4]);
        assert!(["CartTest", "a.b.Cart", "a.b.Cart.est", r"a\.*"].map(fits) == [false; 4]);
        assert_eq!(items_of("a.A: a.B"), ["a.A", "a.B"]);
    }
}
