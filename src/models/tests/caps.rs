use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::*;

const PROMPTS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// With it a call reserves 77 tokens for its prompt and 223 for its reply.
fn capped(server: &ModelServer, caps: Caps, concurrency: usize) -> Client {
    Client::new(&ModelSettings {
        caps,
        concurrency,
        reply_tokens: Some(223),
        prices: vec![Price::parse("small=1000,1000").unwrap()],
        ..openai(server)
    })
}

fn caps(calls: Option<u64>, tokens: Option<u64>, cost: Option<f64>) -> Caps {
    Caps {
        calls,
        tokens,
        cost,
    }
}

#[test]
fn calls_overlap_and_their_replies_keep_their_order() {
    let all_have_come = Barrier::new(3);
    let server = ModelServer::start(move |request| {
        all_have_come.wait();
        if prompt_of(request) == "a" {
            thread::sleep(Duration::from_millis(50));
        }
        Response::chat(prompt_of(request))
    });
    let client = Client::new(&ModelSettings {
        concurrency: 3,
        timeout: Duration::from_secs(30),
        ..openai(&server)
    });
    assert_eq!(client.texts(&PROMPTS), PROMPTS);
}

#[test]
fn a_cap_falls_on_the_same_call_at_any_concurrency() {
    // Three calls take 330 tokens, which leaves exactly the worst case of a fourth.
    for (caps, flag) in [
        (caps(Some(4), None, None), "--max-calls 4 "),
        (caps(None, Some(630), None), "--max-tokens 630 "),
        (caps(None, None, Some(0.63)), "--max-cost 0.63 "),
    ] {
        for concurrency in [1, 2, 8] {
            let server = echo();
            let client = capped(&server, caps, concurrency);
            assert_eq!(client.texts(&["0"]), ["0"]);
            assert_eq!(client.texts(&PROMPTS), ["a", "b", "c", "-", "-", "-"]);
            assert_eq!(server.requests().len(), 4);
            let halt = client.models.halt();
            assert!(
                matches!(&halt, Some(Halt::Cap(it)) if it.starts_with(flag)),
                "{halt:?}"
            );
        }
    }
}

#[test]
fn a_cap_below_the_first_worst_case_sends_nothing() {
    let server = echo();
    let client = capped(&server, caps(None, Some(299), None), 4);
    assert_eq!(client.texts(&["a"]), ["-"]);
    assert!(server.requests().is_empty());
}

#[test]
fn a_cap_that_is_met_exactly_is_no_halt() {
    let server = echo();
    let client = capped(&server, caps(Some(6), None, None), 4);
    assert_eq!(client.texts(&PROMPTS), PROMPTS);
    assert_eq!(client.models.halt(), None);
}

#[test]
fn a_reply_without_a_count_keeps_its_reservation() {
    let body = json!({ "choices": [{ "message": { "content": "x" } }] });
    let server = ModelServer::start(move |_| Response::json(200, body.clone()));
    let client = capped(&server, caps(None, Some(630), None), 4);
    assert_eq!(client.texts(&PROMPTS[..3]), ["x", "x", "-"]);
}

#[test]
fn a_model_without_a_price_is_not_asked_under_a_cap_on_cost() {
    let server = echo();
    let client = capped(&server, caps(None, None, Some(9.0)), 4);
    let model = "judge".to_owned();
    assert_eq!(client.ask(Call { model, ..call("x") }), None);
    client.fails(&["`judge` has no price"]);
    assert!(server.requests().is_empty());
}
