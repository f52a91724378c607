//! What the goals that run first mean for the builds that follow.

/// The phases of Maven's default lifecycle that make a module's jar, and run its tests on the way.
const FROM_PACKAGE_ON: [&str; 7] = [
    "package",
    "pre-integration-test",
    "integration-test",
    "post-integration-test",
    "verify",
    "install",
    "deploy",
];

pub fn packages(goals: &[String]) -> bool {
    goals
        .iter()
        .any(|it| FROM_PACKAGE_ON.contains(&it.as_str()))
}

/// The goals of a build that tests a copy. It installs nothing, runs the tests once, and keeps
/// the classes that were brought along.
pub fn for_a_copy(first_goals: &[String]) -> Vec<&str> {
    let is_replaced = |goal: &&str| {
        FROM_PACKAGE_ON.contains(goal) || ["clean", "test", "prepare-package"].contains(goal)
    };
    let kept = first_goals.iter().map(String::as_str);
    let last = if packages(first_goals) {
        "package"
    } else {
        "test"
    };
    kept.filter(|it| !is_replaced(it)).chain([last]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_never_installed_or_cleaned() {
        let goals = ["clean", "schema:generate", "install"].map(String::from);
        assert_eq!(for_a_copy(&goals), ["schema:generate", "package"]);
        assert_eq!(for_a_copy(&goals[..2]), ["schema:generate", "test"]);
    }
}
