use std::fs;

use serde_json::json;

use super::*;

/// Reserved, so that it is nobody's. Opening sends nothing, and no test asks it.
const ELSEWHERE: &str = "models.invalid";

fn refusal(key: Option<&str>, settings: &ModelSettings) -> String {
    format!("{:?}", Client::with_key(key, settings).err().unwrap())
}

#[test]
fn a_key_that_a_server_echoes_goes_no_further() {
    let server = ModelServer::start(|request| {
        let sent = &request.headers["authorization"];
        let error = json!({ "error": format!("{} {sent}", "x".repeat(470)) }).to_string();
        match request.number {
            0 => Response::chat(&format!("You sent {sent}.")),
            _ => Response::Http(
                503,
                format!("request-id: {sent}\r\nretry-after: 0\r\n"),
                error,
            ),
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let settings = ModelSettings {
        record: Some(folder.path().to_owned()),
        ..openai(&server)
    };
    let client = Client::new(&settings);
    assert_eq!(client.texts(&[KEY]), ["You sent Bearer [key]."]);
    let file = fs::read_dir(folder.path()).unwrap().next().unwrap();
    for text in [
        client.fails(&["503"]),
        format!("{:?}", client.events.lock().unwrap()),
        fs::read_to_string(file.unwrap().path()).unwrap(),
    ] {
        assert!(
            text.contains("[key]") && !text.contains(&KEY[..8]),
            "{text}"
        );
    }
}

#[test]
fn a_word_in_place_of_a_key_is_left_in_replies() {
    let server = echo();
    let client = Client::with_key(Some("EMPTY"), &openai(&server)).unwrap();
    assert_eq!(client.texts(&["Cart.EMPTY"]), ["Cart.EMPTY"]);
}

#[test]
fn a_redirect_is_not_followed() {
    let other = echo();
    for status in [301, 302, 307, 308] {
        let location = format!("location: {}/v1/messages\r\n", other.url());
        let server =
            ModelServer::start(move |_| Response::Http(status, location.clone(), String::new()));
        Client::new(&anthropic(&server)).fails(&["Redirects are not followed"]);
    }
    assert!(other.requests().is_empty());
}

#[test]
fn no_key_goes_over_plain_http_to_another_machine() {
    let key_for = |scheme: &str, named| {
        let endpoint = Endpoint::new(Protocol::OpenAi, Some(&format!("{scheme}://{ELSEWHERE}")));
        let keys = key::Keys::read(named, &|_| Some(KEY.to_owned()));
        keys.for_endpoint(&endpoint.unwrap(), &Events::new(drop))
    };
    assert_eq!(key_for("https", None).unwrap().as_deref(), Some(KEY));
    assert_eq!(key_for("http", None).unwrap(), None);
    let error = key_for("http", Some("MY_KEY")).unwrap_err().to_string();
    assert!(
        error.contains("MY_KEY") && error.contains("plain http"),
        "{error}"
    );
}

#[test]
fn only_a_vendor_or_a_named_variable_needs_a_key() {
    let server = echo();
    let mut settings = openai(&server);
    assert_eq!(
        Client::with_key(None, &settings).unwrap().texts(&["a"]),
        ["a"]
    );
    assert!(!server.requests()[0].headers.contains_key("authorization"));

    assert!(refusal(Some("two\nlines"), &settings).contains("OPENAI_API_KEY holds"));
    settings.key_variable = Some("MY_KEY".to_owned());
    assert!(refusal(Some(" "), &settings).contains("is not set"));
    assert!(refusal(None, &at(Protocol::Anthropic, None)).contains("ANTHROPIC_API_KEY is not set"));
    let nobody = ModelSettings::default().require_a_provider().unwrap_err();
    assert!(format!("{nobody:?}").contains("none is named"));
}
