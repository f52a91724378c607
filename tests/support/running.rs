//! A command that is still running, to be watched and disturbed.

use std::fs;
use std::path::Path;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::Run;

/// It is killed if it is dropped before it has ended.
pub struct Running {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        command.stdout(stdout.reopen().unwrap());
        command.stderr(stderr.reopen().unwrap());
        Self {
            child: command.spawn().unwrap(),
            stdout,
            stderr,
        }
    }

    /// Waits for something that has to happen before the command ends.
    #[track_caller]
    pub fn until(mut self, condition: impl Fn(&Self) -> bool) -> Self {
        comes_true(|| condition(&self) || self.has_ended());
        assert!(condition(&self), "it never came to that: {}", self.so_far());
        self
    }

    #[track_caller]
    pub fn until_it_says(self, text: &str) -> Self {
        self.until(|it| it.so_far().stderr.contains(text))
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Its child processes whose command line holds `text`.
    pub fn children(&self, text: &str) -> Vec<u32> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.child.id()));
        let lists = (threads.into_iter().flatten().flatten())
            .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
        let ids: String = lists.collect();
        let ids = ids.split_whitespace().map(|id| id.parse().unwrap());
        ids.filter(|id| command_line(*id).contains(text)).collect()
    }

    /// Those of [`Self::children`]. Returns how many there were.
    pub fn kill_children(&self, text: &str) -> usize {
        let children = self.children(text);
        children.iter().for_each(|id| send(*id, libc::SIGKILL));
        children.len()
    }

    /// Sends the signal, unless the command has ended, and waits for its end.
    pub fn end_with(mut self, signal: libc::c_int) -> Run {
        if !self.has_ended() {
            send(self.child.id(), signal);
        }
        self.finish()
    }

    pub fn finish(mut self) -> Run {
        Run {
            status: self.child.wait().unwrap().code(),
            ..self.so_far()
        }
    }

    pub fn so_far(&self) -> Run {
        let read = |file: &NamedTempFile| String::from_utf8_lossy(&fs::read(file).unwrap()).into();
        Run {
            status: None,
            stdout: read(&self.stdout),
            stderr: read(&self.stderr),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn send(process: u32, signal: libc::c_int) {
    // SAFETY: kill takes no pointers.
    unsafe { libc::kill(process.try_into().unwrap(), signal) };
}

/// Empty for a process that has ended.
fn command_line(process: u32) -> String {
    let words = fs::read(format!("/proc/{process}/cmdline")).unwrap_or_default();
    String::from_utf8_lossy(&words).replace('\0', " ")
}

/// The command lines of all processes that work in a folder or name it.
pub fn processes_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir("/proc").unwrap().flatten();
    let inside = entries.filter_map(|entry| {
        let line = command_line(entry.file_name().to_str()?.parse().ok()?);
        let works_there = fs::read_link(entry.path().join("cwd"))
            .ok()?
            .starts_with(folder);
        (works_there || line.contains(folder.to_str()?)).then_some(line)
    });
    inside.collect()
}

/// The limit only keeps a failing test from hanging.
pub fn comes_true(mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(180);
    while Instant::now() < deadline {
        if condition() {
            return true;
        }
        sleep(Duration::from_millis(10));
    }
    false
}
