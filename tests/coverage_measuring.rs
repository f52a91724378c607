//! The ways of getting coverage data: the suite, a command, a running agent and an instrumented copy.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpListener;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::support::{Fixture, Library, caseharden, run};

const OFFICE: &str = "java -XX:TieredStopAtLevel=1 -cp out/main post.Office";

fn office() -> Fixture {
    Fixture::new("origins", &[Library::Junit4])
}

fn covered_classes(project: &Fixture, origin: &str) -> u64 {
    let table = project.coverage_table(&format!("origin:{origin}"));
    let covered = &table["total"]["counters"]["class"]["covered"];
    covered.as_u64().unwrap()
}

#[test]
fn the_suite_measures_as_under_jacocos_agent_and_replaces_its_last_measurement() {
    let project = office();
    let classpath = std::env::join_paths(project.classpath()).unwrap();
    let junit = "org.junit.runner.JUnitCore";
    let mut command = caseharden(project.root());
    command.args(["coverage", "run", "--origin", "agent", "--", "java", "-cp"]);
    run(command.arg(classpath).args([junit, "post.RateTest"])).succeeds();
    project.coverage("export --exec agent.exec").succeeds();
    let truth = project.jacoco_report(&["agent.exec"], "agent.xml");

    (project.coverage("run").succeeds()).prints("Measured 2 tests.");
    project.assert_coverage_is("origin:manual", &truth);
    (project.coverage("export --origin manual --exec suite.exec")).succeeds();
    assert_eq!(project.jacoco_report(&["suite.exec"], "suite.xml"), truth);

    let light = project.coverage("run --baseline-test RateTest#aLight* --json");
    assert_eq!(light.succeeds().json()["tests"]["ran"], 1);
    assert_eq!(covered_classes(&project, "manual"), 2);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_modules_tests_count_for_the_modules_that_it_depends_on() {
    let project = Fixture::uncompiled("tests-in-other-modules", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    project.coverage("run").succeeds();

    let table = project.coverage_table("combined");
    let mut rows = table["packages"].as_array().unwrap().iter();
    let units = rows.find(|it| it["name"] == "units").unwrap();
    let classes = serde_json::json!({ "missed": 1, "covered": 1 });
    assert_eq!(units["counters"]["class"], classes);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_spring_boot_suite_is_measured() {
    let project = Fixture::new("spring-boot", &[Library::SpringBoot]);
    project.coverage("run").succeeds();
    assert_eq!(covered_classes(&project, "manual"), 4);
}

#[test]
fn a_command_keeps_its_data_when_it_fails_and_wherever_the_temp_folder_is() {
    let project = office();
    let temp = project.path("it's a, folder");
    fs::create_dir(&temp).unwrap();
    let words = format!("coverage run --origin system --json -- {OFFICE} label fail");
    let failed = run(caseharden(project.root())
        .env("TMPDIR", temp)
        .args(words.split(' ')));

    let failed = failed.exits(3).says("its coverage was kept").says("To Ada");
    assert_eq!(failed.json()["uploads"][0]["classes"], 2);
    assert_eq!(covered_classes(&project, "system"), 2);
    (project
        .coverage("run --origin x -- no-such-program")
        .exits(2))
    .says("cannot run");
    (project.coverage(&format!("run -- {OFFICE}")).exits(2)).says("--origin");
    #[cfg(unix)]
    (project.coverage("run --origin x -- true").exits(2)).says("left no coverage");
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_server_below_a_script_still_delivers_its_data() {
    let project = office();
    let mut command = caseharden(project.root());
    command.args(["coverage", "run", "--origin", "system", "--", "sh", "-c"]);
    command.arg(format!("{OFFICE} label serve; true"));
    let serving = crate::support::Running::start(&mut command);
    let serving = serving.until(|_| project.path("serving").exists());

    serving
        .end_with(libc::SIGINT)
        .exits(130)
        .prints("2 classes match");
}

#[cfg(target_os = "linux")]
#[test]
fn a_running_agent_gives_its_data_and_can_be_reset() {
    let project = office();
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let options = format!("output=tcpserver,address=127.0.0.1,port={}", address.port());
    let mut server = project.office_with_agent(&options, &["label", "serve"]);
    let server = crate::support::Running::start(&mut server);
    let _server = server.until(|_| project.path("serving").exists());

    (project.coverage(&format!("add tcp://{address} --origin a"))).succeeds();
    (project.coverage(&format!("add --agent {address} --origin b --reset"))).succeeds();
    (project.coverage(&format!("add --agent {address} --origin c"))).succeeds();

    assert_eq!(["a", "b"].map(|it| covered_classes(&project, it)), [2, 2]);
    let after_reset = project.coverage_table("origin:c");
    assert_eq!(after_reset["packages"][2]["name"], "post.text");
    assert_eq!(
        after_reset["packages"][2]["counters"]["class"]["covered"],
        0
    );
}

#[test]
fn what_is_no_agent_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let cases: [(Option<&[u8]>, &str); 3] = [
        (Some(b"HTTP/1.1 400 Bad Request\r\n\r\n"), "not JaCoCo's"),
        (Some(&[1, 0xc0, 0xc0, 0x10, 0x07, 0x11]), "hung up"),
        (None, "no answer in 1s"),
    ];
    for (answer, cause) in cases {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let server = std::thread::spawn(move || {
            let mut client = listener.accept().unwrap().0;
            client.read_exact(&mut [0; 8]).unwrap();
            match answer {
                Some(bytes) => client.write_all(bytes).unwrap(),
                None => assert_eq!(client.read(&mut [0]).unwrap(), 0),
            }
        });
        let words = [
            "coverage",
            "add",
            "--origin",
            "a",
            "--timeout",
            "1s",
            "--agent",
        ];
        (run(caseharden(folder.path()).args(words).arg(address)).exits(2)).says(cause);
        server.join().unwrap();
    }
}

/// The main classes below `prefix`, and `more` files, which are stored.
fn pack(project: &Fixture, archive: &str, prefix: &str, more: &[(&str, &[u8])]) {
    let mut zip = ZipWriter::new(File::create(project.path(archive)).unwrap());
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, content) in more {
        zip.start_file(*name, stored).unwrap();
        zip.write_all(content).unwrap();
    }
    let classes = project.path("out/main");
    for entry in walkdir::WalkDir::new(&classes).min_depth(prefix.is_empty().into()) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&classes).unwrap().to_string_lossy();
        let name = format!("{prefix}{}", name.replace('\\', "/"));
        match path.is_dir() {
            true => zip.add_directory(name, stored).unwrap(),
            false => {
                zip.start_file(name, SimpleFileOptions::default()).unwrap();
                zip.write_all(&fs::read(path).unwrap()).unwrap();
            }
        }
    }
    zip.finish().unwrap();
}

fn entries(jar: &std::path::Path) -> Vec<(String, CompressionMethod, Vec<u8>)> {
    let mut archive = ZipArchive::new(File::open(jar).unwrap()).unwrap();
    let entry = |index| {
        let (mut entry, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (
            entry.name().unwrap().into_owned(),
            entry.compression(),
            bytes,
        )
    };
    let count = ZipArchive::new(File::open(jar).unwrap()).unwrap().len();
    (0..count).map(entry).collect()
}

#[test]
fn an_instrumented_jar_folder_or_spring_boot_jar_runs_by_itself_and_measures_as_the_agent_does() {
    let project = office();
    project.record_coverage("agent.exec", &["6000"]);
    let truth = project.jacoco_report(&["agent.exec"], "agent.xml");
    let manifest = "META-INF/MANIFEST.MF";
    let signed: [(_, &[u8]); 2] = [
        (manifest, b"Main-Class: post.Office\n"),
        ("META-INF/A.SF", b""),
    ];
    pack(&project, "app.jar", "", &signed);
    let library = fs::read(&Library::Junit4.jars()[0]).unwrap();
    let launcher = entries(&Library::SpringBootLoader.jars()[0]);
    let launcher = launcher
        .iter()
        .filter(|it| it.0 != manifest && !it.0.ends_with('/'));
    let boot = b"Main-Class: org.springframework.boot.loader.launch.JarLauncher\n\
                 Start-Class: post.Office\n";
    let mut files = vec![(manifest, &boot[..]), ("BOOT-INF/lib/junit.jar", &library)];
    files.extend(launcher.map(|it| (&*it.0, &*it.2)));
    pack(&project, "boot.jar", "BOOT-INF/classes/", &files);

    for (input, out, start) in [
        ("app.jar", "copy.jar", "-jar copy.jar"),
        ("boot.jar", "boot-copy.jar", "-jar boot-copy.jar"),
        ("out/main", "folder", "-cp folder post.Office"),
    ] {
        let made = project.coverage(&format!("instrument {input} --out {out}"));
        (made.succeeds().prints("in 5 classes")).prints(start.trim_end_matches("post.Office"));
        let mut java = project.java();
        java.arg(format!("-Djacoco-agent.destfile={out}.exec"));
        run(java.args(start.split(' ')).arg("6000"))
            .succeeds()
            .prints("706");
        let add = format!("add {out}.exec --origin {out} --classes {input}");
        project
            .coverage(&add)
            .succeeds()
            .prints("4 classes match, 0 stale");
    }
    project.assert_coverage_is("origin:boot-copy.jar", &truth);
    let nested = (
        "BOOT-INF/lib/junit.jar".to_owned(),
        CompressionMethod::Stored,
        library,
    );
    assert!(entries(&project.path("boot-copy.jar")).contains(&nested));
    assert!(
        !entries(&project.path("copy.jar"))
            .iter()
            .any(|it| it.0.ends_with(".SF"))
    );

    pack(&project, "app.war", "WEB-INF/classes/", &[]);
    (project
        .coverage("instrument app.war --out copy.war")
        .succeeds())
    .prints("deploy it");
    assert!(
        entries(&project.path("copy.war"))
            .iter()
            .any(|it| it.0.starts_with("WEB-INF/lib/"))
    );
    for (words, cause) in [
        ("copy.jar --out again.jar", "instrumented already"),
        ("app.jar --out app.jar", "would change the original"),
        ("out/main --out out/main/copy", "would change the original"),
        ("out/main --out main", "a folder with files in it"),
        ("agent.exec --out again.jar", "holds no classes"),
    ] {
        (project.coverage(&format!("instrument {words}")).exits(2)).says(cause);
    }
    assert!(!project.path("again.jar").exists());
}
