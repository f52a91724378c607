//! One module's warm workers and its gate.

use std::collections::BTreeMap;

use anyhow::Result;

use super::hosts::Host;
use super::submission::Submission;
use crate::baseline::Baseline;
use crate::failure::Failure;
use crate::gate::{Elsewhere, Gate};
use crate::jvm::Compiler;
use crate::lab::{Base, Lab, Variant};
use crate::mutants::MutantNo;
use crate::pipeline::Context;
use crate::pipeline::suite::Suites;
use crate::pipeline::targets::Chooser;
use crate::pipeline::turns::turns;
use crate::report::{MutantEntry, Report};
use crate::stop::Stop;
use crate::syntax::Source;

/// javac takes a few rounds to come up to speed.
const REHEARSALS: usize = 3;

pub struct Bench<'a> {
    pub lab: &'a Lab,
    pub gate: Gate<'a>,
    pub compiler: Compiler,
    pub elsewhere: Elsewhere,
    pub report: &'a Report,
    /// Those that this module's tests could catch.
    pub gaps: BTreeMap<MutantNo, &'a MutantEntry>,
    pub stop: &'a Stop,
}

impl Bench<'_> {
    /// The JVMs live for as long as `work` takes. `report` has the verdicts of every module's suite.
    pub fn with(
        context: Context,
        report: &Report,
        module: &str,
        work: impl FnOnce(&mut Bench),
    ) -> Result<()> {
        let Context { stop, events, .. } = context;
        let turns = turns(context)?;
        let Some(turn) = turns.iter().find(|it| it.module.name == module) else {
            return Err(Failure::usage(
                "it is outside --module and --class",
                "Start the server without those.",
            ));
        };
        let others =
            Vec::from_iter((context.project.modules.iter()).filter(|it| it.name != module));
        let targets = Chooser::new(context).choose(turn, &others)?;
        let suites = Suites::new(context);
        let lab = suites.lab(targets.module, targets.catalog.clone())?;
        let baseline = suites.baseline(&lab, &others)?;

        events.phase(format!("Warming up the workers of {module}"));
        let is_in_reach = |it: &&MutantEntry| {
            it.module == module || turn.lenders.iter().any(|lender| lender.name == it.module)
        };
        let mut entries = Vec::from_iter(report.mutants.items.iter().filter(is_in_reach));
        // Of two classes with one name, the tests load their own module's.
        entries.sort_by_key(|it| it.module == module);
        let by_id = BTreeMap::from_iter(entries.into_iter().map(|it| (&it.id, it)));
        let gaps = lab.catalog().mutants().iter().filter_map(|mutant| {
            let entry = *by_id.get(&mutant.id)?;
            entry.is_gap().then_some((mutant.no, entry))
        });
        let narrowed = context.settings.scope.narrows_the_suite();
        let gate = Gate::new(&lab, &baseline, narrowed, false, events);
        let mut bench = Bench {
            lab: &lab,
            elsewhere: gate.elsewhere(stop)?,
            gate,
            compiler: Compiler::start(lab.jdk(), lab.module(), context.state_dir)?,
            report,
            gaps: gaps.collect(),
            stop,
        };
        bench.rehearse(context, &baseline)?;
        work(&mut bench);
        Ok(())
    }

    /// Puts a copy of a quick test of the suite through everything that a submission goes through.
    fn rehearse(&mut self, context: Context, baseline: &Baseline) -> Result<()> {
        let tests = baseline.tests().iter();
        let own = tests.filter(|it| it.class == it.declared_in && !it.reached.is_empty());
        let Some(test) = own.min_by_key(|it| it.warm_time) else {
            return Ok(());
        };
        let original = Variant {
            base: Base::Original,
            replacements: Vec::new(),
        };
        let each_runner = vec![(); self.lab.runners()];
        self.lab.run(&each_runner, self.stop, |runner, ()| {
            runner.load(&original)?;
            runner.run_method(&test.class, &test.method, false)
        })?;
        let module = self.lab.module();
        let Ok(host) = Host::find(context.project, &test.class, Some(&module.name)) else {
            return Ok(());
        };
        let written = Source::read(&host.file, &module.encoding)?.written_tests();
        let Some(copy) = written.into_iter().find(|it| it.name == test.method) else {
            return Ok(());
        };
        let submission = Submission {
            code: copy.text,
            ..Submission::default()
        };
        for _ in 0..REHEARSALS {
            if let Err(error) = submission.judge(&host, self) {
                (context.events).detail(format!("The rehearsal failed: {error:#}"));
                break;
            }
        }
        Ok(())
    }
}
