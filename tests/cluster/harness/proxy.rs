//! A proxy between the operator and the API server, which does to each request what the test says.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::*;

pub enum Action {
    /// To the API server with this index.
    Forward(usize),
    /// This status.
    Refuse(u16),
    /// 429, with this `Retry-After`.
    Throttle(u32),
    Stall,
    /// To the first API server, once the flag is set.
    HoldUntil(Arc<AtomicBool>),
    /// To the first API server, this many milliseconds later.
    Delay(u64),
    /// To the first API server, with an empty patch, as a mutating webhook can leave it.
    ChangeNothing,
    /// Breaks the connection, after the server has acted.
    LoseAnswer,
    /// Tells a watch that its place in history is gone.
    Expire,
}

type Rule = Box<dyn FnMut(&Request) -> Action + Send>;

struct Shared {
    servers: Vec<kube::Client>,
    rule: Mutex<Rule>,
    /// Each ends the answers that are under way: in silence, with a broken connection, and cleanly.
    interruptions: Mutex<[CancellationToken; 3]>,
}

pub struct Proxy {
    shared: Arc<Shared>,
    port: u16,
    task: tokio::task::AbortHandle,
}

pub fn is_watch(request: &Request) -> bool {
    request
        .uri()
        .query()
        .is_some_and(|query| query.contains("watch=true"))
}

impl Proxy {
    pub fn start(cluster: &Cluster, ports: &[u16]) -> Self {
        let servers = ports
            .iter()
            .map(|&port| connect(&cluster.file("operator.kubeconfig"), port))
            .collect();
        let shared = Arc::new(Shared {
            servers,
            rule: Mutex::new(Box::new(|_| Action::Forward(0))),
            interruptions: Mutex::default(),
        });
        let port = free_port();
        let listener = RUNTIME
            .block_on(tokio::net::TcpListener::bind(("127.0.0.1", port)))
            .unwrap();
        let routes = axum::Router::new()
            .fallback(handle)
            .with_state(shared.clone());
        Self {
            shared,
            port,
            task: RUNTIME
                .spawn(axum::serve(listener, routes).into_future())
                .abort_handle(),
        }
    }

    pub fn master(&self) -> String {
        format!("--master=http://127.0.0.1:{}", self.port)
    }

    pub fn rule(&self, rule: impl FnMut(&Request) -> Action + Send + 'static) {
        *self.shared.rule.lock() = Box::new(rule);
    }

    /// Leaves the open watches open, with nothing more coming.
    pub fn silence(&self) {
        std::mem::take(&mut self.shared.interruptions.lock()[0]).cancel();
    }

    pub fn cut(&self) {
        std::mem::take(&mut self.shared.interruptions.lock()[1]).cancel();
    }

    pub fn end(&self) {
        std::mem::take(&mut self.shared.interruptions.lock()[2]).cancel();
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn handle(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let broken = || stream::once(async { Err::<Bytes, _>(axum::Error::new("cut")) });
    let mut action = (shared.rule.lock())(&request);
    if let Action::Delay(milliseconds) = action {
        tokio::time::sleep(Duration::from_millis(milliseconds)).await;
        action = Action::Forward(0);
    }
    if let Action::HoldUntil(flag) = &action {
        while !flag.load(Relaxed) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        action = Action::Forward(0);
    }
    let server = match action {
        Action::Forward(index) => &shared.servers[index],
        Action::LoseAnswer | Action::ChangeNothing | Action::Delay(_) | Action::HoldUntil(_) => {
            &shared.servers[0]
        }
        Action::Throttle(seconds) => {
            return (
                http::StatusCode::TOO_MANY_REQUESTS,
                [("retry-after", seconds.to_string())],
            )
                .into_response();
        }
        Action::Refuse(code) => {
            return (
                http::StatusCode::from_u16(code).unwrap(),
                "refused by the test",
            )
                .into_response();
        }
        Action::Stall => std::future::pending().await,
        Action::Expire => {
            return format!(
                "{}\n",
                json!({"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}})
            )
            .into_response();
        }
    };
    let (mut head, body) = request.into_parts();
    head.headers.remove("authorization");
    let mut body = axum::body::to_bytes(body, usize::MAX)
        .await
        .unwrap_or_default();
    if matches!(action, Action::ChangeNothing) {
        head.headers.remove("content-length");
        (body, action) = ("{}".into(), Action::Forward(0));
    }
    let answer = server
        .send(http::Request::from_parts(head, body.into()))
        .await;
    let (Ok(answer), Action::Forward(_)) = (answer, action) else {
        return Body::from_stream(broken()).into_response();
    };

    let [silenced, cut, ended] = shared.interruptions.lock().clone();
    answer.map(|body| {
        let (is_silenced, is_cut) = (silenced.clone(), cut.clone());
        let data = Body::new(body)
            .into_data_stream()
            .take_until(silenced.cancelled_owned());
        let silence = stream::pending().take_until(async move {
            if is_silenced.is_cancelled() {
                std::future::pending().await
            }
        });
        let ending = broken().filter(move |_| std::future::ready(is_cut.is_cancelled()));
        Body::from_stream(
            data.chain(silence)
                .take_until(cut.cancelled_owned())
                .chain(ending)
                .take_until(ended.cancelled_owned()),
        )
    })
}
