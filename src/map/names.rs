//! The ids and labels of a graph's nodes, and the ways from a name to a node.

use anyhow::Result;
use serde::Serialize;

use super::Map;
use super::graph::{CallGraph, ClassId, Node};
use super::nodes::{Item, NodeKind};
use super::query::Level;
use crate::bytecode::{method_label, signature_label, simple_name};
use crate::failure::Failure;
use crate::patterns::{Pattern, Patterns};

const MOST_MATCHES: usize = 30;
/// Ends the id of a bundle, which would otherwise be that of the method which is called.
const BUNDLE_MARK: &str = "+";

#[derive(Serialize)]
pub struct Match {
    id: String,
    kind: NodeKind,
    label: String,
    class: String,
}

/// The class, the name and the descriptor of a method or a group.
pub fn parts(graph: &CallGraph, node: Node) -> [&str; 3] {
    let texts = match graph.group(node) {
        Some(group) => [group.class_name, group.name, group.descriptor],
        None => {
            let method = graph.method(node);
            [
                graph.classes()[method.class as usize].name,
                method.name,
                method.descriptor,
            ]
        }
    };
    texts.map(|it| graph.text(it))
}

pub fn id(graph: &CallGraph, node: Node) -> String {
    let [class, name, descriptor] = parts(graph, node);
    let mark = graph.group(node).map_or("", |_| BUNDLE_MARK);
    format!("{class}#{name}{descriptor}{mark}")
}

pub fn label(graph: &CallGraph, node: Node) -> String {
    let [class, name, descriptor] = parts(graph, node);
    let lambda = name
        .strip_prefix("lambda$")
        .and_then(|it| it.rsplit_once('$'));
    match (name, lambda) {
        ("<beans>", _) => "Spring's beans".to_owned(),
        ("<clinit>", _) => format!("{} static initialiser", simple_name(class)),
        (_, Some((outer, number))) => format!("{} lambda {number}", method_label(class, outer)),
        _ if descriptor.is_empty() => {
            format!("{} {}", simple_name(class), name.trim_matches(['<', '>']))
        }
        _ => signature_label(class, name, descriptor),
    }
}

fn with_id(graph: &CallGraph, text: &str) -> Option<Item> {
    let Some((class, _)) = text.split_once('#') else {
        return graph.find_class(text).map(Item::Class);
    };
    let mut nodes = match text.ends_with(BUNDLE_MARK) {
        true => graph.method_nodes().end..graph.node_count() as Node,
        false => graph.methods_of(graph.find_class(class)?),
    };
    let is_meant = |node: &Node| parts(graph, *node)[0] == class && id(graph, *node) == text;
    nodes.find(is_meant).map(Item::Node)
}

/// Takes an id, or a glob as `--class` does. That may have the types of the parameters too.
pub fn roots(graph: &CallGraph, text: &str, level: Level) -> Result<Vec<Item>> {
    named(graph, text, level).or_else(|error| {
        // A label, such as `Cart.add(int)`, is what people copy.
        let (name, parameters) = text.split_at(text.find('(').unwrap_or(text.len()));
        let label = name.rsplit_once('.').filter(|_| !name.contains('#'));
        let found = label.and_then(|(class, method)| {
            named(graph, &format!("{class}#{method}{parameters}"), level).ok()
        });
        found.ok_or(error)
    })
}

fn named(graph: &CallGraph, text: &str, level: Level) -> Result<Vec<Item>> {
    let classes_of = |nodes: Vec<Node>| {
        let mut classes =
            Vec::from_iter(nodes.iter().map(|it| Item::Class(graph.method(*it).class)));
        classes.dedup();
        classes
    };
    let nodes = match (with_id(graph, text), level) {
        (Some(class @ Item::Class(_)), Level::Class) => return Ok(vec![class]),
        (Some(Item::Class(class)), Level::Method) => graph.methods_of(class).collect(),
        (Some(Item::Node(node)), Level::Method) => vec![node],
        (Some(Item::Node(node)), Level::Class) => graph.members(node).collect(),
        (None, _) => {
            let (glob, parameters) = text.split_at(text.find('(').unwrap_or(text.len()));
            let patterns = Patterns::parse("--root", &[glob.to_owned()])?;
            let pattern = patterns.iter().next().expect("one text gives one pattern");
            if level == Level::Class && !pattern.names_a_method() {
                return Ok(classes_matching(graph, pattern)?
                    .into_iter()
                    .map(Item::Class)
                    .collect());
            }
            overloads(graph, methods_matching(graph, pattern)?, glob, parameters)?
        }
    };
    Ok(match level {
        Level::Method => nodes.into_iter().map(Item::Node).collect(),
        Level::Class => classes_of(nodes),
    })
}

/// Those of `nodes` that take these parameters, as a label or a descriptor gives them.
fn overloads(
    graph: &CallGraph,
    mut nodes: Vec<Node>,
    glob: &str,
    parameters: &str,
) -> Result<Vec<Node>> {
    // A lambda goes by the name of its method, and is found from there as a callee.
    let is_lambda = |node: &Node| parts(graph, *node)[1].starts_with("lambda$");
    if glob.contains('#') && !nodes.iter().all(is_lambda) {
        nodes.retain(|it| !is_lambda(it));
    }
    let spelt_out = parameters.replace(' ', "").replace("...", "[]");
    let types = spelt_out.split_inclusive(['(', ',']);
    let wanted = String::from_iter(types.map(|it| it.rsplit('.').next().unwrap_or(it)));
    let fits = |node: &&Node| {
        label(graph, **node).replace(' ', "").ends_with(&wanted)
            || parts(graph, **node)[2].starts_with(&wanted)
    };
    match Vec::from_iter(nodes.iter().filter(fits).copied()) {
        fitting if !fitting.is_empty() => Ok(fitting),
        _ if wanted == "()" || nodes.is_empty() => Ok(nodes),
        _ => {
            let labels = nodes.iter().take(MOST_MATCHES).map(|it| label(graph, *it));
            Err(Failure::usage(
                format!("--root {glob}{parameters:.200} matches no method"),
                format!("There are: {}.", Vec::from_iter(labels).join(", ")),
            ))
        }
    }
}

/// A plain name means that class alone, and not those nested in it.
fn classes_matching(graph: &CallGraph, pattern: &Pattern) -> Result<Vec<ClassId>> {
    let ids = || graph.class_ids();
    let mut found = Vec::new();
    if let Some(name) = pattern.plain_class_name() {
        found.extend(ids().filter(|it| {
            let before = graph.class_name(*it).strip_suffix(name);
            before.is_some_and(|it| it.is_empty() || (it.ends_with('.') && !name.contains('.')))
        }));
    } else {
        found.extend(ids().filter(|it| pattern.matches_class(graph.class_name(*it))));
    }
    match found.is_empty() {
        true => Err(pattern.no_class("class of the map", ids().map(|it| graph.class_name(it)))),
        false => Ok(found),
    }
}

/// A method that a class only inherits is found where it is declared.
pub fn methods_matching(graph: &CallGraph, pattern: &Pattern) -> Result<Vec<Node>> {
    let mut classes = classes_matching(graph, pattern)?;
    let methods_of =
        |classes: &[ClassId]| Vec::from_iter(classes.iter().flat_map(|it| graph.methods_of(*it)));
    let (own, mut seen) = (methods_of(&classes), classes.clone());
    if !pattern.names_a_method() {
        return Ok(own);
    }
    while !classes.is_empty() {
        let mut found = methods_of(&classes);
        found.retain(|node| pattern.matches_method(parts(graph, *node)[1]));
        if !found.is_empty() {
            return Ok(found);
        }
        let parents = graph
            .inheritance()
            .iter()
            .filter(|[class, _]| classes.binary_search(class).is_ok());
        classes = parents
            .map(|[_, parent]| *parent)
            .filter(|it| !seen.contains(it))
            .collect();
        classes.sort_unstable();
        classes.dedup();
        seen.extend(&classes);
    }
    let named = own
        .iter()
        .map(|it| parts(graph, *it))
        .map(|[class, name, _]| (class, name));
    Err(pattern.no_method("method of the map", named))
}

/// Whether a class, or a method of it, is meant by what somebody is typing.
pub struct Typed {
    whole: String,
    /// Where the text may be `Class#method` or `Class.method`.
    split: Option<(String, String)>,
}

impl Typed {
    pub fn new(text: &str) -> Self {
        let whole = text
            .trim()
            .split('(')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        let split = whole.split_once('#').or(whole.rsplit_once('.'));
        Self {
            split: split.map(|(class, method)| (class.to_owned(), method.to_owned())),
            whole,
        }
    }

    /// Less is nearer.
    fn distance_to_class(&self, class: &str) -> Option<usize> {
        distance(simple_name(class), &self.whole)
            .or(distance(class, &self.whole).map(|it| it + 1000))
    }

    fn distance_to_method(&self, class: &str, method: &str) -> Option<usize> {
        match &self.split {
            Some((wanted, name)) => {
                let of_class = distance(simple_name(class), wanted).or(distance(class, wanted));
                Some(of_class? + distance(method, name)? + 1)
            }
            None => Some(distance(method, &self.whole)? + 1),
        }
    }

    pub fn means(&self, class: &str, method: &str) -> bool {
        self.distance_to_class(class)
            .or_else(|| self.distance_to_method(class, method))
            .is_some()
    }
}

/// A name that starts with the text comes before one that holds it, and a short one before a long.
fn distance(name: &str, lower_case: &str) -> Option<usize> {
    let wanted = lower_case.as_bytes();
    let mut places = name.as_bytes().windows(wanted.len().max(1));
    let at = places.position(|it| wanted.is_empty() || it.eq_ignore_ascii_case(wanted))?;
    Some(usize::from(at > 0) * 200 + name.len() - wanted.len())
}

impl Map {
    pub fn search(&self, text: &str, level: Level) -> Vec<Match> {
        let (graph, typed) = (&self.graph, Typed::new(text));
        let classes = graph.class_ids().filter_map(|class| {
            Some((
                typed.distance_to_class(graph.class_name(class))?,
                Item::Class(class),
            ))
        });
        let methods = graph
            .method_nodes()
            .filter(|_| level == Level::Method)
            .filter_map(|node| {
                let [class, name, _] = parts(graph, node);
                Some((typed.distance_to_method(class, name)?, Item::Node(node)))
            });
        let mut found: Vec<_> = classes.chain(methods).collect();
        found.sort_unstable();
        let best = found.into_iter().take(MOST_MATCHES).map(|(_, item)| Match {
            id: item.id(graph),
            kind: item.kind(graph),
            label: item.label(graph),
            class: item.class_name(graph).to_owned(),
        });
        best.collect()
    }
}
