//! `abilium studio`, as far as the address that it prints.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::launch::{Folder, assert_has};

#[test]
fn it_prints_an_address_on_loopback_that_serves_the_page() {
    let mut child = Folder::with(&[]).command("studio --port 0").current_dir(".").spawn().unwrap();
    let fetch = |out| -> std::io::Result<_> {
        let address = BufReader::new(out).lines().next().unwrap_or(Ok(String::new()))?;
        let mut stream = TcpStream::connect(address.trim_start_matches("http://"))?;
        stream.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")?;
        let mut page = String::new();
        stream.read_to_string(&mut page).map(|_| (address, page))
    };
    let fetched = fetch(child.stdout.take().unwrap());
    child.kill().unwrap();
    child.wait().unwrap();
    let (address, page) = fetched.unwrap();
    assert!(address.starts_with("http://127.0.0.1:"), "{address}");
    assert_has(&page, &["200 OK", "<title>Abilium studio</title>"]);
}

#[test]
fn what_keeps_it_from_starting_is_status_1_with_a_reason() {
    let folder = Folder::with(&[
        ("broken.toml", "[abilities.Blink]\ncooldwn = 6"),
        ("empty.toml", ""),
        ("peaceful.toml", "[templates.Crate]"),
    ]);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    for (arguments, reason) in [
        ("absent.toml --port 0", "absent.toml"),
        ("broken.toml --port 0", "broken.toml:2"),
        ("empty.toml --port 0", "nobody can fight"),
        ("peaceful.toml --port 0", "nobody can fight"),
        ("--sides Noon=1,Dusk=2 --port 0", "no side `Noon`"),
        (&format!("--port {port}"), &format!("cannot listen on port {port}")),
    ] {
        let finished = folder.run(&format!("studio {arguments}"));
        assert_eq!((finished.status, finished.out.as_str()), (1, ""), "{arguments}");
        assert_has(&finished.err, &[reason]);
    }
    assert_eq!(folder.run("studio --port 65536").status, 2);
}
