//! A network namespace for a child: a machine of its own, with this one's addresses and no way out.

use std::ffi::{c_char, c_short};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{fs, io, mem, ptr};

use super::{Namespaces, check, succeeds};

pub fn can_isolate_network() -> bool {
    let mut probe = Command::new("/");
    isolate_network(&mut probe);
    knows_its_name_offline() && succeeds(probe)
}

/// Tests ask for the local host all the time, and no name server can be reached from a namespace.
fn knows_its_name_offline() -> bool {
    let lists = |file: &str, word: &str| {
        let text = fs::read_to_string(file).unwrap_or_default();
        let settings = text.lines().filter_map(|line| line.split('#').next());
        (settings.flat_map(str::split_whitespace)).any(|it| it.eq_ignore_ascii_case(word))
    };
    let name = fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
    lists("/etc/hosts", name.trim()) || lists("/etc/nsswitch.conf", "myhostname")
}

pub fn isolate_network(command: &mut Command) {
    let mut up = request("lo");
    up.ifr_ifru.ifru_flags = libc::IFF_UP as c_short;
    let mut settings = vec![(libc::SIOCSIFFLAGS, up)];
    // A test may serve on the address that the machine's name stands for.
    for (index, address) in own_addresses().into_iter().enumerate() {
        for (kind, value) in [(libc::SIOCSIFADDR, address), (libc::SIOCSIFNETMASK, !0)] {
            let mut setting = request(&format!("lo:{index}"));
            setting.ifr_ifru.ifru_addr = socket_address(value);
            settings.push((kind, setting));
        }
    }
    let (namespaces, settings) = (Namespaces::new(), Settings(settings));
    // SAFETY: the closure makes only system calls, on data that it owns.
    unsafe {
        command.pre_exec(move || {
            namespaces.enter(libc::CLONE_NEWNET)?;
            settings.apply()
        });
    }
}

struct Settings(Vec<(libc::c_ulong, libc::ifreq)>);

// SAFETY: the union in a request can hold a pointer, and none of ours does.
unsafe impl Send for Settings {}
// SAFETY: likewise.
unsafe impl Sync for Settings {}

impl Settings {
    fn apply(&self) -> io::Result<()> {
        // SAFETY: nothing else owns the new descriptor, and each request is whole.
        unsafe {
            let socket = libc::socket(libc::AF_INET, libc::SOCK_DGRAM | libc::SOCK_CLOEXEC, 0);
            check(socket)?;
            let socket = OwnedFd::from_raw_fd(socket);
            for (kind, setting) in &self.0 {
                check(libc::ioctl(socket.as_raw_fd(), *kind as _, setting))?;
            }
        }
        Ok(())
    }
}

fn request(interface: &str) -> libc::ifreq {
    // SAFETY: all zeroes are a valid request.
    let mut request: libc::ifreq = unsafe { mem::zeroed() };
    for (place, byte) in request.ifr_name.iter_mut().zip(interface.bytes()) {
        *place = byte as c_char;
    }
    request
}

fn socket_address(s_addr: libc::in_addr_t) -> libc::sockaddr {
    let address = libc::sockaddr_in {
        sin_family: libc::AF_INET as libc::sa_family_t,
        sin_port: 0,
        sin_addr: libc::in_addr { s_addr },
        sin_zero: [0; 8],
    };
    // SAFETY: the two have one size, and the system tells them apart by their family.
    unsafe { mem::transmute(address) }
}

/// Those of IPv4 other than loopback's, in the network's byte order.
fn own_addresses() -> Vec<libc::in_addr_t> {
    let (mut addresses, mut first) = (Vec::new(), ptr::null_mut());
    // SAFETY: the list is read only between its making and its release, and by its own families.
    unsafe {
        if libc::getifaddrs(&mut first) < 0 {
            return addresses;
        }
        for entry in std::iter::successors(first.as_ref(), |it| it.ifa_next.as_ref()) {
            let family = entry.ifa_addr.as_ref().map(|it| i32::from(it.sa_family));
            if family == Some(libc::AF_INET) && entry.ifa_flags & libc::IFF_LOOPBACK as u32 == 0 {
                let address = entry.ifa_addr.cast::<libc::sockaddr_in>().read_unaligned();
                addresses.push(address.sin_addr.s_addr);
            }
        }
        libc::freeifaddrs(first);
    }
    addresses.sort_unstable();
    addresses.dedup();
    addresses
}
