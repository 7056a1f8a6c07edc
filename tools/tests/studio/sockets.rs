//! A studio on loopback, which the test's own thread keeps updating.

use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};

use abilium_tools::Studio;

use crate::client::{Game, HEADERS, Reply, post, until};

const LAST: &[u8] = b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";

fn listening() -> (Game, SocketAddr) {
    let mut game = Game::empty(Studio::new());
    let address = game.studio.listen(0).unwrap();
    (game, address)
}

fn connect(game: &mut Game, address: SocketAddr, bytes: &[u8]) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(bytes).unwrap();
    stream.set_nonblocking(true).unwrap();
    game.update();
    stream
}

/// All that the studio sends before it closes the connection.
fn read_all(game: &mut Game, mut stream: &TcpStream) -> Vec<u8> {
    let mut bytes = Vec::new();
    until(|| {
        game.update();
        match stream.read_to_end(&mut bytes) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => None,
            ended => Some(ended.unwrap()),
        }
    });
    bytes
}

#[test]
fn it_binds_to_loopback_and_says_when_the_port_is_taken() {
    let (_game, address) = listening();
    assert_eq!(address.ip(), Ipv4Addr::LOCALHOST);
    assert_eq!(Studio::new().listen(address.port()).unwrap_err().kind(), ErrorKind::AddrInUse);
}

#[test]
fn one_connection_takes_requests_in_pieces_and_back_to_back() {
    let (mut game, address) = listening();
    let requests = [post(HEADERS, r#"{"call":"state"}"#).repeat(2).as_bytes(), LAST].concat();
    let mut stream = connect(&mut game, address, b"");
    for piece in requests.chunks(7) {
        stream.write_all(piece).unwrap();
        game.update();
    }
    let text = String::from_utf8(read_all(&mut game, &stream)).unwrap();
    assert_eq!((text.matches("HTTP/1.1 200").count(), text.matches("<title>").count()), (3, 1));
}

#[test]
fn idle_and_slow_connections_give_way() {
    let (mut game, address) = listening();
    let idle = connect(&mut game, address, b"");
    let stalled: Vec<_> =
        (0..100).map(|length| connect(&mut game, address, &LAST[..length % LAST.len()])).collect();
    let prompt = connect(&mut game, address, LAST);
    assert_eq!(Reply::of(&read_all(&mut game, &prompt)).status, 200);
    assert_eq!(read_all(&mut game, &idle), b"");
    drop(stalled);
}

#[test]
fn a_head_or_a_body_that_is_too_large_ends_its_connection() {
    let (mut game, address) = listening();
    let endless_head = format!("GET / HTTP/1.1\r\nCookie: {}", "x".repeat(40_000));
    for (request, status) in [(endless_head, 431), (post(HEADERS, &"x".repeat(40_000)), 413)] {
        let stream = connect(&mut game, address, request.as_bytes());
        assert_eq!(Reply::of(&read_all(&mut game, &stream)).status, status);
    }
}
