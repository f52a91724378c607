//! An edit of three files, cut off at each of its steps.

use super::*;

const NAMES: [&str; 3] = ["A.java", "New.java", "Z.java"];
const BEFORE: [&str; 3] = ["a\nend", "", "z\nend"];
const AFTER: [&str; 3] = ["a\nmore\nend", "new", "z\nmore\nend"];

fn edits() -> Vec<Edit> {
    let edit = |at: usize| Edit {
        name: NAMES[at].to_owned(),
        before: BEFORE[at].into(),
        after: AFTER[at].into(),
    };
    (0..NAMES.len()).map(edit).collect()
}

fn editor(root: &Path) -> Editor {
    Editor::open(root, &Events::new(drop)).unwrap()
}

fn project() -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for at in [0, 2] {
        fs::write(root.path().join(NAMES[at]), BEFORE[at]).unwrap();
    }
    root
}

/// As a process leaves it that is killed once it has placed so many files.
fn killed_after(placed: usize) -> tempfile::TempDir {
    let (root, edits) = (project(), edits());
    let editor = editor(root.path());
    let sites = editor.sites(&edits);
    editor.prepare(&edits, &sites).unwrap();
    sites[..placed].iter().for_each(|it| it.place().unwrap());
    root
}

/// The files as the next command leaves them, which must be with nothing else lying about.
fn settled(root: &Path) -> [String; 3] {
    Editor::settle(root, &Events::new(drop)).unwrap();
    for entry in walkdir::WalkDir::new(root) {
        let name = entry.unwrap().file_name().to_string_lossy().into_owned();
        assert!(
            !name.contains("staged") && !name.ends_with(".json"),
            "{name}"
        );
    }
    NAMES.map(|name| fs::read_to_string(root.join(name)).unwrap_or_default())
}

#[test]
fn what_was_decided_is_finished_and_what_was_only_planned_is_not_begun() {
    for placed in 0..=NAMES.len() {
        assert_eq!(settled(killed_after(placed).path()), AFTER);
    }
    let root = killed_after(0);
    let state_dir = root.path().join(STATE_FOLDER);
    fs::rename(state_dir.join(DECIDED), state_dir.join(PLANNED)).unwrap();
    assert_eq!(settled(root.path()), BEFORE);
}

#[test]
fn a_file_that_was_edited_since_is_left_alone_and_the_rest_is_undone() {
    for edited in [0, 2] {
        let root = killed_after(2);
        fs::write(root.path().join(NAMES[edited]), "the user's").unwrap();
        let mut expected = BEFORE;
        expected[edited] = "the user's";
        assert_eq!(settled(root.path()), expected);
        assert!(!root.path().join("New.java").exists());
    }
}

#[test]
fn a_file_that_was_cut_off_as_it_was_overwritten_is_made_whole() {
    for half in ["a\nmod", "a\nmore"] {
        let root = killed_after(0);
        fs::write(root.path().join(NAMES[0]), half).unwrap();
        assert_eq!(settled(root.path()), AFTER);
    }
}

#[test]
fn a_file_that_is_saved_between_planning_and_writing_stops_them_all() {
    let root = project();
    fs::write(root.path().join("Z.java"), "saved").unwrap();
    let refusal = editor(root.path()).write(&edits()).unwrap_err();
    assert!(refusal.to_string().contains("Z.java has just changed"));
    assert_eq!(settled(root.path()), [BEFORE[0], "", "saved"]);
}

#[test]
fn a_journal_cannot_reach_outside_the_project() {
    let outer = killed_after(0);
    let root = outer.path().join("inner");
    let mut edits = edits();
    for edit in &mut edits {
        edit.name.insert_str(0, "../");
    }
    let journal = state_folder(&root).unwrap().join(DECIDED);
    fs::write(journal, serde_json::to_vec(&edits).unwrap()).unwrap();
    settled(&root);
    let outside = fs::read_to_string(outer.path().join(NAMES[0])).unwrap();
    assert_eq!(outside, BEFORE[0]);
}
