//! Removed annotations, as reflection sees them.

use std::process::Command;

use super::{Compiled, write};
use crate::bytecode::tests::{compile, run_tool, sample};
use crate::mutants::Differ;

#[test]
fn a_mutant_removes_every_copy_of_the_annotation_in_its_diff_and_no_other() {
    let compiled = Compiled::sample("Annotated", &[]);
    let (catalog, root) = (compiled.catalog_of("ANNOTATIONS"), compiled.root());
    let mut differ = Differ::new(&[root.to_owned()], "UTF-8");
    let mut java = Command::new("java");
    java.current_dir(root)
        .args(["-Xverify:all", "-cp", "driver", "Reflect"]);
    let mut expected = String::new();
    for mutant in catalog.mutants() {
        assert!(catalog.changes_a_declaration(mutant.no) && catalog.needs_own_class(mutant.no));
        write(&catalog.alone(mutant.no).unwrap(), &root.join(&mutant.id));
        java.arg(&mutant.id);
        let diff = differ.diff(&catalog, mutant.no).unwrap();
        assert_eq!(diff.line, mutant.line);
        let is_removed = |number: &u32| {
            let written = format!("({number})");
            diff.before.contains(&written)
                && (diff.after.starts_with("//") || !diff.after.contains(&written))
        };
        let left: Vec<_> = (1..=17).filter(|number| !is_removed(number)).collect();
        assert_eq!(left.len(), 16, "{diff:?}");
        expected += &format!("{left:?}\n");
    }
    assert_eq!(catalog.mutants().len(), 17);
    compile(&sample("Reflect"), &root.join("driver"), &[]);
    assert_eq!(run_tool(&mut java), expected);
}
