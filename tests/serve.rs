//! The server's API and its guards, over a real socket. `page` tries it through a browser.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::{Fixture, Library, Running, caseharden, comes_true};

struct Served {
    server: Running,
    port: u64,
    token: String,
}

impl Served {
    fn start(project: &Fixture, more: &[&str]) -> Self {
        let mut command = caseharden(project.root());
        let server = Running::start(command.args(["serve", "--port=0", "--json"]).args(more));
        let server = server.until(|it| it.so_far().stdout.ends_with('\n'));
        let address = server.so_far().json();
        Self {
            server,
            port: address["port"].as_u64().unwrap(),
            token: address["token"].as_str().unwrap().to_owned(),
        }
    }

    /// The status, and the rest of the answer with its headers.
    fn raw(&self, line: &str, headers: &str, body: &[u8]) -> (u16, String) {
        let mut socket = TcpStream::connect(format!("127.0.0.1:{}", self.port)).unwrap();
        let head = format!("{line} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n");
        socket.write_all(&[head.as_bytes(), body].concat()).unwrap();
        let mut answer = String::new();
        socket.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer)
    }

    fn headers(&self) -> String {
        format!(
            "Host: 127.0.0.1:{}\r\nAuthorization: Bearer {}\r\n",
            self.port, self.token
        )
    }

    fn ask(&self, method: &str, route: &str, body: impl AsRef<[u8]>) -> (u16, Value) {
        let headers = format!(
            "{}Content-Length: {}\r\n",
            self.headers(),
            body.as_ref().len()
        );
        let (status, answer) = self.raw(
            &format!("{method} /api/v1/{route}"),
            &headers,
            body.as_ref(),
        );
        (
            status,
            serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap(),
        )
    }

    #[track_caller]
    fn get(&self, route: &str) -> Value {
        let (status, answer) = self.ask("GET", route, "");
        assert_eq!(status, 200, "{answer}");
        answer
    }

    #[track_caller]
    fn refuses(&self, request: &str, body: impl AsRef<[u8]>, status: u16, cause: &str) {
        let (method, route) = request.split_once(' ').unwrap();
        let answer = self.ask(method, route, body);
        assert!(
            answer.0 == status && answer.1["error"].to_string().contains(cause),
            "{answer:?}"
        );
    }

    #[track_caller]
    fn run(&self, request: Value) -> Value {
        assert_eq!(self.ask("POST", "run", request.to_string()).0, 200);
        assert!(comes_true(|| self.get("run")["run"]["state"] != "running"));
        self.get("run")["run"].clone()
    }
}

#[test]
fn only_its_own_page_with_the_token_is_answered_and_no_other_file_is_served() {
    let project = Fixture::new("blocked-code", &[Library::Junit4]);
    let served = Served::start(&project, &[]);
    let (host, token) = (
        format!("Host: localhost:{}\r\n", served.port),
        &served.token,
    );
    let bearer = format!("Authorization: Bearer {token}\r\n");
    for (headers, status) in [
        (format!("{host}{bearer}"), 200),
        (
            format!("{host}{bearer}Origin: http://localhost:{}\r\n", served.port),
            200,
        ),
        (host.clone(), 401),
        (
            format!("{host}Authorization: Bearer {}\r\n", &token[1..]),
            401,
        ),
        (format!("Host: localhost.example.invalid\r\n{bearer}"), 403),
        (format!("{host}{bearer}Origin: http://localhost:1\r\n"), 403),
        (format!("{host}{bearer}Origin: null\r\n"), 403),
    ] {
        assert_eq!(
            served.raw("GET /api/v1/overview", &headers, b"").0,
            status,
            "{headers}"
        );
    }
    let (status, page) = served.raw("GET /", &host, b"");
    assert!(status == 200 && page.contains("default-src 'none'") && !page.contains(token));
    assert_eq!(served.raw("GET /", "Host: example.invalid\r\n", b"").0, 403);
    for path in [
        "/caseharden.toml",
        "/../caseharden.toml",
        "/main/till/Till.java",
    ] {
        assert_eq!(
            served.raw(&format!("GET {path}"), &served.headers(), b"").0,
            404
        );
    }
    let listening = fs::read_to_string("/proc/net/tcp").unwrap();
    assert!(listening.contains(&format!("0100007F:{:04X} 00000000:0000 0A", served.port)));

    let huge = format!("{}Content-Length: 9000000000\r\n", served.headers());
    let (status, answer) = served.raw("POST /api/v1/coverage?origin=unit", &huge, b"");
    assert!(
        status == 413 && answer.contains("limit of 256 MB"),
        "{answer}"
    );
    served.refuses("GET graph?limit=5001", "", 400, "from 1 to 5000");
    served.refuses("GET graph?direction=up", "", 400, "callees or callers");
    served.refuses("GET graph?dpeth=1", "", 400, "no parameter `dpeth`");
    served.refuses("GET graph?view=origin:none", "", 400, "none");
    served.refuses(
        "GET source?class=../caseharden.toml",
        "",
        400,
        "has no class",
    );
    served.refuses(
        "POST run",
        r#"{"command":"mutate","class":"--apply"}"#,
        400,
        "has no class",
    );
    served.refuses("PUT graph", "", 404, "no route");
    let port = format!("--port={}", served.port);
    project
        .run(&["serve", &port])
        .exits(2)
        .says("cannot listen");

    assert_eq!(
        served.get("source?class=till.Till")["text"],
        project.read("main/till/Till.java")
    );
    fs::rename(
        project.path("main/till/Till.java"),
        project.path("Private.java"),
    )
    .unwrap();
    std::os::unix::fs::symlink(
        project.path("Private.java"),
        project.path("main/till/Till.java"),
    )
    .unwrap();
    assert_eq!(served.get("source?class=till.Till")["text"], Value::Null);
    served.server.end_with(libc::SIGINT).exits(130);
}

#[test]
fn bare_classes_take_uploads_and_follow_what_other_commands_store() {
    let project = Fixture::new("origins", &[Library::Junit4]);
    project.record_coverage("a.exec", &["2"]);
    project.record_coverage("b.exec", &["label"]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    let served = Served::start(&project, &["out/main"]);
    let state = |view: &str| {
        let graph = served.get(&format!("graph?root=Label%23text&view={view}"));
        graph["nodes"][0]["coverage"]["state"].clone()
    };
    assert_eq!(
        (state("combined"), &served.get("gaps")["basis"]),
        (json!("no_data"), &json!("nothing"))
    );

    let data = fs::read(project.path("a.exec")).unwrap();
    let (status, stored) = served.ask("POST", "coverage?origin=unit&name=a.exec", &data);
    assert_eq!(
        (status, &stored["origins"][0]["uploads"][0]["label"]),
        (200, &json!("a.exec"))
    );
    served.refuses(
        "POST coverage?origin=unit",
        &data[..data.len() - 1],
        400,
        "cut off",
    );
    served.refuses("POST coverage", &data, 400, "`origin` is missing");
    assert_eq!(served.get("coverage"), stored);
    assert_eq!(state("combined"), "uncovered");

    project.coverage("add b.exec --origin system").succeeds();
    let states = ["combined", "origin:unit", "only:system"].map(state);
    assert_eq!(states, ["covered", "uncovered", "covered"]);
    assert_eq!(served.ask("DELETE", "coverage?origin=system", "").1, stored);

    let cut = served.get("graph?root=Office%23main&depth=1&limit=2");
    assert!(
        cut["truncated"]
            .as_str()
            .unwrap()
            .contains("limit of 2 nodes")
    );
    assert_eq!(
        served.get("search?q=zone.FE")["matches"][0]["id"],
        "post.rates.Rate$Zone#fee()I"
    );
    assert_eq!(served.get("source?class=post.Office")["text"], Value::Null);
    served.refuses("POST run", r#"{"command":"improve"}"#, 400, "no project");
}

#[test]
fn a_bundle_stands_for_many_targets_until_it_is_a_root() {
    let project = Fixture::new("ways-to-call", &[]);
    let served = Served::start(&project, &[]);
    let graph = served.get("graph?root=Main%23dispatches&depth=3&bundle=2");
    let [_, bundle] = &graph["nodes"].as_array().unwrap()[..] else {
        panic!("{graph}")
    };
    assert_eq!(
        json!([bundle["id"], bundle["kind"], bundle["targets"]]),
        json!(["calls.Shape#area()I+", "bundle", 3])
    );
    let opened = served.get("graph?root=calls.Shape%23area()I%2B&depth=1&bundle=2");
    assert_eq!(opened["edges"].as_array().unwrap().len(), 3);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_run_is_watched_and_its_proposals_are_decided_on() {
    let project = Fixture::new("blocked-code", &[Library::Junit4]);
    let served = Served::start(&project, &[]);
    let run = served.run(json!({"command": "improve", "class": "till.Till"}));
    let has = |kind: &str| {
        run["log"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["kind"] == kind)
    };
    assert!(
        run["state"] == "done" && has("phase") && has("found"),
        "{run}"
    );

    let first = served.get("proposals")["proposals"][0].clone();
    let (id, kills) = (
        first["id"].as_str().unwrap(),
        first["kills"].as_array().unwrap(),
    );
    let survivors = || served.get("overview")["survivors"].as_u64().unwrap() as usize;
    let before = survivors();
    let decide = |action: &str, body: &str| {
        served
            .ask("POST", &format!("proposals/{id}/{action}"), body)
            .1["proposals"][0]
            .clone()
    };
    let rejected = decide("reject", r#"{"reason":"odd \"input\""}"#);
    assert_eq!(
        json!([rejected["state"], rejected["reason"]]),
        json!(["rejected", "odd \"input\""])
    );
    project.run(&["apply", id]).exits(2).says("was rejected");
    served.refuses(
        &format!("POST proposals/{id}/apply"),
        "",
        409,
        "was rejected",
    );
    assert_eq!(decide("restore", "")["state"], "open");
    assert_eq!(decide("apply", "")["state"], "applied");
    let name = first["test"]
        .as_str()
        .unwrap()
        .trim_start_matches("TillTest.");
    assert!(project.read("test/till/TillTest.java").contains(name));
    assert!(!kills.is_empty() && survivors() == before - kills.len());

    // The new test is not compiled yet.
    let failed = served.run(json!({"command": "coverage"}));
    assert!(
        failed["state"] == "failed" && failed["log"].to_string().contains("stale"),
        "{failed}"
    );
    project.compile().succeeds();
    assert_eq!(served.run(json!({"command": "coverage"}))["state"], "done");
    assert_eq!(served.get("overview")["origins"], json!(["manual", "unit"]));

    served.ask("POST", "run", r#"{"command":"improve"}"#);
    served.refuses(
        "POST run",
        r#"{"command":"mutate"}"#,
        409,
        "a run is going on",
    );
    served.ask("DELETE", "run", "");
    assert!(comes_true(|| served.get("run")["run"]["state"] == "stopped"));
}

#[test]
fn blocked_code_is_listed_and_marked_in_its_source() {
    let project = Fixture::new("behind-barriers", &[Library::Junit4]);
    let served = Served::start(&project, &[]);
    assert_eq!(served.get("overview")["blocked"], 3);
    let list = served.get("blocked?q=Stock");
    assert_eq!(
        json!([list["total"], list["blocked"][0]["line"]]),
        json!([1, 7])
    );
    assert_eq!(
        served.get("source?class=depot.Stock")["blocked"],
        list["blocked"]
    );
}
