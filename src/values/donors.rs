//! The objects that the suite's own tests set up, to be passed wherever their type is wanted.

use std::collections::{BTreeMap, BTreeSet};

use crate::sketch::{Host, Op, Sketch, Type};

const HEAVIEST: usize = 40;
const MOST_PER_TYPE_AND_HOST: usize = 8;

#[derive(Default)]
pub struct Donors {
    /// By the type of the object, which is a sketch's last step but for the calls that fill it.
    by_type: BTreeMap<Type, Vec<Donor>>,
    digests: BTreeSet<u64>,
}

pub struct Donor {
    pub sketch: Sketch,
    /// The step that holds the object.
    pub value: usize,
    is_portable: bool,
}

impl Donors {
    /// Takes the objects that lead up to a sketch's last call.
    pub fn add(&mut self, sketch: &Sketch) {
        let effects = sketch.effects();
        for (at, step) in sketch.steps[..sketch.last()].iter().enumerate() {
            let is_made = step.is_call() || matches!(step.op, Op::Read { .. });
            if !is_made || step.literal().is_some() || step.ty.is_void() || step.ty.has_literals() {
                continue;
            }
            let fills = |it: &&usize| sketch.steps[**it].receiver() == Some(at);
            let filling: Vec<usize> = effects.iter().filter(fills).copied().collect();
            let part = sketch.keeping(filling.iter().copied().chain([at]));
            let value = match filling.is_empty() {
                true => Some(part.last()),
                false => part.last_step().receiver(),
            };
            let is_plain = |it: &crate::sketch::Step| {
                it.closing_throws.is_none()
                    && !it.is_mocking()
                    && !it.guarded
                    && it.places().next().is_none()
            };
            if let Some(value) = value
                && part.weight() <= HEAVIEST
                && part.steps.iter().all(is_plain)
                && self.digests.insert(part.digest())
            {
                self.keep(step.ty.clone(), part, value);
            }
        }
    }

    fn keep(&mut self, ty: Type, sketch: Sketch, value: usize) {
        let alike = self.by_type.entry(ty).or_default();
        let place = alike.partition_point(|it| it.sketch.weight() <= sketch.weight());
        let host = sketch.host.runs_in.clone();
        let is_portable = sketch.is_portable();
        let donor = Donor {
            sketch,
            value,
            is_portable,
        };
        alike.insert(place, donor);
        let mut of_host = 0;
        alike.retain(|it| {
            let is_rival = it.sketch.host.runs_in == host;
            of_host += usize::from(is_rival);
            !is_rival || of_host <= MOST_PER_TYPE_AND_HOST
        });
    }

    /// Those that a test of this host could hold, of any type that is `wanted`.
    pub fn for_host(&self, host: &Host, wanted: impl Fn(&Type) -> bool) -> Vec<&Donor> {
        let is_usable = |donor: &&Donor| {
            let own = &donor.sketch.host;
            own.declaring.class == host.declaring.class
                || (donor.is_portable && own.package() == host.package())
        };
        let fitting = self.by_type.iter().filter(|(ty, _)| wanted(ty));
        fitting.flat_map(|(_, it)| it).filter(is_usable).collect()
    }
}
