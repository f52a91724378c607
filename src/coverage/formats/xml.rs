//! Reads JaCoCo's XML report. Its DOCTYPE is never resolved, and no entity of its own is allowed.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::{Flaw, WHAT_TO_GIVE};
use crate::coverage::figures::{Counter, Counters, LineFigures};

const MAX_GROUP_DEPTH: usize = 32;
/// The report, a package, a class, a method and a counter.
const MAX_DEPTH: usize = MAX_GROUP_DEPTH + 5;
/// Low enough that two can be added.
const MAX_NUMBER: u32 = i32::MAX as u32;
const WRITE_AGAIN: &str = "Have JaCoCo write the report again, or add its exec file.";

/// Groups are flattened, so several packages may have one name.
#[derive(Debug, Default, PartialEq)]
pub struct XmlReport {
    pub packages: Vec<XmlPackage>,
}

#[derive(Debug, Default, PartialEq)]
pub struct XmlPackage {
    /// By internal name.
    pub classes: BTreeMap<String, XmlClass>,
    /// By the bare name of their source file, and then by number.
    pub lines: HashMap<String, BTreeMap<u32, LineFigures>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct XmlClass {
    pub counters: Counters,
    /// By name and descriptor.
    pub methods: BTreeMap<(String, String), XmlMethod>,
}

#[derive(Debug, Default, PartialEq)]
pub struct XmlMethod {
    pub first_line: Option<u32>,
    pub counters: Counters,
}

/// An element that is open, with what has been read of it.
enum Open {
    Group,
    Package(XmlPackage),
    Class(String, XmlClass),
    Method((String, String), XmlMethod),
    SourceFile(String, BTreeMap<u32, LineFigures>),
    Other,
}

impl XmlReport {
    pub fn read(bytes: &[u8]) -> Result<Self, Flaw> {
        let text = decode(bytes);
        let text = text.trim_start();
        if !text.starts_with('<') {
            return Err(Flaw::new("it is neither exec data nor XML", WHAT_TO_GIVE));
        }
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let (mut report, mut open) = (Self::default(), Vec::new());
        loop {
            let event = reader.read_event();
            let damaged = |why: &dyn std::fmt::Display| {
                let before = text.bytes().take(reader.buffer_position() as usize);
                let line = before.filter(|byte| *byte == b'\n').count() + 1;
                let cause = format!("it is damaged or cut off on line {line}: {why:.200}");
                Flaw::new(cause, WRITE_AGAIN)
            };
            match event.map_err(|error| damaged(&error.to_string()))? {
                Event::DocType(doctype) if doctype.contains('[') => {
                    let cause = "its DOCTYPE has declarations of its own, which JaCoCo's never has";
                    return Err(Flaw::new(cause, WRITE_AGAIN));
                }
                Event::Start(root) if open.is_empty() => {
                    require_report(&root)?;
                    open.push(Open::Group);
                }
                Event::Start(element) => {
                    let is_group = element.name().into_inner() == "group";
                    if open.len() >= MAX_DEPTH || (is_group && open.len() > MAX_GROUP_DEPTH) {
                        let cause = format!("its groups nest more than {MAX_GROUP_DEPTH} deep");
                        return Err(Flaw::new(cause, "Add the report of each module by itself."));
                    }
                    let next = start(&element, open.last_mut());
                    open.push(next.map_err(|error| damaged(&format!("{error:#}")))?);
                }
                Event::End(_) if open.len() == 1 => break,
                Event::End(_) => report.close(open.pop(), open.last_mut()),
                Event::GeneralRef(name) if !name.is_char_ref() => {
                    return Err(damaged(&format!("&{}; has no place in it", &*name)));
                }
                Event::Eof => return Err(damaged(&"it ends before </report>")),
                _ => {}
            }
        }
        loop {
            match reader.read_event() {
                Ok(Event::Eof) => return Ok(report),
                Ok(Event::Comment(_)) => {}
                Ok(Event::Text(text)) if text.trim().is_empty() => {}
                _ => {
                    let next_step = "Add each report as a file of its own.";
                    return Err(Flaw::new("it goes on after </report>", next_step));
                }
            }
        }
    }

    fn close(&mut self, element: Option<Open>, parent: Option<&mut Open>) {
        match (element, parent) {
            (Some(Open::Package(package)), _) => self.packages.push(package),
            (Some(Open::Class(name, class)), Some(Open::Package(package))) => {
                package.classes.insert(name, class);
            }
            (Some(Open::SourceFile(name, lines)), Some(Open::Package(package))) => {
                package.lines.insert(name, lines);
            }
            (Some(Open::Method(key, method)), Some(Open::Class(_, class))) => {
                class.methods.insert(key, method);
            }
            _ => {}
        }
    }
}

fn require_report(root: &BytesStart) -> Result<(), Flaw> {
    let what = match root.name().into_inner() {
        "report" => return Ok(()),
        "mutations" => "PIT's report of mutants".to_owned(),
        "coverage" => "a report of Cobertura's or Clover's".to_owned(),
        "testsuite" | "testsuites" => "a report of test results".to_owned(),
        "html" => "a web page".to_owned(),
        other => format!("XML whose root is <{other:.40}>"),
    };
    let cause = format!("it is {what}, not JaCoCo's <report>");
    Err(Flaw::new(cause, WHAT_TO_GIVE))
}

fn start(element: &BytesStart, parent: Option<&mut Open>) -> Result<Open> {
    let tag = element.name().into_inner();
    let optional = |name: &str| -> Result<Option<String>> {
        let Some(attribute) = element.try_get_attribute(name)? else {
            return Ok(None);
        };
        let value = attribute.normalized_value(XmlVersion::Explicit1_0)?;
        Ok(Some(value.into_owned()))
    };
    let text = |name| optional(name)?.with_context(|| format!("<{tag}> has no {name}"));
    let number = |name: &str| -> Result<Option<u32>> {
        let parse = |text: String| {
            let number = text.trim().parse().ok().filter(|it| *it <= MAX_NUMBER);
            number.with_context(|| format!("<{tag}> has {name}=\"{text:.20}\", which is no count"))
        };
        optional(name)?.map(parse).transpose()
    };
    let counter = |missed, covered| -> Result<Counter> {
        let (missed, covered) = (number(missed)?, number(covered)?);
        Ok(Counter::new(missed.unwrap_or(0), covered.unwrap_or(0)))
    };
    Ok(match (tag, parent) {
        ("group", Some(Open::Group)) => Open::Group,
        ("package", Some(Open::Group)) => Open::Package(XmlPackage::default()),
        ("class", Some(Open::Package(_))) => Open::Class(text("name")?, XmlClass::default()),
        ("sourcefile", Some(Open::Package(_))) => Open::SourceFile(text("name")?, BTreeMap::new()),
        ("method", Some(Open::Class(..))) => {
            let method = XmlMethod {
                first_line: number("line")?,
                counters: Counters::default(),
            };
            Open::Method((text("name")?, text("desc")?), method)
        }
        ("line", Some(Open::SourceFile(_, lines))) => {
            let line = LineFigures {
                number: number("nr")?.context("<line> has no nr")?,
                instruction: counter("mi", "ci")?,
                branch: counter("mb", "cb")?,
            };
            let number = line.number;
            ensure!(
                lines.insert(number, line).is_none(),
                "a source file has line {number} twice"
            );
            Open::Other
        }
        (
            "counter",
            Some(
                Open::Class(_, XmlClass { counters, .. })
                | Open::Method(_, XmlMethod { counters, .. }),
            ),
        ) => {
            if let Some(place) = counters.named(&text("type")?) {
                *place = counter("missed", "covered")?;
            }
            Open::Other
        }
        _ => Open::Other,
    })
}

/// By its byte order mark, or else as its declaration says.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let declared = || {
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
        let declaration = start.strip_prefix("<?xml")?.split("?>").next()?;
        let name = declaration.split_once("encoding")?.1;
        let name = name.split(['"', '\'']).nth(1)?;
        // Text that can be read so far is not UTF-16, whatever it says.
        Encoding::for_label(name.as_bytes()).filter(|it| it.is_ascii_compatible())
    };
    let encoding = match bytes {
        [b'<', 0, ..] => UTF_16LE,
        [0, b'<', ..] => UTF_16BE,
        _ => declared().unwrap_or(UTF_8),
    };
    encoding.decode(bytes).0
}
