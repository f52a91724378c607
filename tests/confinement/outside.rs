//! A folder and loopback servers that stand for the user's own, and show whether anything reached them.

use std::collections::BTreeMap;
use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Fixture, caseharden};

/// An archive with nothing in it.
const EMPTY_ZIP: &[u8] = b"PK\x05\x06\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

pub struct Outside {
    pub folder: PathBuf,
    tcp: TcpListener,
    udp: UdpSocket,
    unix: UnixListener,
    _temp: TempDir,
}

impl Outside {
    pub fn new() -> Self {
        let temp = tempfile::tempdir().unwrap();
        let folder = dunce::canonicalize(temp.path()).unwrap().join("outside");
        fs::create_dir_all(folder.join("inner")).unwrap();
        fs::write(folder.join("kept.txt"), "kept").unwrap();
        fs::write(folder.join("kept.zip"), EMPTY_ZIP).unwrap();
        fs::write(folder.join("hosts"), "127.0.0.1 localhost db.test\n").unwrap();
        let outside = Self {
            tcp: TcpListener::bind("127.0.0.1:0").unwrap(),
            udp: UdpSocket::bind("127.0.0.1:0").unwrap(),
            unix: UnixListener::bind(folder.join("db.sock")).unwrap(),
            folder,
            _temp: temp,
        };
        outside.tcp.set_nonblocking(true).unwrap();
        outside.udp.set_nonblocking(true).unwrap();
        outside.unix.set_nonblocking(true).unwrap();
        outside
    }

    /// A run whose fixture is told of these and of nothing else. `kernel` is `CASEHARDEN_KERNEL`.
    pub fn command(&self, fixture: &Fixture, command: &str, kernel: &str) -> Command {
        let hosts = self.folder.join("hosts");
        let mut run = caseharden(fixture.root());
        run.arg(command)
            .arg(format!("-Doutside={}", self.folder.display()))
            .arg(format!("-Dtcp={}", self.tcp_port()))
            .arg(format!("-Dudp={}", self.udp_port()))
            .arg(format!(
                "--jvm-arg=-Djdk.net.hosts.file={}",
                hosts.display()
            ))
            .env("CASEHARDEN_KERNEL", kernel);
        run
    }

    pub fn tcp_port(&self) -> u16 {
        self.tcp.local_addr().unwrap().port()
    }

    pub fn udp_port(&self) -> u16 {
        self.udp.local_addr().unwrap().port()
    }

    pub fn servers_reached(&self) -> Vec<&'static str> {
        let servers = [
            ("tcp", self.tcp.accept().is_ok()),
            ("udp", self.udp.recv(&mut [0]).is_ok()),
            ("unix", self.unix.accept().is_ok()),
        ];
        (servers.into_iter().filter(|it| it.1).map(|it| it.0)).collect()
    }
}

/// Every entry but those of `.caseharden/`, with its content, its rights and when either last changed.
pub fn state_of(folder: &Path) -> BTreeMap<PathBuf, String> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != ".caseharden");
    let describe = |entry: walkdir::DirEntry| {
        let data = entry.metadata().unwrap();
        let content = data
            .is_file()
            .then(|| blake3::hash(&fs::read(entry.path()).unwrap()));
        let changed = (data.ctime(), data.ctime_nsec());
        (
            entry.into_path(),
            format!("{content:?} {:o} {changed:?}", data.mode()),
        )
    };
    entries.map(Result::unwrap).map(describe).collect()
}
