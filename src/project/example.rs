//! The small Maven project that `--example` works on, embedded in the binary.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

macro_rules! embedded {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_str!(concat!("../../example/", $path)))),*]
    };
}

const FILES: [(&str, &str); 5] = embedded![
    "pom.xml",
    "src/main/java/shop/Account.java",
    "src/main/java/shop/Shipping.java",
    "src/test/java/shop/AccountTest.java",
    "src/test/java/shop/ShippingTest.java",
];

/// Writes those of the example's files that are not yet in `into`, so that edits to it are kept.
pub fn unpack_example(into: &Path) -> Result<()> {
    for (name, text) in FILES {
        let path = into.join(name);
        if !path.exists() {
            fs::create_dir_all(path.parent().unwrap_or(into))
                .and_then(|()| fs::write(&path, text))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::files::tests::tree;
    use crate::project::files::{files_below, slashed};

    #[test]
    fn every_source_of_the_example_is_embedded() {
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("example");
        let (_guard, unpacked) = tree(&[]);
        unpack_example(&unpacked).unwrap();
        let sources = |dir: &Path| -> Vec<_> {
            let files = files_below(&dir.join("src"));
            files.map(|file| slashed(dir, &file)).collect()
        };
        assert_eq!(sources(&unpacked), sources(&example));
    }

    #[test]
    fn unpacking_again_keeps_an_edited_file() {
        let (_guard, dir) = tree(&[("pom.xml", "edited")]);
        unpack_example(&dir).unwrap();
        assert_eq!(fs::read_to_string(dir.join("pom.xml")).unwrap(), "edited");
    }
}
