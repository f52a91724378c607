//! JaCoCo's two formats, told apart by their content.

mod exec;
#[cfg(test)]
mod tests;
mod xml;

use anyhow::Result;

pub use exec::{ClassData, Execution, class_id, dump_request, read_dump};
#[cfg(test)]
pub use xml::XmlMethod;
pub use xml::{XmlClass, XmlPackage, XmlReport};

use crate::failure::Failure;

const WHAT_TO_GIVE: &str = "Give JaCoCo's exec file, such as target/jacoco.exec, or its XML \
                            report, such as target/site/jacoco/jacoco.xml.";

pub enum Data {
    Exec(Execution),
    Xml(XmlReport),
}

/// Why some bytes are no coverage data. The cause speaks of them as "it".
#[derive(Debug)]
pub struct Flaw {
    pub cause: String,
    pub next_step: &'static str,
}

impl Flaw {
    fn new(cause: impl Into<String>, next_step: &'static str) -> Self {
        let cause = cause.into();
        Self { cause, next_step }
    }

    pub fn of(self, label: &str) -> anyhow::Error {
        let cause = format!("cannot use {label} as coverage: {}", self.cause);
        Failure::usage(cause, self.next_step)
    }
}

impl Data {
    pub fn is_exec(bytes: &[u8]) -> bool {
        matches!(bytes, [1] | [1, 0xc0, ..])
    }

    pub fn read(bytes: &[u8]) -> Result<Self, Flaw> {
        const NAME_CLASSES: &str = "Name classes with --classes, and give `coverage add` \
                                    JaCoCo's exec file or its XML report.";
        let refuse = |cause: &str, next_step| Err(Flaw::new(cause, next_step));
        match bytes {
            [] => refuse(
                "it is empty",
                "JaCoCo's agent writes its data when the JVM ends. Stop that JVM, without \
                 `kill -9`, and add the file again.",
            ),
            _ if Self::is_exec(bytes) => Execution::read(bytes).map(Self::Exec),
            [b'P', b'K', 3 | 5, ..] => refuse("it is a jar or another zip archive", NAME_CLASSES),
            [0xca, 0xfe, 0xba, 0xbe, ..] => refuse("it is a class file", NAME_CLASSES),
            [0x1f, 0x8b, ..] => refuse("it is compressed with gzip", "Unpack it first."),
            _ if bytes.starts_with(b"GROUP,PACKAGE,") => refuse(
                "it is JaCoCo's CSV report, which has no lines",
                WHAT_TO_GIVE,
            ),
            _ => XmlReport::read(bytes).map(Self::Xml),
        }
    }
}
