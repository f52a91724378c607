//! A short stand-in for some content, which differs whenever the content does.

use std::fs::File;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest(u128);

/// Takes parts one by one. Where one ends and the next begins is part of the digest.
#[derive(Default)]
pub struct Digester(blake3::Hasher);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Digester::default().part(bytes).finish()
    }

    /// All files that cannot be read have one digest, since no test can read them either.
    pub fn of_file(path: &Path) -> Self {
        let mut digester = Digester::default();
        match File::open(path).and_then(|file| digester.0.update_reader(file).map(drop)) {
            Ok(()) => digester.finish(),
            Err(_) => Self::default(),
        }
    }

    pub fn to_hex(self) -> String {
        format!("{:032x}", self.0)
    }
}

impl FromIterator<Digest> for Digest {
    fn from_iter<I: IntoIterator<Item = Digest>>(digests: I) -> Self {
        let bytes: Vec<_> = digests.into_iter().map(|it| it.0.to_le_bytes()).collect();
        Self::of(bytes.as_flattened())
    }
}

impl Digester {
    pub fn part(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.0.update(&(bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
        self
    }

    pub fn digest(&mut self, digest: Digest) -> &mut Self {
        self.part(digest.0.to_le_bytes())
    }

    pub fn finish(&self) -> Digest {
        let mut bytes = [0; 16];
        self.0.finalize_xof().fill(&mut bytes);
        Digest(u128::from_le_bytes(bytes))
    }
}
