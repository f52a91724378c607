use std::time::{Duration, Instant, SystemTime};

use serde_json::json;

use super::*;

fn busy(status: u16, header: &str) -> Response {
    let body = json!({ "error": { "type": "overloaded_error", "message": "Overloaded" } });
    Response::Http(status, format!("{header}\r\n"), body.to_string())
}

#[test]
fn a_busy_server_is_tried_three_times() {
    for status in [408, 409, 429, 500, 503, 529] {
        let server = ModelServer::start(move |request| match request.number {
            2 => Response::chat("at last"),
            _ => busy(status, "retry-after-ms: 1"),
        });
        let client = Client::new(&openai(&server));
        assert_eq!(client.texts(&["x"]), ["at last"]);
        client.fails(&[&format!("answered {status}: Overloaded (tried 3 times)")]);
        assert_eq!(client.texts(&["x"]), ["-"]);
        assert_eq!(server.requests().len(), 6);
    }
}

#[test]
fn the_wait_is_the_one_that_the_server_asks_for() {
    let server = ModelServer::start(|request| match request.number {
        0 => busy(429, "retry-after: 0.7"),
        1 => busy(529, "retry-after: 500\r\nretry-after-ms: 50"),
        _ => Response::json(
            200,
            json!({ "content": [{ "type": "text", "text": "ok" }] }),
        ),
    });
    assert_eq!(Client::new(&anthropic(&server)).texts(&["x"]), ["ok"]);
    let requests = server.requests();
    assert!(requests[1].at - requests[0].at >= Duration::from_millis(700));
}

#[test]
fn a_wait_of_over_two_minutes_is_not_made() {
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
    for wait in ["121".to_owned(), "1e300".to_owned(), date] {
        let server = ModelServer::start(move |_| busy(429, &format!("retry-after: {wait}")));
        Client::new(&openai(&server)).fails(&["it asks for a wait of"]);
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn what_will_not_pass_is_not_tried_again() {
    let spend_limit = json!({ "details": { "error_code": "enforced_spend_limit_reached" } });
    for (status, error, advice) in [
        (429, json!({ "code": "insufficient_quota" }), "Add credit"),
        (429, spend_limit, "Add credit"),
        (401, json!({ "message": "Bad key" }), "OPENAI_API_KEY"),
        (404, json!("model 'small' not found"), "'small' not found"),
        (
            400,
            json!({ "message": "max_tokens is too large" }),
            "Lower --reply-tokens",
        ),
    ] {
        let server = ModelServer::start(move |_| Response::error(status, error.clone()));
        Client::new(&openai(&server)).fails(&[&format!("answered {status}"), advice]);
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn the_server_may_say_whether_to_try_again() {
    let server = ModelServer::start(|request| match request.number {
        0 => busy(400, "x-should-retry: true\r\nretry-after-ms: 1"),
        _ => busy(500, "x-should-retry: false"),
    });
    Client::new(&openai(&server)).fails(&["answered 500", "tried 2 times"]);
}

#[test]
fn a_server_that_dies_leaves_the_replies_that_came_before() {
    let server = ModelServer::start(|request| match request.number {
        0 => Response::chat("first"),
        _ => Response::HangUp,
    });
    let client = Client::new(&ModelSettings {
        concurrency: 1,
        retries: 1,
        ..openai(&server)
    });
    assert_eq!(client.texts(&["a", "b", "c"]), ["first", "-", "-"]);
    client.fails(&[&server.url(), "does not answer", "tried 2 times"]);
    let requests = server.requests();
    assert!(requests[2].at - requests[1].at >= Duration::from_millis(375));
}

#[test]
fn a_call_that_times_out_is_not_repeated() {
    let server = ModelServer::start(|_| Response::Silence);
    let client = Client::new(&ModelSettings {
        timeout: Duration::from_millis(500),
        ..openai(&server)
    });
    let said = client.fails(&["no reply within 500ms", "--model-timeout"]);
    assert!(!said.contains("tried"), "{said}");
}

#[test]
fn the_stop_ends_a_request_and_a_wait() {
    let responses: [fn() -> Response; 2] = [|| Response::Silence, || busy(429, "retry-after: 100")];
    for response in responses {
        let server = ModelServer::start(move |_| response());
        let (client, start) = (Client::new(&openai(&server)), Instant::now());
        let stop = Stop::after(Some(Duration::from_millis(200)));
        assert_eq!(client.models.ask_all(&[call("x")], &stop), [None]);
        assert!(start.elapsed() < Duration::from_secs(10));
        assert_eq!(client.models.halt(), None);
    }
}

#[test]
fn an_oversized_prompt_is_free_and_the_run_goes_on() {
    for (status, error) in [
        (
            400,
            json!({ "code": 400, "type": "exceed_context_size_error" }),
        ),
        (400, json!({ "code": "context_length_exceeded" })),
        (
            400,
            json!({ "message": "prompt is too long: 9 tokens > 8" }),
        ),
        (413, json!({ "type": "request_too_large" })),
    ] {
        let server = ModelServer::start(move |_| Response::error(status, error.clone()));
        let client = Client::new(&openai(&server));
        let reply = client.ask(call("x")).unwrap();
        assert_eq!(
            (reply.finish, reply.input_tokens),
            (Finish::PromptTooLong, 0)
        );
        assert_eq!(client.models.halt(), None);
    }
}

#[test]
fn a_refused_parameter_is_swapped_or_dropped_for_that_model() {
    let server = ModelServer::start(|request| {
        let mut refused = ["max_tokens", "temperature"].into_iter();
        match refused.find(|it| request.body["model"] == "small" && request.body.get(it).is_some())
        {
            Some(name) => {
                Response::error(400, json!({ "param": name, "code": "unsupported_value" }))
            }
            None => Response::chat("ok"),
        }
    });
    let client = Client::new(&openai(&server));
    for model in ["small", "small", "other"] {
        let call = Call {
            model: model.to_owned(),
            temperature: Some(0.5),
            ..call("x")
        };
        assert_eq!(client.ask(call).unwrap().text, "ok");
    }
    let requests = server.requests();
    assert_eq!(requests.len(), 5);
    assert_eq!(requests[3].body["max_completion_tokens"], 8192);
    assert_eq!(requests[4].body["max_tokens"], 8192);
    assert_eq!(requests[4].body["temperature"], 0.5);
    assert_eq!(client.warnings().len(), 1);
}

#[test]
fn the_cap_on_a_reply_is_never_dropped() {
    let message = "unsupported: max_tokens, max_completion_tokens";
    let server = ModelServer::start(move |_| Response::error(400, json!(message)));
    Client::new(&openai(&server)).fails(&[message]);
    assert_eq!(server.requests().len(), 2);
}
