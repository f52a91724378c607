//! Jars, wars and class folders with no project, sound and damaged.

use std::fs;
use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Fixture, caseharden, run};

type Files = Vec<(String, Vec<u8>)>;

fn zipped(files: &Files) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn compiled(project: &Fixture, prefix: &str) -> Files {
    let folder = project.path("out/main");
    let entries = walkdir::WalkDir::new(&folder)
        .sort_by_file_name()
        .into_iter();
    let files = entries
        .map(Result::unwrap)
        .filter(|it| it.file_type().is_file());
    let name = |it: &walkdir::DirEntry| {
        it.path()
            .strip_prefix(&folder)
            .unwrap()
            .to_string_lossy()
            .replace('\\', "/")
    };
    files
        .map(|it| {
            (
                format!("{prefix}{}", name(&it)),
                fs::read(it.path()).unwrap(),
            )
        })
        .collect()
}

fn bare_folder() -> Fixture {
    let folder = Fixture::empty("no projéct", &[]);
    fs::remove_file(folder.path("caseharden.toml")).unwrap();
    folder
}

/// A class `v.Version` with one method of this name.
fn version(method: &str) -> Vec<u8> {
    let project = Fixture::empty("version", &[]);
    project.write(
        "main/v/Version.java",
        format!("package v; class Version {{ void {method}() {{}} }}"),
    );
    project.compile().succeeds();
    compiled(&project, "").remove(0).1
}

#[test]
fn every_layout_gives_the_same_graph_with_no_java_and_is_remembered() {
    let (project, folder) = (Fixture::new("ways-to-call", &[]), bare_folder());
    let expected = project.map("--format json").succeeds().json();
    folder.map("").exits(2).says("no classes were named");
    assert!(!folder.path(".caseharden").exists());

    let library = zipped(&vec![("v/Version.class".into(), version("inner"))]);
    let launcher = ("loader/Launcher.class".to_owned(), version("launch"));
    let packed = |at: &str| {
        let others = [
            (format!("{at}/lib/part-1.jar"), library.clone()),
            launcher.clone(),
        ];
        [
            compiled(&project, &format!("{at}/classes/")),
            others.to_vec(),
        ]
        .concat()
    };
    folder.write("plain ä.jar", zipped(&compiled(&project, "")));
    folder.write("libs/only.jar", zipped(&compiled(&project, "")));
    folder.write("app.war", zipped(&packed("WEB-INF")));
    folder.write(
        "boot.jar",
        [b"#!/bin/sh\nexit 1\n".to_vec(), zipped(&packed("BOOT-INF"))].concat(),
    );
    for (name, bytes) in packed("WEB-INF") {
        folder.write(&format!("exploded/{name}"), bytes);
    }
    for input in ["plain ä.jar", "libs", "app.war", "exploded", "boot.jar"] {
        assert_eq!(
            folder
                .run(&["map", input, "--format=json"])
                .succeeds()
                .json(),
            expected,
            "{input}"
        );
    }
    let again = folder.map("--format json").succeeds();
    assert_eq!((again.json(), &*again.stderr), (expected, ""));

    folder.map("boot.jar --root Version").exits(2);
    folder
        .map("boot.jar --include-jar part-* --root Version")
        .succeeds()
        .prints("Version.inner()");
    folder
        .map("boot.jar --include-jar other*")
        .exits(2)
        .says("matches no nested jar");

    // With no JDK to read, any public method below a library's type may be a callback.
    let mut without_java = caseharden(folder.root());
    without_java.env("PATH", "").env_remove("JAVA_HOME");
    (run(without_java.args(["map", "app.war", "--root", "Main#sorts"])).succeeds())
        .prints("ByLength.compare(String, String)  callback")
        .prints("ByLength.unused()  callback");

    for map in fs::read_dir(folder.path(".caseharden/maps")).unwrap() {
        let path = map.unwrap().path();
        let mut bytes = fs::read(&path).unwrap();
        bytes[200] ^= 0xff;
        fs::write(&path, bytes).unwrap();
    }
    run(&mut without_java)
        .succeeds()
        .says("Mapping")
        .prints("ByLength.unused()");
}

#[test]
fn of_several_bodies_with_one_name_the_one_that_a_jvm_would_load_counts() {
    let folder = bare_folder();
    let [base, newer, future] = ["base", "newer", "future"].map(version);
    let mut files: Files = vec![
        ("META-INF/versions/99/v/Version.class".into(), future),
        ("META-INF/versions/11/v/Version.class".into(), newer.clone()),
        ("v/Version.class".into(), base),
    ];
    folder.write("unmarked.jar", zipped(&files));
    files.push((
        "META-INF/MANIFEST.MF".into(),
        "Multi-Release: true\r\n".into(),
    ));
    folder.write("multi.jar", zipped(&files));
    folder.write(
        "moved.jar",
        zipped(&vec![("elsewhere/Other.class".into(), newer)]),
    );
    let method = |inputs: &str| -> (Value, bool) {
        let map = folder.map(&format!("{inputs} --format json")).succeeds();
        (
            map.json()["nodes"][1]["method"].clone(),
            map.stderr.contains("v.Version is there twice"),
        )
    };
    assert_eq!(method("multi.jar"), (json!("newer"), false));
    assert_eq!(method("unmarked.jar"), (json!("base"), false));
    assert_eq!(method("moved.jar"), (json!("newer"), false));
    assert_eq!(method("unmarked.jar multi.jar"), (json!("base"), true));
    assert_eq!(method("moved.jar unmarked.jar"), (json!("base"), true));
}

#[test]
fn a_bad_archive_is_refused_by_name_and_the_stored_map_stays() {
    let (folder, class) = (bare_folder(), version("sound"));
    let sound = zipped(&vec![("v/Version.class".into(), class.clone())]);
    folder.write("sound.jar", &sound);
    folder.map("sound.jar").succeeds();

    let mut flipped = sound.clone();
    flipped[90] ^= 0x55;
    let bomb = zipped(&vec![("Big.class".into(), vec![0; 33 << 20])]);
    for (name, bytes, message) in [
        (
            "cut.jar",
            sound[..sound.len() / 2].to_vec(),
            "cut.jar: it is damaged or cut off",
        ),
        (
            "flipped.jar",
            flipped,
            "flipped.jar!/v/Version.class: it is damaged",
        ),
        ("empty.jar", Vec::new(), "it is empty"),
        ("notes.jar", "some text".into(), "it is not an archive"),
        ("One.class", class.clone(), "name its folder"),
        (
            "sources.jar",
            zipped(&vec![("A.java".into(), Vec::new())]),
            "no usable class file",
        ),
        (
            "outer.war",
            zipped(&vec![("WEB-INF/lib/a.jar".into(), sound.clone())]),
            "--include-jar",
        ),
        (
            "bomb.jar",
            bomb,
            "Big.class is larger than the limit of 32 MB",
        ),
    ] {
        folder.write(name, bytes);
        folder.map(name).exits(2).says(message);
    }
    fs::File::create(folder.path("huge.jar"))
        .unwrap()
        .set_len(2 << 30)
        .unwrap();
    folder.map("huge.jar").exits(2).says("limit of 1024 MB");
    folder
        .map("missing.jar")
        .exits(2)
        .says("cannot read missing.jar");
    assert_eq!(folder.map("--root Version#sound").succeeds().stderr, "");

    let mixed = vec![
        ("v/Version.class".into(), class.clone()),
        ("Cut.class".into(), class[..40].to_vec()),
    ];
    folder.write("mixed.jar", zipped(&mixed));
    (folder
        .map("mixed.jar")
        .succeeds()
        .says("mixed.jar!/Cut.class is left out"))
    .prints("1 class,");
}
