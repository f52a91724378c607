//! Values on and beyond the edge of what an input allows.

use serde_json::{Value, json};

use super::addresses;
use super::samples::{LONGEST, bounds, letters, number};
use super::scenario::{Request, Slot};
use super::wire::CONTENT_TYPE;
use crate::openapi::Kind;

/// What careless code stumbles over. None of them is an attack.
const ODD_TEXTS: [&str; 6] = ["", " ", "two  spaces", "\u{e9}\u{4e2d}", "0", "a'b\"c%"];
/// One more than the usual length of a column.
const TOO_LONG_FOR_A_COLUMN: usize = 256;

/// One that asks for a media type that nobody offers, and one whose own type lacks its boundary.
pub fn with_odd_media_types(request: &Request) -> [Request; 2] {
    let headers = [
        ("Accept", "text/x-unknown"),
        (CONTENT_TYPE, "multipart/form-data"),
    ];
    headers.map(|(name, value)| {
        let mut odd = request.clone();
        odd.inputs["header"][name] = json!(value);
        odd
    })
}

/// The id of nothing.
pub fn unknown_id(slot: &Slot) -> Value {
    match &slot.value {
        _ if slot.schema.format == "uuid" => json!("00000000-0000-4000-8000-000000999999"),
        Some(Value::String(_)) if slot.schema.kind == Kind::Text => json!("unknown"),
        _ => json!(999_999),
    }
}

/// None leaves the input out.
pub fn of(slot: &Slot) -> Vec<Option<Value>> {
    let schema = slot.schema;
    let mut values = schema.choices.clone();
    let is_an_address = addresses::value_for(&slot.name, schema).is_some();
    values.extend(
        slot.is_an_id()
            .then(|| unknown_id(slot))
            .filter(|_| !is_an_address),
    );
    match schema.kind {
        _ if is_an_address => values.push(json!("")),
        Kind::Boolean => values.extend([json!(true), json!(false)]),
        Kind::Integer | Kind::Number => {
            let (least, most) = bounds(schema);
            let edges = [
                least,
                least.map(|it| it - 1.0),
                most,
                most.map(|it| it + 1.0),
            ];
            values.extend(edges.into_iter().flatten().map(number));
            values.extend([json!(0), json!(-1), json!(i32::MAX), json!("many")]);
            values.extend((schema.format != "int32").then(|| json!(i64::MAX)));
            values.extend((schema.kind == Kind::Number).then(|| json!(0.001)));
        }
        Kind::Text if !schema.choices.is_empty() => values.push(json!("OTHER")),
        Kind::Text if schema.format.starts_with("date") => {
            let time = if schema.format == "date" {
                ""
            } else {
                "T00:00:00Z"
            };
            let days = [
                "0001-01-01",
                "1969-12-31",
                "2099-12-31",
                "9999-12-31",
                "2021-02-30",
            ];
            values.extend(days.map(|it| json!(format!("{it}{time}"))));
        }
        Kind::Text | Kind::Any => {
            let most = schema.longest.filter(|it| *it < LONGEST);
            let lengths = [
                Some(schema.shortest),
                schema.shortest.checked_sub(1),
                most,
                Some(most.map_or(TOO_LONG_FOR_A_COLUMN, |it| it + 1)),
            ];
            values.extend(ODD_TEXTS.map(Value::from));
            values.extend(lengths.into_iter().flatten().map(|it| json!(letters(it))));
        }
        Kind::List => {
            let first = slot.value.as_ref().and_then(|it| it.get(0));
            values.extend(first.map(|it| json!([it, it])));
            values.extend([json!([]), json!([null])]);
        }
        // A mapper may take a text for a constructor's one argument.
        Kind::Object => values.extend([json!({}), json!([]), json!(letters(5))]),
    }
    values.extend(slot.is_in("body").then_some(Value::Null));
    let mut twists: Vec<Option<Value>> = Vec::new();
    for twist in (!slot.is_in("path"))
        .then_some(None)
        .into_iter()
        .chain(values.into_iter().map(Some))
    {
        if twist != slot.value && !twists.contains(&twist) {
            twists.push(twist);
        }
    }
    twists
}
