//! Writes the figures of one view as JaCoCo's XML report.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;

use super::reading::Reading;
use super::saved::{Entry, FileEntry, FileName};
use super::{Counters, Figures, View};

const PROLOG: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n\
                      <!DOCTYPE report PUBLIC \"-//JACOCO//DTD Report 1.1//EN\" \"report.dtd\">\n";

/// The format wants a package's classes before its source files.
#[derive(Default)]
struct Package {
    classes: String,
    files: String,
    counters: Vec<Counters>,
}

impl Figures {
    /// Of one origin, or of all. Stale classes are left out, and a range shows as its lower end.
    pub fn to_xml(&self, name: &str, origin: Option<&str>) -> Result<String> {
        let view = origin.map_or(View::Combined, |it| View::Origin(it.to_owned()));
        let mut packages = BTreeMap::<String, Package>::new();
        if let Some(saved) = self.saved_for(&view)? {
            let files: Vec<FileName> = saved.get(Entry::Files)?;
            for (position, file) in files.iter().enumerate() {
                let mut classes = String::new();
                for class in &file.classes {
                    if let Some(Some(reading)) = self.reading(&view, class)? {
                        write_class(&mut classes, class, file, &reading)?;
                    }
                }
                if classes.is_empty() {
                    continue;
                }
                let entry: FileEntry = saved.get(Entry::File(&view, position))?;
                let package = packages.entry(file.package.clone()).or_default();
                package.classes += &classes;
                package.counters.push(entry.counters);
                if let Some(name) = &file.name {
                    write_file(&mut package.files, name, &entry)?;
                }
            }
        }
        let mut xml = format!("{PROLOG}<report name=\"{}\">\n", escape(name));
        let mut totals = Vec::new();
        for (name, package) in packages {
            let counters = package.counters.into_iter().sum();
            writeln!(xml, "<package name=\"{}\">", escape(&name))?;
            xml.extend([package.classes, package.files]);
            close(&mut xml, "package", counters)?;
            totals.push(counters);
        }
        close(&mut xml, "report", totals.into_iter().sum())?;
        Ok(xml)
    }
}

fn write_class(xml: &mut String, name: &str, file: &FileName, class: &Reading) -> Result<()> {
    write!(xml, "<class name=\"{}\"", escape(&name.replace('.', "/")))?;
    if let Some(file) = &file.name {
        write!(xml, " sourcefilename=\"{}\"", escape(file))?;
    }
    xml.push_str(">\n");
    for method in &class.methods {
        let (name, descriptor) = (escape(&method.name), escape(&method.descriptor));
        write!(xml, "<method name=\"{name}\" desc=\"{descriptor}\"")?;
        if let Some(first) = method.lines.first() {
            write!(xml, " line=\"{}\"", first.number)?;
        }
        xml.push('>');
        close(xml, "method", method.counters.into())?;
    }
    close(xml, "class", class.counters)
}

fn write_file(xml: &mut String, name: &str, file: &FileEntry) -> Result<()> {
    writeln!(xml, "<sourcefile name=\"{}\">", escape(name))?;
    for line in &file.lines {
        let (code, branch) = (line.instruction, line.branch);
        writeln!(
            xml,
            "<line nr=\"{}\" mi=\"{}\" ci=\"{}\" mb=\"{}\" cb=\"{}\"/>",
            line.number, code.missed, code.covered, branch.missed, branch.covered
        )?;
    }
    close(xml, "sourcefile", file.counters)
}

fn close(xml: &mut String, element: &str, counters: Counters) -> Result<()> {
    for (name, counter) in Counters::NAMES.into_iter().zip(counters.all()) {
        if counter.total() > 0 {
            let (missed, covered) = (counter.missed, counter.covered);
            write!(
                xml,
                "<counter type=\"{name}\" missed=\"{missed}\" covered=\"{covered}\"/>"
            )?;
        }
    }
    Ok(writeln!(xml, "</{element}>")?)
}

/// XML 1.0 has no way to write most control characters, which JVM names may hold.
fn escape(text: &str) -> String {
    let is_forbidden = |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_forbidden, "\u{fffd}")).into_owned()
}
