//! System tests from a service's OpenAPI description.

mod addresses;
mod application;
mod archive;
mod breeding;
mod clients;
mod clues;
mod curl;
mod discovery;
mod ground;
mod harvest;
mod host;
mod imports;
mod java;
mod links;
mod minimise;
mod naming;
mod oracle;
mod patterns;
mod plan;
mod preparation;
mod printer;
mod rows;
mod samples;
mod scenario;
mod search;
mod settings;
mod twists;
mod walker;
mod wire;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use self::archive::Archive;
use self::breeding::Breeder;
pub use self::discovery::allowance_for;
pub use self::ground::{Ground, main_class};
use self::harvest::Harvester;
pub use self::host::GENERATOR;
use self::host::Host;
use self::plan::Plan;
use self::preparation::Code;
use self::samples::Maker;
use self::scenario::{Reply, Run};
use self::search::Search;
pub use self::settings::{Access, ApiSettings, Client, Endpoint, Login, Reset, Route, Start};
use self::walker::Walker;
use crate::events::Events;
use crate::gate::{Candidate, Suspect, Tally};
use crate::jvm::Compiler;
use crate::lab::Lab;
use crate::openapi::split_url;
use crate::project::TestClassFilter;
use crate::stop::Stop;
use crate::values::{Hint, chance_for};

/// Requests for each operation that may find nothing before the search ends.
const USUAL_EFFORT: u32 = 60;

pub struct Commission<'a> {
    pub lab: &'a Lab,
    pub settings: &'a ApiSettings,
    pub ground: &'a Ground,
    pub filter: &'a TestClassFilter,
    pub hints: &'a [Hint],
    pub effort: Option<u32>,
    pub seed: u64,
    pub max_assertions: Option<usize>,
    /// Whether a value on a boundary is worth a test of its own, as it is for a kill.
    pub tells_boundaries: bool,
    /// How much time to leave for the gate, given how long the application takes to start.
    pub reserve: &'a dyn Fn(Duration) -> Duration,
    /// That time is taken from the first. The second ends the whole run.
    pub search_stop: &'a Stop,
    pub stop: &'a Stop,
    pub events: &'a Events,
}

pub struct Catch {
    pub candidates: Vec<Candidate>,
    pub suspects: Vec<Suspect>,
    pub findings: Tally,
    /// Each operation, with the statuses that it was seen to give.
    pub operations: Vec<(String, Vec<u16>)>,
    pub skipped: Vec<(String, String)>,
    pub requests: usize,
    pub was_cut_short: bool,
}

pub fn generate(commission: &Commission, compiler: &mut Compiler) -> Result<Catch> {
    let Commission {
        lab,
        settings,
        events,
        stop,
        ..
    } = *commission;
    let code = Code::of(commission)?;
    events.phase(if settings.is_black_box() {
        "Reading the description"
    } else {
        "Starting the application"
    });
    let started = Instant::now();
    let mut application = preparation::start(commission, &code, compiler)?;
    let search_stop = commission
        .search_stop
        .reserving((commission.reserve)(started.elapsed()));
    let (service, skipped) = preparation::service(commission, &mut application)?;
    let (reset, base) = (application.reset.clone(), application.base.clone());
    let plan = Plan {
        ground: commission.ground,
        settings,
        client: commission
            .ground
            .client(settings, service.described(), &service.schemas)?,
        reset: &reset,
        tables: &service.tables,
        context_path: split_url(&base).unwrap_or_default().1,
    };
    let host = Host::new(plan, lab.module(), commission.filter)?;

    events.phase(format!(
        "Sending requests to {} operations",
        service.described().len()
    ));
    let maker = Maker {
        schemas: &service.schemas,
        hints: commission.hints,
        chance: chance_for(commission.seed, GENERATOR),
        keeps_what_it_makes: !reset.is_quick(),
    };
    let is_own_class = |name: &str| {
        lab.catalog()
            .schemata()
            .binary_search_by(|it| it.name.as_str().cmp(name))
            .is_ok()
    };
    let mut search = Search::new(
        Walker::new(application, &service),
        Breeder::new(&service, maker, settings.access.users.len(), code.words),
        Archive::new(&service, &code.branches, &is_own_class),
        events,
    );
    search.run(
        commission.effort.unwrap_or(USUAL_EFFORT) as usize * service.described().len(),
        &search_stop,
    )?;
    let was_cut_short = search_stop.reason().is_some();
    search.try_odd_media_types(stop)?;
    search.tell_faults_apart(&code.places, stop)?;

    events.phase("Choosing what to assert");
    let in_code = search
        .archive
        .findings
        .iter()
        .any(|it| !it.run.last().1.hit.is_empty());
    let mut harvester = Harvester {
        search: &mut search,
        host: &host,
        max_assertions: commission.max_assertions,
        names: BTreeSet::new(),
        tally: Tally::default(),
    };
    let (candidates, suspects) = (harvester.candidates(in_code, stop)?, harvester.suspects()?);
    let findings = harvester.tally;
    warn_of_obstacles(&search, in_code, events);
    Ok(Catch {
        candidates,
        suspects,
        findings,
        operations: (service.described().iter().zip(search.statuses))
            .map(|(it, seen)| (it.label(), seen.into_iter().collect()))
            .collect(),
        skipped,
        requests: search.walker.application.requests,
        was_cut_short,
    })
}

fn warn_of_obstacles(search: &Search, has_reached_code: bool, events: &Events) {
    let (application, service) = (&search.walker.application, search.walker.service);
    for (lost, requests) in &search.losses {
        let run = Run {
            requests: requests.clone(),
            replies: vec![Reply::default(); requests.len()],
        };
        let lines = curl::lines(&run, service, &application.settings.access).join("\n  ");
        events.warn(format!("the application was lost, so the operation of the last request below got no more: {lost}\nThe requests:\n  {lines}"));
    }
    for trip in application.trips.iter().take(3) {
        events.warn(format!(
            "requests that make the application {} get no test without --allow {}",
            trip.deed,
            trip.allow.join(" --allow ")
        ));
    }
    let is_barred =
        |seen: &&BTreeSet<u16>| !seen.is_empty() && seen.iter().all(|it| matches!(it, 401 | 403));
    match search.statuses.iter().filter(is_barred).count() {
        0 => {}
        barred => events.warn(format!("only 401 or 403 came from {barred} of the operations. Give accounts with --user, or see --header and --login")),
    }
    if !has_reached_code && !application.settings.is_black_box() {
        events.warn("no request ran the project's classes. If the start command runs a jar, build that again");
    }
}
