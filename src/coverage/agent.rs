//! Asks JaCoCo's agent in a running JVM for its data, over TCP.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::formats::{dump_request, read_dump};
use super::uploads::{Checked, MAX_UPLOAD_BYTES};
use crate::failure::Failure;

/// A connection that gives up at one moment, however slowly the bytes trickle in.
struct Connection {
    stream: TcpStream,
    deadline: Instant,
}

/// `address` is `HOST:PORT`. With `reset`, the agent starts afresh once it has answered.
pub fn dump(address: &str, reset: bool, patience: Duration) -> Result<Checked> {
    let refuse = |why: &dyn std::fmt::Display, next_step: &str| {
        let cause = format!("cannot get coverage from the agent at {address:.200}: {why}");
        Failure::usage(cause, next_step)
    };
    let start_it = "Start the JVM with JaCoCo's agent and output=tcpserver, and give its \
                    HOST:PORT, such as localhost:6300.";
    let mut connection = Connection::to(address, patience).map_err(|it| refuse(&it, start_it))?;
    // The agent holds its own header back until it is asked.
    let asked = connection.stream.write_all(&dump_request(reset));
    let mut answer = BufReader::new(connection).take(MAX_UPLOAD_BYTES);
    let execution = asked.and_then(|()| read_dump(&mut answer));
    let execution = execution.map_err(|error| match error.kind() {
        ErrorKind::TimedOut | ErrorKind::WouldBlock => refuse(
            &format!("no answer in {}", humantime::format_duration(patience)),
            "An agent serves one client at a time. Check the port, end any other client, or give \
             more time with --timeout.",
        ),
        ErrorKind::UnexpectedEof if answer.limit() == 0 => refuse(
            &format!("its answer is larger than {} MB", MAX_UPLOAD_BYTES >> 20),
            "Give the agent includes=, with the program's own packages.",
        ),
        ErrorKind::UnexpectedEof => refuse(&"it hung up before it had answered", start_it),
        _ => refuse(&error, start_it),
    })?;
    Checked::of_bytes(&format!("tcp://{address}"), execution.to_bytes())
}

impl Connection {
    fn to(address: &str, patience: Duration) -> io::Result<Self> {
        let deadline = Instant::now() + patience;
        let mut failure = io::Error::other("the host has no address");
        for address in address.to_socket_addrs()? {
            match TcpStream::connect_timeout(&address, time_until(deadline)?) {
                Ok(stream) => return Ok(Self { stream, deadline }),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }
}

impl Read for Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.stream).set_read_timeout(Some(time_until(self.deadline)?))?;
        self.stream.read(buffer)
    }
}

fn time_until(deadline: Instant) -> io::Result<Duration> {
    match deadline.saturating_duration_since(Instant::now()) {
        Duration::ZERO => Err(ErrorKind::TimedOut.into()),
        left => Ok(left),
    }
}
