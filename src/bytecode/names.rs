//! The names of classes and methods, as people read them.

use super::descriptor;

/// Of a binary name with dots. Empty for the default package.
pub fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

/// A binary name without its package.
pub fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

pub fn method_label(class: &str, method: &str) -> String {
    let class = simple_name(class);
    match method {
        "" => class.to_owned(),
        "<init>" => format!("new {class}"),
        method => format!("{class}.{method}"),
    }
}

/// With the types of its parameters, which tell overloads apart. A class or a field has none.
pub fn signature_label(class: &str, name: &str, descriptor: &str) -> String {
    if !descriptor.starts_with('(') {
        return method_label(class, name);
    }
    let parameters = descriptor::parameters(descriptor).unwrap_or_default();
    let names: Vec<String> = parameters
        .into_iter()
        .map(descriptor::simple_name)
        .collect();
    format!("{}({})", method_label(class, name), names.join(", "))
}
