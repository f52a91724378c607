//! A proposal holds on other machines and days too.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::amplify::{amplify, assert_has, assert_lacks};
use crate::gate::dropped;
use crate::support::{Fixture, Library};

fn next_month() -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
    format!("-Dnext.month={}", (now.as_secs() + 30 * 86_400) * 1000)
}

#[test]
fn what_holds_only_here_today_or_by_luck_is_refused() {
    let fixture = Fixture::new("other-circumstances", &[Library::Junit4]);
    let added = amplify(&fixture, &["--amplifier=none", &next_month()]);

    assert_has(&added, &["steadySeed()", "steadyLength()", "steadySum()"]);
    let refused = dropped(&fixture.report(), "stable");
    for (method, cause) in [
        ("byZone", "Asia/Kolkata"),
        ("byLocale", "ar_EG"),
        ("byCharset", "windows-1252"),
        ("byMillis", "in 13 weeks"),
        ("byDate", "in 13 weeks"),
        ("byYear", "weeks"),
        ("byOrder", "another hash order"),
        (
            "byLuck",
            "shop.Till calls java.util.Random.nextInt with no seed",
        ),
        ("byMath", "java.lang.Math.random"),
    ] {
        let is_it = |it: &String| it.starts_with(method) && it.contains(cause);
        assert!(refused.iter().any(is_it), "{method}: {refused:#?}");
    }
    // The search sees this one vary, and so is free to assert something else.
    assert_lacks(&refused.join("\n"), &["byDigits"]);
    assert_lacks(&added, &[".by"]);
}

#[test]
fn a_zone_that_the_build_fixes_may_be_relied_on() {
    let fixture = Fixture::new("other-circumstances", &[Library::Junit4]);
    let flags = [
        "--amplifier=none",
        "--class=Till#byZone",
        "--jvm-arg=-Duser.timezone=UTC",
        &next_month(),
    ];

    assert_has(&amplify(&fixture, &flags), &["byZone()"]);
}
