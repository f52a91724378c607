//! A real llama.cpp server with a small model, on a free port of this machine.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

pub struct Llama {
    pub url: String,
    server: Child,
    log: NamedTempFile,
}

impl Llama {
    /// Returns once the model is loaded.
    pub fn start(context_tokens: u32, key: &str) -> Self {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/llama");
        let found = Command::new("sh").arg(script).output().unwrap();
        let complaint = String::from_utf8_lossy(&found.stderr);
        assert!(
            found.status.success(),
            "cannot test without llama.cpp: {complaint}"
        );
        let folder = Path::new(str::from_utf8(&found.stdout).unwrap().trim());

        let free = TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr());
        let port = free.unwrap().port().to_string();
        let log = NamedTempFile::new().unwrap();
        let server = Command::new(folder.join("bin/llama-server"))
            .arg("--model")
            .arg(folder.join("model.gguf"))
            .args(["--host", "127.0.0.1", "--port", &port, "--api-key", key])
            .args(["--ctx-size", &context_tokens.to_string()])
            .args(["--parallel", "1", "--threads", "1"])
            .stdout(Stdio::null())
            .stderr(log.reopen().unwrap())
            .spawn();
        let mut llama = Self {
            url: format!("http://127.0.0.1:{port}"),
            server: server.expect("cannot start llama-server"),
            log,
        };
        let client = ureq::Agent::config_builder()
            .proxy(None)
            .build()
            .new_agent();
        let start = Instant::now();
        while client.get(format!("{}/health", llama.url)).call().is_err() {
            let is_running = llama.server.try_wait().unwrap().is_none();
            assert!(
                is_running && start.elapsed() < Duration::from_secs(120),
                "llama-server did not come up: {}",
                String::from_utf8_lossy(&fs::read(&llama.log).unwrap())
            );
            thread::sleep(Duration::from_millis(100));
        }
        llama
    }
}

impl Drop for Llama {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
