//! The quickest look at sketches: how near the last step of each comes to the targets of a traced class.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::probe::{FIRST_PATIENCE, MOST_FUEL, PATIENCE, StepForRunner, step_for_runner};
use super::{Ending, Oracle};
use crate::jvm::Reply;
use crate::sketch::Sketch;

/// Most sketches that need more are in an endless loop.
const USUAL_FUEL: u64 = 20_000;

#[derive(Debug, Default, Deserialize)]
pub struct Trace {
    pub ending: Ending,
    pub gave_null: bool,
    pub hit: Vec<u32>,
    near: Vec<i64>,
    texts: Vec<String>,
}

/// A target that a run came to and missed.
#[derive(Clone, Copy)]
pub struct Near {
    pub target: u32,
    pub distance: u64,
    /// Of its comparison.
    pub operands: (i64, i64),
}

impl Trace {
    pub fn near(&self) -> impl Iterator<Item = Near> {
        self.near.chunks_exact(4).map(|it| Near {
            target: it[0] as u32,
            distance: it[1] as u64,
            operands: (it[2], it[3]),
        })
    }

    /// The texts that the code compared with each other, and found to differ.
    pub fn compared(&self) -> impl Iterator<Item = (&str, &str)> {
        self.texts.chunks_exact(2).map(|it| (&*it[0], &*it[1]))
    }
}

#[derive(Serialize)]
struct Request<'a> {
    sketches: Vec<Item<'a>>,
    closed: &'a [u32],
    fuel: u64,
}

#[derive(Serialize)]
struct Item<'a> {
    /// None where it needs no host.
    class: Option<&'a str>,
    driver: Option<&'a str>,
    steps: Vec<StepForRunner<'a>>,
}

#[derive(Deserialize)]
struct Answer {
    traces: Vec<Trace>,
    /// A class failed to initialise, and is of no more use in this loader.
    spoiled: bool,
}

impl Oracle<'_> {
    /// One for each sketch. From now on the runner may leave out the distances to the `closed` targets.
    pub fn trace(&mut self, sketches: &[Sketch], closed: &[u32]) -> Result<Vec<Trace>> {
        self.trials += sketches.len();
        let mut traces = Vec::from_iter(sketches.iter().map(|_| Trace::default()));
        let mut waiting = Vec::from_iter(0..sketches.len());
        let needs_its_turn = sketches.iter().any(|it| it.host.one_at_a_time);
        let mut fuel = USUAL_FUEL;
        while !waiting.is_empty() {
            let items = waiting.iter().map(|at| item(&sketches[*at]));
            // A loader's first sketches also pay for its initialisers, and for starting Mockito.
            let is_warm = !self.warm_hosts.insert((String::new(), true));
            let starts_mockito = sketches.iter().any(|it| it.host.uses_mocks);
            let patience = if is_warm && !starts_mockito {
                PATIENCE
            } else {
                FIRST_PATIENCE
            };
            fuel = if is_warm { fuel } else { MOST_FUEL };
            let request = Request {
                sketches: items.collect(),
                closed,
                fuel,
            };
            match (self.runner)
                .alone_if(needs_its_turn, |it| it.request("trace", &request, patience))?
            {
                Reply::Answer(Answer {
                    traces: new,
                    spoiled,
                }) => {
                    if spoiled {
                        self.runner.reload()?;
                    }
                    // The initialiser may only have run out of fuel.
                    if !spoiled || fuel == MOST_FUEL {
                        (waiting.drain(..).zip(new)).for_each(|(at, it)| traces[at] = it);
                    }
                    fuel = MOST_FUEL;
                }
                _ => {
                    self.warm_hosts.clear();
                    let fatal = self.runner.last_progress::<usize>().unwrap_or(0);
                    waiting.remove(fatal.min(waiting.len() - 1));
                }
            }
        }
        Ok(traces)
    }

    /// Whether a sketch that ended so can be a test.
    pub fn is_declared(&self, sketch: &Sketch, ending: &Ending) -> bool {
        super::crash::ends_as_declared(sketch, ending, self.settings)
    }

    /// Forgets all static state.
    pub fn start_afresh(&mut self) -> Result<()> {
        self.warm_hosts.clear();
        self.runner.reload()
    }
}

fn item(sketch: &Sketch) -> Item<'_> {
    let is_hosted = sketch.uses_its_host();
    Item {
        class: is_hosted.then_some(&sketch.host.runs_in),
        driver: is_hosted.then(|| sketch.driver()),
        steps: sketch.steps.iter().map(step_for_runner).collect(),
    }
}
