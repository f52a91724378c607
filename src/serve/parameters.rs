//! A request's query string.

use std::ops::RangeInclusive;

use anyhow::Result;
use clap::ValueEnum;

use crate::coverage::View;
use crate::failure::Failure;

pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    /// A name that the route does not take is refused, since a typing mistake would go unseen.
    pub fn parse(query: Option<&str>, known: &[&str]) -> Result<Self> {
        let pairs = form_urlencoded::parse(query.unwrap_or_default().as_bytes()).into_owned();
        let pairs: Vec<(String, String)> = pairs.collect();
        match pairs
            .iter()
            .find(|(name, _)| !known.contains(&name.as_str()))
        {
            Some((name, _)) => Err(Failure::usage(
                format!("this route has no parameter `{name:.80}`"),
                match known {
                    [] => "It takes none.".to_owned(),
                    _ => format!("It takes: {}.", known.join(", ")),
                },
            )),
            None => Ok(Self(pairs)),
        }
    }

    /// An empty value counts as none.
    pub fn all(&self, name: &str) -> impl DoubleEndedIterator<Item = &str> {
        let named = self
            .0
            .iter()
            .filter(move |(it, value)| it == name && !value.is_empty());
        named.map(|(_, value)| value.as_str())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.all(name).next_back()
    }

    pub fn required(&self, name: &str) -> Result<&str> {
        let missing = || {
            Failure::usage(
                format!("the parameter `{name}` is missing"),
                format!("Add ?{name}=… to the address."),
            )
        };
        self.text(name).ok_or_else(missing)
    }

    pub fn number(&self, name: &str, usual: usize, range: RangeInclusive<usize>) -> Result<usize> {
        let wanted = format!("a whole number from {} to {}", range.start(), range.end());
        self.read(name, usual, &wanted, |text| {
            text.parse().ok().filter(|it| range.contains(it))
        })
    }

    pub fn flag(&self, name: &str, usual: bool) -> Result<bool> {
        self.read(name, usual, "true or false", |text| text.parse().ok())
    }

    pub fn choice<T: ValueEnum + Default>(&self, name: &str) -> Result<T> {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let wanted = Vec::from_iter(values.map(|it| it.get_name().to_owned())).join(" or ");
        self.read(name, T::default(), &wanted, |text| {
            T::from_str(text, true).ok()
        })
    }

    pub fn view(&self) -> Result<View> {
        self.text("view").map_or(Ok(View::Combined), str::parse)
    }

    fn read<T>(
        &self,
        name: &str,
        usual: T,
        wanted: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<T> {
        self.text(name).map_or(Ok(usual), |text| {
            parse(text).ok_or_else(|| {
                Failure::usage(
                    format!("`{name}` cannot be {text:.80}"),
                    format!("Give {wanted}."),
                )
            })
        })
    }
}
