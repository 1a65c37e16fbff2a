//! What every call to the API server goes through: its pacing, a deadline, and the leader's fence.

use std::sync::Arc;
use std::time::Duration;

use http::{Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use kube::client::{Body, ConfigExt};

use kube::{Client, Config};
use parking_lot::Mutex;
use tokio::time::error::Elapsed;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tower::{BoxError, Layer};

use super::pacing::{Lane, Pacing};

const READ_DEADLINE: Duration = Duration::from_secs(15);
/// An admission webhook may take 30 s, and the server's account of that is worth waiting for.
const WRITE_DEADLINE: Duration = Duration::from_secs(35);
/// A call that would have to wait for longer fails at once, so that its caller can get on with something else.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// As an extension of a request: the most bytes of its answer to read. A longer one is an error.
#[derive(Clone, Copy)]
pub struct AnswerLimit(pub usize);

/// The error for a call that has passed its deadline.
#[derive(Debug, thiserror::Error)]
#[error("the API server did not answer in time")]
pub struct Late;

impl From<Elapsed> for Late {
    fn from(_: Elapsed) -> Self {
        Self
    }
}

impl From<Late> for kube::Error {
    fn from(late: Late) -> Self {
        Self::Service(late.into())
    }
}

/// Whether this replica may write.
#[derive(Clone, Default)]
pub struct Fence(Arc<Mutex<FenceState>>);

#[derive(Default)]
struct FenceState {
    /// The end of its term as leader, where there is an election.
    until: Option<Instant>,
    /// Another operator has a Lease that this one defers to.
    is_held: bool,
}

impl Fence {
    pub fn open() -> Self {
        Self::default()
    }

    /// Ends the term at this moment.
    pub fn move_to(&self, moment: Instant) {
        self.0.lock().until = Some(moment);
    }

    /// Keeps the fence shut whatever the term is, or stops doing so.
    pub fn hold(&self, is_held: bool) {
        self.0.lock().is_held = is_held;
    }

    pub fn is_open(&self) -> bool {
        let state = self.0.lock();
        !state.is_held && state.until.is_none_or(|until| Instant::now() < until)
    }

    /// Resolves if the fence is shut, or else when the term ends, however often that is moved.
    async fn closing(&self) {
        while self.is_open() {
            let until = self.0.lock().until;
            match until {
                Some(until) => sleep_until(until).await,
                None => std::future::pending().await,
            }
        }
    }
}

pub fn client(mut config: Config, fence: Fence) -> kube::Result<Client> {
    // kube's own retries last for minutes, out of sight of the fence and of each object's backoff.
    config.default_retry = false;
    config.headers.push((
        header::USER_AGENT,
        http::HeaderValue::from_static(concat!("ingress-operator/", env!("CARGO_PKG_VERSION"))),
    ));
    let namespace = config.default_namespace.clone();
    let guard = Arc::new(Guard {
        inner: plain_client(config)?,
        fence,
        pacing: Mutex::default(),
    });
    Ok(Client::new(
        tower::service_fn(move |request| guard.clone().send(request)),
        namespace,
    ))
}

/// kube runs a kubeconfig's exec plugin three times for one client: for a token, for a certificate,
/// and for when that expires. A plugin that gives a token is therefore hidden from the other two.
fn plain_client(mut config: Config) -> kube::Result<Client> {
    if config.auth_info.exec.is_some()
        && let Some(token) = config.auth_layer()?
    {
        config.auth_info.exec = None;
        let namespace = config.default_namespace.clone();
        let anonymous = Client::try_from(config)?;
        let send = tower::service_fn(move |request| {
            let client = anonymous.clone();
            async move { client.send(request).await.map_err(BoxError::from) }
        });
        return Ok(Client::new(token.layer(send), namespace));
    }
    Client::try_from(config)
}

struct Guard {
    inner: Client,
    fence: Fence,
    pacing: Mutex<Pacing>,
}

impl Guard {
    async fn send(self: Arc<Self>, request: Request<Body>) -> Result<Response<Body>, BoxError> {
        let lane = Lane::of(&request);
        while let wait = { self.pacing.lock().wait(&lane) }
            && !wait.is_zero()
        {
            if wait > LONGEST_WAIT {
                return refusal(
                    StatusCode::TOO_MANY_REQUESTS,
                    "the API server has asked the operator to wait",
                );
            }
            sleep(wait).await;
        }
        let response = if request.method() == Method::GET {
            timeout(READ_DEADLINE, self.exchange(request, &lane))
                .await
                .map_err(Late::from)??
        } else {
            tokio::select! {
                biased;
                () = self.fence.closing() => return Err("this replica is not the leader".into()),
                answer = timeout(WRITE_DEADLINE, self.exchange(request, &lane)) => answer.map_err(Late::from)??,
            }
        };
        self.pacing.lock().note_answer(lane, &response);
        Ok(response)
    }

    /// Reads the body too, so that the deadline covers it. A watch has a deadline of its own.
    async fn exchange(&self, request: Request<Body>, lane: &Lane) -> kube::Result<Response<Body>> {
        let limit = request
            .extensions()
            .get()
            .map_or(usize::MAX, |AnswerLimit(bytes)| *bytes);
        let response = self.inner.send(request).await?;
        if lane.is_watch() && response.status().is_success() {
            return Ok(response);
        }
        let (head, body) = response.into_parts();
        let body = Limited::new(body, limit)
            .collect()
            .await
            .map_err(kube::Error::Service)?;
        Ok(Response::from_parts(head, body.to_bytes().into()))
    }
}

/// An answer in the server's place.
fn refusal(status: StatusCode, words: &str) -> Result<Response<Body>, BoxError> {
    Ok(Response::builder()
        .status(status)
        .body(Body::from(Vec::from(words)))?)
}

/// The HTTP status, if the server answered.
pub fn code(error: &kube::Error) -> Option<u16> {
    match error {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}

/// The server's own words, or the root cause of not hearing any.
pub fn words(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) if status.message.is_empty() => format!("HTTP {}", status.code),
        // A condition's message has a limit, and a proxy's error page has none.
        kube::Error::Api(status) => status.message.chars().take(900).collect(),
        _ => anyhow::Chain::new(error)
            .last()
            .map(ToString::to_string)
            .unwrap_or_default(),
    }
}

/// Whether a call has passed its deadline.
pub fn is_late(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Service(cause) if cause.is::<Late>())
}

/// Whether an answer was longer than the request's [`AnswerLimit`].
pub fn is_past_answer_limit(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Service(cause) if cause.is::<LengthLimitError>())
}

/// The remedy to add to a message about a failed call. Only a refusal is mended by granting a right.
pub fn remedy(error: &kube::Error, right: &str) -> String {
    match code(error) {
        Some(403) => format!("; let the operator {right}"),
        _ => String::new(),
    }
}
