//! A stand-in for a model server, on a free port of this machine.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Request {
    /// How many came before it.
    pub number: usize,
    pub at: Instant,
    pub path: String,
    /// By names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

pub enum Response {
    /// The status, header lines that each end in CRLF, and the body.
    Http(u16, String, String),
    HangUp,
    /// Says nothing until the client leaves.
    Silence,
}

impl Response {
    pub fn json(status: u16, body: Value) -> Self {
        Self::Http(status, String::new(), body.to_string())
    }

    /// A reply in OpenAI's protocol, which counts 100 tokens read and 10 written.
    pub fn chat(text: &str) -> Self {
        let choice = json!({ "message": { "content": text }, "finish_reason": "stop" });
        let usage = json!({ "prompt_tokens": 100, "completion_tokens": 10 });
        Self::json(200, json!({ "choices": [choice], "usage": usage }))
    }

    pub fn error(status: u16, error: Value) -> Self {
        Self::json(status, json!({ "error": error }))
    }
}

pub struct ModelServer {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
    is_over: Arc<AtomicBool>,
}

impl ModelServer {
    pub fn start(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            address: listener.local_addr().unwrap(),
            requests: Arc::default(),
            is_over: Arc::default(),
        };
        let (requests, is_over) = (server.requests.clone(), server.is_over.clone());
        let respond = Arc::new(respond);
        thread::spawn(move || {
            let streams = listener.incoming().flatten();
            for stream in streams.take_while(|_| !is_over.load(Ordering::SeqCst)) {
                let (requests, respond) = (requests.clone(), respond.clone());
                thread::spawn(move || serve(stream, &requests, &*respond));
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(
    mut stream: TcpStream,
    requests: &Mutex<Vec<Request>>,
    respond: &dyn Fn(&Request) -> Response,
) -> Option<()> {
    let mut reader = BufReader::new(&stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok);
    let path = lines.next()?.split(' ').nth(1)?.to_owned();
    let headers = BTreeMap::from_iter(lines.map_while(|line| {
        let (name, value) = line.split_once(':')?;
        Some((name.to_lowercase(), value.trim().to_owned()))
    }));
    let length = headers.get("content-length").and_then(|it| it.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;

    let mut seen = requests.lock().unwrap();
    let request = Request {
        number: seen.len(),
        at: Instant::now(),
        path,
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    };
    seen.push(request.clone());
    drop(seen);
    match respond(&request) {
        Response::Http(status, headers, body) => {
            let head = format!(
                "{headers}connection: close\r\ncontent-length: {}",
                body.len()
            );
            let whole = format!("HTTP/1.1 {status} Status\r\n{head}\r\n\r\n{body}");
            stream.write_all(whole.as_bytes()).ok()
        }
        Response::HangUp => None,
        Response::Silence => stream.read_exact(&mut [0]).ok(),
    }
}
