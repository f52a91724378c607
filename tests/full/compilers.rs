//! Code that compilers generate gets no mutants, and the code around it keeps its own.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::support::{Fixture, Library};

/// A compiler that comes as a library.
pub fn compiler(library: Library, main_class: &str) -> Command {
    let mut java = Command::new("java");
    java.args(["-XX:TieredStopAtLevel=1", "-cp"]);
    java.arg(env::join_paths(library.jars()).unwrap())
        .arg(main_class);
    java
}

pub fn compile_kotlin(fixture: &Fixture, output: &str, source: &str) {
    let mut kotlin = compiler(
        Library::KotlinCompiler,
        "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler",
    );
    // Kotest and MockK have inline functions, which are compiled for Java 11.
    let options = ["-no-stdlib", "-no-reflect", "-jvm-target", "11"];
    fixture.compile_with(
        &mut kotlin,
        &[&options[..], &["-d", output, source]].concat(),
    );
}

#[test]
fn kotlin_gives_no_junk() {
    let fixture = Fixture::uncompiled(
        "kotlin",
        &[Library::Junit4, Library::Kotlin, Library::Validator],
    );
    compile_kotlin(&fixture, "out/main", "main/shop/Shop.kt");
    fixture.compile().succeeds();
    fixture.assert_mutants_are_as_marked("main/shop/Shop.kt", &[]);
}

#[test]
fn the_newest_javac_gives_no_junk() {
    let jdk = env::var("CASEHARDEN_NEWEST_JDK").expect(
        "set CASEHARDEN_NEWEST_JDK to the home of JDK 25 or later, as scripts/test-full does",
    );
    let fixture = Fixture::uncompiled("newest-java", &[Library::Junit4]);
    let javac = || Command::new(Path::new(&jdk).join("bin/javac"));
    fixture.compile_with(
        &mut javac(),
        &["-g", "-d", "out/main", "main/shop/Shapes.java"],
    );
    fixture.compile_with(
        &mut javac(),
        &["-g", "-d", "out/test", "test/shop/ShapesTest.java"],
    );
    fixture.assert_mutants_are_as_marked("main/shop/Shapes.java", &["--java-home", &jdk]);

    fixture.write("Short.java", "void main() {}");
    fixture.compile_with(&mut javac(), &["-d", "short", "Short.java"]);
    let map = fixture.run(&[
        "map",
        "short",
        "--sources=short",
        "--root=Short#main",
        "--json",
    ]);
    assert_eq!(map.succeeds().json()["nodes"][0]["entry"]["kind"], "main");
}

#[test]
fn the_old_way_of_closing_resources_gives_no_junk() {
    let fixture = Fixture::new("old-resources", &[Library::Junit4]);
    fixture.compile_with(
        &mut compiler(
            Library::EclipseCompiler,
            "org.eclipse.jdt.internal.compiler.batch.Main",
        ),
        &["-g", "-8", "-d", "out/main", "main/shop/Labels.java"],
    );
    fixture.assert_mutants_are_as_marked("main/shop/Labels.java", &[]);
}
