//! Sends scenarios, and knows which state the service is in, so that a shared start is sent once.

use anyhow::Result;

use super::application::Application;
use super::scenario::{Reply, Request, Run, Service};
use super::settings::Reset;
use super::twists::unknown_id;
use super::wire::Wire;

pub struct Walker<'a> {
    pub application: Application<'a>,
    pub service: &'a Service,
    /// What has changed the service since it was put back.
    pub position: Run,
    pub has_written: bool,
    /// The scenario that ends in the latest request, or in the one that is under way.
    pub latest: Vec<Request>,
    /// Sent with every request.
    pub extra_header: Option<(String, String)>,
}

impl<'a> Walker<'a> {
    pub fn new(application: Application<'a>, service: &'a Service) -> Self {
        Self {
            application,
            service,
            position: Run::default(),
            has_written: true,
            latest: Vec::new(),
            extra_header: None,
        }
    }

    pub fn restart(&mut self) -> Result<()> {
        (self.position, self.has_written) = (Run::default(), false);
        self.application.start()
    }

    fn put_back(&mut self) -> Result<()> {
        self.position = Run::default();
        match self.application.reset.is_quick() && std::mem::take(&mut self.has_written) {
            true => self.application.put_back(),
            false => Ok(()),
        }
    }

    /// Brings the service into the state that these requests leave it in.
    pub fn stand_after(&mut self, requests: &[Request]) -> Result<()> {
        if !requests.starts_with(&self.position.requests) {
            self.put_back()?;
        }
        for request in &requests[self.position.requests.len()..] {
            let reply = self.send(request)?;
            self.advance(request, reply);
        }
        Ok(())
    }

    /// The whole scenario that a request makes from here. One that is refused is taken to change nothing.
    pub fn step(&mut self, request: &Request) -> Result<Run> {
        let reply = self.send(request)?;
        let is_refused = (400..500).contains(&reply.status);
        self.advance(request, reply);
        let run = self.position.clone();
        if is_refused || self.service.operations[request.operation].only_reads() {
            self.position.requests.pop();
            self.position.replies.pop();
        }
        Ok(run)
    }

    /// From the state that every test starts in.
    pub fn replay(&mut self, requests: &[Request]) -> Result<Run> {
        self.put_back()?;
        self.stand_after(requests)?;
        Ok(self.position.clone())
    }

    fn advance(&mut self, request: &Request, reply: Reply) {
        self.position.requests.push(request.clone());
        self.position.replies.push(reply);
    }

    fn send(&mut self, request: &Request) -> Result<Reply> {
        let (service, replies) = (self.service, &self.position.replies);
        let operation = &service.operations[request.operation];
        let given = |link: &super::scenario::Link| replies.get(link.step)?.value_at(&link.source);
        if request.links.iter().any(|it| given(it).is_none())
            || self.may_harm_what_was_there(request)
        {
            return Ok(Reply::default());
        }
        let inputs = request.linked(|_, link| given(link));
        self.latest = [&self.position.requests[..], std::slice::from_ref(request)].concat();
        self.has_written |= !operation.only_reads();
        if let Some(table) = service.table_of(request.operation) {
            let is_taken = self.application.insert(&table.statement(&inputs["body"]))?;
            return Ok(Reply {
                status: if is_taken { 201 } else { 400 },
                json: inputs["body"].clone(),
                ..Reply::default()
            });
        }
        let mut wire = Wire::of(service, operation, &inputs);
        wire.headers.extend(self.extra_header.clone());
        self.application.send(&wire, request.user)
    }

    /// Where nothing is put back, a request may be about only what the scenario has made, or nothing.
    fn may_harm_what_was_there(&self, request: &Request) -> bool {
        let operations = &self.service.operations;
        if self.application.reset != Reset::None || operations[request.operation].only_reads() {
            return false;
        }
        let is_its_own = |pointer: &str| {
            let link = request.links.iter().find(|it| it.slot == pointer);
            link.is_some_and(|it| {
                operations[self.position.requests[it.step].operation].method == "POST"
                    && it.source.matches('/').count() <= 1
            })
        };
        let slots = self.service.slots(request);
        let mut ids = slots.iter().filter(|it| it.names_its_subject());
        ids.any(|it| {
            !is_its_own(&it.pointer)
                && (request.is_linked_at(&it.pointer) || it.value != Some(unknown_id(it)))
        })
    }
}
