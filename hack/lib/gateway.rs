//! A stand-in for the OpenFaaS gateway, for the demo and the tests: it answers each request with the path it got,
//! and with the user if a login has named one.

use std::io::{BufRead, BufReader, Read, Result, Write};
use std::net::{TcpListener, TcpStream};

pub fn serve(listener: &TcpListener, name: &str) {
    for stream in listener.incoming().flatten() {
        let name = name.to_owned();
        std::thread::spawn(move || answer(&stream, &name));
    }
}

fn answer(mut stream: &TcpStream, name: &str) -> Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = (&mut reader)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let header = |start: &str| head.iter().find_map(|line| line.strip_prefix(start));
    let length = header("Content-Length: ")
        .and_then(|length| length.parse().ok())
        .unwrap_or(0);
    std::io::copy(&mut reader.take(length), &mut std::io::sink())?;
    let path = head
        .first()
        .and_then(|line| line.split(' ').nth(1))
        .unwrap_or_default();
    let user = header("X-Auth-Request-Email: ")
        .map(|email| format!(" from {email}"))
        .unwrap_or_default();
    let body = format!("{name} got {path}{user}");
    // As the real one does, it marks a function's answer, and asks for a login to its API.
    let start = match path {
        _ if name != "gateway" => "200 OK",
        "/system/functions" => "401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"Restricted\"",
        _ if path.starts_with("/function/") || path.starts_with("/async-function/") => {
            "200 OK\r\nX-Start-Time: 1"
        }
        _ => "200 OK",
    };
    write!(
        stream,
        "HTTP/1.1 {start}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

#[allow(dead_code, reason = "the tests call `serve` themselves")]
fn main() -> Result<()> {
    serve(
        &TcpListener::bind(std::env::args().nth(1).unwrap_or_default())?,
        "gateway",
    );
    Ok(())
}
