//! A last step that throws, expected in the way that its class is used to.

use super::{Assertions, Catches};
use crate::sketch::print::dialect::Library;
use crate::sketch::{Check, Framework, Type};

/// The assertions that take the throwing code as a lambda.
const WITH_LAMBDAS: [&str; 5] = [
    "assertThrows",
    "expectThrows",
    "assertThatThrownBy",
    "assertThatExceptionOfType",
    "thenThrownBy",
];

/// What is expected of the last step.
pub struct Throwing<'c> {
    pub exception: &'c Type,
    /// The checks of the exception's message and properties.
    pub details: &'c [&'c Check],
    /// Whether any statement must run after it.
    pub is_followed: bool,
}

impl Throwing<'_> {
    fn has_only_a_message(&self) -> bool {
        self.details.iter().all(|it| {
            it.path.len() == 1 && it.last_name() == "getMessage" && !it.expected.texts().is_empty()
        })
    }
}

impl Assertions<'_, '_> {
    pub(super) fn throwing(&mut self, throwing: &Throwing) -> (Vec<String>, Catches) {
        let dialect = self.dialect;
        let call = self.code.written_out(self.code.sketch.last());
        // An annotation or a rule lets the exception end the test.
        let may_end_the_test = !throwing.is_followed && dialect.count_any(&WITH_LAMBDAS) == 0;
        let by_annotation = dialect.count_any(&["expected"]);
        let by_rule = dialect.count_any(&["expect"]);
        let can_annotate = matches!(dialect.framework, Framework::Junit4 | Framework::Testng)
            && throwing.details.is_empty();
        if may_end_the_test && can_annotate && by_annotation > by_rule {
            let catches = Catches::ByAnnotation(throwing.exception.clone());
            return (vec![call + ";"], catches);
        }
        if let Some(rule) = dialect.exception_rule
            && dialect.framework == Framework::Junit4
            && may_end_the_test
            && by_rule > 0
            && throwing.has_only_a_message()
        {
            return (self.by_rule(rule, throwing, &call), Catches::ByRule);
        }
        if dialect.library == Library::AssertJ
            && dialect.has_lambdas()
            && throwing.has_only_a_message()
        {
            return (vec![self.by_assertj(throwing, &call)], Catches::Everything);
        }
        match dialect.throwing_library() {
            Some(library) => (
                self.by_lambda(library, throwing, &call),
                Catches::Everything,
            ),
            None => (vec![self.by_catching(throwing, &call)], Catches::Expected),
        }
    }

    fn by_rule(&mut self, rule: &str, throwing: &Throwing, call: &str) -> Vec<String> {
        let class = self.code.names.of(throwing.exception);
        let mut statements = vec![format!("{rule}.expect({class}.class);")];
        for message in throwing.details {
            let message = self.code.expected(&message.expected);
            statements.push(format!("{rule}.expectMessage({message});"));
        }
        statements.push(format!("{call};"));
        statements
    }

    fn by_assertj(&mut self, throwing: &Throwing, call: &str) -> String {
        let class = self.code.names.of(throwing.exception);
        let count = |method| self.dialect.count(Library::AssertJ, method);
        let by_type = count("assertThatExceptionOfType") > count("assertThatThrownBy");
        let mut chain = if by_type {
            let entry = self.entry(Library::AssertJ, "assertThatExceptionOfType");
            vec![
                format!("{entry}({class}.class)"),
                format!(".isThrownBy(() -> {call})"),
            ]
        } else {
            let entry = match self.says_then() {
                true => self.entry(Library::AssertJ, "thenThrownBy"),
                false => self.entry(Library::AssertJ, "assertThatThrownBy"),
            };
            vec![
                format!("{entry}(() -> {call})"),
                format!(".isInstanceOf({class}.class)"),
            ]
        };
        let verb = if by_type { "withMessage" } else { "hasMessage" };
        for message in throwing.details {
            chain.push(format!(
                ".{verb}({})",
                self.code.expected(&message.expected)
            ));
        }
        chain.join(&format!("\n{}", self.code.style.continuation)) + ";"
    }

    /// Gives the exception a variable, and the checks of its details.
    fn details(&mut self, throwing: &Throwing, wish: &str) -> (String, Vec<String>) {
        let variable = (self.code.variables).fresh(&[wish.to_owned(), "thrown".to_owned()]);
        self.code.variables.names[self.code.sketch.last()] = Some(variable.clone());
        let checks = throwing.details.iter().map(|check| self.assertion(check));
        (variable, checks.collect())
    }

    fn by_lambda(&mut self, library: Library, throwing: &Throwing, call: &str) -> Vec<String> {
        let class = self.code.names.of(throwing.exception);
        let (variable, checks) = self.details(throwing, "exception");
        let count = |method| self.dialect.count(library, method);
        // TestNG's `assertThrows` does not give the exception back.
        let expects = library == Library::TestNg
            && (!checks.is_empty() || count("expectThrows") > count("assertThrows"));
        let entry = self.entry(
            library,
            if expects {
                "expectThrows"
            } else {
                "assertThrows"
            },
        );
        let assertion = format!("{entry}({class}.class, () -> {call})");
        let inferred = self.code.style.var_locals;
        let first = match checks.is_empty() {
            true => assertion + ";",
            false => (self.code).declaration(throwing.exception, inferred, &variable, &assertion),
        };
        [first].into_iter().chain(checks).collect()
    }

    fn by_catching(&mut self, throwing: &Throwing, call: &str) -> String {
        let class = self.code.names.of(throwing.exception);
        let is_unread = throwing.details.is_empty();
        let (variable, checks) =
            self.details(throwing, if is_unread { "expected" } else { "exception" });
        let indent = &self.code.style.indent;
        let handler = match is_unread {
            true => "// This is the expected outcome.".to_owned(),
            false => checks.join(&format!("\n{indent}")),
        };
        let fail = self.entry(self.dialect.plain_library(), "fail");
        let simple = throwing.exception.simple_name();
        let (open, between) = match self.code.style.brace_on_own_line {
            true => ("\n{", "}\n"),
            false => (" {", "} "),
        };
        format!(
            "try{open}\n{indent}{call};\n{indent}{fail}(\"Expected {simple}\");\n\
             {between}catch ({class} {variable}){open}\n{indent}{handler}\n}}"
        )
    }
}
