//! What stands behind the proxy: the OpenFaaS gateway, three functions' own Services, and a login service. They all run
//! in this process, so it knows of every request that got through, whatever the proxy then answered.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use anyhow::Context;
use axum::body::Body;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::{StreamExt, stream};
use http::{HeaderMap, StatusCode};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::report::Call;
use crate::table::Behaviour;

/// Each listens on the port after the one before it.
pub const SERVICES: [&str; 6] = ["gateway", "login", "one", "two", "three", "barrier"];
/// Tells one request from another.
pub const ID: &str = "x-conformance-id";
pub const EVENT: &str = "data: first\n\n";
/// A text message each way. A client's has a mask, which here is zero.
pub const CLIENT_FRAME: &[u8] = b"\x81\x84\0\0\0\0ping";
pub const SERVER_FRAME: &[u8] = b"\x81\x04pong";
const NOTED_HEADERS: [&str; 2] = ["authorization", "x-user"];

/// The requests that are under way, by their id.
#[derive(Clone, Default)]
pub struct Calls(Arc<Mutex<HashMap<String, Expected>>>);

struct Expected {
    behaviour: Option<Behaviour>,
    calls: Vec<Call>,
}

impl Calls {
    pub fn expect(&self, id: &str, behaviour: Option<Behaviour>) {
        let calls = Vec::new();
        self.0
            .lock()
            .insert(id.into(), Expected { behaviour, calls });
    }

    pub fn take(&self, id: &str) -> Vec<Call> {
        let expected = self.0.lock().remove(id);
        expected.map(|expected| expected.calls).unwrap_or_default()
    }

    fn note(&self, service: &str, request: &Request) -> Option<Behaviour> {
        let mut all = self.0.lock();
        let expected = all.get_mut(header(request.headers(), ID))?;
        let mut headers = BTreeMap::new();
        for name in NOTED_HEADERS {
            if request.headers().contains_key(name) {
                headers.insert(name.into(), joined(request.headers(), name));
            }
        }
        expected.calls.push(Call {
            service: service.into(),
            path: request.uri().path_and_query()?.to_string(),
            headers,
        });
        expected.behaviour
    }
}

/// All the values that a header has.
pub fn joined(headers: &HeaderMap, name: &str) -> String {
    let values = headers.get_all(name).iter();
    let texts: Vec<_> = values
        .map(|value| String::from_utf8_lossy(value.as_bytes()))
        .collect();
    texts.join(",")
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

pub fn port_of(service: &str, first_port: u16) -> u16 {
    let position = SERVICES.iter().position(|name| *name == service);
    first_port + position.unwrap_or_default() as u16
}

pub async fn start(address: IpAddr, first_port: u16) -> anyhow::Result<Calls> {
    let calls = Calls::default();
    for service in SERVICES {
        let port = port_of(service, first_port);
        let listener = tokio::net::TcpListener::bind((address, port))
            .await
            .with_context(|| {
                format!(
                    "cannot listen on {address}, port {port}; set --listen-address or --first-port"
                )
            })?;
        let calls = calls.clone();
        let routes = match service {
            "login" => axum::Router::new().fallback(answer_as_login),
            _ => axum::Router::new().fallback(move |request| answer(service, calls, request)),
        };
        tokio::spawn(axum::serve(listener, routes).into_future());
    }
    Ok(calls)
}

async fn answer(service: &str, calls: Calls, mut request: Request) -> Response {
    match calls.note(service, &request) {
        Some(Behaviour::Hang) => std::future::pending().await,
        Some(Behaviour::Events) => {
            let events = stream::iter([Ok::<_, Infallible>(EVENT)]).chain(stream::pending());
            (
                [("content-type", "text/event-stream")],
                Body::from_stream(events),
            )
                .into_response()
        }
        Some(Behaviour::WebSocket) => {
            let accept = websocket_accept(header(request.headers(), "sec-websocket-key"));
            tokio::spawn(answer_message(hyper::upgrade::on(&mut request)));
            let headers = [
                ("connection", "upgrade"),
                ("upgrade", "websocket"),
                ("sec-websocket-accept", &accept),
            ];
            (StatusCode::SWITCHING_PROTOCOLS, headers).into_response()
        }
        None => {
            let _ = axum::body::to_bytes(request.into_body(), usize::MAX).await;
            service.to_owned().into_response()
        }
    }
}

/// As RFC 6455 gives it. Some proxies check it.
fn websocket_accept(key: &str) -> String {
    let text = format!("{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11");
    BASE64_STANDARD.encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, text.as_bytes()))
}

async fn answer_message(upgrade: hyper::upgrade::OnUpgrade) -> anyhow::Result<()> {
    let mut stream = TokioIo::new(upgrade.await?);
    stream.read_exact(&mut [0; CLIENT_FRAME.len()]).await?;
    stream.write_all(SERVER_FRAME).await?;
    // Some proxies drop what is under way once either side closes.
    stream.read_to_end(&mut Vec::new()).await?;
    Ok(())
}

/// `/check` refuses with 401, and `/check-or-redirect` with a redirect to a page that anyone can see.
async fn answer_as_login(request: Request) -> Response {
    let cookie = header(request.headers(), "cookie");
    let path = request.uri().path();
    match cookie.strip_prefix("session=") {
        _ if path == "/sign-in" => "Please sign in".into_response(),
        _ if !path.starts_with("/check") => StatusCode::NOT_FOUND.into_response(),
        Some("alice") => [("x-user", "alice")].into_response(),
        Some("nameless") => StatusCode::OK.into_response(),
        Some("refreshed") => {
            [("set-cookie", format!("session={}", "a".repeat(4096)))].into_response()
        }
        _ if path == "/check-or-redirect" => {
            (StatusCode::SEE_OTHER, [("location", "/sign-in")]).into_response()
        }
        _ => StatusCode::UNAUTHORIZED.into_response(),
    }
}
