//! EvoSuite's branch coverage of single classes beside that of `generate`, both counted by JaCoCo.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::{Deserialize, Serialize};

use crate::figures::{cell, share, table};
use crate::generate::{Search, coverage_of_patch};
use crate::jacoco::Jacoco;
use crate::jacoco_report::{self, Counts, covered_in_classes};
use crate::measure;
use crate::proposals::Report;
use crate::subject::{Setup, Subject, outermost, read_json};

const STATISTICS: &str = "-Doutput_variables=TARGET_CLASS,Size,BranchCoverage,Total_Branches,Covered_Branches,Statements_Executed";

#[derive(Args)]
pub struct Options {
    project: PathBuf,
    #[command(flatten)]
    setup: Setup,
    /// The full name of a top-level class. Each gets a search of its own by each tool.
    #[arg(long, value_name = "NAME", num_args = 1.., required = true)]
    class: Vec<String>,
    /// EvoSuite's own jar, as `org.evosuite:evosuite-master` has it.
    #[arg(long, value_name = "FILE")]
    jar: PathBuf,
    /// The JDK that runs EvoSuite and its tests. It must be able to load the project's classes.
    #[arg(long, value_name = "DIR")]
    jdk8: PathBuf,
    /// A jar that the classes need. EvoSuite gets no other, as it cannot read newer bytecode.
    #[arg(long, value_name = "FILE")]
    library: Vec<PathBuf>,
    /// The length of EvoSuite's search.
    #[arg(long, value_name = "N", default_value_t = 60)]
    seconds: u32,
    /// Keep EvoSuite's results from an earlier run in the same folder, if its search was as long.
    #[arg(long)]
    reuse: bool,
    #[command(flatten)]
    search: Search,
}

/// What a later run needs in order to reuse a search. The times are of the whole process.
#[derive(Serialize, Deserialize)]
struct Record {
    search_seconds: u32,
    seconds: f64,
    cpu_seconds: f64,
}

type Column = (String, Vec<(String, String)>);

struct Race<'a> {
    options: &'a Options,
    subject: Subject,
    jacoco: Jacoco,
    jar: PathBuf,
    jdk: PathBuf,
    /// The project's classes, and the jars that they need.
    classpath: Vec<PathBuf>,
}

pub fn compare(options: &Options) -> Result<()> {
    let find = |path: &PathBuf| {
        dunce::canonicalize(path).with_context(|| format!("cannot find {}", path.display()))
    };
    let (jar, jdk) = (find(&options.jar)?, find(&options.jdk8)?);
    let libraries: Vec<PathBuf> = options.library.iter().map(find).collect::<Result<_>>()?;
    let mut subject = options.setup.prepare(&options.project)?;
    let known = subject.top_level_classes();
    for class in &options.class {
        ensure!(
            known.contains(class),
            "the project has no top-level class {class}: give its full name"
        );
    }
    subject.remove_tests()?;
    let race = Race {
        options,
        jacoco: Jacoco::resolve(&subject)?,
        classpath: subject.class_folders().cloned().chain(libraries).collect(),
        subject,
        jar,
        jdk,
    };
    let columns = options.class.iter().map(|it| race.theirs(it));
    let theirs = table(&columns.collect::<Result<Vec<_>>>()?);
    println!("EvoSuite, {} s a class\n\n{theirs}", options.seconds);

    let columns = options.class.iter().map(|it| race.ours(it));
    let ours = table(&columns.collect::<Result<Vec<_>>>()?);
    let time = &options.search.time_per_class;
    println!("generate, {time} a class\n\n{ours}");
    Ok(())
}

impl Race<'_> {
    fn ours(&self, class: &str) -> Result<Column> {
        let subject = &self.subject;
        let mut command = self.options.search.generate(subject, &[class.to_owned()]);
        // The build that JaCoCo watches must be green in any case.
        command.arg("--no-build-check");
        let cost = subject.measure(&mut command, &format!("generate-{class}"))?;
        let tests = Report::latest(subject)?.proposals.len();
        let counts = match tests {
            0 => Counts::new(),
            _ => coverage_of_patch(subject, &self.jacoco, class)?,
        };
        subject.remove_compiled_tests()?;
        subject.forget_runs()?;
        let mut column = column(class, &counts, cost.seconds, cost.cpu_seconds);
        column.1.push(cell("Tests", tests));
        Ok(column)
    }

    fn theirs(&self, class: &str) -> Result<Column> {
        let folder = self.subject.work.join("evosuite").join(class);
        let record = match read_json::<Record>(&folder.join("record.json")) {
            Ok(it) if self.options.reuse && it.search_seconds == self.options.seconds => it,
            _ => self.search(class, &folder)?,
        };
        let report = folder.join("jacoco.xml");
        let counts = match report.exists() {
            true => jacoco_report::read(&report)?,
            false => (self.jacoco).report(&self.subject, &[self.test(class, &folder)?], &report)?,
        };
        let statistics = fs::read_to_string(folder.join("evosuite-report/statistics.csv"))?;
        let own = |name: &str| {
            let mut rows = statistics.lines().map(|it| it.split(','));
            let at = rows.next()?.position(|it| it == name)?;
            rows.next()?.nth(at)?.parse::<usize>().ok()
        };
        let own = |name: &str| own(name).with_context(|| format!("EvoSuite gave no {name}"));
        let mut column = column(class, &counts, record.seconds, record.cpu_seconds);
        column.1.extend([
            cell("Tests", own("Size")?),
            cell("JUnit's last word on them", junit_summary(&folder)?),
            cell(
                "Branches, by its own counter",
                share(own("Covered_Branches")?, own("Total_Branches")?),
            ),
        ]);
        Ok(column)
    }

    /// With EvoSuite's defaults, but for the assertions, which add no coverage.
    fn search(&self, class: &str, folder: &Path) -> Result<Record> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(folder)?;
        let search_seconds = self.options.seconds;
        let mut java = self.tool("java", folder);
        java.arg("-jar")
            .arg(&self.jar)
            .args(["-class", class, "-projectCP"])
            .arg(env::join_paths(&self.classpath)?)
            .args(["-seed", "0", &format!("-Dsearch_budget={search_seconds}")])
            .args(["-Dassertions=false", "-Dsandbox=true"])
            .args(["-Dshow_progress=false", STATISTICS]);
        let mut java = self.options.search.on_one_core(java);
        let log = format!("evosuite-{class}");
        let cost = (self.subject).measure(java.env("JAVA_HOME", &self.jdk), &log)?;
        ensure!(
            folder.join("evosuite-tests").exists(),
            "EvoSuite wrote no tests: see {}",
            self.subject.log(&log).display()
        );
        let record = Record {
            search_seconds,
            seconds: cost.seconds,
            cpu_seconds: cost.cpu_seconds,
        };
        fs::write(folder.join("record.json"), serde_json::to_vec(&record)?)?;
        Ok(record)
    }

    /// Runs EvoSuite's tests as it wrote them, and returns JaCoCo's data. Its class loader rewrites
    /// classes, which JaCoCo's agent would then not know again. So the probes go in beforehand.
    fn test(&self, class: &str, folder: &Path) -> Result<PathBuf> {
        let (probed, sources) = (folder.join("probed"), folder.join("evosuite-tests"));
        self.jacoco.instrument(&self.subject, &probed)?;
        let runtime = [sources.clone(), self.jar.clone(), self.jacoco.agent.clone()];
        let classpath = env::join_paths([&[probed][..], &self.classpath, &runtime].concat())?;
        let mut javac = self.tool("javac", folder);
        javac.args(["-proc:none", "-cp"]).arg(&classpath);
        javac.arg(sources.join(class.replace('.', "/") + "_ESTest.java"));
        self.subject.measure(&mut javac, "evosuite-javac")?;

        let data = folder.join("jacoco.exec");
        // The agent only keeps the data: started this early, it is outside EvoSuite's sandbox.
        let agent = self.jacoco.agent.display();
        let agent = format!("-javaagent:{agent}=destfile=jacoco.exec,append=false,excludes=*");
        let mut java = self.tool("java", folder);
        java.args([&agent, "-cp"]).arg(&classpath);
        java.args(["org.junit.runner.JUnitCore", &format!("{class}_ESTest")]);
        // What a failing test covers counts too.
        measure::run(&mut java, &folder.join("junit.log"))?;
        junit_summary(folder)?;
        Ok(data)
    }

    fn tool(&self, name: &str, folder: &Path) -> Command {
        let mut command = Command::new(self.jdk.join("bin").join(name));
        command.current_dir(folder);
        command
    }
}

fn junit_summary(folder: &Path) -> Result<String> {
    let log = folder.join("junit.log");
    let text = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
    let summary = (text.lines()).rfind(|it| it.starts_with("OK (") || it.starts_with("Tests run:"));
    (summary.map(str::to_owned))
        .with_context(|| format!("EvoSuite's tests did not finish: see {}", log.display()))
}

fn column(class: &str, counts: &Counts, seconds: f64, cpu_seconds: f64) -> Column {
    let branches = |is_counted: &dyn Fn(&str) -> bool| {
        let (covered, all) = covered_in_classes(counts, "branch", is_counted);
        share(covered, all)
    };
    let cells = vec![
        cell(
            "Branches, by JaCoCo",
            branches(&|it| outermost(it) == class),
        ),
        cell("… without nested classes", branches(&|it| it == class)),
        cell(
            "The whole process",
            format!("{seconds:.0} s, {cpu_seconds:.0} s of CPU"),
        ),
    ];
    (class.rsplit('.').next().unwrap_or(class).to_owned(), cells)
}
