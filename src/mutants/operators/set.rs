//! The operators of a run, as chosen by a list of names.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Operator::{self, *};
use crate::failure::Failure;
use crate::mutants::filters::STOP_METHODS;
use crate::mutants::stub::Stub;

const DEFAULT_GROUP: &str = "default-1";

const RETURNS: &[Operator] = &[
    TrueReturns,
    FalseReturns,
    PrimitiveReturns,
    EmptyReturns,
    NullReturns,
];
/// What PIT's three main sets share, besides `RETURNS`.
const COMMON: &[Operator] = &[
    ConditionalsBoundary,
    Increments,
    InvertNegs,
    Math,
    VoidMethodCalls,
];
const ALWAYS_JUMP: &[Operator] = &[RemoveEqualElse, RemoveOrderElse];
const NEVER_JUMP: &[Operator] = &[RemoveEqualIf, RemoveOrderIf];

const LEAST_LIKENESS: f64 = 0.85;
/// No name is longer, so more of a word cannot bring it nearer to one.
const MAX_COMPARED_CHARACTERS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OperatorSet {
    operators: BTreeSet<Operator>,
    /// The kinds of stop method whose bodies are replaced all the same.
    readmitted: BTreeSet<&'static str>,
}

impl Default for OperatorSet {
    fn default() -> Self {
        Self {
            operators: default_group().into_iter().collect(),
            readmitted: BTreeSet::new(),
        }
    }
}

impl OperatorSet {
    /// Each word is a comma-separated list of operators, groups, `-NAME` and `except[KIND]`. As in
    /// PIT, a subtraction holds wherever it stands. A list that adds nothing starts from the default.
    pub fn parse(words: &[String]) -> Result<Self> {
        let (mut added, mut removed) = (BTreeSet::new(), BTreeSet::new());
        let mut readmitted = BTreeSet::new();
        let items = words.iter().flat_map(|word| word.split(',')).map(str::trim);
        for item in items.filter(|item| !item.is_empty()) {
            if let Some(kind) = item.strip_prefix("except[") {
                readmitted.insert(stop_method(kind.trim_end_matches(']'))?);
            } else if let Some(name) = item.strip_prefix('-') {
                removed.extend(members(name)?);
            } else {
                added.extend(members(item)?);
            }
        }
        if added.is_empty() {
            added.extend(default_group());
        }
        let operators = &added - &removed;
        if operators.is_empty() {
            return Err(Failure::usage(
                format!("The list {:?} leaves no operator", words.join(",")),
                "Add an operator, or subtract fewer.",
            ));
        }
        if !readmitted.is_empty() && !operators.iter().any(|one| one.replaces_the_body()) {
            return Err(Failure::usage(
                "except[...] re-admits stop methods, but no whole-method operator is chosen",
                "Add DESCARTES to the list of operators.",
            ));
        }
        Ok(Self {
            operators,
            readmitted,
        })
    }

    /// Every mutant that any list can give.
    pub fn all() -> Self {
        Self::of(Operator::all())
    }

    /// Every mutant of these operators, in stop methods too.
    pub fn of(operators: impl Iterator<Item = Operator>) -> Self {
        Self {
            operators: operators.collect(),
            readmitted: STOP_METHODS.map(|(kind, _)| kind).into(),
        }
    }

    /// A list without groups that [`Self::parse`] turns into this same set.
    pub fn names(&self) -> Vec<String> {
        let exceptions = self.readmitted.iter().map(|kind| format!("except[{kind}]"));
        let names = self.iter().map(|operator| operator.name().to_owned());
        names.chain(exceptions).collect()
    }

    /// The name of the group that a list of names spells out, if it does.
    pub fn group_of(names: &[String]) -> Option<&'static str> {
        let set = Self::parse(names)
            .ok()
            .filter(|set| set.readmitted.is_empty())?;
        let is_it = |members: &[Operator]| set.operators == members.iter().copied().collect();
        choices()
            .into_iter()
            .find(|(_, members)| is_it(members))
            .map(|(name, _)| name)
    }

    pub(in crate::mutants) fn iter(&self) -> impl Iterator<Item = Operator> + '_ {
        self.operators.iter().copied()
    }

    pub(in crate::mutants) fn readmits(&self, stop_method: &str) -> bool {
        self.readmitted.contains(stop_method)
    }
}

fn default_group() -> Vec<Operator> {
    [COMMON, RETURNS, &[NegateConditionals]].concat()
}

/// Everything that a name can stand for: the groups, then each operator by itself.
fn choices() -> Vec<(&'static str, Vec<Operator>)> {
    let defaults = [COMMON, RETURNS, ALWAYS_JUMP].concat();
    let stronger = [&defaults, NEVER_JUMP, &[ExperimentalSwitch]].concat();
    let descartes = Stub::DEFAULTS.map(|(stub, _)| ReplaceBody(stub));
    let annotations = Operator::all().filter(|operator| operator.removes_an_annotation());
    let mut choices = vec![
        (DEFAULT_GROUP, default_group()),
        ("DEFAULTS", defaults),
        ("STRONGER", stronger),
        ("RETURNS", RETURNS.into()),
        ("REMOVE_CONDITIONALS", [ALWAYS_JUMP, NEVER_JUMP].concat()),
        ("DESCARTES", descartes.into()),
        ("ANNOTATIONS", annotations.collect()),
    ];
    choices.extend(Operator::all().map(|operator| (operator.name(), vec![operator])));
    choices
}

/// The operator or the group of this name, in any case.
pub(in crate::mutants) fn members(name: &str) -> Result<Vec<Operator>> {
    let choices = choices();
    let found = (choices.iter()).find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|(_, members)| members.clone()).ok_or_else(|| {
        let names = choices.iter().map(|(known, _)| *known);
        Failure::usage(
            format!("There is no operator or group named {name:?}"),
            format!(
                "{}The main groups are {DEFAULT_GROUP}, DEFAULTS, STRONGER, DESCARTES and ANNOTATIONS. Of PIT's operators, only those in these groups exist.",
                nearest(name, names).map_or_else(String::new, |near| format!("The nearest name is {near}. "))
            ),
        )
    })
}

fn stop_method(kind: &str) -> Result<&'static str> {
    let kinds = STOP_METHODS.map(|(known, _)| known);
    let found = kinds.iter().find(|known| known.eq_ignore_ascii_case(kind));
    found.copied().ok_or_else(|| {
        Failure::usage(
            format!("There is no kind of stop method named {kind:?}"),
            format!("Choose one of {}.", kinds.join(", ")),
        )
    })
}

fn nearest(word: &str, names: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let word: String = word.chars().take(MAX_COMPARED_CHARACTERS).collect();
    let likeness = |name: &str| strsim::jaro_winkler(&word.to_uppercase(), &name.to_uppercase());
    let best = names.max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
    best.filter(|name| likeness(name) >= LEAST_LIKENESS)
}
