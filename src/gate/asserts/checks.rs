//! Which calls into libraries are checks. Classes go by their internal names.

use crate::bytecode::{Member, Method};

const TEST_LIBRARIES: [&str; 10] = [
    "junit/",
    "org/junit/",
    "org/testng/",
    "kotlin/test/",
    "org/assertj/",
    "org/hamcrest/",
    "com/google/common/truth/",
    "io/kotest/",
    "org/mockito/",
    "io/mockk/",
];
/// In any library, a method whose name starts with one of these words checks something.
const VERBS: [&str; 10] = [
    "assert",
    "fail",
    "verify",
    "coVerify",
    "confirmVerified",
    "should",
    "expect",
    "andExpect",
    "checkThat",
    "until",
];
/// Unless they return nothing, these only name the subject that a later call is to check.
const OPENERS: [&str; 7] = [
    "assertThat",
    "assertWithMessage",
    "assertAbout",
    "assert_",
    "expectThat",
    "expectBody",
    "expectStatus",
];
/// These only run the checks that they are given, or that went before.
const GATHERERS: [&str; 4] = ["assertAll", "assertSoftly", "expectHeader", "expectCookie"];
/// The first words of AssertJ's methods that describe a check, or lead to its subject.
const ASSERTJ_STEPS: [&str; 17] = [
    "as",
    "describedAs",
    "withFailMessage",
    "withRepresentation",
    "withThreadDumpOnError",
    "withStrictTypeChecking",
    "withComparator",
    "withEquals",
    "overriding",
    "using",
    "ignoring",
    "comparing",
    "extracting",
    "flat",
    "map",
    "filteredOn",
    "in",
];
const TRUTH_VERBS: [&str; 9] = [
    "is", "has", "contains", "does", "starts", "ends", "matches", "of", "fail",
];

pub fn is_of_a_test_library(class: &str) -> bool {
    TEST_LIBRARIES.iter().any(|it| class.starts_with(it))
}

/// Whether making one is how code fails a test, as Java's and Kotlin's `assert` do.
pub fn is_a_failure(class: &str) -> bool {
    let endings = [
        "AssertionError",
        "AssertionFailedError",
        "ComparisonFailure",
    ];
    endings.iter().any(|it| class.ends_with(it))
}

pub fn expects_an_exception(test: &Method) -> bool {
    let is_a_class = |value: &String| value.starts_with('L') && value.ends_with(';');
    test.annotations.all.iter().any(|it| {
        let mut classes = it.other_values.iter().filter(|value| is_a_class(value));
        match &*it.descriptor {
            "Lorg/junit/Test;" => classes.any(|it| it != "Lorg/junit/Test$None;"),
            // Its other classes provide rows, or retry.
            "Lorg/testng/annotations/Test;" => classes.any(|class| {
                let endings = ["Exception;", "Error;", "Throwable;", "Failure;"];
                endings.iter().any(|it| class.ends_with(it))
            }),
            _ => false,
        }
    })
}

pub fn runs_after_each(method: &Method) -> bool {
    let marks = ["/After;", "/AfterEach;", "/AfterMethod;"];
    let is_marked =
        |mark: &&str| (method.annotations.all.iter()).any(|it| it.descriptor.ends_with(mark));
    &*method.name == "tearDown" || marks.iter().any(is_marked)
}

pub fn is_a_check(call: Member) -> bool {
    let Member { owner, .. } = call;
    // Kotlin adds an ending for default arguments, and for value classes.
    let name = call.name.split(['$', '-']).next().unwrap_or_default();
    let class = owner.rsplit('/').next().unwrap_or_default();
    let is_in = |package: &str| owner.starts_with(package);
    let starts_with = |words: &[&str]| words.iter().any(|word| starts_with_word(name, word));
    let returns_nothing = call.descriptor.ends_with('V');

    if name.starts_with('<') || GATHERERS.contains(&name) {
        false
    } else if is_in("kotlin/test/") {
        // `checkResultIsFailure` is what is left of `assertFailsWith` once that is inlined.
        starts_with(&VERBS) || name == "checkResultIsFailure"
    } else if ["java/", "javax/", "kotlin/", "kotlinx/", "["]
        .iter()
        .any(|it| is_in(it))
    {
        false
    } else if is_in("org/assertj/") && name.ends_with("ThrownBy") {
        true
    } else if starts_with(&OPENERS) && !returns_nothing {
        false
    } else if is_in("org/assertj/") && class.contains("Assert") && !class.contains("Assertions") {
        !starts_with(&ASSERTJ_STEPS)
    } else if is_in("com/google/common/truth/") {
        starts_with(&TRUTH_VERBS) && !name.ends_with("That")
    } else if is_in("io/kotest/") {
        // Inlined checks, such as `shouldThrow`, leave only the making of their failure.
        starts_with(&VERBS) || name == "failure" || class.starts_with("AssertionErrorBuilder")
    } else if is_in("org/springframework/test/") && class.ends_with("Assertions") {
        true
    } else if is_in("org/springframework/test/") && class.contains("$Body") {
        !starts_with(&["returnResult", "jsonPath", "xpath", "consumeWith"])
    } else if class.starts_with("ValidatableResponse") {
        !starts_with(&["extract", "log", "and"])
    } else if is_in("com/tngtech/archunit/") {
        name == "check"
    } else if is_in("strikt/assertions/") {
        true
    } else {
        starts_with(&VERBS)
    }
}

/// `assertTrue` starts with the word `assert`, and `failure` not with `fail`.
fn starts_with_word(name: &str, word: &str) -> bool {
    (name.strip_prefix(word)).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As `owner.name`, with `!` after one that returns nothing.
    fn checks(call: &str) -> bool {
        let (owner, name) = call.trim_end_matches('!').split_once('.').unwrap();
        let descriptor = if call.ends_with('!') { "()V" } else { "()LA;" };
        is_a_check(Member {
            owner,
            name,
            descriptor,
        })
    }

    #[test]
    fn each_librarys_checks_are_told_from_what_only_leads_to_them() {
        let (web, reactive) = (
            "org/springframework/test/web/servlet",
            "org/springframework/test/web/reactive/server",
        );
        for call in [
            "org/junit/Assert.assertThat!",
            "org/junit/jupiter/api/Assertions.assertThrows",
            "org/junit/rules/ExpectedException.expectMessage!",
            "org/testng/Assert.expectThrows",
            "kotlin/test/AssertionsKt.assertEquals$default!",
            "kotlin/test/AssertionsKt.checkResultIsFailure",
            "org/assertj/core/api/Assertions.assertThatThrownBy",
            "org/assertj/core/api/AbstractStringAssert.isEqualTo",
            "org/assertj/core/api/ThrowableAssertAlternative.withMessage",
            "com/google/common/truth/IntegerSubject.isEqualTo!",
            "io/kotest/matchers/ShouldKt.shouldBe",
            "org/mockito/Mockito.verifyNoInteractions!",
            "org/mockito/BDDMockito$Then.should",
            "io/mockk/MockKKt.coVerify$default!",
            &format!("{web}/ResultActions.andExpect"),
            &format!("{reactive}/StatusAssertions.isOk"),
            &format!("{reactive}/WebTestClient$BodySpec.isEqualTo"),
        ] {
            assert!(checks(call), "{call}");
        }
        for call in [
            "org/junit/Assume.assumeTrue!",
            "org/junit/jupiter/api/Assertions.assertAll!",
            "org/assertj/core/api/Assertions.assertThat",
            "org/assertj/core/api/Assertions.assertThatCode",
            "org/assertj/core/api/ListAssert.extracting",
            "org/assertj/core/api/AbstractAssert.as",
            "com/google/common/truth/Truth.assertThat",
            "com/google/common/truth/ThrowableSubject.hasMessageThat",
            "org/hamcrest/Matchers.is",
            "org/mockito/Mockito.when",
            "io/mockk/MockKKt.every",
            "java/security/Signature.verify",
            "kotlin/jvm/internal/Intrinsics.checkNotNull!",
            &format!("{web}/MockMvc.perform"),
            &format!("{reactive}/WebTestClient$ResponseSpec.expectStatus"),
        ] {
            assert!(!checks(call), "{call}");
        }
    }
}
