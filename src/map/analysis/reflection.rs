//! Reflection on constants: the classes and names that a method spells out, and what it does with them.

use super::symbols::Symbols;
use super::uses::Use;
use crate::bytecode::{ClassFile, Member};

/// Libraries that make, fill and read objects of a class that they are given.
const BINDERS: [&str; 12] = [
    "com/fasterxml/jackson/",
    "tools/jackson/",
    "com/google/gson/",
    "com/squareup/moshi/",
    "org/yaml/snakeyaml/",
    "jakarta/json/bind/",
    "jakarta/xml/bind/",
    "javax/xml/bind/",
    "org/springframework/web/client/",
    "org/springframework/web/reactive/function/",
    "org/springframework/jdbc/",
    "org/springframework/data/",
];
/// A method with a long table of constants is not searched to its start.
const MOST_REMEMBERED: usize = 32;

/// What a class does anywhere in it, since a name is often passed on to a helper method.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    loads: bool,
    makes: bool,
}

impl Habits {
    pub fn of(class: &ClassFile) -> Self {
        let mut habits = Self::default();
        for text in class.pool.texts() {
            match text {
                "forName" | "loadClass" | "findClass" => habits.loads = true,
                "newInstance" | "findConstructor" => habits.makes = true,
                _ => {}
            }
        }
        habits
    }
}

/// Follows one method's instructions in their order.
pub struct Constants<'a> {
    class: &'a ClassFile,
    habits: Habits,
    symbols: &'a Symbols,
    /// Internal names, or binary ones where a string gave them.
    classes: Vec<&'a str>,
    /// The latest string, and how many of `classes` came before it.
    text: Option<(&'a str, usize)>,
    /// How many of `classes` came before the latest call that took one.
    taken: usize,
}

impl<'a> Constants<'a> {
    pub fn new(class: &'a ClassFile, habits: Habits, symbols: &'a Symbols) -> Self {
        Self {
            class,
            habits,
            symbols,
            classes: Vec::new(),
            text: None,
            taken: 0,
        }
    }

    pub fn class(&mut self, name: &'a str) {
        self.classes.push(name);
    }

    pub fn text(&mut self, text: &'a str, add: &mut impl FnMut(Use)) {
        self.text = Some((text, self.classes.len()));
        let is_name = |it: char| it.is_alphanumeric() || matches!(it, '.' | '$' | '_');
        if self.habits.loads && text.contains(char::is_uppercase) && text.chars().all(is_name) {
            self.classes.push(text);
            let class = self.symbols.of(&text.replace('.', "/"));
            add(match self.habits.makes {
                true => Use::Made(class),
                false => Use::Loaded(class),
            });
        }
    }

    pub fn call(&mut self, call: Member, add: &mut impl FnMut(Use)) {
        if self.classes.is_empty() && self.text.is_none() {
            return;
        }
        let symbol = |name: &&str| self.symbols.of(&name.replace('.', "/"));
        let fresh = || self.classes[self.taken..].iter();
        match (call.owner, call.name) {
            ("java/lang/Class", "getMethod" | "getDeclaredMethod")
            | (
                "java/lang/invoke/MethodHandles$Lookup",
                "findVirtual" | "findStatic" | "findSpecial",
            ) => {
                if let Some((name, before)) = self.text.take() {
                    let name = self.symbols.of(name);
                    let earlier = self.classes[..before].iter().rev().take(MOST_REMEMBERED);
                    let own = [&*self.class.name];
                    let owners = earlier.chain(own.iter().filter(|_| before == 0));
                    owners
                        .map(symbol)
                        .for_each(|owner| add(Use::LookedUp { owner, name }));
                }
            }
            // The classes after the first are the types of the constructor's parameters.
            ("java/lang/Class", "newInstance" | "getConstructor" | "getDeclaredConstructor")
            | ("java/lang/invoke/MethodHandles$Lookup", "findConstructor") => {
                fresh().take(1).for_each(|it| add(Use::Made(symbol(it))));
            }
            ("java/lang/Class", "getField" | "getDeclaredField" | "getEnumConstants")
            | ("java/lang/Enum", "valueOf")
            | ("java/util/EnumSet", "allOf" | "noneOf")
            | ("java/util/EnumMap", "<init>") => {
                fresh().for_each(|it| add(Use::Loaded(symbol(it))));
            }
            ("java/util/ServiceLoader", "load" | "loadInstalled") => {
                fresh().for_each(|it| add(Use::Service(symbol(it))));
            }
            ("org/mapstruct/factory/Mappers", _) => {
                fresh().for_each(|it| add(Use::Made(symbol(&format!("{it}Impl").as_str()))));
            }
            _ if !call.descriptor.contains("Ljava/lang/Class;") => return,
            (owner, _) if BINDERS.iter().any(|it| owner.starts_with(it)) => {
                fresh().for_each(|it| add(Use::Bound(symbol(it))));
            }
            (owner, _) if self.habits.makes && *owner == *self.class.name => {
                fresh().for_each(|it| add(Use::Made(symbol(it))));
            }
            _ => return,
        }
        self.taken = self.classes.len();
    }
}
