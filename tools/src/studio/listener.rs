//! Connections on loopback. Nothing here waits, so no client can hold up the world or another client.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use super::http::{MOST_REQUEST_BYTES, Request, Response};

/// One more pushes out the one that has gone longest without a request.
const MOST_CONNECTIONS: usize = 32;
/// What one poll may cost the world's frame. The others' turn comes in the next.
const MOST_ANSWERS: usize = 6;
/// How long a connection has to take one response and send its next request in full.
const PATIENCE: Duration = Duration::from_secs(20);

pub(super) struct Listener {
    socket: TcpListener,
    connections: VecDeque<Connection>,
}

impl Listener {
    pub fn bind(port: u16) -> io::Result<(Self, SocketAddr)> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        socket.set_nonblocking(true)?;
        let address = socket.local_addr()?;
        Ok((Self { socket, connections: VecDeque::new() }, address))
    }

    /// Answers the requests that have arrived.
    pub fn poll(&mut self, now: Instant, mut answer: impl FnMut(&Request<'_>) -> Response) {
        self.accept(now);
        let mut answers = 0;
        for _ in 0..self.connections.len() {
            let Some(mut connection) = self.connections.pop_front() else { break };
            let outcome = connection.advance(now, |request| {
                answers += 1;
                answer(request)
            });
            let is_open = outcome.err().is_none_or(|error| is_passing(&error));
            if is_open && now.duration_since(connection.since) < PATIENCE {
                self.connections.push_back(connection);
            }
            if answers == MOST_ANSWERS {
                break;
            }
        }
    }

    fn accept(&mut self, now: Instant) {
        // Half at most, so that each has had its turn before it can be pushed out.
        for stream in self.socket.incoming().take(MOST_CONNECTIONS / 2).map_while(Result::ok) {
            if stream.set_nonblocking(true).and_then(|()| stream.set_nodelay(true)).is_err() {
                continue;
            }
            if self.connections.len() == MOST_CONNECTIONS {
                let stalest = (0..MOST_CONNECTIONS).min_by_key(|at| self.connections[*at].since);
                self.connections.remove(stalest.unwrap_or_default());
            }
            let (input, output) = Default::default();
            let connection = Connection { stream, input, output, is_ending: false, since: now };
            self.connections.push_back(connection);
        }
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

struct Connection {
    stream: TcpStream,
    input: Vec<u8>,
    output: VecDeque<u8>,
    /// Its last response has been made.
    is_ending: bool,
    /// When it opened, or was last answered.
    since: Instant,
}

impl Connection {
    /// Answers one request at most.
    fn advance(
        &mut self,
        now: Instant,
        answer: impl FnOnce(&Request<'_>) -> Response,
    ) -> io::Result<()> {
        self.send()?;
        if self.is_ending {
            // Closing with input unread would reset the connection, and lose the response.
            self.input.clear();
            return self.receive();
        }
        let received = self.receive();
        let response = match Request::parse(&self.input) {
            Ok(None) => return received,
            Ok(Some(request)) => {
                let (response, length) = (answer(&request), request.length);
                self.is_ending = request.is_last;
                self.input.drain(..length);
                response
            }
            Err(refusal) => {
                self.is_ending = true;
                refusal
            }
        };
        (self.output, self.since) = (response.into_bytes().into(), now);
        self.send()
    }

    fn receive(&mut self) -> io::Result<()> {
        let room = MOST_REQUEST_BYTES - self.input.len();
        let count = (&self.stream).take(room as u64).read_to_end(&mut self.input)?;
        if count < room { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }

    fn send(&mut self) -> io::Result<()> {
        while !self.output.is_empty() {
            match self.stream.write(self.output.as_slices().0)? {
                0 => return Err(ErrorKind::WriteZero.into()),
                count => drop(self.output.drain(..count)),
            }
            if self.output.is_empty() && self.is_ending {
                self.stream.shutdown(Shutdown::Write)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nothing(_: &Request<'_>) -> Response {
        Response::ok("text/plain", Vec::new())
    }

    #[test]
    fn a_request_that_trickles_in_is_cut_off() {
        let ((mut listener, address), start) = (Listener::bind(0).unwrap(), Instant::now());
        let mut client = TcpStream::connect(address).unwrap();
        while listener.connections.is_empty() {
            listener.poll(start, nothing);
        }
        client.write_all(b"GET / HT").unwrap();
        listener.poll(start + PATIENCE / 2, nothing);
        assert_eq!(listener.connections.len(), 1);
        client.write_all(b"T").unwrap();
        listener.poll(start + PATIENCE, nothing);
        assert!(listener.connections.is_empty());
    }

    #[test]
    fn a_client_that_never_reads_holds_one_response_and_stalls_nobody() {
        let ((mut listener, address), now) = (Listener::bind(0).unwrap(), Instant::now());
        let [mut deaf, mut other] = [(); 2].map(|()| TcpStream::connect(address).unwrap());
        deaf.write_all(&b"GET /large HTTP/1.1\r\n\r\n".repeat(3)).unwrap();
        let mut asked = Vec::new();
        for (wanted, next) in [(1, &b"GET /small HTTP/1.1\r\n\r\n"[..]), (2, b"")] {
            while asked.len() < wanted {
                listener.poll(now, |request| {
                    asked.push(request.path.to_owned());
                    let size = if request.path == "/large" { 64 << 20 } else { 0 };
                    Response::ok("text/plain", vec![0; size])
                });
            }
            other.write_all(next).unwrap();
        }
        assert_eq!(asked, ["/large", "/small"]);
    }
}
