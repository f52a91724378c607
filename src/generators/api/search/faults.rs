//! Notices server errors and breaches of the description, and shortens the way to each.

use anyhow::Result;

use super::Search;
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
        if let Some(fault) = self
            .archive
            .fault(operation, reply)
            .filter(|it| self.archive.wants(it))
        {
            let archive = &self.archive;
            let holds = &|it: &Reply| {
                archive
                    .fault(operation, it)
                    .is_some_and(|it| it.may_be(&fault))
            };
            let mut minimiser = Minimiser {
                walker: &mut self.walker,
                breeder: &self.breeder,
                holds,
                strips: true,
            };
            let smallest = minimiser.smallest(&run.requests)?;
            let again = smallest
                .as_ref()
                .and_then(|it| self.archive.fault(operation, it.last().1));
            let best_known = again.filter(|it| it.crash > fault.crash).unwrap_or(fault);
            self.archive.suspects.insert(best_known, smallest);
        }
        Ok(())
    }
}
