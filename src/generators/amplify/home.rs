//! Finds the test class in which a reader would look for a finding.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::baseline::is_namesake;
use crate::bytecode::package_of;
use crate::hosting::Seeds;
use crate::polish::Finding;
use crate::sketch::{Host, Member, Sketch, Subject};

/// Whether it stands elsewhere, though what it calls has a test class.
pub fn is_misplaced(sketch: &Sketch, mutated: &str, seeds: &Seeds) -> bool {
    let mut hosts = seeds.all.iter().map(|it| &it.sketch.host);
    !is_home(&sketch.host, sketch)
        && !is_namesake(&sketch.host.runs_in, mutated)
        && hosts.any(|it| is_home(it, sketch) && !it.has_rows)
}

/// Its sketch in a better class, if it can move. The runner has the files of the `loaded` sketches.
pub fn moved(
    finding: &Finding,
    mutated: &str,
    loaded: &[&Sketch],
    seeds: &Seeds,
) -> Option<Sketch> {
    let sketch = &finding.sketch;
    let reads_a_field =
        (finding.proof.checks.iter()).any(|it| matches!(it.subject, Subject::Fixture(_)));
    if reads_a_field || !sketch.is_portable() {
        return None;
    }
    let host = other_class(sketch, mutated, loaded).or_else(|| other_section(sketch, seeds))?;
    Some(Sketch {
        host: Arc::clone(host),
        ..sketch.clone()
    })
}

fn other_class<'a>(sketch: &Sketch, mutated: &str, loaded: &[&'a Sketch]) -> Option<&'a Arc<Host>> {
    let here = &sketch.host;
    if is_home(here, sketch) || (is_namesake(&here.runs_in, mutated) && !here.has_rows) {
        return None;
    }
    // What a test can reach from outside a package, it can reach from anywhere.
    let is_local = |class: &str| package_of(class) == here.package();
    let needs_its_package = sketch.steps.iter().any(|step| {
        (!step.ty.is_primitive() && !step.ty.is_void() && is_local(step.ty.class()))
            || step.member().is_some_and(|it| is_local(it.owner.class()))
    });
    loaded.iter().map(|it| &it.host).find(|it| {
        is_home(it, sketch)
            && !it.has_rows
            && !it.runs_in.contains('$')
            && (it.package() == here.package() || !needs_its_package)
    })
}

/// An added call is seldom about what its nested class is about. Another of the same file may be.
fn other_section<'a>(sketch: &Sketch, seeds: &'a Seeds) -> Option<&'a Arc<Host>> {
    let last = sketch.last_step();
    let member = last.member().filter(|_| last.amplified)?;
    let outer = sketch.host.runs_in.split('$').next()?;
    let mut seen = BTreeSet::new();
    let sections = seeds.all.iter().map(|it| &it.sketch.host).filter(|it| {
        it.runs_in.split('$').next() == Some(outer)
            && it.runs_in == it.declaring.class
            && !it.has_rows
            && seen.insert(&it.runs_in)
    });
    let best = sections.max_by_key(|it| fitness(it, member))?;
    let is_declared_here = sketch.host.runs_in == sketch.host.declaring.class;
    (is_declared_here && fitness(best, member) > fitness(&sketch.host, member)).then_some(best)
}

/// Best is a section that is named after the method or its nested class, then the outer class, then
/// the section that calls the most of the method's fellows.
fn fitness(host: &Host, member: &Member) -> (bool, bool, usize) {
    let section = host
        .runs_in
        .rsplit_once('$')
        .map(|(_, it)| it.to_lowercase());
    let nested_owner = (member.owner.class().rsplit_once('$')).map(|(_, it)| it);
    let is_named = section.as_deref().is_some_and(|section| {
        let topic = ["method", "tests", "test"]
            .iter()
            .fold(section, |it, affix| it.trim_end_matches(affix));
        nested_owner
            .into_iter()
            .chain([member.name.as_str()])
            .any(|it| it.eq_ignore_ascii_case(topic))
    });
    let fellows = host
        .steps()
        .filter_map(|it| it.member())
        .filter(|it| it.owner == member.owner);
    let fellows: BTreeSet<&str> = fellows.map(|it| it.name.as_str()).collect();
    (is_named, section.is_none(), fellows.len())
}

/// Whether it tests the class of the last call's receiver, or the one that declares its method.
fn is_home(host: &Host, sketch: &Sketch) -> bool {
    let last = sketch.last_step();
    let receiver = last.receiver().map(|it| sketch.steps[it].ty.class());
    let mut called = receiver
        .into_iter()
        .chain(last.member().map(|it| it.owner.class()));
    called.any(|class| is_namesake(&host.runs_in, class))
}
