//! An operation's first requests, and the rows of tables that no request fills.

use anyhow::Result;

use super::{Search, Task};
use crate::generators::api::archive::Parent;
use crate::generators::api::scenario::Run;

const FIRST_TRIES: usize = 8;

impl Search<'_> {
    pub(super) fn begin(&mut self, operation: usize) -> Result<()> {
        let mut before = Run::default();
        for parent in self
            .service
            .table_of(operation)
            .iter()
            .flat_map(|it| it.parents())
        {
            let makes_one = |it: &&Parent| {
                self.service
                    .table_of(it.run.last().0.operation)
                    .is_some_and(|it| it.name == parent)
            };
            let made = self
                .archive
                .findings
                .iter()
                .find(makes_one)
                .map_or(&[][..], |it| &it.run.requests);
            let new = made
                .iter()
                .filter(|it| !before.requests.contains(it))
                .cloned();
            let requests = Vec::from_iter(before.requests.iter().cloned().chain(new));
            before = self.walker.replay(&requests)?;
        }
        for _ in 0..FIRST_TRIES {
            if self.breeder.model(operation).is_none() {
                self.follow(&before, operation)?;
            }
        }
        Ok(())
    }

    /// Has a row inserted into the next empty table that no request has filled, if there is one. They
    /// take turns, since that row may be all that a request needs to fill the others.
    pub(super) fn seed_a_table(&mut self) -> bool {
        let filled = &self.walker.application.filled_tables;
        let unfilled = Vec::from_iter(
            self.service
                .tables
                .iter()
                .filter(|it| it.is_empty() && !filled.contains(&it.name)),
        );
        let is_wanted = |operation: &usize| {
            self.service.table_of(*operation).is_some_and(|table| {
                table.is_empty()
                    && unfilled
                        .iter()
                        .any(|it| it.name == table.name || it.parents().any(|it| it == table.name))
            })
        };
        let mut wanted = (0..self.service.operations.len()).filter(is_wanted);
        let next = wanted.find(|it| !self.seeded.contains(it));
        self.seeded.extend(next);
        self.tasks[0].extend(next.map(Task::Begin));
        next.is_some()
    }
}
