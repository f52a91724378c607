//! The program's classes, one body for each name, by source file and in batches for JaCoCo.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::Result;

use crate::coverage::formats::class_id;
use crate::events::Events;
use crate::project::{Body, ClassSet};

const CLASSES_PER_BATCH: usize = 200;

#[derive(Default)]
pub struct Class {
    /// The internal name.
    pub name: Arc<str>,
    pub id: u64,
    pub bytes: Vec<u8>,
    /// Whether Kotlin inlined code of its into another class, or another's into it. JaCoCo then
    /// credits the one with what ran in the other.
    pub shares_code: bool,
    /// Their names and descriptors, with those that JaCoCo filters out.
    pub methods: Vec<(Arc<str>, Arc<str>)>,
    pub source_file: Option<Arc<str>>,
    pub source_map: Option<String>,
}

pub struct SourceFile {
    /// With slashes.
    pub package: String,
    /// None for a class that names no source file, which then stands alone.
    pub name: Option<Arc<str>>,
    pub classes: Vec<Class>,
}

impl Class {
    pub fn binary_name(&self) -> String {
        self.name.replace('/', ".")
    }

    pub fn declares(&self, name: &str, descriptor: &str) -> bool {
        (self.methods.iter()).any(|it| (&*it.0, &*it.1) == (name, descriptor))
    }
}

/// Of several bodies with one name, one that `has_data` is chosen. Classes that share code are in
/// one batch.
pub fn batches(
    classes: &ClassSet,
    has_data: impl Fn(u64) -> bool,
    events: &Events,
) -> Result<Vec<Vec<SourceFile>>> {
    let bodies = classes.read(events, |class, bytes| Class {
        name: Arc::clone(&class.name),
        id: class_id(bytes),
        bytes: bytes.to_vec(),
        shares_code: false,
        methods: (class.methods.iter())
            .map(|it| (Arc::clone(&it.name), Arc::clone(&it.descriptor)))
            .collect(),
        source_file: class.source_file.clone(),
        source_map: class.source_map.clone(),
    })?;
    let mut classes = choose(bodies, has_data);
    mark_shared_code(&mut classes);

    let (shared, apart): (Vec<_>, Vec<_>) = (by_source_file(classes).into_iter())
        .partition(|file| file.classes.iter().any(|class| class.shares_code));
    let (mut batches, mut batch, mut size) = (vec![shared], Vec::new(), 0);
    for file in apart {
        size += file.classes.len();
        batch.push(file);
        if size >= CLASSES_PER_BATCH {
            batches.push(std::mem::take(&mut batch));
            size = 0;
        }
    }
    batches.push(batch);
    batches.retain(|batch| !batch.is_empty());
    Ok(batches)
}

fn choose(bodies: Vec<Body<Class>>, has_data: impl Fn(u64) -> bool) -> Vec<Class> {
    let mut chosen: Vec<Class> = Vec::new();
    for body in bodies {
        let (class, is_measured) = (body.value, |class: &Class| has_data(class.id));
        match chosen.last_mut().filter(|last| last.name == class.name) {
            Some(last) if !is_measured(last) && is_measured(&class) => *last = class,
            None if body.is_loaded || is_measured(&class) => chosen.push(class),
            _ => {}
        }
    }
    chosen.retain(|it| !it.name.ends_with("/package-info") && &*it.name != "module-info");
    chosen
}

/// A source map has the internal name of each class that code came from on a line of its own.
fn mark_shared_code(classes: &mut [Class]) {
    let known: HashSet<Arc<str>> = classes.iter().map(|it| Arc::clone(&it.name)).collect();
    let mut sharing = HashSet::new();
    for class in &*classes {
        let lines = class.source_map.iter().flat_map(|map| map.lines());
        for other in lines.filter_map(|line| known.get(line)) {
            if *other != class.name {
                sharing.extend([Arc::clone(other), Arc::clone(&class.name)]);
            }
        }
    }
    (classes.iter_mut()).for_each(|class| class.shares_code = sharing.contains(&class.name));
}

fn by_source_file(classes: Vec<Class>) -> Vec<SourceFile> {
    let mut files = BTreeMap::<_, Vec<Class>>::new();
    for class in classes {
        let package = class.name.rsplit_once('/').map_or("", |it| it.0).to_owned();
        let alone = class.source_file.is_none().then(|| Arc::clone(&class.name));
        let key = (package, class.source_file.clone(), alone);
        files.entry(key).or_default().push(class);
    }
    let files = files.into_iter();
    let files = files.map(|((package, name, _), classes)| SourceFile {
        package,
        name,
        classes,
    });
    files.collect()
}
