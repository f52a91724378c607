//! Finds the candidates whose outcome may rest on a random number. Passing a few runs would say
//! little of a test that fails once in a thousand, so the draws themselves are watched.

use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::TestName;
use crate::gate::describe;
use crate::lab::Runner;
use crate::project::Module;

/// It ends the objection to a draw that was not seen to fail the test.
pub const UNSEEDED: &str = "with no seed";
/// For a test that only makes up an identifier, or whose draws are a library's.
const REPEATS: usize = 20;
const TIMEOUT: Duration = Duration::from_secs(120);
/// The JDK's methods whose results serve as names and keys, and rarely decide anything.
const IDENTIFIERS: [&str; 3] = ["randomUUID", "nextLong", "nextBytes"];
/// They draw the names of their own classes and folders.
const TEST_TOOLS: [&str; 5] = [
    "org.junit.",
    "org.testng.",
    "org.mockito.",
    "net.bytebuddy.",
    "io.mockk.",
];

#[derive(Deserialize)]
struct Draw {
    class: String,
    /// The JDK's class and method.
    called: String,
    is_initialising: bool,
}

/// What speaks against a test. The runner must be one that has departed from the usual JDK.
pub fn objection(
    runner: &mut Runner,
    module: &Module,
    test: &TestName,
    repeats: bool,
) -> Result<Option<String>> {
    let (class, method) = test;
    take_draws(runner)?;
    if runner
        .run_method(class, method, false)?
        .outcome
        .is_failure()
    {
        // The runs that follow find that out too, and can say more.
        return Ok(None);
    }
    let mut draws = take_draws(runner)?;
    draws.retain(|draw| !TEST_TOOLS.iter().any(|it| draw.class.starts_with(it)));
    if let Some(draw) = draws.iter().find(|it| it.may_decide(module)) {
        return Ok(Some(format!(
            "it draws on chance: {} calls {} {UNSEEDED}",
            draw.class, draw.called
        )));
    }
    for _ in (0..REPEATS).filter(|_| repeats && !draws.is_empty()) {
        if let Some(reason) = describe(&runner.run_method(class, method, false)?.outcome) {
            return Ok(Some(format!("it draws on chance: now and then {reason}")));
        }
    }
    Ok(None)
}

fn take_draws(runner: &mut Runner) -> Result<Vec<Draw>> {
    let draws = runner.run_code("draws", &json!({}), TIMEOUT)?;
    Ok(draws.unwrap_or_default())
}

impl Draw {
    /// An initialiser's draw is made for whichever test comes first, so it tells nothing of that one.
    fn may_decide(&self, module: &Module) -> bool {
        let file = format!("{}.class", self.class.replace('.', "/"));
        let folders = module.classes.iter().chain(&module.test_classes);
        let is_own = folders
            .chain(&module.libraries)
            .any(|it| it.join(&file).is_file());
        let makes_a_number = self.called.starts_with("java.util.")
            || ["Math.random", "SecureRandom.next"]
                .iter()
                .any(|it| self.called.contains(it));
        is_own
            && makes_a_number
            && !self.is_initialising
            && !IDENTIFIERS.iter().any(|it| self.called.ends_with(it))
    }
}
