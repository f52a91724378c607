//! What the server says back.

use std::borrow::Cow;

use anyhow::Result;
use axum::http::StatusCode;
use serde::Serialize;
use serde_json::json;

use crate::failure::Failure;

const JSON: &str = "application/json";

pub struct Answer {
    pub status: StatusCode,
    pub content_type: &'static str,
    pub body: Cow<'static, [u8]>,
}

/// A failure with a status of its own. Any other [`Failure`] is a bad request.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Refusal {
    status: StatusCode,
    cause: String,
    next_step: String,
}

pub fn refuse(
    status: StatusCode,
    cause: impl Into<String>,
    next_step: impl Into<String>,
) -> anyhow::Error {
    anyhow::Error::new(Refusal {
        status,
        cause: cause.into(),
        next_step: next_step.into(),
    })
}

impl Answer {
    pub fn json(value: &impl Serialize) -> Result<Self> {
        Ok(Self {
            status: StatusCode::OK,
            content_type: JSON,
            body: serde_json::to_vec(value)?.into(),
        })
    }

    pub fn of_error(error: &anyhow::Error) -> Self {
        let (status, next_step) = match (
            error.downcast_ref::<Refusal>(),
            error.downcast_ref::<Failure>(),
        ) {
            (Some(refusal), _) => (refusal.status, &*refusal.next_step),
            (_, Some(failure)) => (StatusCode::BAD_REQUEST, &*failure.next_step),
            _ => (
                StatusCode::INTERNAL_SERVER_ERROR,
                "This is a fault in caseharden. Please report it.",
            ),
        };
        let body = json!({ "error": { "message": format!("{error:#}"), "next_step": next_step } });
        Self {
            status,
            content_type: JSON,
            body: body.to_string().into_bytes().into(),
        }
    }
}
