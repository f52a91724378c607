//! The patterns of a test task's `filter`, which choose classes and methods by name.

use super::description::Selection;

pub struct NameFilter {
    includes: Vec<String>,
    excludes: Vec<String>,
}

impl NameFilter {
    pub fn of(selection: &Selection) -> Self {
        Self {
            includes: selection.included_names.clone(),
            excludes: selection.excluded_names.clone(),
        }
    }

    /// With no `method`, whether the class runs as a whole. What matches a class also matches
    /// those nested in it.
    pub fn admits(&self, class: &str, method: Option<&str>) -> bool {
        let outer = class
            .match_indices('$')
            .map(|(end, _)| class[..end].to_owned());
        let mut names: Vec<String> = outer.chain([class.to_owned()]).collect();
        names.extend(method.map(|method| format!("{class}.{method}")));
        let package = class.rfind('.').map_or(0, |dot| dot + 1);
        let fits = |pattern: &String| {
            // A pattern that starts with a capital is for the simple name.
            let start = if pattern.starts_with(char::is_uppercase) {
                package
            } else {
                0
            };
            names
                .iter()
                .filter_map(|it| it.get(start..))
                .any(|name| matches(pattern, name))
        };
        (self.includes.is_empty() || self.includes.iter().any(fits))
            && !self.excludes.iter().any(fits)
    }
}

/// `*` stands for any text, dots included.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|it| it.strip_suffix(end));
    let left = between.and_then(|between| {
        let mut parts = middle.split('*');
        parts.try_fold(between, |left, part| Some(left.split_once(part)?.1))
    });
    left.is_some()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn filter(includes: &[&str], excludes: &[&str]) -> NameFilter {
        let owned = |patterns: &[&str]| patterns.iter().map(ToString::to_string).collect();
        NameFilter {
            includes: owned(includes),
            excludes: owned(excludes),
        }
    }

    #[test]
    fn a_capital_starts_a_simple_name_and_a_class_takes_in_its_nested_ones() {
        let only = filter(&["CartTest", "shop.tax.*"], &[]);
        let classes = [
            "shop.CartTest",
            "shop.CartTest$Empty",
            "shop.tax.deep.X",
            "shop.BigCartTest",
        ];
        assert_eq!(
            classes.map(|it| only.admits(it, None)),
            [true, true, true, false]
        );
    }

    #[test]
    fn an_exclusion_may_name_methods_and_wins() {
        let chosen = filter(&["*Test"], &["*Test.slow*"]);
        let methods = [None, Some("adds"), Some("slowSum")];
        assert_eq!(
            methods.map(|it| chosen.admits("a.BTest", it)),
            [true, true, false]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_pattern_matches_as_its_regular_expression_does(pattern in "[aé*]{0,6}", name in "[aé]{0,6}") {
            let regex = fancy_regex::Regex::new(&format!("^{}$", pattern.replace('*', ".*"))).unwrap();
            prop_assert_eq!(matches(&pattern, &name), regex.is_match(&name).unwrap());
        }
    }
}
