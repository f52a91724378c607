//! Says what is enforced on runners, and what is not.

use super::Allowances;
use crate::platform::Protection;

#[derive(Clone, Copy)]
pub struct Confinement<'a> {
    protection: Protection,
    allowances: &'a Allowances,
}

impl<'a> Confinement<'a> {
    /// `offered` is what this machine can do.
    pub fn new(offered: Protection, allowances: &'a Allowances) -> Self {
        let protection = Protection {
            // No server outside can be reached from a namespace.
            network_isolated: offered.network_isolated && !allowances.include_a_server(),
            ..offered
        };
        Self {
            protection,
            allowances,
        }
    }

    pub(super) fn protection(self) -> Protection {
        self.protection
    }

    /// By the names that `report.json` has for them.
    pub fn means(self) -> Vec<String> {
        let kernel = self.protection;
        let means = [
            ("guard", true),
            ("overlay", kernel.overlay),
            ("copy", !kernel.overlay),
            ("landlock", kernel.writes_restricted),
            ("network-namespace", kernel.network_isolated),
        ];
        let in_force = means.into_iter().filter(|(_, is_on)| *is_on);
        in_force.map(|(name, _)| name.to_owned()).collect()
    }

    /// A clause for each.
    pub fn describe(self) -> Vec<String> {
        let view = match self.protection.overlay {
            true => "tests see the project through a throwaway overlay",
            false => "tests run in a throwaway copy of their working folder",
        };
        let guard =
            "the guard refuses other writes, programs, and servers that the tests did not start";
        let writes = match self.protection.writes_restricted {
            true => "Landlock refuses such writes to native code too",
            false => "native code is not kept from writing: there is no Landlock",
        };
        let network = match self.protection.network_isolated {
            true => "a network namespace keeps native code from other servers too",
            false => "native code is not kept from the network: there is no network namespace",
        };
        let environment = "the environment holds only basic variables and the build's own";
        let reading = "reading files is not restricted";
        let clauses = [view, guard, writes, network, environment, reading].map(String::from);
        let allowed = self.allowances.texts().join(", ");
        let allowed = (!allowed.is_empty()).then(|| format!("--allow admits {allowed}"));
        clauses.into_iter().chain(allowed).collect()
    }
}
