//! Caps on calls, tokens and money, and what has been counted against them.

use super::call::{Call, Tokens};

/// What a chat template may put around each message.
const TOKENS_AROUND_A_MESSAGE: usize = 32;

/// For a whole run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Caps {
    pub calls: Option<u64>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

/// Per million tokens.
#[derive(Clone, Debug, PartialEq)]
pub struct Price {
    /// `None` stands for every model without a price of its own.
    pub model: Option<String>,
    input: f64,
    output: f64,
}

impl Price {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (model, amounts) = match text.rsplit_once('=') {
            Some((model, amounts)) => (Some(model.trim().to_owned()), amounts),
            None => (None, text),
        };
        let amount = |text: &str| {
            let number = text.trim().parse().ok();
            number.filter(|it: &f64| it.is_sign_positive() && *it <= 1e12)
        };
        let price = amounts.split_once(',').and_then(|(input, output)| {
            Some(Self {
                model,
                input: amount(input)?,
                output: amount(output)?,
            })
        });
        (price.filter(|it| it.model.as_deref() != Some("")))
            .ok_or("give IN,OUT or MODEL=IN,OUT per million tokens, such as 3,15 or 0.25,1.5")
    }

    pub(super) fn of(&self, tokens: Tokens) -> f64 {
        (self.input * tokens.input as f64 + self.output * tokens.output as f64) / 1e6
    }
}

/// No tokenizer makes more than one token of a byte.
pub fn worst_case(call: &Call, reply_cap: u64) -> Tokens {
    let texts = call.messages.iter().map(|it| it.role_and_text().1);
    let input: usize = (texts.chain([call.system.as_str()]))
        .map(|text| text.len() + TOKENS_AROUND_A_MESSAGE)
        .sum();
    Tokens {
        input: input as u64,
        output: reply_cap,
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Spending {
    calls: u64,
    tokens: u64,
    /// In billionths, so that a sum does not depend on the order in which replies come.
    cost: u128,
}

impl Spending {
    pub fn of_one_call(tokens: Tokens, price: Option<&Price>) -> Self {
        Self {
            calls: 1,
            tokens: tokens.input.saturating_add(tokens.output),
            cost: price.map_or(0, |it| billionths(it.of(tokens))),
        }
    }

    pub fn plus(self, other: &Self) -> Self {
        Self {
            calls: self.calls + other.calls,
            tokens: self.tokens.saturating_add(other.tokens),
            cost: self.cost.saturating_add(other.cost),
        }
    }
}

fn billionths(amount: f64) -> u128 {
    (amount * 1e9).round() as u128
}

impl Caps {
    /// The cap that `next` could break on top of `spent`, in words.
    pub(super) fn broken_by(&self, spent: &Spending, next: &Spending) -> Option<String> {
        let total = spent.plus(next);
        if let Some(cap) = self.calls.filter(|cap| total.calls > *cap) {
            return Some(format!("--max-calls {cap} is reached"));
        }
        if let Some(cap) = self.tokens.filter(|cap| total.tokens > *cap) {
            return Some(format!(
                "--max-tokens {cap} is reached: {} are counted, and the next call could take {}",
                spent.tokens, next.tokens
            ));
        }
        let cap = self.cost.filter(|cap| total.cost > billionths(*cap))?;
        Some(format!(
            "--max-cost {cap} is reached: {:.4} is counted, and the next call could cost {:.4}",
            spent.cost as f64 / 1e9,
            next.cost as f64 / 1e9
        ))
    }
}
