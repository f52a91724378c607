//! The listening socket, and all that is asynchronous. A route's work is done on a thread of its own.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;

use super::answer::{Answer, refuse};
use super::routes::{self, API};
use super::{Site, access, page};
use crate::failure::Failure;
use crate::stop::Stop;

const USUAL_PORT: u16 = 7347;
const STOP_CHECK: Duration = Duration::from_millis(100);
const GUARDS: [(&str, &str); 5] = [
    ("content-security-policy", page::SERVED_POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub struct Server {
    listener: TcpListener,
    pub port: u16,
    pub token: String,
}

struct Shared {
    site: Site,
    token: String,
}

impl Server {
    /// With no port, it takes the usual one or else any that is free.
    pub fn bind(port: Option<u16>) -> Result<Self> {
        let on = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = port.map_or_else(|| on(USUAL_PORT).or_else(|_| on(0)), on);
        let listener = listener.map_err(|error| {
            Failure::usage(
                format!("cannot listen on 127.0.0.1:{}: {error}", port.unwrap_or(0)),
                "Give another --port, or --port 0 for any that is free.",
            )
        })?;
        Ok(Self {
            port: listener.local_addr()?.port(),
            token: access::new_token()?,
            listener,
        })
    }

    /// A browser keeps what follows the `#` to itself.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/#token={}", self.port, self.token)
    }

    /// Answers until `stop`.
    pub fn run(self, site: Site, stop: &Stop) -> Result<()> {
        let token = self.token;
        let router = Router::new()
            .fallback(handle)
            .with_state(Arc::new(Shared { site, token }));
        self.listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let served = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            let serving = tokio::spawn(axum::serve(listener, router).into_future());
            while stop.reason().is_none() && !serving.is_finished() {
                tokio::time::sleep(STOP_CHECK).await;
            }
            Ok(())
        });
        // Long enough for a proposal that is being written.
        runtime.shutdown_timeout(Duration::from_secs(2));
        served
    }
}

async fn handle(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let answer = answer(shared, request).await;
    let answer = answer.unwrap_or_else(|error| Answer::of_error(&error));
    let mut response = Response::new(Body::from(answer.body));
    *response.status_mut() = answer.status;
    for (name, value) in GUARDS
        .into_iter()
        .chain([("content-type", answer.content_type)])
    {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn answer(shared: Arc<Shared>, request: Request) -> Result<Answer> {
    let (head, body) = request.into_parts();
    access::require_own_page(&head.headers)?;
    let Some(route) = head.uri.path().strip_prefix(API).map(String::from) else {
        return page::file(&head.method, head.uri.path());
    };
    access::require_token(&head.headers, &shared.token)?;
    let body = read(&head.headers, body, routes::most_bytes(&route)).await?;
    let work = move || routes::answer(&shared.site, &head.method, &route, head.uri.query(), &body);
    tokio::task::spawn_blocking(work).await?
}

async fn read(headers: &HeaderMap, body: Body, most: usize) -> Result<Bytes> {
    let too_large = || {
        let size = match most >> 20 {
            0 => format!("{} KB", most >> 10),
            megabytes => format!("{megabytes} MB"),
        };
        refuse(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the request is larger than the limit of {size}, or was cut off"),
            "Send less at a time. JaCoCo's `merge` shrinks an exec file that many runs were appended to.",
        )
    };
    let stated = headers
        .get(header::CONTENT_LENGTH)
        .and_then(|it| it.to_str().ok()?.parse::<u64>().ok());
    if stated.is_some_and(|it| it > most as u64) {
        return Err(too_large());
    }
    axum::body::to_bytes(body, most)
        .await
        .map_err(|_| too_large())
}
