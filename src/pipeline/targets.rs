//! Chooses a module's mutants, as far as that needs no JVM.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;

use super::since::ChangedTests;
use super::turns::Turn;
use super::{Change, Context, filters};
use crate::baseline::Baseline;
use crate::events::Events;
use crate::mutants::{Catalog, Mutant, MutantNo, Operator, OperatorSet, Silencer, Sources};
use crate::project::{Module, slashed};

/// The mutants of one module that the run is about.
pub struct Targets<'a> {
    /// As its runners see it.
    pub module: &'a Module,
    pub catalog: Arc<Catalog>,
    /// Those that are to be judged, sorted.
    pub open: Vec<MutantNo>,
    /// Those that are only reported, with their reasons.
    pub silenced: BTreeMap<MutantNo, String>,
    pub is_a_shard: bool,
    /// Set while `--since` waits for the suite to show what the changed tests reach.
    undecided: Option<Undecided>,
}

struct Undecided {
    selected: BTreeSet<MutantNo>,
    /// None if no test that could judge the module has changed.
    tests: Option<Arc<ChangedTests>>,
}

impl Targets<'_> {
    /// Finishes the choice of `--since`. Without a baseline, changed tests select nothing, and the
    /// result is whether they might have.
    pub fn keep_changed(&mut self, baseline: Option<&Baseline>) -> bool {
        let Some(Undecided { selected, tests }) = self.undecided.take() else {
            return false;
        };
        let Some(tests) = tests else {
            self.retain(|no| selected.contains(&no));
            return false;
        };
        let changed = baseline.map(|baseline| (baseline, tests.among(baseline)));
        let has_broken_a_test = baseline.is_some_and(|it| tests.include_a_set_aside(it));
        let is_reached = |no| {
            changed.as_ref().is_some_and(|(baseline, has_changed)| {
                baseline.covering(no).iter().any(|test| has_changed[*test])
                    || (has_broken_a_test && baseline.is_reached_by_set_aside(no))
            })
        };
        self.retain(|no| selected.contains(&no) || is_reached(no));
        true
    }

    pub fn is_undecided(&self) -> bool {
        self.undecided.as_ref().is_some_and(|it| it.tests.is_some())
    }

    pub fn add(&mut self, more: impl Iterator<Item = MutantNo>) {
        self.open.extend(more);
        self.open.sort_unstable();
    }

    pub fn retain(&mut self, is_kept: impl Fn(MutantNo) -> bool) {
        self.open.retain(|no| is_kept(*no));
        self.silenced.retain(|no, _| is_kept(*no));
    }
}

/// Remembers, from module to module, what the filters and the silence rules have matched.
pub struct Chooser<'a> {
    context: Context<'a>,
    mutated_methods: BTreeSet<(String, String)>,
    matched_rules: BTreeSet<String>,
    changed_tests: Arc<ChangedTests>,
}

impl<'a> Chooser<'a> {
    pub fn new(context: Context<'a>) -> Self {
        Self {
            context,
            mutated_methods: BTreeSet::new(),
            matched_rules: BTreeSet::new(),
            changed_tests: Arc::new(
                context
                    .change
                    .map(|it| ChangedTests::of(it, context.project))
                    .unwrap_or_default(),
            ),
        }
    }

    /// The catalog has the lenders' mutants too, but only the module's own are open.
    pub fn choose(&mut self, turn: &'a Turn, later: &[&Module]) -> Result<Targets<'a>> {
        let (settings, module) = (self.context.settings, &turn.widened);
        let scope = &settings.scope;
        let owners = turn.aimed_classes(scope);
        let is_wanted = |class: &str| owners.contains_key(class);
        let events = self.context.events;
        let (operators, faults) = (&settings.operators, &settings.asking.faults);
        let sources = Sources::new(&module.sources, &module.encoding);
        let catalog = Catalog::build_with(
            &module.classes,
            &sources,
            operators,
            faults,
            &is_wanted,
            events,
        )?;
        self.require_named_methods(&catalog, later)?;

        let (mut open, mut silenced) = (Vec::new(), BTreeMap::new());
        let mut silencer = Silencer::new(&module.sources, &module.encoding, &settings.silence);
        let is_own = |it: &&Mutant| owners.get(&it.class) == Some(&module.name.as_str());
        for mutant in catalog.mutants().iter().filter(is_own) {
            if !scope.mutants.is_empty() {
                // Whoever names a mutant wants it run, silenced or not.
                open.extend(scope.mutants.contains(&mutant.id).then_some(mutant.no));
            } else if !faults.is_empty() {
                // The operators' mutants only show a search the way to the faults.
                open.extend((mutant.operator == Operator::Written).then_some(mutant.no));
            } else if scope.aims_at(&mutant.class, &mutant.method) {
                match silencer.reason(&catalog, mutant.no) {
                    Some(reason) => silenced.extend([(mutant.no, reason)]),
                    None => open.push(mutant.no),
                }
            }
        }
        silencer.warnings().for_each(|warning| events.warn(warning));
        self.matched_rules
            .extend(silencer.matched_rules().map(str::to_owned));
        let undecided = (self.context.change).map(|it| self.selection(it, turn, &catalog));
        if let Some(Undecided {
            selected,
            tests: None,
        }) = &undecided
        {
            open.retain(|no| selected.contains(no));
            silenced.retain(|no, _| selected.contains(no));
        }
        if let Some(shard) = scope.shard {
            let folder = slashed(&self.context.project.root, &module.dir);
            let own = shard.part_of(&open, &catalog, &folder);
            open.retain(|no| own.contains(no));
            silenced.retain(|_, _| shard.number == 1);
        }
        Ok(Targets {
            module,
            catalog: Arc::new(catalog),
            open,
            silenced,
            is_a_shard: scope.shard.is_some(),
            undecided,
        })
    }

    fn selection(&self, change: &Change, turn: &Turn, catalog: &Catalog) -> Undecided {
        let (module, tests) = (&turn.widened, &self.changed_tests);
        let mut selected = change.mutants_in(module, catalog);
        selected.extend(change.users_of_constants(module, catalog));
        let bereft = catalog
            .mutants()
            .iter()
            .filter(|it| tests.may_have_lost(it));
        selected.extend(bereft.map(|it| it.no));
        let judges = match turn.only_lends(&self.context.settings.scope) {
            true => &turn.borrowers[..],
            false => &[module][..],
        };
        let may_have_changed = judges
            .iter()
            .any(|it| tests.may_be_among(&it.tests.classes));
        Undecided {
            selected,
            tests: may_have_changed.then(|| Arc::clone(tests)),
        }
    }

    fn require_named_methods(&mut self, catalog: &Catalog, later: &[&Module]) -> Result<()> {
        let named = &self.context.settings.scope.classes;
        if named.is_empty() {
            return Ok(());
        }
        let methods = catalog.mutants().iter();
        let methods = methods.map(|it| (it.class.clone(), it.method.clone()));
        self.mutated_methods.extend(methods);
        filters::require_methods(named, "mutant", &self.mutated_methods, || {
            let classes = later.iter().map(|it| filters::classes_in(&it.classes));
            classes.flatten().collect()
        })
    }

    /// A rule may be about code that a narrower run never looks at, so such a run says nothing.
    pub fn warn_of_unmatched_rules(&self) {
        let settings = self.context.settings;
        if !settings.scope.takes_in_every_class() {
            return;
        }
        for rule in settings.silence.iter().map(|rule| rule.text()) {
            if !self.matched_rules.contains(rule) {
                let warning = format!("the silence rule {rule:?} matches no mutant of this run");
                self.context.events.warn(warning);
            }
        }
    }
}

pub fn catalog_of(
    module: &Module,
    operators: &OperatorSet,
    is_wanted: &dyn Fn(&str) -> bool,
    events: &Events,
) -> Result<Catalog> {
    let sources = Sources::new(&module.sources, &module.encoding);
    Catalog::build(&module.classes, &sources, operators, is_wanted, events)
}
