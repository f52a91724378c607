//! Has a model write faults about a concern, and keeps those that compile to other code.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::Concerning;
use super::inquiry::Inquiry;
use crate::bytecode::ClassFile;
use crate::gate::Tally;
use crate::generators::model::{Edit, Record, Subject, edits_in, fault_prompt, flaw_of};
use crate::jvm::{Compiler, SourceText};
use crate::mutants::{ClassBytes, LineDiff, Sources, WrittenFault};
use crate::pipeline::Context;
use crate::pipeline::compare::Listing;
use crate::pipeline::turns::turns;
use crate::project::Module;

/// Words are compared by so many letters, so that "rounding" finds "roundUp".
const STEM: usize = 5;
const MOST_LINES_OF_INTEREST: usize = 30;

#[derive(Default)]
pub struct Faults {
    /// Each with the place of the attempt that wrote it, and its class's source.
    pub all: Vec<(WrittenFault, usize, Subject)>,
    /// Whether a reply held faults, whether each built, and whether it then differed from all else.
    pub replies: Tally,
    pub builds: Tally,
    pub differs: Tally,
}

/// A class's file as our compiler makes it, which is what a fault must be compared with.
struct Unchanged {
    classes: Vec<Arc<ClassBytes>>,
}

pub fn write(context: Context, concerning: &Concerning, inquiry: &mut Inquiry) -> Result<Faults> {
    let (subjects, budget) = (
        choose(context, &concerning.concern.text)?,
        inquiry.models.prompt_budget(),
    );
    let (mut records, mut about) = (Vec::new(), Vec::new());
    for (module, subject, lines) in &subjects {
        for (model, temperature) in concerning.fault_writers.members() {
            let call = fault_prompt(
                model,
                temperature,
                budget,
                (subject, lines),
                &concerning.concern,
                concerning.faults_per_class,
            );
            records.push(Record::new("fault", "faults", &subject.class, call));
            about.push((*module, subject));
        }
    }
    context.events.phase("Asking for faults");
    let stop = context
        .stop
        .reserving(context.stop.remaining().unwrap_or_default() / 2);
    let (mut faults, mut compilers) = (Faults::default(), BTreeMap::new());
    for (attempt, (module, subject)) in inquiry.ask(records, &stop).into_iter().zip(about) {
        let Some(attempt) = attempt else {
            continue;
        };
        let record = &mut inquiry.log.attempts[attempt];
        let edits = edits_in(&record.replies[0].text);
        if edits.is_empty() {
            let flaw = flaw_of(&record.replies[0]).unwrap_or("the reply holds no fault");
            record.flaw = Some(flaw);
            faults.replies.fail(flaw);
            continue;
        }
        faults.replies.pass(1);
        context.events.phase("Compiling the faults");
        if !compilers.contains_key(&module.name) {
            let compiler =
                Compiler::start(context.project.jdk_of(module), module, context.state_dir)?;
            compilers.insert(&module.name, compiler);
        }
        let compiler = compilers
            .get_mut(&module.name)
            .expect("it was just started");
        let unchanged = Unchanged::of(subject, module, compiler)?;
        for edit in edits {
            match &unchanged {
                Ok(unchanged) => faults.add(&edit, (subject, unchanged), attempt, compiler)?,
                Err(reason) => faults.builds.fail(reason),
            }
        }
    }
    Ok(faults)
}

/// The classes in scope that speak most of the concern, each with the lines that do.
fn choose<'a>(context: Context<'a>, concern: &str) -> Result<Vec<(&'a Module, Subject, Vec<u32>)>> {
    let scope = &context.settings.scope;
    let mut subjects = BTreeMap::new();
    for turn in turns(context)?.into_iter().filter(|it| it.is_aimed_at) {
        let sources = Sources::new(&turn.module.sources, &turn.module.encoding);
        for class in turn.aimed_classes(scope).into_keys() {
            let Some(read) = compiled(turn.module, &class)
                .filter(|it| it.methods.iter().any(|it| it.code.is_some()))
            else {
                continue;
            };
            let is_changed = |file: &Path| context.change.is_none_or(|it| it.has_edited(file));
            let found =
                sources.read_file_of(&class, read.source_file.as_deref().unwrap_or_default());
            if let Some((file, text)) = found.filter(|(file, _)| is_changed(file)) {
                let class = class.split('$').next().unwrap_or_default().to_owned();
                subjects
                    .entry(file.clone())
                    .or_insert((turn.module, Subject { class, file, text }));
            }
        }
    }
    let words = concern
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| it.chars().count() > 3);
    let stems = BTreeSet::from_iter(
        words.map(|it| String::from_iter(it.to_lowercase().chars().take(STEM))),
    );
    let texts = Vec::from_iter(subjects.values().map(|(_, it)| it.text.to_lowercase()));
    let rarity = |stem: &String| {
        (1.0 + texts.len() as f64
            / texts.iter().filter(|it| it.contains(stem)).count().max(1) as f64)
            .ln()
    };
    let weights = Vec::from_iter(stems.iter().map(|it| (it, rarity(it))));
    let ranked = subjects
        .into_values()
        .zip(&texts)
        .map(|((module, subject), text)| {
            let weight = |text: &str| {
                weights
                    .iter()
                    .map(|(stem, weight)| (text.matches(*stem).count() as f64).ln_1p() * weight)
                    .sum::<f64>()
            };
            let mut lines = Vec::from_iter(
                (1..)
                    .zip(text.lines())
                    .map(|(number, line)| (number, weight(line))),
            );
            lines.sort_by(|a, b| b.1.total_cmp(&a.1));
            let lines = lines
                .into_iter()
                .take(MOST_LINES_OF_INTEREST)
                .map(|it| it.0)
                .collect();
            (
                Reverse((weight(text) * 1000.0) as u64),
                (module, subject, lines),
            )
        });
    let mut ranked = Vec::from_iter(ranked);
    ranked.sort_by_key(|it| it.0);
    let most = context.settings.asking.max_classes;
    if ranked.len() > most {
        context.events.warn(format!(
            "of {} classes, the {most} that speak most of the concern are taken; --max-classes or --class changes that",
            ranked.len()
        ));
    }
    Ok(ranked.into_iter().take(most).map(|it| it.1).collect())
}

fn compiled(module: &Module, class: &str) -> Option<ClassFile> {
    let file = format!("{}.class", class.replace('.', "/"));
    ClassFile::skim(
        &module
            .classes
            .iter()
            .find_map(|it| fs::read(it.join(&file)).ok())?,
    )
    .ok()
}

/// What other classes can link against.
fn offered(class: &ClassFile) -> BTreeSet<(&str, &str)> {
    let methods = class.methods.iter().filter(|it| !it.is_private());
    let fields = class.fields.iter().map(|it| (&*it.name, &*it.descriptor));
    methods
        .map(|it| (&*it.name, &*it.descriptor))
        .chain(fields)
        .collect()
}

impl Unchanged {
    /// A fault must be all that sets its class apart from the build's, or a test could "catch" the rest.
    fn of(
        subject: &Subject,
        module: &Module,
        compiler: &mut Compiler,
    ) -> Result<Result<Self, String>> {
        let result = compiler.compile(&[SourceText::new(&subject.file, &subject.text)])?;
        if let Some(error) = result.errors.first() {
            return Ok(Err(format!(
                "its class compiles only in the project's own build: {}",
                error.message
            )));
        }
        let classes = result.classes_of(0)?;
        for class in &classes {
            let (ours, theirs) = (
                ClassFile::skim(&class.bytes)?,
                compiled(module, &class.name),
            );
            if theirs.is_none_or(|it| offered(&it) != offered(&ours)) {
                return Ok(Err(format!(
                    "the build makes another class of its source than the compiler alone: {}",
                    class.name
                )));
            }
        }
        Ok(Ok(Self { classes }))
    }

    /// The one class that differs, and its methods that do.
    fn fault_in(
        &self,
        classes: &[Arc<ClassBytes>],
        description: &str,
        diff: LineDiff,
    ) -> Result<Result<WrittenFault, &'static str>> {
        let mut found = Vec::new();
        for class in classes {
            let Some(old) = self.classes.iter().find(|it| it.name == class.name) else {
                return Ok(Err("it adds a class"));
            };
            let files = [
                ClassFile::parse(&old.bytes)?,
                ClassFile::parse(&class.bytes)?,
            ];
            if offered(&files[0]) != offered(&files[1]) {
                return Ok(Err("it changes what the class declares"));
            }
            let [old, new] = files.each_ref().map(Listing::of_class);
            let changed = new.methods.iter().filter(|(name, body)| {
                old.methods
                    .get(name)
                    .is_none_or(|it| !it.does_the_same_as(body))
            });
            let code = String::from_iter(
                changed
                    .clone()
                    .flat_map(|(name, body)| {
                        [&name.method, &body.heading]
                            .into_iter()
                            .chain(body.lines.iter().map(|it| &it.exact))
                    })
                    .map(|it| format!("{it}\n")),
            );
            let mut methods =
                Vec::from_iter(changed.map(|(it, _)| (it.method.clone(), it.descriptor.clone())));
            methods.sort_by_key(|it| it.0.starts_with("lambda$"));
            found.extend((!methods.is_empty()).then(|| WrittenFault {
                id: WrittenFault::id_of(&class.name, &code),
                description: description.to_owned(),
                class: ClassBytes::clone(class),
                methods,
                diff: diff.clone(),
            }));
        }
        Ok(match found.pop() {
            None => Err("its bytecode is the original's"),
            Some(_) if !found.is_empty() => Err("it changes more than one class"),
            Some(fault) => Ok(fault),
        })
    }
}

impl Faults {
    fn add(
        &mut self,
        edit: &Edit,
        (subject, unchanged): (&Subject, &Unchanged),
        attempt: usize,
        compiler: &mut Compiler,
    ) -> Result<()> {
        let edited = match edit.apply(&subject.text) {
            Ok(edited) => edited,
            Err(reason) => {
                self.builds.fail(reason);
                return Ok(());
            }
        };
        let compiled = compiler.compile(&[SourceText::new(&subject.file, &edited.text)])?;
        if let Some(error) = compiled.errors.first() {
            self.builds
                .fail(&format!("the compiler refuses it: {}", error.message));
            return Ok(());
        }
        self.builds.pass(1);
        let diff = LineDiff {
            file: subject.file.clone(),
            line: edited.line,
            before: edited.before,
            after: edited.after,
        };
        match unchanged.fault_in(&compiled.classes_of(0)?, &edit.description, diff)? {
            Ok(fault) if self.all.iter().any(|it| it.0.id == fault.id) => {
                self.differs.fail("another fault has the same bytecode")
            }
            Ok(fault) => {
                self.differs.pass(1);
                self.all.push((fault, attempt, subject.clone()));
            }
            Err(reason) => self.differs.fail(reason),
        }
        Ok(())
    }
}
