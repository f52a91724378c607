use serde_json::{Value, json};

use super::*;

fn conversation() -> Call {
    let mut call = call("Déjà \"vu\"");
    call.messages.push(Message::Assistant(String::new()));
    call.messages.push(Message::User("Again".to_owned()));
    call.temperature = Some(1.5);
    call
}

fn reply_to(settings: fn(&ModelServer) -> ModelSettings, body: Value) -> Reply {
    let server = ModelServer::start(move |_| Response::json(200, body.clone()));
    Client::new(&settings(&server)).ask(call("x")).unwrap()
}

#[test]
fn openai_gets_its_request_and_parts_of_a_count_are_not_added_again() {
    let server = ModelServer::start(|_| {
        let usage = json!({
            "prompt_tokens": 1000, "completion_tokens": 200,
            "prompt_tokens_details": { "cached_tokens": 900 },
            "completion_tokens_details": { "reasoning_tokens": 150 },
        });
        let choice = json!({ "message": { "content": "é" }, "finish_reason": "something_new" });
        Response::json(200, json!({ "choices": [choice], "usage": usage }))
    });
    let mut settings = openai(&server);
    settings.prices = ["small=2,10", "7,7"]
        .map(|it| Price::parse(it).unwrap())
        .into();
    let reply = Client::new(&settings).ask(conversation()).unwrap();

    assert_eq!((reply.text.as_str(), reply.finish), ("é", Finish::Complete));
    assert_eq!((reply.input_tokens, reply.output_tokens), (1000, 200));
    assert_eq!((reply.cost, reply.tokens_estimated), (Some(0.004), false));
    let request = &server.requests()[0];
    assert_eq!(request.path, "/v1/chat/completions");
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    let messages = json!([
        { "role": "system", "content": "Write tests." },
        { "role": "user", "content": "Déjà \"vu\"" },
        { "role": "assistant", "content": "(nothing)" },
        { "role": "user", "content": "Again" },
    ]);
    assert_eq!(
        request.body,
        json!({ "model": "small", "max_tokens": 8192, "temperature": 1.5, "messages": messages })
    );
}

#[test]
fn anthropic_gets_its_request_and_cached_tokens_are_added() {
    let server = ModelServer::start(|_| {
        let content = json!([
            { "type": "thinking", "thinking": "hm" },
            { "type": "text", "text": "a" },
            { "type": "text", "text": "b" },
        ]);
        let usage = json!({
            "input_tokens": 10, "output_tokens": 5,
            "cache_read_input_tokens": 300, "cache_creation_input_tokens": null,
        });
        Response::json(200, json!({ "content": content, "usage": usage }))
    });
    let reply = Client::new(&anthropic(&server))
        .ask(conversation())
        .unwrap();

    assert_eq!((reply.text.as_str(), reply.cost), ("ab", None));
    assert_eq!((reply.input_tokens, reply.output_tokens), (310, 5));
    let request = &server.requests()[0];
    assert_eq!(request.path, "/v1/messages");
    assert_eq!(request.headers["x-api-key"], KEY);
    assert_eq!(request.headers["anthropic-version"], "2023-06-01");
    assert_eq!(request.body["system"], "Write tests.");
    assert_eq!(request.body["messages"][0]["role"], "user");
    assert_eq!(request.body["temperature"], 1.0);
}

#[test]
fn a_reply_says_how_it_ended() {
    for (message, reason, finish) in [
        (json!({ "content": "@Te" }), "length", Finish::CutOff),
        (json!({ "content": null }), "length", Finish::CutOff),
        (json!({ "content": "" }), "content_filter", Finish::Refused),
        (json!({ "refusal": "No." }), "stop", Finish::Refused),
    ] {
        let body = json!({ "choices": [{ "message": message, "finish_reason": reason }] });
        assert_eq!(reply_to(openai, body).finish, finish, "{message}");
    }
    for (reason, finish) in [
        ("end_turn", Finish::Complete),
        ("max_tokens", Finish::CutOff),
        ("model_context_window_exceeded", Finish::CutOff),
        ("refusal", Finish::Refused),
    ] {
        let body = json!({ "content": [], "stop_reason": reason });
        assert_eq!(reply_to(anthropic, body).finish, finish, "{reason}");
    }
}

#[test]
fn tokens_that_are_not_counted_are_guessed() {
    let body = json!({ "choices": [{ "message": { "content": "12345678" } }] });
    let reply = reply_to(openai, body);
    assert!(reply.tokens_estimated);
    assert_eq!((reply.input_tokens, reply.output_tokens), (4, 2));
}

#[test]
fn a_huge_reply_is_dropped_and_the_run_goes_on() {
    let server = ModelServer::start(|request| match request.number {
        0 => Response::chat(&"x".repeat((1 << 20) + 1)),
        1 => Response::Http(200, String::new(), " ".repeat(9 << 20)),
        _ => Response::chat("fine"),
    });
    let client = Client::new(&openai(&server));
    for _ in 0..2 {
        let reply = client.ask(call("x")).unwrap();
        assert_eq!((reply.finish, reply.text.len()), (Finish::TooLarge, 0));
    }
    assert_eq!(client.texts(&["x"]), ["fine"]);
}

#[test]
fn what_is_no_reply_halts_the_run() {
    for body in [
        "<html>Sign in</html>",
        "{\"choices\":[",
        "{\"choices\":[]}",
        "",
    ] {
        let server = ModelServer::start(move |_| Response::Http(200, String::new(), body.into()));
        for settings in [openai(&server), anthropic(&server)] {
            Client::new(&settings).fails(&["other than a model's reply", body, "--model-url"]);
        }
    }
}

#[test]
fn a_prompt_that_the_server_has_cut_brings_one_warning() {
    let server = echo();
    let client = Client::new(&openai(&server));
    client.texts(&["short"]);
    assert_eq!(client.warnings(), [""; 0]);
    let long = "assertEquals(1, cart.size());\n".repeat(200);
    client.texts(&[&long, &long]);
    let warnings = client.warnings();
    assert!(
        matches!(&warnings[..], [it] if it.contains("probably cut")),
        "{warnings:?}"
    );
}
