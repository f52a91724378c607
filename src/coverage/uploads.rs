//! Takes coverage data into the store, under the name of its origin, and out of it again.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;

use super::figures::{Origin, UploadSummary};
use super::formats::{Data, Execution};
use crate::failure::Failure;
use crate::store::{NewUpload, Receipt, Store, Upload};

pub const MAX_UPLOAD_BYTES: u64 = 256 << 20;
const MAX_ORIGIN_CHARACTERS: usize = 40;
const MAX_ORIGINS: usize = 32;
const MAX_LABEL_CHARACTERS: usize = 200;

/// Bytes that were found to be coverage data.
pub struct Checked {
    pub label: String,
    content: Vec<u8>,
    /// None for an XML report.
    execution: Option<Execution>,
    of_suite: bool,
}

/// The exec data of one or all origins.
pub struct Merged {
    pub bytes: Vec<u8>,
    pub uploads: usize,
    /// How many XML reports it lacks, since they hold no probes.
    pub reports_left_out: usize,
}

impl Checked {
    pub fn of_bytes(label: &str, content: Vec<u8>) -> Result<Self> {
        let label = format!("{label:.MAX_LABEL_CHARACTERS$}");
        if content.len() as u64 > MAX_UPLOAD_BYTES {
            return Err(too_large(&label));
        }
        let execution = match Data::read(&content).map_err(|flaw| flaw.of(&label))? {
            Data::Exec(execution) => Some(execution),
            Data::Xml(_) => None,
        };
        Ok(Self {
            label,
            content,
            execution,
            of_suite: false,
        })
    }

    pub fn of_suite(execution: Execution) -> Self {
        Self {
            label: "the suite".to_owned(),
            content: execution.to_bytes(),
            execution: Some(execution),
            of_suite: true,
        }
    }

    pub fn of_file(path: &Path) -> Result<Self> {
        let label = path.display().to_string();
        let unreadable = |error| {
            let next_step = "Name JaCoCo's exec file or its XML report.";
            Failure::usage(format!("cannot read {label}: {error}"), next_step)
        };
        let file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > MAX_UPLOAD_BYTES {
            return Err(too_large(&label));
        }
        let mut content = Vec::new();
        (file.take(MAX_UPLOAD_BYTES + 1).read_to_end(&mut content)).map_err(unreadable)?;
        Self::of_bytes(&label, content)
    }
}

/// Adds one file's content. The same bytes again change nothing.
pub fn add_upload(store: &Store, origin: &str, label: &str, bytes: &[u8]) -> Result<Receipt> {
    let upload = Checked::of_bytes(label, bytes.to_vec())?;
    Ok(add_uploads(store, origin, &[upload])?[0])
}

/// Adds all or none.
pub fn add_uploads(store: &Store, origin: &str, uploads: &[Checked]) -> Result<Vec<Receipt>> {
    let new = Vec::from_iter(uploads.iter().map(|it| NewUpload {
        label: &it.label,
        content: &it.content,
        of_suite: it.of_suite,
    }));
    let replaces_suite = uploads.iter().any(|it| it.of_suite);
    store.add_uploads(origin, &new, || {
        require_room_for(store, origin)?;
        let stays = |it: &Upload| !(replaces_suite && it.of_suite && it.origin == origin);
        let (mut all, ..) = merge(store, stays)?;
        for upload in uploads {
            let execution = upload.execution.clone().unwrap_or_default();
            (all.merge(execution)).map_err(|flaw| flaw.of(&upload.label))?;
        }
        Ok(())
    })
}

/// Returns how many uploads it had.
pub fn remove_origin(store: &Store, origin: &str) -> Result<usize> {
    match store.remove_origin(origin)? {
        0 => Err(no_such_origin(origin, &origins_in(store)?)),
        removed => Ok(removed),
    }
}

/// Changes whenever the uploads do.
pub fn stamp(store: &Store) -> Result<String> {
    Ok(stamp_of(&store.uploads()?))
}

pub(super) fn stamp_of<'a>(uploads: impl IntoIterator<Item = &'a Upload>) -> String {
    let mut hasher = blake3::Hasher::new();
    for it in uploads {
        hasher.update(format!("{} {} {} {}\n", it.id, it.origin, it.added_at, it.digest).as_ref());
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

/// As JaCoCo's `merge` would write it, with the data of stale classes too.
pub fn merged_exec(store: &Store, origin: Option<&str>) -> Result<Merged> {
    let (mut all, uploads, reports_left_out) =
        merge(store, |it| origin.is_none_or(|name| name == it.origin))?;
    all.sessions.sort();
    all.sessions.dedup();
    Ok(Merged {
        bytes: all.to_bytes(),
        uploads,
        reports_left_out,
    })
}

/// With the numbers of exec files and of XML reports that were wanted.
fn merge(store: &Store, is_wanted: impl Fn(&Upload) -> bool) -> Result<(Execution, usize, usize)> {
    let (mut all, mut files, mut reports) = (Execution::default(), 0, 0);
    store.each_upload(|upload, bytes| {
        match is_wanted(&upload).then(|| Data::is_exec(bytes)) {
            Some(true) => {
                let merged = Execution::read(bytes).and_then(|it| all.merge(it));
                merged.map_err(|flaw| flaw.of(&upload.label))?;
                files += 1;
            }
            Some(false) => reports += 1,
            None => {}
        }
        Ok(())
    })?;
    Ok((all, files, reports))
}

/// The origins with their uploads, for when no classes are known: the counts of classes are 0.
pub fn listing(store: &Store) -> Result<Vec<Origin>> {
    let mut origins = Vec::new();
    store.each_upload(|upload, bytes| {
        let summary = UploadSummary::of(&upload, Data::is_exec(bytes));
        Origin::add(&mut origins, &upload.origin, summary);
        Ok(())
    })?;
    Ok(origins)
}

pub fn origins_in(store: &Store) -> Result<Vec<String>> {
    let names = store.uploads()?.into_iter().map(|upload| upload.origin);
    Ok(BTreeSet::from_iter(names).into_iter().collect())
}

pub fn require_origin_name(name: &str) -> Result<()> {
    let is_allowed = |it: char| it.is_alphanumeric() || "._-".contains(it);
    let cause = if name.eq_ignore_ascii_case("combined") {
        "it stands for all origins together"
    } else if name.chars().count() > MAX_ORIGIN_CHARACTERS {
        "it is too long"
    } else if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_allowed) {
        "it must start with a letter or a digit, and go on with those, `.`, `_` or `-`"
    } else {
        return Ok(());
    };
    Err(Failure::usage(
        format!("`{name:.60}` cannot name an origin: {cause}"),
        format!(
            "Name the kind of testing in at most {MAX_ORIGIN_CHARACTERS} characters, such as \
             manual, unit or system."
        ),
    ))
}

/// Whether data could be added under this name, which is worth knowing before it is measured.
pub fn require_room_for(store: &Store, origin: &str) -> Result<()> {
    require_origin_name(origin)?;
    let known = origins_in(store)?;
    if known.len() >= MAX_ORIGINS && !known.iter().any(|it| it == origin) {
        return Err(Failure::usage(
            format!("there are {MAX_ORIGINS} origins already, which is the limit"),
            "Add the data to one of them, or drop one with `caseharden coverage remove ORIGIN`.",
        ));
    }
    Ok(())
}

pub fn no_such_origin(name: &str, known: &[String]) -> anyhow::Error {
    let next_step = match known {
        [] => "There is no coverage yet: measure the suite with `caseharden coverage run`.".into(),
        _ => format!("Name one of these: {}.", known.join(", ")),
    };
    Failure::usage(format!("there is no origin `{name:.60}`"), next_step)
}

fn too_large(label: &str) -> anyhow::Error {
    let limit = MAX_UPLOAD_BYTES >> 20;
    Failure::usage(
        format!("cannot use {label} as coverage: it is larger than the limit of {limit} MB"),
        "Shrink an exec file with JaCoCo's `merge`, or add each module's data by itself.",
    )
}
