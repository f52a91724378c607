//! The test classes and methods that DSpot's patterns choose.

use std::collections::BTreeSet;

use anyhow::Result;
use fancy_regex::Regex;

use super::flags::TestOptions;
use crate::failure::Failure;
use crate::patterns::nearest_names;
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
    let mut tests = BTreeSet::new();
    for pattern in patterns {
        let regex = whole_name("--test", &as_a_regex(pattern))?;
        let mut has_matched = false;
        for (module, name) in all.iter().filter(|it| matches(&regex, it.1)) {
            let Some(class) = test_class(module, name, &is_chosen)? else {
                continue;
            };
            has_matched = true;
            tests.extend(class.tests.iter().map(|it| (*name, it.clone())));
            let is_known = |it: &TestClass| it.file == class.file && it.name == class.name;
            if !class.chosen.is_empty() && !choice.classes.iter().any(is_known) {
                choice.classes.push(class);
            }
        }
        if !has_matched {
            let names = all.iter().map(|it| it.1);
            choice.errors.push(no_match(
                pattern,
                "Java test class that is not excluded",
                names,
            ));
        }
    }
    let methods = || tests.iter().map(|it| it.1.as_str());
    let what = "test of the chosen classes";
    let unknown = listed.iter().flatten().filter_map(|it| it.split_once('#'));
    for (class, method) in unknown.filter(|it| !tests.contains(&(it.0, it.1.to_owned()))) {
        let own = tests
            .iter()
            .filter(|it| it.0 == class)
            .map(|it| it.1.as_str());
        choice
            .errors
            .push(no_match(method, &format!("test of {class:.200}"), own));
    }
    for case in options
        .cases
        .iter()
        .map(|it| it.trim())
        .filter(|it| listed.is_none() && !it.is_empty())
    {
        let regex = whole_name("--cases", case)?;
        if !tests.is_empty() && !methods().any(|it| matches(&regex, it)) {
            choice
                .errors
                .push(no_match(&format!("--cases {case}"), what, methods()));
        }
    }
    if choice.classes.is_empty() && choice.errors.is_empty() {
        choice
            .errors
            .push("every test that is chosen is excluded too".to_owned());
    }
    Ok(choice)
}

fn no_match<'a>(pattern: &str, what: &str, names: impl Iterator<Item = &'a str>) -> String {
    let near = nearest_names(pattern.trim_start_matches("--cases "), names).join(", ");
    let near = (!near.is_empty()).then(|| format!(". The nearest names are: {near}."));
    format!(
        "{pattern:.200} matches no {what}{}",
        near.unwrap_or_default()
    )
}

/// None if it has no test in Java.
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
    Ok((!tests.is_empty()).then(|| TestClass {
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
