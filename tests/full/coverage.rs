//! Kotlin's inline functions are covered by what their copies in other classes ran.

use crate::compilers::compile_kotlin;
use crate::support::{Fixture, Library};

#[test]
fn inline_functions_count_as_in_jacoco() {
    let project = Fixture::uncompiled("inline-functions", &[Library::Kotlin]);
    compile_kotlin(&project, "out/main", "main/post");
    project.record_coverage("light.exec", &["5"]);
    project.record_coverage("heavy.exec", &["5000"]);
    let light = project.jacoco_report(&["light.exec"], "light.xml");
    let both = project.jacoco_report(&["light.exec", "heavy.exec"], "both.xml");
    let inlined = "package post > class post/WeightsKt".to_owned();
    assert_eq!(light[&(inlined, "method".to_owned())], (1, 1));

    for file in ["light.exec", "light.xml"] {
        (project.coverage(&format!("add {file} --origin {file}"))).succeeds();
        project.assert_coverage_is(&format!("origin:{file}"), &light);
    }
    project.coverage("remove light.xml").succeeds();
    project.coverage("add heavy.exec --origin heavy").succeeds();
    project.assert_coverage_is("combined", &both);
}
