//! What every call to the API server goes through: a deadline, `Retry-After`, and the leader's fence.

use std::sync::Arc;
use std::time::Duration;

use http::{Method, Request, Response, StatusCode, header};
use kube::client::Body;
use kube::{Client, Config};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until, timeout_at};
use tower::BoxError;

const DEADLINE: Duration = Duration::from_secs(15);
const LONGEST_RETRY_AFTER: u64 = 60;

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

    fn cut(&self, deadline: Instant) -> Instant {
        self.0.lock().map_or(deadline, |until| until.min(deadline))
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
    let guard =
        Arc::new(Guard { inner: Client::try_from(config)?, fence, throttled_until: Mutex::new(Instant::now()) });
    Ok(Client::new(tower::service_fn(move |request| guard.clone().send(request)), namespace))
}

struct Guard {
    inner: Client,
    fence: Fence,
    throttled_until: Mutex<Instant>,
}

impl Guard {
    fn throttled_until(&self) -> Instant {
        *self.throttled_until.lock()
    }

    async fn send(self: Arc<Self>, request: Request<Body>) -> Result<Response<Body>, BoxError> {
        while let until = self.throttled_until()
            && Instant::now() < until
        {
            sleep_until(until).await;
        }
        let mut deadline = Instant::now() + DEADLINE;
        if request.method() != Method::GET {
            if !self.fence.is_open() {
                return Err("this replica is not the leader".into());
            }
            deadline = self.fence.cut(deadline);
        }
        let response = timeout_at(deadline, self.exchange(request))
            .await
            .map_err(|_| "the API server did not answer in time")??;

        let asked =
            response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
        let after = |seconds: u64| Instant::now() + Duration::from_secs(seconds.min(LONGEST_RETRY_AFTER));
        if response.status() == StatusCode::TOO_MANY_REQUESTS {
            let mut until = self.throttled_until.lock();
            *until = after(asked.unwrap_or(1)).max(*until);
        } else if let Some(seconds) = asked {
            // This is about one API, so only its caller waits.
            sleep_until(after(seconds)).await;
        }
        Ok(response)
    }

    /// Reads the body too, so that the deadline covers it. A watch has a deadline for each event instead.
    async fn exchange(&self, request: Request<Body>) -> kube::Result<Response<Body>> {
        let is_watch = request.uri().query().is_some_and(|query| query.split('&').any(|pair| pair == "watch=true"));
        let response = self.inner.send(request).await?;
        if is_watch && response.status().is_success() {
            return Ok(response);
        }
        let (head, body) = response.into_parts();
        Ok(Response::from_parts(head, body.collect_bytes().await?.into()))
    }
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
        _ => anyhow::Chain::new(error).last().map(ToString::to_string).unwrap_or_default(),
    }
}
