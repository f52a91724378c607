//! TestNG's suite files, which take the place of a build's own patterns where it names any.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use roxmltree::{Document, ParsingOptions};

use crate::events::Events;
use crate::failure::Failure;
use crate::project::TestSettings;
use crate::project::files::decode_leniently;
use crate::project::patterns::PathFilter;

/// Suite files may list each other, even in a circle.
const MOST_FILES: usize = 200;

/// What some suite files say, with their `<test>` elements merged into one.
#[derive(Debug, Default)]
pub struct Suites {
    /// Of class files.
    patterns: Vec<String>,
    pub included_groups: Vec<String>,
    pub excluded_groups: Vec<String>,
    /// TestNG takes a system property for a parameter that its suite lacks.
    pub parameters: BTreeMap<String, String>,
    /// The elements that change what runs, and that runners do not follow.
    pub ignored: Vec<String>,
}

impl Suites {
    pub fn read(mut files: Vec<PathBuf>) -> Result<Self> {
        let mut suites = Self::default();
        let mut next = 0;
        while let Some(file) = files.get(next).filter(|_| next < MOST_FILES) {
            let listed = suites.add(file).map_err(|error| {
                Failure::project(
                    format!("cannot read the suite file {}: {error}", file.display()),
                    "Correct the file, or the build's list of suite files.",
                )
            })?;
            for file in listed {
                if !files.contains(&file) {
                    files.push(file);
                }
            }
            next += 1;
        }
        suites.ignored.sort();
        suites.ignored.dedup();
        Ok(suites)
    }

    /// Gives the further files that this one lists.
    fn add(&mut self, file: &Path) -> Result<Vec<PathBuf>> {
        let bytes = std::fs::read(file)?;
        let text = decode_leniently(&bytes);
        let options = ParsingOptions {
            allow_dtd: true,
            ..ParsingOptions::default()
        };
        let document = Document::parse_with_options(&text, options)?;
        let mut listed = Vec::new();
        for node in document.descendants().filter(|it| it.is_element()) {
            let parent = node.parent_element().map_or("", |it| it.tag_name().name());
            let name = node.attribute("name").unwrap_or_default().trim();
            match (parent, node.tag_name().name()) {
                ("classes", "class") => self.patterns.push(class_pattern(name)),
                ("packages", "package") => self.patterns.push(package_pattern(name)),
                ("run", "include") => self.included_groups.push(name.to_owned()),
                ("run", "exclude") => self.excluded_groups.push(name.to_owned()),
                (_, "parameter") => {
                    let value = node.attribute("value").unwrap_or_default();
                    self.parameters.entry(name.into()).or_insert(value.into());
                }
                (_, "suite-file") => {
                    let path = file.with_file_name(node.attribute("path").unwrap_or_default());
                    listed.push(dunce::canonicalize(&path).unwrap_or(path));
                }
                (_, tag @ ("methods" | "listeners" | "method-selectors" | "define")) => {
                    self.ignored.push(format!("<{tag}>"));
                }
                _ => {}
            }
        }
        Ok(listed)
    }

    /// Adds the groups and parameters, and names what is not followed.
    pub fn apply_to(self, settings: &mut TestSettings, module: &str, events: &Events) {
        if !self.ignored.is_empty() {
            events.warn(format!(
            "{module}: {} in its TestNG suite files is not followed; --exclude-test leaves out a test",
            self.ignored.join(", ")
        ));
        }
        if settings.include_tags.is_empty() {
            settings.include_tags = self.included_groups;
        }
        settings.exclude_tags.extend(self.excluded_groups);
        for (name, value) in self.parameters {
            settings.properties.entry(name).or_insert(value);
        }
    }

    pub fn class_filter(&self) -> Result<PathFilter> {
        // With no pattern at all, the filter would fall back on Surefire's default.
        let nothing = ["%regex[]".to_owned()];
        match self.patterns.is_empty() {
            true => PathFilter::of_test_patterns(&nothing, &nothing),
            false => PathFilter::of_test_patterns(&self.patterns, &[String::new()]),
        }
    }
}

fn class_pattern(class: &str) -> String {
    format!("%regex[{}\\.class]", as_path_regex(class))
}

/// A name that ends in `.*` takes in the packages below it.
fn package_pattern(package: &str) -> String {
    match package.strip_suffix(".*") {
        Some("") => "%regex[(?!.*\\$).*\\.class]".to_owned(),
        Some(top) => format!("%regex[{}/(?!.*\\$).*\\.class]", as_path_regex(top)),
        None => format!("%regex[{}/(?!.*(/|\\$)).*\\.class]", as_path_regex(package)),
    }
}

fn as_path_regex(name: &str) -> String {
    fancy_regex::escape(&name.replace('.', "/")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::files::tests::tree;

    const HEAD: &str = "\u{FEFF}<!DOCTYPE suite SYSTEM \"https://testng.org/testng-1.0.dtd\">\r\n";

    #[test]
    fn classes_packages_groups_and_parameters_are_gathered_from_every_file() {
        let all = format!(
            "{HEAD}<suite name='all'><parameter name='port' value='0'/>\
             <suite-files><suite-file path='more.xml'/><suite-file path='all.xml'/></suite-files>\
             <test name='a'><groups><run><exclude name='slow'/></run></groups>\
             <classes><class name='a.Check'><methods><include name='m'/></methods></class></classes>\
             </test></suite>"
        );
        let more = "<suite><test><packages><package name='b'/><package name='c.*'/></packages></test></suite>";
        let (_guard, dir) = tree(&[("all.xml", &all), ("more.xml", more)]);
        let suites = Suites::read(vec![dir.join("all.xml")]).unwrap();

        let filter = suites.class_filter().unwrap();
        let classes = ["a/Check", "a/CheckTest", "b/X", "b/X$1", "b/d/X", "c/d/X"];
        assert_eq!(
            classes.map(|it| filter.accepts(&format!("{it}.class"))),
            [true, false, true, false, false, true]
        );
        assert_eq!(suites.excluded_groups, ["slow"]);
        assert_eq!(suites.included_groups, [""; 0]);
        assert_eq!(suites.parameters["port"], "0");
        assert_eq!(suites.ignored, ["<methods>"]);
    }

    #[test]
    fn an_empty_suite_offers_no_class_and_a_broken_one_is_named() {
        let (_guard, dir) = tree(&[("empty.xml", "<suite/>"), ("cut.xml", "<suite>")]);
        let empty = Suites::read(vec![dir.join("empty.xml")]).unwrap();
        assert!(!empty.class_filter().unwrap().accepts("a/CartTest.class"));
        let error = Suites::read(vec![dir.join("cut.xml")]).unwrap_err();
        assert!(error.to_string().contains("cut.xml"), "{error}");
    }
}
