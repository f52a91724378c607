//! What `--allow` lets a runner do beyond its confinement.

use std::collections::BTreeSet;
use std::fmt;
use std::net::Ipv6Addr;
use std::path::{Path, PathBuf};

use crate::project::Module;

const FORMS: &str = "give write:PATH, exec, net:HOST or net:HOST:PORT";
/// The longest name that DNS has room for.
const LONGEST_HOST: usize = 253;
/// It stands for containers, wherever this machine's engine listens.
const DOCKER_SOCKET: &str = "/var/run/docker.sock";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Allowance {
    /// An absolute path, with all that is below it.
    Write(PathBuf),
    Exec,
    /// A name in lower case or an address, which is in brackets if it has colons.
    Host {
        name: String,
        port: Option<u16>,
    },
    /// A Unix-domain socket.
    Socket(PathBuf),
}

#[derive(Clone, Debug, Default)]
pub struct Allowances(BTreeSet<Allowance>);

impl Allowance {
    /// A relative path starts at `folder`, and is refused without one.
    pub fn parse(text: &str, folder: Option<&Path>) -> Result<Self, &'static str> {
        if text.contains('\0') {
            return Err(FORMS);
        }
        match text.split_once(':') {
            None if text == "exec" => Ok(Self::Exec),
            Some(("write", path)) if !path.is_empty() => absolute(path, folder).map(Self::Write),
            Some(("net", path)) if Path::new(path).has_root() => {
                absolute(path, None).map(Self::Socket)
            }
            Some(("net", server)) => host(server),
            _ => Err(FORMS),
        }
    }

    /// Testcontainers starts programs, talks to the engine, and then to ports that the engine chose.
    pub fn for_containers() -> [Self; 3] {
        let engine = Self::Socket(DOCKER_SOCKET.into());
        [Self::Exec, Self::for_local_servers(), engine]
    }

    pub fn for_local_servers() -> Self {
        Self::Host {
            name: "localhost".to_owned(),
            port: None,
        }
    }
}

/// No shell expands a tilde that follows a colon, and none reads a configuration file.
fn absolute(text: &str, folder: Option<&Path>) -> Result<PathBuf, &'static str> {
    let path = Path::new(text);
    let path = match (path.strip_prefix("~"), folder) {
        (Ok(rest), _) => (std::env::home_dir().ok_or("there is no home folder for ~")?).join(rest),
        _ if path.has_root() => path.to_owned(),
        (_, Some(folder)) => folder.join(path),
        (_, None) => return Err("give an absolute path, or one that starts with ~/"),
    };
    Ok(path.components().collect())
}

fn host(server: &str) -> Result<Allowance, &'static str> {
    let (name, port) = match server.rsplit_once(':') {
        Some((name, port)) if !server.ends_with(']') => (name, Some(port)),
        _ => (server, None),
    };
    let in_brackets = name.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-._".contains(it);
    let is_host = match in_brackets {
        Some(address) => address.parse::<Ipv6Addr>().is_ok(),
        None => (1..=LONGEST_HOST).contains(&name.len()) && name.chars().all(is_plain),
    };
    if !is_host {
        return Err("give one host by name or address, such as net:localhost:5432 or net:[::1]");
    }
    let number = |port: &str| port.parse().ok().filter(|it| *it > 0);
    Ok(Allowance::Host {
        name: name.to_ascii_lowercase(),
        port: (port.map(|it| number(it).ok_or("give a port from 1 to 65535"))).transpose()?,
    })
}

/// As `--allow` takes it.
impl fmt::Display for Allowance {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Write(path) => write!(out, "write:{}", path.display()),
            Self::Exec => write!(out, "exec"),
            Self::Host { name, port } => {
                write!(out, "net:{name}")?;
                port.map_or(Ok(()), |port| write!(out, ":{port}"))
            }
            Self::Socket(path) => write!(out, "net:{}", path.display()),
        }
    }
}

impl FromIterator<Allowance> for Allowances {
    fn from_iter<I: IntoIterator<Item = Allowance>>(allowances: I) -> Self {
        Self(allowances.into_iter().collect())
    }
}

impl Allowances {
    pub fn iter(&self) -> impl Iterator<Item = &Allowance> {
        self.0.iter()
    }

    /// In an order that does not depend on how they were given.
    pub fn texts(&self) -> Vec<String> {
        self.iter().map(Allowance::to_string).collect()
    }

    pub fn include_a_server(&self) -> bool {
        (self.iter()).any(|it| matches!(it, Allowance::Host { .. } | Allowance::Socket(_)))
    }

    pub fn include_containers(&self) -> bool {
        (Allowance::for_containers().iter()).all(|it| self.0.contains(it))
    }

    /// Integration tests are taken to need a server, and so join the suite once one is allowed.
    /// Those in a class folder of their own cannot: their classpath is not known.
    pub fn admit_tests_run_elsewhere(&self, module: &mut Module) {
        if self.include_a_server() {
            let (tests, folders) = (&mut module.tests, &module.test_classes);
            let admitted = (tests.run_elsewhere).extract_if(.., |it| folders.contains(&it.folder));
            tests.classes.extend(admitted.map(|it| it.class));
            tests.classes.sort();
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> Result<String, &'static str> {
        Allowance::parse(text, Some(Path::new("/shop"))).map(|it| it.to_string())
    }

    #[test]
    fn each_form_is_read() {
        for (given, meant) in [
            ("exec", "exec"),
            ("write:out/./a b/", "write:/shop/out/a b"),
            ("write:/data:1", "write:/data:1"),
            ("net:DB.Example", "net:db.example"),
            ("net:127.0.0.1:5432", "net:127.0.0.1:5432"),
            ("net:[::1]", "net:[::1]"),
            ("net:[::1]:80", "net:[::1]:80"),
            ("net:/run/db.sock", "net:/run/db.sock"),
        ] {
            assert_eq!(read(given).as_deref(), Ok(meant));
        }
        let home = std::env::home_dir().unwrap().join(".cache");
        assert_eq!(
            read("write:~/.cache"),
            Ok(format!("write:{}", home.display()))
        );
    }

    #[test]
    fn what_could_mean_more_than_was_meant_is_refused() {
        let texts = "write write: net net: net:* net::80 net:db: net:db:0 net:db:65536 net:::1 \
                     net:http://db net:[db] exec:ls all";
        for text in texts.split(' ') {
            assert!(read(text).is_err(), "{text}");
        }
        assert!(Allowance::parse("write:out", None).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn what_is_printed_is_read_back(text in r"(write|net):[a-cA0-9:./é \[\]]{0,8}") {
            if let Ok(printed) = read(&text) {
                prop_assert_eq!(read(&printed), Ok(printed));
            }
        }
    }
}
