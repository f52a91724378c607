//! All that comes before a search: traced classes, a running service, its description and its tables.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::application::Application;
use super::scenario::Service;
use super::settings::{Reset, Start};
use super::{Commission, discovery, host};
use crate::bytecode::method_label;
use crate::failure::Failure;
use crate::jvm::{Compiler, SourceText};
use crate::lab::{Base, Variant};
use crate::mutants::{ClassBytes, Target, Tracer};
use crate::openapi::{Operation, split_url};
use crate::patterns::nearest_names;
use crate::values::Dictionary;

/// The project's classes, as a white-box search sees them.
#[derive(Default)]
pub struct Code {
    traced: Vec<Arc<ClassBytes>>,
    /// By target, the one that stands for it.
    pub branches: Vec<u32>,
    /// By target, such as `Cart.total:31`.
    pub places: Vec<String>,
    pub words: Dictionary,
}

impl Code {
    pub fn of(commission: &Commission) -> Result<Self> {
        let (catalog, mut code, mut tracer) =
            (commission.lab.catalog(), Self::default(), Tracer::default());
        if commission.settings.is_black_box() {
            return Ok(code);
        }
        // There is room for only so many targets, so generated classes come last.
        let mut names = Vec::from_iter(catalog.schemata().iter().map(|it| &it.name));
        names.sort_by_cached_key(|it| commission.lab.module().generates(it));
        for name in names {
            code.traced
                .extend(catalog.traced(name, &mut tracer)?.map(Arc::new));
        }
        for method in tracer
            .methods
            .iter()
            .filter(|it| !["toString", "hashCode"].contains(&&*it.method))
        {
            let constants = catalog.constants(&method.class, &method.method, &method.descriptor);
            constants.iter().for_each(|it| code.words.add_constant(it));
        }
        // A record lists its components so.
        code.words.texts.retain(|it| !it.contains(';'));
        let place = |it: &Target| {
            let method = &tracer.methods[it.method];
            format!(
                "{}:{}",
                method_label(&method.class, &method.method),
                it.line
            )
        };
        code.places = tracer.targets.iter().map(place).collect();
        let targets = (0..).zip(&tracer.targets);
        code.branches = targets
            .map(|(own, it)| {
                if commission.tells_boundaries {
                    own
                } else {
                    it.branch
                }
            })
            .collect();
        Ok(code)
    }
}

pub fn start<'a>(
    commission: &Commission<'a>,
    code: &Code,
    compiler: &mut Compiler,
) -> Result<Application<'a>> {
    let (lab, settings) = (commission.lab, commission.settings);
    let (mut replacements, mut starter) = (code.traced.clone(), None);
    if let Start::SpringBoot(_) = settings.start {
        let (class, text) = host::starter(commission.ground, settings)?;
        let path = commission
            .ground
            .root
            .join(format!("{}.java", class.replace('.', "/")));
        let compiled = compiler.compile(&[SourceText::new(&path, &text)])?;
        if let Some(error) = compiled.errors.first() {
            bail!(
                "the test that starts the application does not compile: {}\n{text}",
                error.message
            );
        }
        replacements.extend(compiled.classes_of(0)?);
        starter = Some(class);
    }
    let variant = Variant {
        base: Base::Schemata,
        replacements,
    };
    let mut application = Application::new(
        lab.extra_runner(commission.stop),
        settings,
        variant,
        starter,
    );
    application.start()?;
    Ok(application)
}

/// Also settles how the application is put back, and returns the operations that cannot be used.
pub fn service(
    commission: &Commission,
    application: &mut Application,
) -> Result<(Service, Vec<(String, String)>)> {
    let (lab, settings, events) = (commission.lab, commission.settings, commission.events);
    let mut description = discovery::describe(application, lab.module(), lab.allowances())?;
    for (operation, reason) in &description.skipped {
        events.warn(format!("{operation} is skipped: {reason}"));
    }
    for filter in settings
        .endpoints
        .iter()
        .chain(&settings.excluded_endpoints)
    {
        if !description.operations.iter().any(|it| filter.matches(it)) {
            let labels = Vec::from_iter(description.operations.iter().map(Operation::label));
            let nearest = nearest_names(&filter.text, labels.iter().map(String::as_str)).join(", ");
            let next_step = format!(
                "Write a path as the description does, with * for any part. The nearest are: {nearest}."
            );
            return Err(Failure::usage(
                format!("no operation matches {}", filter.text),
                next_step.trim(),
            ));
        }
    }
    description.operations.retain(|it| settings.admits(it));
    if description.operations.is_empty() {
        return Err(Failure::usage(
            "the description has no operation to test",
            "Check its `paths`, the warnings above, and --exclude-endpoint.",
        ));
    }

    let is_in_reach = application.has_sql && commission.ground.has_jdbc_template();
    let tables = match settings.reset {
        None | Some(Reset::Sql) if is_in_reach => application.tables()?,
        _ => Err("the tests have no way to one SQL database of the application's".to_owned()),
    };
    application.reset = match (&settings.reset, &tables) {
        (Some(Reset::Sql), Err(why)) => {
            return Err(Failure::usage(
                format!("--reset sql: {why}"),
                "Name a request that resets it, or give --reset restart.",
            ));
        }
        (Some(reset), _) => reset.clone(),
        (None, Ok(_)) => Reset::Sql,
        (None, Err(_)) if settings.is_black_box() => Reset::None,
        (None, Err(why)) => {
            events.warn(format!("each test will restart the application, since {why}. A request named with --reset is quicker"));
            Reset::Restart
        }
    };
    let tables = tables.unwrap_or_default();
    let seeds = Vec::from_iter(
        tables
            .iter()
            .map(|it| it.operation(&tables, &mut description.schemas)),
    );
    let own_path = split_url(&application.base).unwrap_or_default().1;
    let service = Service {
        operations: [description.operations, seeds].concat(),
        tables,
        schemas: description.schemas,
        prefix: description
            .server_path
            .strip_prefix(own_path)
            .filter(|it| it.starts_with('/'))
            .unwrap_or_default()
            .to_owned(),
    };
    Ok((service, description.skipped))
}
