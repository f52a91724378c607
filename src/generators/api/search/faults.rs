//! Notices server errors and breaches of the description, and shortens the way to each.

use anyhow::Result;

use super::Search;
use crate::generators::api::archive::{Fault, Target};
use crate::generators::api::minimise::Minimiser;
use crate::generators::api::scenario::{Reply, Request, Run};
use crate::generators::api::twists;
use crate::stop::Stop;

impl Search<'_> {
    /// Only a server error is of interest here. It comes last, so that it hides none of an operation's own.
    pub fn try_odd_media_types(&mut self, stop: &Stop) -> Result<()> {
        for operation in 0..self.service.described().len() {
            let usual = self.breeder.after(operation, &Run::default());
            for request in twists::with_odd_media_types(&usual) {
                if self.fatal.contains(&operation) || stop.reason().is_some() {
                    break;
                }
                let tried = self.look_for_a_server_error(request);
                if !self.goes_on_after(tried)? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn look_for_a_server_error(&mut self, request: Request) -> Result<()> {
        let run = self.walker.replay(&[request])?;
        match run.last().1.status {
            500.. => self.notice_a_fault(&run),
            _ => Ok(()),
        }
    }

    pub(super) fn notice_a_fault(&mut self, run: &Run) -> Result<()> {
        let (request, reply) = run.last();
        let (operation, status) = (request.operation, reply.status);
        self.statuses[operation].extend(Some(status).filter(|it| *it > 0));
        // A row of ours may be one that the application would never have written.
        if (run.requests.iter()).any(|it| self.service.table_of(it.operation).is_some()) {
            return Ok(());
        }
        let Some(fault) = self.archive.fault(operation, reply) else {
            return Ok(());
        };
        self.archive.note_a_way_to_a_fault(run);
        if self.archive.wants(&fault) {
            let smallest = self.shortest_way(run, &fault, None)?;
            let again =
                (smallest.as_ref()).and_then(|it| self.archive.fault(operation, it.last().1));
            let best_known = again.filter(|it| it.crash > fault.crash).unwrap_or(fault);
            self.archive.suspects.insert(best_known, smallest);
        }
        Ok(())
    }

    /// A service that logs no exception gives the same reply for any cause. So a fault is one more
    /// suspect if it runs code that nothing else does. `places` names each target's.
    pub fn tell_faults_apart(&mut self, places: &[String], stop: &Stop) -> Result<()> {
        while let Some((target, run)) =
            (self.archive.take_a_way_to_a_fault()).filter(|_| stop.reason().is_none())
        {
            let fault = self.archive.fault(run.last().0.operation, run.last().1);
            let is_safe = run
                .requests
                .iter()
                .all(|it| !self.fatal.contains(&it.operation));
            let Some(fault) = fault.filter(|_| is_safe) else {
                continue;
            };
            let tried = self.shortest_way(&run, &fault, Some(target)).map(|way| {
                let by_way_of = places.get(target as usize).cloned();
                (self.archive.suspects)
                    .extend(way.map(|it| (Fault { by_way_of, ..fault }, Some(it))));
            });
            if !self.goes_on_after(tried)? {
                break;
            }
        }
        Ok(())
    }

    fn shortest_way(
        &mut self,
        run: &Run,
        fault: &Fault,
        through: Option<u32>,
    ) -> Result<Option<Run>> {
        let (archive, operation) = (&self.archive, fault.operation);
        let holds = &|it: &Reply| {
            archive
                .fault(operation, it)
                .is_some_and(|it| it.may_be(fault))
                && through.is_none_or(|target| {
                    archive
                        .targets(operation, it)
                        .contains(&Target::Code(target))
                })
        };
        let mut minimiser = Minimiser {
            walker: &mut self.walker,
            breeder: &self.breeder,
            holds,
            strips: true,
        };
        minimiser.smallest(&run.requests)
    }
}
