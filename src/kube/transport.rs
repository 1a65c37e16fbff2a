//! What every call to the API server goes through: its pacing, a deadline, and the leader's fence.

use std::sync::Arc;
use std::time::Duration;

use http::{Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Limited};
use kube::client::{Body, ConfigExt};
use kube::{Client, Config};
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};
use tower::{BoxError, Layer};

pub use super::errors::{Late, code, remedy, words};
pub use super::fence::Fence;
use super::pacing::{Pacing, PacingLane};

const READ_DEADLINE: Duration = Duration::from_secs(15);
/// An admission webhook may take 30 s, and the server's account of that is worth waiting for.
const WRITE_DEADLINE: Duration = Duration::from_secs(35);
/// A call that would have to wait for longer fails at once, so that its caller can get on with something else.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// An extension of a request, which gives the most bytes of its answer to read. A longer answer is an error.
#[derive(Clone, Copy)]
pub struct AnswerLimit(pub usize);

/// Makes a client whose calls are paced and have deadlines, and whose writes have to pass the fence.
pub fn client(mut config: Config, fence: Fence) -> kube::Result<Client> {
    // kube's own retries last for minutes, out of sight of the fence and of each object's backoff.
    config.default_retry = false;
    config.headers.push((
        header::USER_AGENT,
        http::HeaderValue::from_static(concat!("ingress-operator/", env!("CARGO_PKG_VERSION"))),
    ));
    let namespace = config.default_namespace.clone();
    let transport = Arc::new(Transport {
        inner: plain_client(config)?,
        fence,
        pacing: Mutex::default(),
    });
    Ok(Client::new(
        tower::service_fn(move |request| transport.clone().send(request)),
        namespace,
    ))
}

/// Makes kube's own client.
///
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

/// The layer between the client that callers have and kube's own.
struct Transport {
    inner: Client,
    fence: Fence,
    pacing: Mutex<Pacing>,
}

impl Transport {
    async fn send(self: Arc<Self>, request: Request<Body>) -> Result<Response<Body>, BoxError> {
        let lane = PacingLane::for_request(&request);
        loop {
            let wait = self.pacing.lock().wait(&lane);
            if wait.is_zero() {
                break;
            }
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

    /// Sends a request and reads the whole answer, so that the deadline covers its body. A watch is the exception, as
    /// it has a deadline of its own.
    async fn exchange(
        &self,
        request: Request<Body>,
        lane: &PacingLane,
    ) -> kube::Result<Response<Body>> {
        let limit = match request.extensions().get() {
            Some(AnswerLimit(bytes)) => *bytes,
            None => usize::MAX,
        };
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

/// Makes an answer in the server's place.
fn refusal(status: StatusCode, message: &str) -> Result<Response<Body>, BoxError> {
    Ok(Response::builder()
        .status(status)
        .body(Body::from(Vec::from(message)))?)
}
