//! What the analysis knows of the values in a method's locals and on its stack.

use crate::bytecode::descriptor;

/// Which object a slot holds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Holder {
    #[default]
    Unknown,
    This,
    /// By its first slot.
    Parameter(u16),
    /// A field of `this`, by its constant.
    Field(u16),
    /// By the position that made or fetched it.
    Made(usize),
    /// The address of a resource on the classpath.
    Resource,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Value {
    /// The position of the call that it derives from.
    pub origin: Option<usize>,
    /// Whether it is true, or other than zero, when a search tries its luck.
    pub usually: Option<bool>,
    pub holder: Holder,
}

#[derive(Clone, Default, PartialEq)]
pub struct State {
    pub locals: Vec<Value>,
    pub stack: Vec<Value>,
}

impl Value {
    pub fn held_by(holder: Holder) -> Self {
        Self {
            holder,
            ..Self::default()
        }
    }

    pub fn join(self, other: Self) -> Self {
        let mut joined = if self.origin.is_some() { self } else { other };
        if self.origin.and(other.origin).is_some() && self.usually != other.usually {
            joined.usually = None;
        }
        if self.holder != other.holder {
            joined.holder = Holder::Unknown;
        }
        joined
    }

    /// The first that derives from a seed.
    pub fn among(values: &[Self]) -> Self {
        let found = values.iter().find(|it| it.origin.is_some());
        Self {
            holder: Holder::Unknown,
            ..found.copied().unwrap_or_default()
        }
    }

    pub fn with(self, usually: Option<bool>) -> Self {
        let usually = usually.filter(|_| self.origin.is_some());
        Self { usually, ..self }
    }
}

impl State {
    pub fn pop(&mut self, slots: usize) -> Option<Vec<Value>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(slots)?))
    }

    pub fn push(&mut self, value: Value, of_type: &str) {
        (self.stack).extend(std::iter::repeat_n(value, slots_of(of_type)));
    }

    /// An object that the method made takes on what is put into it.
    pub fn fill(&mut self, object: Value, content: Value) {
        if matches!(object.holder, Holder::Made(_)) && content.origin.is_some() {
            let slots = self.locals.iter_mut().chain(&mut self.stack);
            for copy in slots.filter(|it| it.holder == object.holder) {
                copy.origin = copy.origin.or(content.origin);
            }
        }
    }

    /// Whether that changed it.
    pub fn take_in(&mut self, other: &Self) -> bool {
        let before = self.clone();
        let length = self.locals.len().max(other.locals.len());
        self.locals.resize(length, Value::default());
        let pairs = self.locals.iter_mut().zip(&other.locals);
        for (own, theirs) in pairs.chain(self.stack.iter_mut().zip(&other.stack)) {
            *own = own.join(*theirs);
        }
        *self != before
    }
}

pub fn slots_of(of_type: &str) -> usize {
    usize::from(of_type != "V") + usize::from(descriptor::is_wide(of_type))
}
