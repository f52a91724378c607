//! The agent that stands before the JDK's methods for files, processes and sockets in every runner.
//!
//! The JDK's classes are patched once and kept, so that a runner only has to swap them in.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::Result;

use super::options::option;
use super::view::View;
use super::{Allowance, Allowances, NoteFile, environment, jars, pack, worker};
use crate::failure::Failure;
use crate::project::{Jdk, Module};

/// What a test leaves in one of these is nobody's loss, if it also holds the module's classes.
const BUILD_FOLDERS: [&str; 4] = ["target", "build", "out", "bin"];
/// Netty's native transports would go around the JDK's sockets, and so around the guard.
const THROUGH_THE_JDK: [&str; 2] = [
    "-Dio.netty.transport.noNative=true",
    "-Dio.grpc.netty.shaded.io.netty.transport.noNative=true",
];

pub struct Guard {
    patched_classes: PathBuf,
    allowances: Allowances,
}

impl Guard {
    /// Fails if the JDK lacks any method that has to be guarded.
    pub fn prepare(jdk: &Jdk, state_dir: &Path, allowances: &Allowances) -> Result<Self> {
        let classpath = jars::patcher_jars(state_dir)?;
        // A distribution may mend a JDK in place, and leave its version as it is.
        let images = ["lib/modules", "jre/lib/rt.jar"].map(|image| {
            let file = jdk.home.join(image).metadata().ok()?;
            Some((file.len(), file.modified().ok()))
        });
        let names: Vec<_> = classpath.iter().map(|jar| jar.file_name()).collect();
        let key = blake3::hash(format!("{jdk:?} {images:?} {names:?}").as_bytes());
        let name = format!("guarded-jdk-{}", &key.to_hex()[..16]);
        let patched_classes = classpath[0].with_file_name(name);
        if !is_whole(&patched_classes) {
            let mut bytes = patch(jdk, &classpath)?;
            bytes.extend(blake3::hash(&bytes).as_bytes());
            jars::write_whole(&patched_classes, &bytes)?;
        }
        Ok(Self {
            patched_classes,
            allowances: allowances.clone(),
        })
    }

    pub fn allowances(&self) -> &Allowances {
        &self.allowances
    }

    /// The JVM options of one runner, and the file of its notes. The guard's own files lie in
    /// `scratch`, where it lets no test write.
    pub(super) fn arm(
        &self,
        module: &Module,
        view: &View,
        scratch: &Path,
        temp_dir: &Path,
    ) -> Result<(Vec<OsString>, NoteFile)> {
        let [agent, policy, notes] = ["guard.jar", "policy", "notes"].map(|it| scratch.join(it));
        // The option could not name a jar in a project whose path has an equals sign.
        fs::write(&agent, jars::AGENT)?;
        File::create(&notes)?;

        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut settings = vec![
            ("notes", text(&notes)),
            ("patched", text(&self.patched_classes)),
            ("working", text(&view.path(&module.tests.working_dir))),
            ("module", text(&module.dir)),
            ("temp", text(temp_dir)),
        ];
        for (real, seen) in view.folders() {
            settings.push(("view", format!("{}\0{}", text(seen), text(real))));
        }
        for classes in module.test_classes.iter().chain(&module.classes) {
            settings.push(("classes", text(&view.path(classes))));
            let candidates = BUILD_FOLDERS.map(|name| module.dir.join(name));
            let around = candidates.iter().filter(|it| classes.starts_with(it));
            settings.extend(around.map(|it| ("build", text(&view.path(it)))));
        }
        settings.extend(self.allowances.iter().map(|allowance| match allowance {
            Allowance::Write(path) => ("write", text(path)),
            Allowance::Exec => ("exec", String::new()),
            Allowance::Host { name, port } => ("host", format!("{name}\0{}", port.unwrap_or(0))),
            Allowance::Socket(path) => ("socket", text(path)),
        }));
        settings.extend(Allowance::for_containers().map(|it| ("for-containers", it.to_string())));
        if self.allowances.include_containers() {
            settings.push(("containers", String::new()));
        }
        pack::write(&policy, &settings)?;

        // `-javaagent` means this, and also names a module, which costs a newer JVM the use of its
        // archived module graph.
        let mut load = option("-agentlib:instrument=", &agent);
        load.push(option("=", &policy));
        let options = [load].into_iter().chain(THROUGH_THE_JDK.map(Into::into));
        Ok((options.collect(), NoteFile::new(File::open(notes)?)))
    }
}

/// The file ends in a hash of the rest, since a JVM would trust whatever it holds.
fn is_whole(file: &Path) -> bool {
    let bytes = fs::read(file).unwrap_or_default();
    (bytes.split_last_chunk()).is_some_and(|(rest, hash)| blake3::hash(rest).as_bytes() == hash)
}

fn patch(jdk: &Jdk, classpath: &[PathBuf]) -> Result<Vec<u8>> {
    let mut java = worker::java(jdk);
    // Options from the environment can make a JVM print, and the pack comes on standard output.
    environment::drop_credentials(&mut java, &std::env::temp_dir());
    environment::allow_accented_paths(&mut java, classpath);
    java.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"])
        .args(["-XX:-UsePerfData", "-XX:+DisplayVMOutputToStderr", "-cp"])
        .arg(std::env::join_paths(classpath)?)
        .args(["caseharden.patcher.Main", &jdk.release.to_string()])
        .stdin(Stdio::null());
    let output = (java.output()).map_err(|error| worker::cannot_start(jdk, &error))?;
    if !output.status.success() {
        return Err(Failure::project(
            format!(
                "Java {} in {} cannot be guarded, so no test was run on it: {:.1000}",
                jdk.version,
                jdk.home.display(),
                String::from_utf8_lossy(&output.stderr).trim()
            ),
            "Name an OpenJDK from 8 to 25 with --java-home.",
        ));
    }
    Ok(output.stdout)
}
