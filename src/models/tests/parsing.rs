use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

fn endpoint(base: &str) -> anyhow::Result<Endpoint> {
    Endpoint::new(Protocol::OpenAi, Some(base))
}

#[test]
fn a_base_address_may_have_its_version_or_its_route() {
    for (path, full) in [
        ("", "/v1"),
        ("/", "/v1"),
        ("/v1/", "/v1"),
        ("/v1/chat/completions", "/v1"),
        ("/vllm", "/vllm/v1"),
        ("/v1beta/openai", "/v1beta/openai"),
    ] {
        let url = endpoint(&format!("http://localhost:1{path}")).unwrap().url;
        assert_eq!(url, format!("http://localhost:1{full}/chat/completions"));
    }
}

#[test]
fn only_this_machine_is_loopback() {
    let is_loopback = |host| endpoint(&format!("http://{host}:1")).unwrap().is_loopback;
    assert!(
        ["LOCALHOST", "127.0.0.2", "[::1]"]
            .into_iter()
            .all(is_loopback)
    );
    let others = ["localhost.invalid", "127.0.0.1.invalid", "192.0.2.1"];
    assert!(!others.into_iter().any(is_loopback));
}

#[test]
fn a_bad_address_is_refused_and_not_repeated() {
    for base in [
        "",
        "secret:8080",
        "ftp://secret",
        "http://me:secret@localhost",
        "http://localhost?key=secret",
        "http://secret:99999",
        "http://a secret",
    ] {
        let error = format!(
            "{:?}",
            endpoint(base)
                .unwrap_err()
                .downcast::<crate::failure::Failure>()
        );
        assert!(
            error.contains("--model-url") && !error.contains("secret"),
            "{error}"
        );
    }
}

#[test]
fn a_price_is_two_amounts() {
    for text in [
        "3", "3,", "-1,2", "nan,1", "inf,1", "=1,2", "1,2,3", "$3,$15",
    ] {
        assert!(Price::parse(text).is_err(), "{text}");
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let names = "choices|message|content|text|type|usage|error|(input|output|prompt)_tokens";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        names.prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        let fields = prop::collection::vec((names, inner.clone()), 0..4);
        prop_oneof![
            prop::collection::vec(inner, 0..3).prop_map(Value::from),
            fields.prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_price_is_read_back(model in "[a-z][a-zé:/=.,-]{0,9}", input in 0u32..9999, output in 0u32..9999) {
        let price = Price::parse(&format!("{model}={input}, {output}")).unwrap();
        let tokens = call::Tokens { input: 1_000_000, output: 2_000_000 };
        prop_assert_eq!(price.of(tokens), f64::from(input + 2 * output));
        prop_assert_eq!(price.model, Some(model));
    }

    #[test]
    fn a_finished_address_stays_as_it_is(base in r"https?://[a-c1\[\]:.é]{0,6}(/[v1a%. ]{0,3}){0,3}") {
        if let Ok(first) = endpoint(&base) {
            prop_assert_eq!(endpoint(&first.url).unwrap().url, first.url);
        }
    }

    #[test]
    fn a_reply_is_read_whatever_else_it_holds(usage in any_json(), other in any_json()) {
        let blocks = json!([{ "type": "text", "text": "a" }, { "type": "other", "text": other }]);
        let choice = json!({ "message": { "content": blocks }, "finish_reason": other });
        let body = json!({ "choices": [choice], "content": blocks, "usage": usage });
        for protocol in [Protocol::OpenAi, Protocol::Anthropic] {
            prop_assert_eq!(protocol.answer(&body).unwrap().text, "a");
            prop_assert!(protocol.answer(&other).is_none_or(|it| it.finish == Finish::Complete));
        }
    }

    #[test]
    fn a_key_or_a_long_part_of_it_is_redacted(before in "[ é\n]{0,4}", after in "[ é\n]{0,4}", from in 0..9usize, less in 0..9usize) {
        let keys = key::Keys::read(None, &|_| Some(KEY.to_owned()));
        let redacted = keys.redact(&format!("{before}{}{after}", &KEY[from..KEY.len() - less]));
        prop_assert_eq!(redacted, format!("{before}[key]{after}"));
    }
}
