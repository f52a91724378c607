//! What the generators that search on sketches have in common: the test classes that host them, the
//! suite's own sketches, and the way from a finding to a candidate.

mod hosts;
mod memory;
mod new_host;
mod seeds;
mod siblings;
mod stock;
mod write;

pub use self::hosts::{HostFile, Hosts};
pub use self::memory::{Memory, Searched};
pub use self::new_host::{Conventions, Furniture, NewHost};
pub use self::seeds::{Seed, Seeds};
pub use self::stock::{Haul, Stock};
pub use self::write::{Namer, Suite};
