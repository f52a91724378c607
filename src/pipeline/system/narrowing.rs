//! Chooses the module that holds the service, and lets its runners reach that service.

use anyhow::Result;

use crate::failure::Failure;
use crate::generators::api::{ApiSettings, Start, allowance_for, main_class};
use crate::jvm::{self, Allowance};
use crate::pipeline::{Context, Recording, Settings};
use crate::project::{Module, Project};

pub fn module_of(context: Context<'_>) -> Result<&Module> {
    let (all, named) = (&context.project.modules, &context.settings.scope.modules);
    let mut modules = Vec::from_iter(
        all.iter()
            .filter(|it| named.is_empty() || named.contains(&it.name)),
    );
    if modules.len() > 1 {
        modules.retain(|it| main_class(it).is_some_and(|it| it.is_spring_boot));
    }
    match modules[..] {
        [only] => Ok(only),
        _ => Err(Failure::usage(
            "system tests are made for one module at a time",
            format!(
                "Name it with --module: {}.",
                Vec::from_iter(all.iter().map(|it| it.name.as_str())).join(", ")
            ),
        )),
    }
}

pub fn to_the_service(context: Context, api: &ApiSettings) -> Result<(Project, Settings)> {
    let (mut project, mut settings) = (context.project.clone(), context.settings.clone());
    let name = &module_of(context)?.name;
    // The others stay on its classpath, as libraries.
    project.modules.retain(|it| it.name == *name);
    settings.scope.modules.clear();
    let tests = &mut project.modules[0].tests;
    // What is allowed below is for the service, and admits no other test.
    tests.run_elsewhere.clear();
    tests.environment.extend(api.access.variables()?);
    // Two runners would share a database or a server.
    if settings.allow.include_a_server() || api.is_black_box() {
        settings.jobs = Some(1);
    }
    let mut allowances = Vec::from_iter(api.description.as_deref().and_then(allowance_for));
    match &api.start {
        Start::SpringBoot(_) => {}
        Start::Command(_) => {
            allowances.extend([Allowance::Exec, Allowance::for_local_servers()]);
            tests
                .environment
                .extend(jvm::for_offspring(context.state_dir)?);
            settings.test_timeout = Some(api.start_timeout);
        }
        Start::Elsewhere(base) => {
            allowances.extend(allowance_for(base));
            // The suite says nothing of a service elsewhere.
            tests.classes.clear();
            (settings.test_timeout, settings.recording) =
                (Some(api.start_timeout), Recording::Nothing);
        }
    }
    settings.allow = settings.allow.iter().cloned().chain(allowances).collect();
    Ok((project, settings))
}
