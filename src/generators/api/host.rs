//! The class that system tests go into.

use std::path::PathBuf;

use anyhow::Result;

use super::ground::Ground;
use super::plan::Plan;
use super::settings::{ApiSettings, Client, Reset};
use super::wire::Wire;
use crate::bytecode::simple_name;
use crate::failure::Failure;
use crate::gate::Candidate;
use crate::project::{Module, TestClassFilter};
use crate::syntax::{Addition, HouseStyle, Import, NewClass, Place, Source};

pub const GENERATOR: &str = "api";
const STARTER: &str = "CasehardenStarter";

pub struct Host<'a> {
    plan: Plan<'a>,
    pub client: Client,
    pub style: HouseStyle,
    class: String,
    file: PathBuf,
    /// With every member and import that a test may need, and the file as it is.
    model: Source,
    existing: Source,
}

/// The name and the source of a test that starts a Spring context as the new tests will, and hands it to the runner.
pub fn starter(ground: &Ground, settings: &ApiSettings) -> Result<(String, String)> {
    let plan = Plan {
        ground,
        settings,
        client: Client::Jdk,
        reset: &Reset::None,
        tables: &[],
        context_path: "",
    };
    let class = plan.in_package(STARTER);
    let members =
        include_str!("members/starter.java").replace("«awaits»", &plan.awaits().to_string());
    let source = Source::parse(plan.text(&class, &members).into_bytes(), "UTF-8")?;
    let needed = source
        .imports()
        .iter()
        .filter(|it| source.unqualified_names().contains(simple_name(&it.name)));
    let imports = String::from_iter(needed.map(Import::to_string));
    let code = source.text().lines().map(|line| {
        if line.starts_with("import ") {
            ""
        } else {
            line
        }
    });
    let text = Vec::from_iter(code).join("\n");
    let at = if class.contains('.') {
        text.find(';').map_or(0, |it| it + 1)
    } else {
        0
    };
    Ok((class, format!("{}{imports}{}", &text[..at], &text[at..])))
}

impl<'a> Host<'a> {
    pub fn new(plan: Plan<'a>, module: &Module, filter: &TestClassFilter) -> Result<Self> {
        let main = plan
            .ground
            .main
            .as_ref()
            .map_or("", |it| simple_name(&it.name));
        let stem = ["Application", "ApplicationKt", "App", "Main"]
            .iter()
            .find_map(|it| main.strip_suffix(it))
            .unwrap_or(main);
        let names = [
            "ApiTest",
            "ApiTests",
            "ApiGeneratedTest",
            "Api2Test",
            "Api3Test",
        ]
        .map(|it| plan.in_package(&format!("{}{it}", stem.replace('$', ""))));
        for class in names.into_iter().filter(|it| filter.accepts(it)) {
            let file = plan
                .ground
                .root
                .join(format!("{}.java", class.replace('.', "/")));
            let existing = Source::read_or_empty(&file, &module.encoding)?;
            let text = format!(
                "{}{}",
                plan.ground.model.header(),
                plan.text(&class, &plan.members())
            );
            let model = Source::parse(
                text.replace("\r\n", "\n")
                    .replace('\n', plan.ground.model.line_end())
                    .into_bytes(),
                "UTF-8",
            )?;
            let host = Self {
                plan,
                client: plan.client,
                style: plan.ground.style.clone(),
                class,
                file,
                model,
                existing,
            };
            if host.existing.bytes().is_empty() || host.is_of_the_same_plan()? {
                return Ok(host);
            }
        }
        Err(Failure::project(
            format!(
                "every name for the class of system tests, such as {stem}ApiTest, is taken or is not run by the build"
            ),
            "Rename one of those classes.",
        ))
    }

    /// Whether the class that is there has the set-up which this one would have.
    fn is_of_the_same_plan(&self) -> Result<bool> {
        let words = |text: &str| text.split_whitespace().collect::<String>();
        let candidate = self.candidate(
            "probe",
            &[format!(
                "{};",
                self.plan.call(
                    None,
                    &Wire {
                        method: "GET".into(),
                        ..Wire::default()
                    },
                    None
                )
            )],
        )?;
        let Place::NewClass { template, .. } = &candidate.addition.place else {
            return Ok(false);
        };
        let (existing, template) = (words(self.existing.text()), template.replace("\r\n", "\n"));
        Ok(template
            .split("\n\n")
            .all(|it| existing.contains(words(it).trim_end_matches('}'))))
    }

    pub fn has_text_blocks(&self) -> bool {
        self.plan.ground.release >= 15
    }

    pub fn who(&self, user: Option<usize>) -> Option<String> {
        self.plan.who(user)
    }

    pub fn has_a_method(&self, name: &str) -> bool {
        [&self.existing, &self.model]
            .iter()
            .any(|it| it.method_names(&self.class).iter().any(|it| it == name))
    }

    pub fn candidate(&self, name: &str, paragraphs: &[String]) -> Result<Candidate> {
        let style = &self.style;
        let body = paragraphs.join(if style.blank_lines { "\n\n" } else { "\n" });
        let body = body.lines().map(|line| {
            if line.is_empty() {
                "\n".to_owned()
            } else {
                format!("{}{line}\n", style.indent)
            }
        });
        let (modifiers, brace) = (
            self.plan.modifiers(),
            if style.brace_on_own_line { "\n{" } else { " {" },
        );
        let addition = Addition {
            host: self.class.clone(),
            name: name.to_owned(),
            text: format!(
                "@Test\n{modifiers}void {name}() throws Exception{brace}\n{}}}",
                String::from_iter(body)
            ),
            ..Addition::default()
        };
        let target = NewClass {
            name: simple_name(&self.class),
            source: &self.existing,
            other_tests: Vec::new(),
            leaves_supertypes: false,
        };
        Ok(Candidate {
            file: self.file.clone(),
            addition: self.model.in_new_class(&addition, &target)?,
            from: None,
            generator: GENERATOR,
            changes: Vec::new(),
            contrast: None,
        })
    }
}
