//! `--shard K/N`, and `--shard auto` for the index that a scheduler gives its tasks.

use anyhow::Result;

use crate::failure::Failure;
use crate::pipeline::Shard;

const MOST_SHARDS: usize = 10_000;
/// Kubernetes tells a pod its index, and not how many there are.
const COUNT_VARIABLE: &str = "CASEHARDEN_SHARDS";

#[derive(Clone, Copy)]
pub enum ShardChoice {
    Given(usize, usize),
    Auto,
}

impl ShardChoice {
    pub fn parse(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/');
        match numbers.and_then(|(k, n)| Some((k.trim().parse().ok()?, n.trim().parse().ok()?))) {
            Some((number, count)) => in_range(number, count).map(|()| Self::Given(number, count)),
            None if text == "auto" => Ok(Self::Auto),
            None => Err("give K/N, such as 2/4, or auto".to_owned()),
        }
    }

    pub fn resolve(self) -> Result<Shard> {
        let (number, count) = match self {
            Self::Given(number, count) => (number, count),
            Self::Auto => of_the_scheduler(&|name| std::env::var(name).ok()).map_err(|why| {
                Failure::usage(
                    format!("--shard auto: {why}"),
                    "Mend that, or give --shard K/N.",
                )
            })?,
        };
        Ok(Shard {
            number,
            count,
            searches: false,
        })
    }
}

fn in_range(number: usize, count: usize) -> Result<(), String> {
    match count <= MOST_SHARDS && (1..=count).contains(&number) {
        true => Ok(()),
        false => Err(format!(
            "in {number}/{count}, K must be from 1 to N, and N at most {MOST_SHARDS}"
        )),
    }
}

/// A job of one scheduler may hand its variables on to the tasks of another, so the likeliest
/// inner one comes first.
fn of_the_scheduler(variable: &dyn Fn(&str) -> Option<String>) -> Result<(usize, usize), String> {
    let is_set = |name: &str| variable(name).is_some_and(|it| !it.is_empty());
    let value = |name: &str| match variable(name).map(|it| it.trim().parse::<u32>()) {
        Some(Ok(number)) => Ok(number as usize),
        Some(Err(_)) => Err(format!("{name} is not a number")),
        None => Err(format!("{name} is not set")),
    };
    let (number, count) = if is_set("SLURM_ARRAY_TASK_ID") {
        let [id, count] = ["ID", "COUNT"].map(|it| value(&format!("SLURM_ARRAY_TASK_{it}")));
        let (id, count, least) = (id?, count?, value("SLURM_ARRAY_TASK_MIN")?);
        let step = value("SLURM_ARRAY_TASK_STEP").unwrap_or(1).max(1);
        let most = least + count.saturating_sub(1) * step;
        if value("SLURM_ARRAY_TASK_MAX").unwrap_or(most) != most || id < least {
            return Err("the indexes of this Slurm array are not evenly spaced".to_owned());
        }
        ((id - least) / step + 1, count)
    } else if is_set("JOB_COMPLETION_INDEX") {
        let count =
            value(COUNT_VARIABLE).map_err(|why| why + ", and must hold the Job's `completions`");
        (value("JOB_COMPLETION_INDEX")? + 1, count?)
    } else if is_set("CI_NODE_INDEX") {
        (value("CI_NODE_INDEX")?, value("CI_NODE_TOTAL")?)
    } else {
        return Err(
            "this is no task of a Slurm array, a Kubernetes indexed Job or a parallel GitLab job"
                .to_owned(),
        );
    };
    in_range(number, count).map(|()| (number, count))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn under(variables: &str) -> Result<(usize, usize), String> {
        let variables = variables.replace('@', "SLURM_ARRAY_TASK_");
        let pairs = Vec::from_iter(variables.split(' ').filter_map(|it| it.split_once('=')));
        of_the_scheduler(&|name| {
            pairs
                .iter()
                .find(|it| it.0 == name)
                .map(|it| it.1.to_owned())
        })
    }

    #[test]
    fn each_scheduler_counts_in_its_own_way() {
        for variables in [
            "CI_NODE_INDEX=2 CI_NODE_TOTAL=4",
            "JOB_COMPLETION_INDEX=1 CASEHARDEN_SHARDS=4",
            "@ID=1 @MIN=0 @MAX=3 @COUNT=4 @STEP=1 CI_NODE_INDEX=1 CI_NODE_TOTAL=2",
            "@ID=2 @MIN=1 @COUNT=4",
            "@ID=15 @MIN=10 @MAX=25 @COUNT=4 @STEP=5",
        ] {
            assert_eq!(under(variables), Ok((2, 4)), "{variables}");
        }
    }

    #[test]
    fn an_index_that_cannot_be_placed_is_refused() {
        for (variables, why) in [
            ("CI_NODE_TOTAL=1", "this is no task"),
            ("CI_NODE_INDEX=5 CI_NODE_TOTAL=4", "from 1 to N"),
            ("JOB_COMPLETION_INDEX=0", "CASEHARDEN_SHARDS is not set"),
            ("@ID=2 @MIN=1 @MAX=7 @COUNT=3", "not evenly spaced"),
        ] {
            assert!(under(variables).unwrap_err().contains(why), "{variables}");
        }
    }
}
