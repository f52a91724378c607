use super::llama::Llama;
use super::*;

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn both_protocols_hold_a_conversation_with_llama_cpp() {
    let llama = Llama::start(512, KEY);
    let question = Call {
        system: "Answer in one sentence.".to_owned(),
        messages: vec![
            Message::User("What is the capital of Italy?".to_owned()),
            Message::Assistant("The capital of Italy is Rome.".to_owned()),
            Message::User("What is the capital of France?".to_owned()),
        ],
        temperature: Some(0.0),
        ..call("")
    };
    let counts = [Protocol::OpenAi, Protocol::Anthropic].map(|protocol| {
        let settings = |reply_tokens| ModelSettings {
            reply_tokens: Some(reply_tokens),
            ..at(protocol, Some(&llama.url))
        };
        let client = Client::new(&settings(30));
        let long = client.ask(call(&"1 2 3 ".repeat(200))).unwrap();
        assert_eq!(long.finish, Finish::PromptTooLong);

        let whole = client.ask(question.clone()).unwrap();
        assert!(whole.text.contains("Paris"), "{whole:?}");
        assert_eq!(
            (whole.finish, whole.tokens_estimated),
            (Finish::Complete, false)
        );
        assert!(whole.input_tokens <= budget::worst_case(&question, 30).input);

        let cut = Client::new(&settings(3)).ask(question.clone()).unwrap();
        assert_eq!((cut.finish, cut.output_tokens), (Finish::CutOff, 3));
        assert!(whole.text.starts_with(&cut.text), "{cut:?}");

        let stranger = Client::with_key(Some("another-made-up-key"), &settings(3));
        stranger
            .unwrap()
            .fails(&["answered 401", protocol.key_variable()]);
        (whole.input_tokens, whole.output_tokens)
    });
    // The second finds its prompt in the server's cache, which the protocols count differently.
    assert_eq!(counts[0], counts[1]);
}
