use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use super::*;

fn replaying(folder: &Path) -> ModelSettings {
    ModelSettings {
        replay: Some(folder.to_owned()),
        ..ModelSettings::default()
    }
}

fn recording(server: &ModelServer, folder: &Path) -> ModelSettings {
    ModelSettings {
        record: Some(folder.to_owned()),
        ..openai(server)
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()))
}

#[test]
fn a_replay_gives_the_same_replies_also_to_equal_calls() {
    let server = ModelServer::start(|request| {
        thread::sleep(Duration::from_millis(if request.number == 0 {
            50
        } else {
            0
        }));
        Response::chat(&format!("réponse {}\r\n\tline \"two\"\n", request.number))
    });
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path().join("mes réponses");
    let calls = ["a", "b", "a", "a"].map(call);
    let ask = |settings: ModelSettings| {
        let client = Client::new(&settings);
        [&calls[..3], &calls[3..]].map(|batch| client.models.ask_all(batch, &Stop::default()))
    };
    let recorded = ask(recording(&server, &folder));
    assert!(recorded.iter().flatten().all(Option::is_some));
    assert_eq!(ask(replaying(&folder)), recorded);
    assert_eq!((server.requests().len(), files(&folder).len()), (4, 4));

    // As an editor or a checkout on Windows may leave them.
    for file in files(&folder) {
        let text = fs::read_to_string(&file).unwrap();
        assert!(
            text.contains("model-written") && text.contains("\"Write tests.\",\n"),
            "{text}"
        );
        fs::write(&file, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    }
    assert_eq!(ask(replaying(&folder)), recorded);
}

#[test]
fn a_call_that_differs_in_anything_is_missing() {
    let (server, folder) = (echo(), tempfile::tempdir().unwrap());
    Client::new(&recording(&server, folder.path())).texts(&["a"]);
    let changes: [fn(&mut Call); 4] = [
        |call| call.model.push('2'),
        |call| call.system.push('!'),
        |call| call.temperature = Some(0.0),
        |call| call.messages = vec![Message::Assistant("a".to_owned())],
    ];
    for change in changes {
        let (client, mut call) = (Client::new(&replaying(folder.path())), call("a"));
        change(&mut call);
        assert_eq!(client.ask(call), None);
        client.fails(&["--replay: no reply of `small", "-1.json"]);
    }
}

#[test]
fn with_a_provider_only_what_is_missing_is_asked() {
    let (server, folder) = (echo(), tempfile::tempdir().unwrap());
    let settings = ModelSettings {
        replay: Some(folder.path().join("new")),
        ..recording(&server, &folder.path().join("new"))
    };
    assert_eq!(Client::new(&settings).texts(&["a"]), ["a"]);
    assert_eq!(Client::new(&settings).texts(&["a", "b"]), ["a", "b"]);
    assert_eq!(
        Vec::from_iter(server.requests().iter().map(prompt_of)),
        ["a", "b"]
    );
    assert_eq!(files(&folder.path().join("new")).len(), 2);
}

#[test]
fn a_damaged_file_or_a_missing_folder_is_named() {
    let (server, folder) = (echo(), tempfile::tempdir().unwrap());
    Client::new(&recording(&server, folder.path())).texts(&["one more"]);
    let file = files(folder.path()).remove(0);
    fs::write(&file, "{\"finish\": \"compl").unwrap();
    let client = Client::new(&replaying(folder.path()));
    client.fails(&[&format!("{} is not a recorded reply", file.display())]);

    let error = Client::with_key(None, &replaying(&folder.path().join("none"))).err();
    assert!(error.unwrap().to_string().contains("there is no folder"));
}

#[test]
fn a_reply_that_cannot_be_recorded_is_used_and_is_the_last() {
    let (server, temporary) = (echo(), tempfile::tempdir().unwrap());
    let folder = temporary.path().join("replies");
    let client = Client::new(&recording(&server, &folder));
    fs::remove_dir(&folder).unwrap();
    fs::write(&folder, "in the way").unwrap();
    assert_eq!(client.texts(&["a"]), ["a"]);
    client.fails(&["cannot write", "--record"]);
}
