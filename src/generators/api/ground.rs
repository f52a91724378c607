//! What a module offers to system tests: its application, its test libraries and its habits.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::PathBuf;

use anyhow::Result;

use super::settings::{ApiSettings, Client, Start};
use crate::bytecode::ClassFile;
use crate::failure::Failure;
use crate::openapi::{Encoding, Operation, Schemas};
use crate::project::{Module, files_below, has_extension};
use crate::sketch::Framework;
use crate::syntax::{HouseStyle, Source};

const SPRING_BOOT_TEST: &str = "org.springframework.boot.test.context.SpringBootTest";
/// Spring Boot 4 has moved it.
const MOCK_MVC_SWITCHES: [&str; 2] = [
    "org.springframework.boot.test.autoconfigure.web.servlet.AutoConfigureMockMvc",
    "org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc",
];
const FOR_MOCK_MVC: [&str; 3] = [
    "org.springframework.web.servlet.DispatcherServlet",
    "com.jayway.jsonpath.JsonPath",
    "org.hamcrest.Matchers",
];
const REST_ASSURED: &str = "io.restassured.RestAssured";
const JDBC_TEMPLATE: &str = "org.springframework.jdbc.core.JdbcTemplate";
const JUPITER: &str = "org.junit.jupiter.api.Test";
const JUNIT_4: &str = "org.junit.Test";

/// The class that starts a module's application.
pub struct MainClass {
    pub name: String,
    pub is_spring_boot: bool,
    /// Whether any class of the module has Spring run methods in the background.
    pub is_async: bool,
}

pub struct Ground {
    pub main: Option<MainClass>,
    pub framework: Framework,
    pub release: u32,
    pub root: PathBuf,
    /// A test of the module, or else a source of it, which a new class is to look like.
    pub model: Source,
    pub style: HouseStyle,
    held: Vec<&'static str>,
}

/// A Spring Boot application if there is one, and else any class with a main method.
pub fn main_class(module: &Module) -> Option<MainClass> {
    let files = module
        .classes
        .iter()
        .flat_map(|it| files_below(it))
        .filter(|it| has_extension(it, "class"));
    let classes = Vec::from_iter(files.filter_map(|it| ClassFile::skim(&fs::read(it).ok()?).ok()));
    let has = |class: &ClassFile, annotation: &str| {
        class
            .annotations
            .declared()
            .any(|it| it.trim_end_matches(';').ends_with(annotation))
    };
    let is_spring_boot =
        |it: &ClassFile| has(it, "SpringBootApplication") || has(it, "SpringBootConfiguration");
    let starts = |it: &&ClassFile| {
        is_spring_boot(it)
            || it
                .methods
                .iter()
                .any(|it| &*it.name == "main" && it.is_static())
    };
    let main = classes
        .iter()
        .filter(starts)
        .min_by_key(|it| (!is_spring_boot(it), it.name.len(), it.name.clone()))?;
    Some(MainClass {
        name: main.binary_name(),
        is_spring_boot: is_spring_boot(main),
        is_async: classes.iter().any(|it| has(it, "EnableAsync")),
    })
}

impl Ground {
    pub fn of(module: &Module, release: u32, settings: &ApiSettings) -> Result<Self> {
        let wanted = [
            &[
                SPRING_BOOT_TEST,
                REST_ASSURED,
                JDBC_TEMPLATE,
                JUPITER,
                JUNIT_4,
            ][..],
            &MOCK_MVC_SWITCHES,
            &FOR_MOCK_MVC,
        ]
        .concat();
        let (held, main, name) = (held_by(module, &wanted), main_class(module), &module.name);
        if matches!(settings.start, Start::SpringBoot(_)) {
            if !main.as_ref().is_some_and(|it| it.is_spring_boot) {
                let next_step = "Say how it starts with --start-command, or name a running service with --base-url.";
                return Err(Failure::usage(
                    format!("{name} has no Spring Boot application"),
                    next_step,
                ));
            }
            if !held.contains(&SPRING_BOOT_TEST) {
                let next_step = "Add spring-boot-starter-test to its test dependencies, or give --start-command.";
                return Err(Failure::project(
                    format!("the tests of {name} have no way to start its application"),
                    next_step,
                ));
            }
        }
        let frameworks = [(JUPITER, Framework::Jupiter), (JUNIT_4, Framework::Junit4)];
        let framework = frameworks
            .into_iter()
            .find(|it| held.contains(&it.0))
            .ok_or_else(|| {
                Failure::project(
                    format!("{name} has no JUnit 4 or later among its test dependencies"),
                    "Add one, such as org.junit.jupiter:junit-jupiter.",
                )
            })?;
        let is_for_java = |it: &&PathBuf| {
            !["kotlin", "groovy", "scala"]
                .iter()
                .any(|other| it.ends_with(other))
        };
        let root = (module
            .test_sources
            .iter()
            .chain(&module.missing_test_sources)
            .find(is_for_java))
        .ok_or_else(|| {
            Failure::project(
                format!("{name} compiles no Java tests, and `api` writes only Java"),
                "Have its build compile src/test/java.",
            )
        })?;
        let largest = |folders: &[PathBuf]| {
            let files = folders
                .iter()
                .filter(|it| !module.generated_sources.contains(it))
                .flat_map(|it| files_below(it))
                .filter(|it| has_extension(it, "java"));
            let file =
                files.max_by_key(|it| (it.metadata().map_or(0, |it| it.len()), it.clone()))?;
            Source::read(&file, &module.encoding).ok()
        };
        let of_a_test = largest(&module.test_sources);
        let has_a_test = of_a_test.is_some();
        let model = of_a_test
            .or_else(|| largest(&module.sources))
            .map_or_else(|| Source::parse(Vec::new(), "UTF-8"), Ok)?;
        let mut style = model.style(
            &model
                .declared_types()
                .into_iter()
                .next()
                .unwrap_or_default(),
        );
        if !has_a_test {
            style.indent = model.indent().unwrap_or(&style.indent).to_owned();
            (style.continuation, style.blank_lines) = (style.indent.repeat(2), true);
        }
        Ok(Self {
            main,
            framework: framework.1,
            release,
            root: root.clone(),
            model,
            style,
            held,
        })
    }

    pub fn has_jdbc_template(&self) -> bool {
        self.held.contains(&JDBC_TEMPLATE)
    }

    pub fn mock_mvc_switch(&self) -> Option<&'static str> {
        MOCK_MVC_SWITCHES
            .into_iter()
            .find(|it| self.held.contains(it))
    }

    /// The one that the user names, or else the first that the module has and that can send every request.
    pub fn client(
        &self,
        settings: &ApiSettings,
        operations: &[Operation],
        schemas: &Schemas,
    ) -> Result<Client> {
        let needs_a_socket = settings
            .access
            .login
            .as_ref()
            .is_some_and(|it| it.token.is_none())
            || operations.iter().any(|it| {
                it.body
                    .as_ref()
                    .is_some_and(|it| it.encoding == Encoding::Multipart)
                    || schemas[it.inputs].property("cookie").is_some()
            });
        let obstacle = |client| match client {
            Client::RestAssured => {
                (!self.held.contains(&REST_ASSURED)).then_some("REST Assured is no test dependency")
            }
            Client::MockMvc if !matches!(settings.start, Start::SpringBoot(_)) => {
                Some("MockMvc needs the application in the tests' JVM")
            }
            Client::MockMvc
                if self.mock_mvc_switch().is_none()
                    || !FOR_MOCK_MVC.iter().all(|it| self.held.contains(it)) =>
            {
                Some("MockMvc, JsonPath or Hamcrest is no test dependency")
            }
            Client::MockMvc => (needs_a_socket && settings.client.is_none())
                .then_some("MockMvc does not read cookies or multipart bodies"),
            Client::Jdk => (self.release < 11).then_some("the JDK's client needs Java 11"),
        };
        let clients = settings.client.map_or(
            vec![Client::RestAssured, Client::MockMvc, Client::Jdk],
            |it| vec![it],
        );
        clients
            .iter()
            .copied()
            .find(|it| obstacle(*it).is_none())
            .ok_or_else(|| {
                let obstacles =
                    Vec::from_iter(clients.iter().filter_map(|it| obstacle(*it))).join("; ");
                Failure::project(
                    format!("the new tests have no client: {obstacles}"),
                    "Add io.rest-assured:rest-assured to the test dependencies, or see --client.",
                )
            })
    }
}

fn held_by(module: &Module, classes: &[&'static str]) -> Vec<&'static str> {
    let mut held = Vec::new();
    for entry in &module.libraries {
        let jar = File::open(entry)
            .ok()
            .and_then(|it| zip::ZipArchive::new(BufReader::new(it)).ok());
        let holds = |class: &&&str| {
            let file = format!("{}.class", class.replace('.', "/"));
            jar.as_ref().map_or_else(
                || entry.join(&file).is_file(),
                |it| it.index_for_name(&file).is_some(),
            )
        };
        held.extend(classes.iter().filter(holds));
    }
    held
}
