//! A stand-in for the OpenFaaS gateway, for the demo and the tests: it answers each request with the path it got.

use std::io::{BufRead, BufReader, Result, Write};
use std::net::{TcpListener, TcpStream};

pub fn serve(listener: &TcpListener, name: &str) {
    for stream in listener.incoming().flatten() {
        let name = name.to_owned();
        std::thread::spawn(move || answer(&stream, &name));
    }
}

fn answer(mut stream: &TcpStream, name: &str) -> Result<()> {
    let head: Vec<_> =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
    let body = format!("{name} got {path}");
    write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

#[allow(dead_code, reason = "the tests call `serve` themselves")]
fn main() -> Result<()> {
    serve(&TcpListener::bind(std::env::args().nth(1).unwrap_or_default())?, "gateway");
    Ok(())
}
