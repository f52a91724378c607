//! Builds the page into the `page.js` and `page.css` that the binary embeds.
//!
//! npm works on a copy, since a build script may write only under OUT_DIR. Each of its two steps
//! runs only when its own inputs have changed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::{Result, files_below, run, when_changed};

const WEB: &str = "web";
const MANIFESTS: [&str; 3] = ["package.json", "package-lock.json", ".npmrc"];
const SOURCES: [&str; 3] = ["src", "tsconfig.json", "vite.config.js"];
const OUTPUTS: [&str; 2] = ["page.js", "page.css"];
/// Names a folder that holds the outputs already, for a build without npm.
const READY: &str = "CASEHARDEN_PAGE";

pub fn build(out: &Path) -> Result<()> {
    println!("cargo::rerun-if-env-changed={READY}");
    let ready = env::var_os(READY).filter(|it| !it.is_empty());
    let folder = match &ready {
        Some(folder) => PathBuf::from(folder),
        None => bundle(&out.join(WEB))?,
    };
    for name in OUTPUTS {
        let file = folder.join(name);
        if ready.is_some() {
            println!("cargo::rerun-if-changed={}", file.display());
        }
        let bytes = fs::read(&file).map_err(|error| {
            format!(
                "Cannot read {}: {error}.\n\
                 If {READY} is set, it must name the folder that `npm run build` makes in `{WEB}`.",
                file.display()
            )
        })?;
        fs::write(out.join(name), bytes)?;
    }
    Ok(())
}

/// Returns the folder that holds the outputs.
fn bundle(copy: &Path) -> Result<PathBuf> {
    let (manifests, sources) = (inputs(&MANIFESTS)?, inputs(&SOURCES)?);
    when_changed(&copy.join("node_modules/.inputs"), &manifests, (), || {
        copy_to(copy, &manifests)?;
        let quickly = ["--prefer-offline", "--no-audit", "--no-fund"];
        npm(copy, &[&["ci", "--omit=dev"], &quickly[..]].concat())
    })?;
    let all = [&manifests[..], &sources[..]].concat();
    when_changed(&copy.join("dist/.inputs"), &all, (), || {
        if copy.join("src").exists() {
            fs::remove_dir_all(copy.join("src"))?;
        }
        copy_to(copy, &sources)?;
        npm(copy, &["run", "build"])
    })?;
    Ok(copy.join("dist"))
}

/// Has cargo watch each of them. Watching all of `web` would take in `node_modules`.
fn inputs(names: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for name in names {
        println!("cargo::rerun-if-changed={WEB}/{name}");
        files.extend(files_below(&Path::new(WEB).join(name))?);
    }
    Ok(files)
}

fn copy_to(copy: &Path, files: &[PathBuf]) -> Result<()> {
    for file in files {
        let target = copy.join(file.strip_prefix(WEB)?);
        fs::create_dir_all(target.parent().unwrap_or(copy))?;
        fs::write(target, fs::read(file)?)?;
    }
    Ok(())
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    // Any other value would bundle React's slow development build.
    npm.env("NODE_ENV", "production");
    npm.current_dir(folder).args(arguments);
    run(&mut npm, "Node.js 20.19 or later, with npm").map_err(|error| {
        format!("{error}\nOr set {READY} to a folder with a ready-built page.js and page.css.")
    })?;
    Ok(())
}
