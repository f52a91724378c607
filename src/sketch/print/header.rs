//! What stands before a test's body: its annotations, its parameters and its `throws` clause.

use std::collections::BTreeSet;

use super::assertions::Catches;
use super::names::Names;
use crate::sketch::{Check, Expected, Framework, Literal, Op, Sketch, Type};

/// A new test is marked as the one that it came from, so that the same builds run it.
pub fn annotations(sketch: &Sketch, catches: Option<&Catches>, names: &mut Names) -> Vec<String> {
    let framework = sketch.framework();
    let tags = sketch.setting().map_or(&[][..], |it| &it.tags);
    let quoted = |tag: &String| Literal::String(tag.clone()).source(&mut |_| String::new());
    let mut attributes = Vec::new();
    let mut labels = Vec::new();
    let (test, expected) = match framework {
        Framework::Junit3 => return Vec::new(),
        Framework::Junit4 => {
            let classes = tags.iter().map(|it| names.of(&Type::new(it)) + ".class");
            if let Some(classes) = listed(classes.collect()) {
                let category = Type::new("org.junit.experimental.categories.Category");
                labels.push(format!("@{}({classes})", names.of(&category)));
            }
            ("org.junit.Test", "expected")
        }
        Framework::Jupiter => {
            let tag = Type::new("org.junit.jupiter.api.Tag");
            labels.extend((tags.iter()).map(|it| format!("@{}({})", names.of(&tag), quoted(it))));
            ("org.junit.jupiter.api.Test", "")
        }
        Framework::Testng => {
            let groups = listed(tags.iter().map(quoted).collect());
            attributes.extend(groups.map(|it| format!("groups = {it}")));
            ("org.testng.annotations.Test", "expectedExceptions")
        }
    };
    for (annotation, arguments) in sketch.setting().iter().flat_map(|it| &it.annotations) {
        labels.push(format!("@{}{arguments}", names.of(annotation)));
    }
    if let Some(Catches::ByAnnotation(exception)) = catches {
        attributes.push(format!("{expected} = {}.class", names.of(exception)));
    }
    let test = match attributes.is_empty() {
        true if sketch.setting().is_some_and(|it| it.is_bare) => return Vec::new(),
        true => format!("@{}", names.of(&Type::new(test))),
        false => format!("@{}({})", names.of(&Type::new(test)), attributes.join(", ")),
    };
    [test].into_iter().chain(labels).collect()
}

/// As the value of an annotation's attribute.
fn listed(mut values: Vec<String>) -> Option<String> {
    match values.len() {
        0 | 1 => values.pop(),
        _ => Some(format!("{{{}}}", values.join(", "))),
    }
}

/// The injected parameters that the sketch uses, in the order in which it comes to them.
pub fn parameters(sketch: &Sketch) -> String {
    let mut declarations: Vec<&str> = Vec::new();
    for step in &sketch.steps {
        if let Op::Read { member, .. } = &step.op
            && member.owner.text() == sketch.host.declaring.class
            && let Some(declaration) = sketch
                .setting()
                .and_then(|it| it.injected.get(&member.name))
            && !declarations.contains(&declaration.as_str())
        {
            declarations.push(declaration);
        }
    }
    declarations.join(", ")
}

/// The checked exceptions that can leave the method. `catches` is what the last step is wrapped in.
pub fn throws_clause(
    sketch: &Sketch,
    checks: &[Check],
    catches: Option<&Catches>,
    names: &mut Names,
) -> String {
    let mut thrown: BTreeSet<&Type> = BTreeSet::new();
    for step in &sketch.steps[..sketch.last()] {
        thrown.extend(step.checked_exceptions());
    }
    let opened = &sketch.steps[..sketch.steps.len() - usize::from(catches.is_some())];
    thrown.extend(
        opened
            .iter()
            .flat_map(|step| step.closing_throws.iter().flatten()),
    );
    let is_caught = |ty: &&Type| match catches {
        Some(Catches::Everything) => true,
        Some(Catches::Expected) => checks
            .iter()
            .any(|it| it.expected == Expected::Thrown((*ty).clone())),
        Some(Catches::ByAnnotation(_) | Catches::ByRule) | None => false,
    };
    thrown.extend(
        sketch
            .last_step()
            .checked_exceptions()
            .iter()
            .filter(|ty| !is_caught(ty)),
    );
    for access in checks.iter().flat_map(|check| &check.path) {
        thrown.extend(access.checked_exceptions());
    }
    let throwable = thrown.iter().find(|ty| ty.is("java.lang.Throwable"));
    match (thrown.first(), thrown.len(), throwable) {
        (None, ..) => String::new(),
        (_, _, Some(only)) | (Some(only), 1, _) => format!(" throws {}", names.of(only)),
        _ => " throws Exception".to_owned(),
    }
}
