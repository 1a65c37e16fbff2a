//! What every call to the API server goes through: its pacing, a deadline, and the leader's fence.

use std::sync::Arc;
use std::time::Duration;

use http::{Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use kube::client::Body;
use kube::runtime::watcher;
use kube::{Client, Config};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tower::BoxError;

use super::pacing::{Lane, Pacing};
use super::paging::{PAGE_BYTES, Paging};

const READ_DEADLINE: Duration = Duration::from_secs(15);
/// An admission webhook may take 30 s, and the server's account of that is worth waiting for.
const WRITE_DEADLINE: Duration = Duration::from_secs(35);
/// A call that would have to wait for longer fails at once, so that its caller can get on with something else.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// The moment up to which this replica may write.
#[derive(Clone)]
pub struct Fence(Arc<Mutex<Option<Instant>>>);

impl Fence {
    pub fn open() -> Self {
        Self(Arc::default())
    }

    pub fn closed() -> Self {
        Self(Arc::new(Mutex::new(Some(Instant::now()))))
    }

    pub fn move_to(&self, moment: Instant) {
        *self.0.lock() = Some(moment);
    }

    pub fn is_open(&self) -> bool {
        self.0.lock().is_none_or(|until| Instant::now() < until)
    }

    /// Resolves when the fence closes, however often it is moved before then.
    async fn closing(&self) {
        while self.is_open() {
            let until = *self.0.lock();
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
        inner: Client::try_from(config)?,
        fence,
        pacing: Mutex::default(),
        paging: Mutex::default(),
    });
    Ok(Client::new(
        tower::service_fn(move |request| guard.clone().send(request)),
        namespace,
    ))
}

struct Guard {
    inner: Client,
    fence: Fence,
    pacing: Mutex<Pacing>,
    paging: Mutex<Paging>,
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
        if self.pacing.lock().resumes_after_a_gap(&lane, &request) {
            return refusal(StatusCode::GONE, "the watch was cut short");
        }
        let late = |_| BoxError::from("the API server did not answer in time");
        let response = if request.method() == Method::GET {
            timeout(READ_DEADLINE, self.exchange(request, &lane))
                .await
                .map_err(late)??
        } else {
            tokio::select! {
                biased;
                () = self.fence.closing() => return Err("this replica is not the leader".into()),
                answer = timeout(WRITE_DEADLINE, self.exchange(request, &lane)) => answer.map_err(late)??,
            }
        };
        self.pacing.lock().note_answer(lane, &response);
        Ok(response)
    }

    /// Reads the body too, so that the deadline covers it. A watch has a deadline for each event instead.
    async fn exchange(&self, request: Request<Body>, lane: &Lane) -> kube::Result<Response<Body>> {
        while let Some((uri, size)) = { self.paging.lock().sized(&request) } {
            let mut page = Request::new(Body::empty());
            (*page.uri_mut(), *page.headers_mut()) = (uri, request.headers().clone());
            let (head, body) = self.inner.send(page).await?.into_parts();
            let bytes = match Limited::new(body, if size == 1 { usize::MAX } else { PAGE_BYTES })
                .collect()
                .await
            {
                Ok(whole) => Some(whole.to_bytes()),
                Err(error) if error.is::<LengthLimitError>() => None,
                Err(error) => return Err(kube::Error::Service(error)),
            };
            self.paging.lock().note(
                request.uri().path(),
                size,
                bytes.as_ref().map(|bytes| bytes.len()),
            );
            if let Some(bytes) = bytes {
                return Ok(Response::from_parts(head, bytes.into()));
            }
        }
        let response = self.inner.send(request).await?;
        if lane.is_watch() && response.status().is_success() {
            return Ok(response);
        }
        let (head, body) = response.into_parts();
        Ok(Response::from_parts(
            head,
            body.collect_bytes().await?.into(),
        ))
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

/// The failed call behind a watcher's error.
pub fn cause(error: watcher::Error) -> kube::Error {
    use watcher::Error::{
        InitialListFailed, NoResourceVersion, WatchError, WatchFailed, WatchStartFailed,
    };
    match error {
        InitialListFailed(error) | WatchStartFailed(error) | WatchFailed(error) => error,
        WatchError(status) => kube::Error::Api(status),
        NoResourceVersion => kube::Error::Service(error.into()),
    }
}
