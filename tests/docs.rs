//! The manual's links lead somewhere, and all that bears a version bears the binary's.

use std::fs;
use std::path::Path;

use crate::support::{caseharden, repository, run};

fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let headings = text.lines().filter(|it| it.starts_with('#'));
    let anchor = |heading: &str| {
        let words = heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let pages = fs::read_dir(repository().join("docs"))
        .unwrap()
        .map(|it| it.unwrap().path());
    let pages = pages.filter(|it| it.extension().is_some_and(|it| it == "md"));
    let (readme, mut broken) = (repository().join("README.md"), Vec::new());
    for page in pages.chain([readme.clone()]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text
            .split("](")
            .skip(1)
            .filter_map(|it| Some(it.split_once(')')?.0));
        for link in links.filter(|it| !it.contains("://") && !it.contains(' ')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            if !target.exists()
                || !(anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor))
            {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
        let name = format!("docs/{})", page.file_name().unwrap().display());
        assert!(
            page == readme || fs::read_to_string(&readme).unwrap().contains(&name),
            "the README lacks ({name}"
        );
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_plugins_and_the_recipes_have_the_binarys_version() {
    for (file, text) in [
        (
            "plugins/maven/pom.xml",
            "plugin</artifactId>\n  <version>VERSION<",
        ),
        ("plugins/gradle/build.gradle", "version = 'VERSION'"),
        ("recipes/github/workflow.yml", "caseharden@vVERSION"),
        ("docs/plugins.md", "<version>VERSION<"),
    ] {
        let text = text.replace("VERSION", env!("CARGO_PKG_VERSION"));
        assert!(
            fs::read_to_string(repository().join(file))
                .unwrap()
                .replace('\r', "")
                .contains(&text),
            "{file}"
        );
    }
}

#[test]
fn bash_completes_commands_and_their_flags() {
    let script = run(caseharden(repository()).args(["completions", "bash"]))
        .succeeds()
        .stdout;
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, script).unwrap();
    let completed = |line: &str| {
        let ask = r#". "$0"; COMP_WORDS=(caseharden $1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _caseharden caseharden "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
        run(std::process::Command::new("bash")
            .args(["-c", ask])
            .arg(file.path())
            .arg(line))
        .succeeds()
        .stdout
    };
    assert_eq!(
        ["mer", "mutate --sha", "report --format sa"].map(completed),
        ["merge-shards\n", "--shard\n", "sarif\n"]
    );
}
