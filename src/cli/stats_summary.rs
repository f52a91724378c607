//! The tables that `stats` prints.

use super::screen::{BOLD, CAUTION, DIM, PLAIN, Screen};
use super::views::{count, duration};
use crate::report::{AttemptFunnel, Attempts, Opinions, Passage, Spending, StageSum, Stats, Team};

const REASONS_SHOWN: usize = 5;
const NONE: &str = "-";

pub fn of(stats: &Stats) -> Screen {
    let mut screen = Screen::default();
    headline(&mut screen, stats);
    if stats.runs.counted == 0 {
        screen.line(PLAIN, "No run has looked for proposals.");
        return screen;
    }
    for command in &stats.commands {
        let title = format!("Funnel of {}", command.command);
        funnel(&mut screen, &title, &command.funnel);
    }
    if let Some(attempts) = &stats.attempts {
        models(&mut screen, attempts);
    }
    if let Some(faults) = &stats.faults {
        funnel(&mut screen, "Faults that models wrote", &faults.funnel);
    }
    kept_tests(&mut screen, stats);
    acceptance(&mut screen, stats);
    opinions(&mut screen, stats);
    screen
}

fn headline(screen: &mut Screen, stats: &Stats) {
    let runs = &stats.runs;
    let (counted, kept) = (count(runs.counted, "run"), count(stats.kept, "test"));
    screen.line(BOLD, format!("{counted} kept {kept}."));
    let waiting = stats.commands.iter().map(|it| it.waiting);
    for (number, note) in [
        (runs.incomplete, "Runs that were cut short"),
        (runs.duplicates, "Left out as copies of other runs"),
        (runs.without_a_generator, "Left out as runs of no generator"),
        (runs.unreadable, "Left out as unreadable"),
        (
            waiting.fold(0, usize::saturating_add),
            "Left out as tests beyond --max-proposals",
        ),
    ] {
        if number > 0 {
            screen.line(DIM, format!("{note}: {number}"));
        }
    }
}

fn funnel(screen: &mut Screen, title: &str, stages: &[StageSum]) {
    let rows = stages.iter().map(|it| {
        let passed = share(it.passed, it.entered);
        vec![it.stage.clone(), it.entered.to_string(), passed]
    });
    table(screen, &[title, "entered", "passed"], rows);
}

fn models(screen: &mut Screen, attempts: &Attempts) {
    let mut groups = vec![("all".to_owned(), &attempts.all)];
    for (kind, funnels) in [
        ("model", &attempts.by_model),
        ("prompt", &attempts.by_prompt),
    ] {
        groups.extend((funnels.iter()).map(|(name, it)| (format!("{kind} {name}"), it)));
    }
    let mut passages = |title, of: fn(&AttemptFunnel) -> &Passage| {
        let rows = groups.iter().map(|(name, funnel)| {
            let it = of(funnel);
            let mut row = vec![name.clone(), it.total.to_string()];
            row.extend([it.built, it.passed, it.kept].map(|part| share(part, it.total)));
            row
        });
        table(screen, &[title, "of", "built", "passed", "kept"], rows);
    };
    passages("Tests that models wrote", |it| &it.tests);
    passages("Attempts with such a test", |it| &it.attempts);
    passages("Classes with such a test", |it| &it.classes);
    let flaws = attempts.all.flaws.iter();
    let flaws = flaws.map(|(flaw, number)| vec![flaw.clone(), number.to_string()]);
    table(screen, &["Replies with nothing to judge", ""], flaws);
    let rows = groups.iter().map(|(name, it)| {
        let [tokens, money] = per_kept(&it.spending);
        let waiting = or_none(it.spending.seconds_per_kept, duration);
        vec![name.clone(), it.kept.to_string(), tokens, money, waiting]
    });
    let heads = ["Writing one kept test", "kept", "tokens", "money", "wait"];
    table(screen, &heads, rows);
}

fn kept_tests(screen: &mut Screen, stats: &Stats) {
    let has_models = stats.commands.iter().any(|it| it.spending.is_some());
    let rows = stats.commands.iter().map(|it| {
        let mut row = vec![
            it.command.clone(),
            it.runs.to_string(),
            it.kept.to_string(),
            duration(it.seconds),
            or_none(it.seconds_per_kept, duration),
        ];
        if let Some(spending) = &it.spending {
            let tokens = spending.input_tokens as f64 + spending.output_tokens as f64;
            let [tokens, money] = amounts(spending, Some(tokens), spending.money);
            let [tokens_each, money_each] = per_kept(spending);
            row.extend([tokens, tokens_each, money, money_each]);
        }
        row
    });
    let mut heads = vec!["Cost", "runs", "kept", "time", "per test"];
    if has_models {
        heads.extend(["tokens", "per test", "money", "per test"]);
    }
    table(screen, &heads, rows);
    let mut spendings = stats.commands.iter().flat_map(|it| &it.spending);
    if spendings.any(|it| it.tokens_estimated || is_partly_priced(it)) {
        let legend = "  ~ some tokens are a guess; >= some attempts had no price";
        screen.line(DIM, legend);
    }

    let rows = stats.commands.iter().filter(|it| it.kept > 0).map(|it| {
        let split = &it.coverage;
        let mut row = vec![it.command.clone()];
        row.extend([split.adds, split.adds_none, split.not_measured].map(|n| share(n, it.kept)));
        row
    });
    let heads = ["Kept tests", "add coverage", "add none", "not measured"];
    table(screen, &heads, rows);
}

fn acceptance(screen: &mut Screen, stats: &Stats) {
    let rows = stats.teams.iter().map(|it| {
        let mut row = vec![team_name(it)];
        row.extend([it.kept, it.applied, it.rejected, it.open].map(|it| it.to_string()));
        row.push(or_none(it.acceptance, |it| format!("{it:.0}%")));
        row
    });
    let heads = ["Team", "kept", "applied", "rejected", "open", "accepted"];
    table(screen, &heads, rows);
    if stats.kept > 0 && stats.teams.iter().all(|it| it.team.is_none()) {
        let hint = "  One average hides how teams differ. Name them in CODEOWNERS, or with --team.";
        screen.line(DIM, hint);
    }
    if let missing @ 1.. = stats.kept_for_missing_files {
        let tests = count(missing, "test");
        screen.line(
            CAUTION,
            format!(
                "  This project lacks the files of {tests}, so none of those counts as applied."
            ),
        );
    }
    for team in stats.teams.iter().filter(|it| it.rejected > 0) {
        let title = format!("Why {} rejected", team_name(team));
        screen.end().line(BOLD, title);
        for it in team.reasons.iter().take(REASONS_SHOWN) {
            let reason = it.reason.as_deref().unwrap_or("(no reason given)");
            screen.line(PLAIN, format!("{:5}  {reason:.200}", it.count));
        }
        if let more @ 1.. = team.reasons.len().saturating_sub(REASONS_SHOWN) {
            screen.line(DIM, format!("       and {more} more in --json"));
        }
    }
}

fn opinions(screen: &mut Screen, stats: &Stats) {
    let Some(faults) = &stats.faults else {
        return;
    };
    let row = |name: String, it: Opinions| {
        let judged = it.yes + it.no;
        let (yes, no) = (share(it.yes, judged), share(it.no, judged));
        vec![name, yes, no, it.no_judgement.to_string()]
    };
    let mut rows = vec![
        row("a fault is equivalent".into(), faults.opinion.equivalent),
        row("a fault is relevant".into(), faults.opinion.relevant),
    ];
    for team in &stats.teams {
        let (name, opinion) = (team_name(team), &team.opinion);
        rows.push(row(format!("{name}: a test is relevant"), opinion.relevant));
        if team.applied > 0 {
            let name = format!("{name}: an applied one is");
            rows.push(row(name, opinion.relevant_among_applied));
        }
    }
    let heads = ["A model's opinion, not proven", "yes", "no", "no judgement"];
    table(screen, &heads, rows.into_iter());
}

fn team_name(team: &Team) -> String {
    team.team.as_deref().unwrap_or("(unowned)").to_owned()
}

fn is_partly_priced(spending: &Spending) -> bool {
    spending.money.is_some() && spending.attempts_without_price > 0
}

fn per_kept(spending: &Spending) -> [String; 2] {
    amounts(spending, spending.tokens_per_kept, spending.money_per_kept)
}

fn amounts(spending: &Spending, tokens: Option<f64>, money: Option<f64>) -> [String; 2] {
    let about = if spending.tokens_estimated { "~" } else { "" };
    let least = if is_partly_priced(spending) { ">=" } else { "" };
    [
        or_none(tokens, |it| format!("{about}{it:.0}")),
        or_none(money, |it| format!("{least}{it:.4}")),
    ]
}

fn or_none(value: Option<f64>, write: impl Fn(f64) -> String) -> String {
    value.map_or_else(|| NONE.to_owned(), write)
}

fn share(part: usize, whole: usize) -> String {
    let percent = (whole > 0).then(|| 100.0 * part as f64 / whole as f64);
    format!("{part} {:>4}", or_none(percent, |it| format!("{it:.0}%")))
}

/// The first of `heads` is the title. A table with no rows is left out.
fn table(screen: &mut Screen, heads: &[&str], rows: impl Iterator<Item = Vec<String>>) {
    const WIDEST: usize = 80;
    let mut rows = Vec::from_iter(rows);
    if rows.is_empty() {
        return;
    }
    rows.iter_mut().for_each(|row| row[0].insert_str(0, "  "));
    rows.insert(0, heads.iter().map(|it| (*it).to_owned()).collect());
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        let widths = cells.map(|cell| cell.chars().count().min(WIDEST));
        widths.max().unwrap_or(0)
    };
    let widths = Vec::from_iter((0..heads.len()).map(width));
    screen.end();
    for (index, row) in rows.iter().enumerate() {
        let (first, rest) = if index == 0 {
            (BOLD, DIM)
        } else {
            (PLAIN, PLAIN)
        };
        screen.put(first, format!("{:1$}", row[0], widths[0]));
        for (cell, width) in row.iter().zip(&widths).skip(1) {
            screen.put(rest, format!("   {cell:>width$}"));
        }
        screen.end();
    }
}
