//! Blocked code, as `map --blocked` lists it and as a gap names it.

use crate::bytecode::simple_name;
use crate::cli::screen::{BOLD, CAUTION, DIM, GOOD, PLAIN, Screen};
use crate::cli::views::{MAX_CODE_WIDTH, NextCommand, count};
use crate::map::{Blocked, BlockedList};

pub fn list(list: &BlockedList, next: &NextCommand) -> Screen {
    let mut screen = Screen::default();
    if list.total == 0 {
        screen.line(PLAIN, "No blocked code was found.");
        return screen;
    }
    let (shown, places) = (list.blocked.len(), count(list.total, "place"));
    screen.put(BOLD, format!("Blocked code in {places}"));
    match shown < list.total {
        true => screen.line(PLAIN, format!(", of which these are the first {shown}")),
        false => screen.end(),
    };
    for blocked in &list.blocked {
        screen.end().put(BOLD, &blocked.label);
        match blocked.passed {
            Some(true) => screen.line(GOOD, "  the tests get past it"),
            Some(false) => screen.line(CAUTION, "  no test gets past it"),
            None => screen.end(),
        };
        describe(&mut screen, "  ", blocked);
    }
    next.offer(
        &mut screen,
        &[("generate", "writes tests for the code behind them")],
    );
    screen
}

pub fn describe(screen: &mut Screen, margin: &str, blocked: &Blocked) {
    let (kind, class) = (blocked.kind.name(), simple_name(&blocked.class));
    let what = if blocked.is_call { "call" } else { "condition" };
    screen.text(margin).text(format!(
        "blocked by the {kind} {what} at {class}:{}",
        blocked.line
    ));
    match &blocked.code {
        Some(code) => screen.line(DIM, format!("  {code:.MAX_CODE_WIDTH$}")),
        None => screen.end(),
    };
    let mut facts = blocked.call.clone();
    facts.extend(blocked.through.iter().map(|it| format!(" through {it}")));
    facts += &match blocked.lines.as_slice() {
        [first, .., last] => format!("; behind it lines {first}-{last}"),
        [only] => format!("; behind it line {only}"),
        [] => String::new(),
    };
    facts += &format!(", complexity {}", blocked.complexity);
    let mocked = blocked.collaborator.iter().map(|it| simple_name(it));
    facts.extend(mocked.map(|it| format!("; a test can mock the {it}")));
    screen.text(margin).line(DIM, facts);
}
