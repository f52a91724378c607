//! The application's tables, as operations that insert a row.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::scenario::{BARE, escaped};
use crate::openapi::{Kind, Operation, Schema, Schemas};

/// Far from the keys that the application gives out.
const SEEDED_KEY: i64 = 900_001;

#[derive(Clone, Debug, Deserialize)]
pub struct Table {
    pub name: String,
    /// As a statement must write it.
    pub written: String,
    columns: Vec<Column>,
    /// By column. Empty if the table was.
    first_row: Map<String, Value>,
}

#[derive(Clone, Debug, Deserialize)]
struct Column {
    name: String,
    written: String,
    /// As in `java.sql.Types`.
    jdbc_type: i32,
    type_name: String,
    size: i64,
    is_required: bool,
    is_key: bool,
    /// The table and the column that it refers to.
    parent: Option<(String, String)>,
}

impl Table {
    pub fn is_empty(&self) -> bool {
        self.first_row.is_empty()
    }

    /// The other tables that a row of it must refer to.
    pub fn parents(&self) -> impl Iterator<Item = &str> {
        let parents = self
            .columns
            .iter()
            .filter(|it| it.is_required)
            .filter_map(|it| it.parent.as_ref());
        parents
            .map(|it| it.0.as_str())
            .filter(|it| *it != self.name)
    }

    pub fn operation(&self, all: &[Table], schemas: &mut Schemas) -> Operation {
        let usable = self
            .columns
            .iter()
            .filter(|it| it.is_required || it.parent.is_none());
        let columns = usable.map(|it| {
            (
                it.name.clone(),
                schemas.add(it.schema(all)),
                it.is_required || it.is_key,
            )
        });
        let columns = columns.collect();
        let row = schemas.object(columns);
        Operation {
            method: "INSERT".to_owned(),
            path: format!("/{}", escaped(&self.name)),
            id: String::new(),
            tag: String::new(),
            inputs: schemas.object(vec![("body".to_owned(), row, true)]),
            separators: BTreeMap::new(),
            body: None,
            replies: BTreeMap::new(),
        }
    }

    /// Every database takes a date, a UUID or an enum's value as a text.
    pub fn statement(&self, row: &Value) -> String {
        let literal = |value: &Value| match value {
            Value::String(text) if text.starts_with(BARE) => text.replace(BARE, ""),
            // Some databases take a backslash as an escape, and others do not.
            Value::String(text) => format!(
                "'{}'",
                text.replace(|it: char| it == '\\' || it.is_control(), " ")
                    .replace('\'', "''")
            ),
            Value::Bool(_) | Value::Number(_) => value.to_string(),
            _ => "NULL".to_owned(),
        };
        let given = self
            .columns
            .iter()
            .filter_map(|it| Some((it.written.as_str(), literal(row.get(&it.name)?))));
        let (names, values): (Vec<_>, Vec<_>) = given.unzip();
        format!(
            "INSERT INTO {} ({}) VALUES ({})",
            self.written,
            names.join(", "),
            values.join(", ")
        )
    }
}

impl Column {
    fn schema(&self, all: &[Table]) -> Schema {
        let (kind, example) = match self.jdbc_type {
            -7 | 16 => (Kind::Boolean, None),
            -6 | -5 | 4 | 5 => (Kind::Integer, self.is_key.then(|| SEEDED_KEY.into())),
            2 | 3 | 6..=8 => (Kind::Number, None),
            91 => (Kind::Text, Some("2020-01-15".into())),
            92 => (Kind::Text, Some("10:30:00".into())),
            93 => (Kind::Text, Some("2020-01-15 10:30:00".into())),
            2014 => (Kind::Text, Some("2020-01-15 10:30:00+00:00".into())),
            _ => (Kind::Text, None),
        };
        let referred = self.parent.as_ref().and_then(|(table, column)| {
            let parent = all.iter().find(|it| it.name == *table)?;
            parent
                .first_row
                .get(column)
                .cloned()
                .or((kind == Kind::Integer).then(|| SEEDED_KEY.into()))
        });
        let listed = self
            .type_name
            .split('\'')
            .skip(1)
            .step_by(2)
            .map(Value::from);
        Schema {
            kind,
            format: if self.type_name.eq_ignore_ascii_case("uuid") {
                "uuid"
            } else {
                ""
            }
            .to_owned(),
            longest: matches!(self.jdbc_type, 1 | 12).then_some(self.size.max(1) as usize),
            choices: listed.chain(referred.or(example)).collect(),
            ..Schema::default()
        }
    }
}
