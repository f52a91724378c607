//! Names as numbers. The numbers depend on the order in which threads came, so nothing is sorted by them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

/// A method's name and descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub name: Symbol,
    pub descriptor: Symbol,
}

#[derive(Default)]
pub struct Symbols(Mutex<Table>);

#[derive(Default)]
struct Table {
    numbers: FxHashMap<Arc<str>, Symbol>,
    texts: Vec<Arc<str>>,
}

impl Symbols {
    pub fn of(&self, text: &str) -> Symbol {
        let mut table = self.table();
        if let Some(known) = table.numbers.get(text) {
            return *known;
        }
        let (symbol, text) = (Symbol(table.texts.len() as u32), Arc::<str>::from(text));
        table.texts.push(text.clone());
        table.numbers.insert(text, symbol);
        symbol
    }

    pub fn signature(&self, name: &str, descriptor: &str) -> Signature {
        Signature {
            name: self.of(name),
            descriptor: self.of(descriptor),
        }
    }

    pub fn text(&self, symbol: Symbol) -> Arc<str> {
        self.table().texts[symbol.0 as usize].clone()
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
