//! Joins the reports of a run's shards, once they are known to be the parts of one run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::MutantEntry;
use super::{Ending, REPORT_FILE, Reach, Report, Stage, proposal_id};
use crate::failure::Failure;
use crate::syntax::Addition;

/// They may differ between machines, and change no verdict.
const FREE_SETTINGS: [&str; 6] = [
    "jobs",
    "time_seconds",
    "no_cache",
    "allow",
    "tests_from",
    "baseline_report",
];
const MISSING_SHARDS_NAMED: usize = 20;

/// Which part of a run a report is about.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ShardEntry {
    /// From 1.
    pub number: usize,
    pub count: usize,
    /// A digest of the project's main and test classes. Empty if `--since` left no need to build them.
    pub classes: String,
    /// The module at the project's root. It may be named after that folder, and so differ between machines.
    pub root_module: Option<String>,
}

pub struct Merged {
    /// With the proposals of all shards, some of which may be needless.
    pub report: Report,
    /// The first shard's entry, whose names the report has.
    pub first: ShardEntry,
}

pub fn merge_shards(folders: &[PathBuf]) -> Result<Merged> {
    let mut by_number: BTreeMap<usize, (&Path, Report, ShardEntry)> = BTreeMap::new();
    for folder in folders {
        let (report, shard) = read(folder)?;
        if let Some((first, its_report, _)) = by_number.values().next() {
            require_one_run((first, its_report), (folder, &report))?;
        }
        let number = shard.number;
        if let Some((other, ..)) = by_number.insert(number, (folder, report, shard)) {
            return Err(Failure::usage(
                format!(
                    "{} and {} are both shard {number}",
                    other.display(),
                    folder.display()
                ),
                "Name each shard's folder once.",
            ));
        }
    }
    let Some((_, _, first)) = by_number.values().next().cloned() else {
        return Err(Failure::usage(
            "no shard is named",
            "Name each shard's --out folder.",
        ));
    };
    let count = first.count;
    let missing = (1..=count).filter(|it| !by_number.contains_key(it));
    let missing = Vec::from_iter(
        missing
            .take(MISSING_SHARDS_NAMED)
            .map(|it| format!("{it}/{count}")),
    );
    if !missing.is_empty() {
        return Err(Failure::usage(
            format!("no folder holds shard {}", missing.join(", nor ")),
            "Run what is missing with --shard and --out, and name its folder too.",
        ));
    }
    let shards = by_number.into_values().map(|(_, mut report, shard)| {
        report.rename_module(shard.root_module.as_deref(), first.root_module.as_deref());
        report
    });
    let report = joined(shards.collect())?;
    Ok(Merged { report, first })
}

fn read(folder: &Path) -> Result<(Report, ShardEntry)> {
    let refusal = |what: &str| {
        Failure::usage(
            format!("{} {what}", folder.display()),
            "Run that shard to its end, with --shard and --out.",
        )
    };
    let misnamed = |what: &str, next_step: &str| {
        Failure::usage(format!("{} {what}", folder.display()), next_step)
    };
    if !folder.is_dir() {
        return Err(misnamed(
            "is no folder",
            "Name the folders that the shards' --out wrote.",
        ));
    }
    if !folder.join(REPORT_FILE).is_file() {
        let mut inner = folder.read_dir().into_iter().flatten().flatten();
        return Err(
            match inner.any(|it| it.path().join(REPORT_FILE).is_file()) {
                true => misnamed(
                    "holds folders of runs",
                    "Name each of those, as in shards/*.",
                ),
                false => refusal(&format!("holds no {REPORT_FILE}")),
            },
        );
    }
    let mut report = Report::read(folder)?;
    let shard = report
        .shard
        .clone()
        .filter(|it| (1..=it.count).contains(&it.number));
    let shard = shard.ok_or_else(|| {
        misnamed(
            "holds a run that is no shard",
            "Leave it out. A shard is a run with --shard, and a merged run is none.",
        )
    })?;
    let ending = match report.stop_reason {
        Ending::Interrupted => Some("was interrupted"),
        Ending::Time if shard.classes.is_empty() => Some("ran out of time in the build"),
        _ => None,
    };
    if let Some(ending) = ending {
        return Err(refusal(&format!(
            "holds shard {}/{}, which {ending}",
            shard.number, shard.count
        )));
    }
    report.reach = Reach::read(folder)?;
    Ok((report, shard))
}

/// All that the shards of one run have in common, each under the name that a message gives it.
fn traits(report: &Report) -> BTreeMap<String, Value> {
    let settings = json!(report.settings);
    let settings = settings.as_object().into_iter().flatten();
    let bound = settings.filter(|it| !FREE_SETTINGS.contains(&it.0.as_str()));
    let shard = report.shard.as_ref();
    let others = [
        ("the command", json!(report.run.command)),
        ("the number of shards", json!(shard.map(|it| it.count))),
        ("the compiled classes", json!(shard.map(|it| &it.classes))),
        ("the merge base", json!(report.merge_base)),
        ("caseharden's version", json!(report.run.caseharden_version)),
    ];
    let bound = bound.map(|(name, it)| (format!("the setting {name}"), it.clone()));
    bound
        .chain(others.map(|(name, it)| (name.to_owned(), it)))
        .collect()
}

fn require_one_run(first: (&Path, &Report), other: (&Path, &Report)) -> Result<()> {
    let theirs = traits(other.1);
    match traits(first.1)
        .into_iter()
        .find(|(name, it)| theirs[name] != *it)
    {
        None => Ok(()),
        Some((name, ours)) => Err(Failure::usage(
            format!(
                "{} and {} are not shards of one run. They differ in {name}: {:.200} and {:.200}",
                first.0.display(),
                other.0.display(),
                ours.to_string(),
                theirs[&name].to_string()
            ),
            "Run every shard on the same commit, with the same JDK and the same flags.",
        )),
    }
}

fn joined(shards: Vec<Report>) -> Result<Report> {
    // A shard that got none of a module's mutants has not run its suite.
    let widest = shards
        .iter()
        .rev()
        .max_by_key(|it| it.tests.found)
        .unwrap_or(&shards[0]);
    let mut whole = Report {
        run: widest.run.clone(),
        settings: widest.settings.clone(),
        confinement: widest.confinement.clone(),
        confined_by: widest.confined_by.clone(),
        merge_base: widest.merge_base.clone(),
        tests: widest.tests.clone(),
        coverage: widest.coverage,
        reach: Reach::merged(&shards),
        ..Report::default()
    };
    let mut modules = Vec::from_iter(widest.mutants.items.iter().map(|it| it.module.clone()));
    modules.dedup();
    for shard in shards {
        whole.take_in(shard);
    }
    let place_of = |module: &String| {
        (
            modules
                .iter()
                .position(|it| it == module)
                .unwrap_or(modules.len()),
            module.clone(),
        )
    };
    let items = &mut whole.mutants.items;
    items.sort_by_cached_key(|it| (place_of(&it.module), it.position));
    let is_twice = |it: &&[MutantEntry]| {
        (&it[0].module, &it[0].id) == (&it[1].module, &it[1].id) && it[0].position == it[1].position
    };
    if let Some(twice) = items.windows(2).find(is_twice) {
        return Err(Failure::usage(
            format!(
                "two shards hold the mutant {}, so they did not split the work alike",
                twice[0].id
            ),
            "Run every shard on the same sources, with no local changes.",
        ));
    }
    items.iter_mut().for_each(|it| it.position = None);
    whole.tell_names_apart()?;
    Ok(whole)
}

impl Report {
    pub fn rename_module(&mut self, old: Option<&str>, new: Option<&str>) {
        let Some((old, new)) = old.zip(new) else {
            return;
        };
        let names = (self.mutants.items.iter_mut().map(|it| &mut it.module))
            .chain(self.proposals.iter_mut().map(|it| &mut it.module))
            .chain(self.suspects.iter_mut().map(|it| &mut it.module))
            .chain(self.skipped_modules.iter_mut().map(|it| &mut it.module))
            .chain(self.reach.modules.iter_mut().map(|it| &mut it.module));
        names
            .filter(|it| *it == old)
            .for_each(|it| new.clone_into(it));
    }

    fn take_in(&mut self, shard: Self) {
        self.shard_seconds.push(shard.timings.total_seconds);
        if shard.stop_reason != Ending::Finished {
            self.stop_reason = shard.stop_reason;
        }
        self.mutants.items.extend(shard.mutants.items);
        self.mutants.reused += shard.mutants.reused;
        self.mutants.matched += shard.mutants.matched;
        self.mutants.adopted += shard.mutants.adopted;
        self.rejected.mutants += shard.rejected.mutants;
        self.rejected.tests += shard.rejected.tests;
        self.dropped.extend(shard.dropped);
        self.proposals.extend(shard.proposals);
        for skipped in shard.skipped_modules {
            if self
                .skipped_modules
                .iter()
                .all(|it| it.module != skipped.module)
            {
                self.skipped_modules.push(skipped);
            }
        }
        for suspect in shard.suspects {
            if self.suspects.iter().all(|it| it.site != suspect.site) {
                self.suspects.push(suspect);
            }
        }
        shard
            .funnel
            .into_iter()
            .for_each(|it| self.add_to_funnel(it));
    }

    fn add_to_funnel(&mut self, stage: Stage) {
        let Some(sum) = self.funnel.iter_mut().find(|it| it.stage == stage.stage) else {
            return self.funnel.push(stage);
        };
        sum.entered += stage.entered;
        sum.passed += stage.passed;
        sum.commonest_reason = sum.commonest_reason.take().or(stage.commonest_reason);
    }

    /// Two shards may have found one test, or have given one name to two.
    fn tell_names_apart(&mut self) -> Result<()> {
        let mut bodies = BTreeMap::<_, usize>::new();
        for proposal in std::mem::take(&mut self.proposals) {
            let addition = &proposal.addition;
            let body = match addition.place.is_in_test() {
                true => proposal.id.clone(),
                false => addition.fingerprint()?,
            };
            let at = *bodies
                .entry((addition.host.clone(), body))
                .or_insert(self.proposals.len());
            match self.proposals.get_mut(at) {
                Some(twin) => twin.kills.extend(proposal.kills),
                None => self.proposals.push(proposal),
            }
        }
        let proposals = self
            .proposals
            .iter_mut()
            .map(|it| (&mut it.id, &mut it.addition));
        let suspects = self
            .suspects
            .iter_mut()
            .map(|it| (&mut it.id, &mut it.addition));
        let mut named: Vec<Addition> = Vec::new();
        for (id, addition) in proposals
            .chain(suspects)
            .filter(|it| !it.1.place.is_in_test())
        {
            let host = addition.host.clone();
            *addition = addition.under_a_free_name(&|name| {
                named.iter().any(|it| it.host == host && it.name == name)
            })?;
            *id = proposal_id(addition);
            named.push(addition.clone());
        }
        Ok(())
    }
}
