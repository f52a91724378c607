//! Maven projects, with a real Maven. Each of its runs takes seconds, so a test follows one project
//! through several steps.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use tempfile::TempDir;

use crate::support::{Run, caseharden, copy_folder, run};

const COMPILING: &str = "Compiling with Maven";
const SHIPPING: &str = "src/main/java/shop/Shipping.java";

struct MavenProject {
    root: PathBuf,
    _folder: TempDir,
}

impl MavenProject {
    /// A copy of these entries of a folder in this repository, at a path that needs quoting.
    fn copy_of(folder: &str, entries: &[&str], root: &str) -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let top = dunce::canonicalize(temporary.path())
            .unwrap()
            .join("café + shop");
        fs::create_dir(&top).unwrap();
        for entry in entries {
            let original = Path::new(env!("CARGO_MANIFEST_DIR"))
                .join(folder)
                .join(entry);
            if original.is_dir() {
                copy_folder(&original, &top.join(entry));
            } else {
                fs::copy(original, top.join(entry)).unwrap();
            }
        }
        Self {
            root: top.join(root).components().collect(),
            _folder: temporary,
        }
    }

    fn example() -> Self {
        Self::copy_of("example", &["pom.xml", "src"], "")
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "no {old:?} in {name}");
        self.write(name, text.replace(old, new));
    }

    fn has(&self, name: &str) -> bool {
        self.root.join(name).exists()
    }

    fn run(&self, arguments: &[&str]) -> Run {
        run(caseharden(&self.root).args(arguments))
    }

    /// The quickest command that loads the project.
    fn load(&self, flags: &[&str]) -> Run {
        self.run(&[&["mutate", "--dry-run", "-v"], flags].concat())
    }

    #[track_caller]
    fn loads_without_maven(&self, flags: &[&str]) {
        let loaded = self.load(flags).succeeds();
        assert!(!loaded.stderr.contains("Maven"), "{loaded}");
    }
}

#[test]
fn a_reactor_is_described_and_its_tests_run_as_surefire_would_run_them() {
    let project = MavenProject::copy_of(
        "tests/fixtures/maven-reactor",
        &["parent", "build"],
        "build",
    );
    let inside_a_module = project.root.join("till/src/main");
    let findings = run(caseharden(&inside_a_module).args(["doctor", "--json"]))
        .succeeds()
        .json();

    assert_eq!(findings["root"], json!(project.root));
    assert_eq!(findings["modules"][0]["name"], "core");
    let till = &findings["modules"][1];
    assert_eq!(
        till["sources"][1],
        json!(project.root.join("till/src/extra"))
    );
    assert_eq!(
        till["libraries"][0],
        json!(project.root.join("core/target/classes"))
    );
    assert_eq!(till["release"], 8);
    assert_eq!(till["javac_args"], json!(["-parameters"]));
    assert_eq!(till["tests"]["classes"], json!(["till.TillCheck"]));
    assert_eq!(
        till["tests"]["jvm_args"],
        json!(["-ea", "-Dtill.greeting=good day"])
    );
    assert_eq!(
        till["tests"]["environment"],
        json!({"TILL_LANE": "(hidden)"})
    );
    assert!(!project.has("till/target/surefire-reports"));
    assert_eq!(till["suite"]["ran"], 2);
    assert_eq!(till["build"]["methods_run"], 2);
    assert_eq!(findings["obstacles"], json!([]));

    // One of these checks the JVM's options, its environment and its working folder.
    let report = project.run(&["mutate", "--json"]).succeeds().json();
    assert_eq!(report["tests"]["found"], 3);
    assert_eq!(report["tests"]["ran"], 3);

    project.replace("../parent/pom.xml", "EUR", "CHF");
    project
        .run(&["mutate"])
        .succeeds()
        .says(COMPILING)
        .says("runsAsTheBuildSays");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn changed_sources_are_compiled_first_and_deleted_ones_leave_nothing_behind() {
    let project = MavenProject::example();
    project.write("src/main/resources/rates.txt", "4");
    project.load(&[]).succeeds().says(COMPILING);
    project.loads_without_maven(&[]);
    project.loads_without_maven(&["--no-build"]);

    fs::remove_file(project.root.join("src/main/resources/rates.txt")).unwrap();
    fs::remove_file(project.root.join("src/test/java/shop/AccountTest.java")).unwrap();
    project.replace(SHIPPING, "BASE_COST = 4", "BASE_COST = 5");
    project
        .load(&["--no-build"])
        .exits(3)
        .says("stale")
        .says("Shipping.java");

    project
        .run(&["mutate"])
        .succeeds()
        .says("smallOrderPaysTheBaseCost");
    assert!(!project.has("target/classes/rates.txt"));
    assert!(!project.has("target/test-classes/shop/AccountTest.class"));

    fs::remove_dir_all(project.root.join("target")).unwrap();
    project
        .load(&["--no-build"])
        .exits(3)
        .says("has not been compiled");
    project.load(&[]).succeeds().says(COMPILING);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn no_build_compiles_nothing_and_takes_the_classes_of_the_users_own_build() {
    let project = MavenProject::example();
    project
        .load(&["--no-build"])
        .exits(3)
        .says("has not been compiled")
        .says("--no-build");
    assert!(!project.has("target/classes"));

    let maven = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
    let mut build = std::process::Command::new(maven);
    run(build
        .current_dir(&project.root)
        .args(["-B", "-q", "test-compile"]))
    .succeeds();
    project.loads_without_maven(&["--no-build"]);
}

#[test]
fn code_that_does_not_compile_is_shown_by_file_and_line() {
    let project = MavenProject::example();
    let pom = project.read("pom.xml").replace('\n', "\r\n");
    project.write("pom.xml", format!("\u{FEFF}{pom}"));
    project.replace(SHIPPING, "return 0;", "return zero;");
    project
        .run(&["improve"])
        .exits(3)
        .says("does not compile")
        .says("Shipping.java:13: cannot find symbol")
        .says("compile.log");
}

#[test]
fn a_pom_that_maven_refuses_is_reported_in_mavens_words() {
    let project = MavenProject::example();
    project.write("pom.xml", "<project><modelVersion>");
    project
        .run(&["improve"])
        .exits(3)
        .says("Maven cannot build")
        .says("Non-readable POM");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_latin_1_pom_and_build_arguments_reach_the_model() {
    let project = MavenProject::example();
    let pom = project
        .read("pom.xml")
        .replace("UTF-8", "ISO-8859-1")
        .replace(
            "</build>",
            "</build><profiles><profile><id>loud</id>\
         <properties><argLine>-Dgreeting=olé</argLine></properties></profile></profiles>",
        );
    project.write("pom.xml", encoding_rs::WINDOWS_1252.encode(&pom).0);
    project
        .run(&[
            "doctor",
            "--no-tests",
            "--build-arg=-Ploud",
            "--build-arg=-Dtest=Ship*",
        ])
        .succeeds()
        .prints("ISO-8859-1")
        .prints("-Dgreeting=olé")
        .prints("1 class\n");
}

#[test]
fn a_missing_maven_is_named_with_the_places_that_were_tried() {
    let project = MavenProject::example();
    project.write("jdk/release", "JAVA_VERSION=\"17\"\n");
    project.write(
        &format!("jdk/bin/javac{}", std::env::consts::EXE_SUFFIX),
        "",
    );
    let improve = || {
        let mut command = caseharden(&project.root);
        command
            .args(["improve", "--java-home", "jdk"])
            .env("PATH", project.root.join("src"));
        command
    };
    run(improve().env_remove("MAVEN_HOME"))
        .exits(3)
        .says("no Maven")
        .says("PATH");
    run(improve().env("MAVEN_HOME", "jdk"))
        .exits(3)
        .says("no Maven in MAVEN_HOME");
}

#[cfg(unix)]
#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn the_wrapper_comes_first_and_ends_with_all_that_it_started_when_time_is_up() {
    use std::io::Read;

    let project = MavenProject::example();
    project.write(".mvn/wrapper/maven-wrapper.properties", "");
    // The pipe reaches its end only when every process that holds it has ended.
    run(std::process::Command::new("mkfifo").arg(project.root.join("held"))).succeeds();
    project.write(
        "mvnw",
        "(echo started; sleep 120; echo outlived) > held &\nwait\n",
    );
    let pipe = project.root.join("held");
    let (sender, read) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut text = String::new();
        fs::File::open(pipe)
            .unwrap()
            .read_to_string(&mut text)
            .unwrap();
        sender.send(text)
    });

    let mut command = caseharden(&project.root);
    command
        .args(["mutate", "--time", "3s"])
        .env("MAVEN_HOME", "gone");
    run(&mut command).succeeds().prints("time ran out");
    assert_eq!(
        read.recv_timeout(std::time::Duration::from_secs(60))
            .unwrap(),
        "started\n"
    );
}

#[cfg(unix)]
#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn an_installed_maven_stands_in_for_a_wrapper_that_starts_none() {
    let project = MavenProject::example();
    project.write(".mvn/wrapper/maven-wrapper.properties", "");
    project.write(
        "mvnw",
        "echo tried >> tries; echo cannot download; exit 1\n",
    );
    project.load(&[]).succeeds().says("mvnw starts no Maven");
    project.load(&[]).succeeds().says("mvnw starts no Maven");
    assert_eq!(project.read("tries"), "tried\n");
}
