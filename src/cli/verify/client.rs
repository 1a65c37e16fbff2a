//! GET requests to one address. No redirect is followed and no HTTP proxy is used, so none goes anywhere else.

use std::time::Duration;

use anyhow::{Context, anyhow};
use http_body_util::{BodyExt, Empty};
use hyper::body::Bytes;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::certificate::{CertificateValidity, Judge};
use super::reply::Reply;

/// How long to wait for the body of an error page. It usually comes with the headers.
const BODY_WAIT: Duration = Duration::from_secs(1);

/// Where a proxy listens, and for which scheme.
#[derive(Clone, Debug)]
pub struct Address {
    pub host: String,
    pub port: u16,
    pub is_https: bool,
}

pub struct Client {
    pub judge: Judge,
    pub timeout: Duration,
}

impl Address {
    async fn connect(&self) -> std::io::Result<TcpStream> {
        TcpStream::connect((self.host.as_str(), self.port)).await
    }
}

impl Client {
    /// Sends a GET request, with the path exactly as it is given.
    pub async fn get(
        &self,
        address: &Address,
        host: &str,
        path: &str,
        headers: &[(&str, &str)],
    ) -> Result<Reply, String> {
        self.in_time(address, async {
            let mut request = http::Request::get(path)
                .header("host", host)
                .header("user-agent", "ingress-operator-verify");
            for (name, value) in headers {
                request = request.header(*name, *value);
            }
            let request = request.body(Empty::new())?;
            let stream = address.connect().await?;
            let from = stream.local_addr()?.ip();
            let to = stream.peer_addr()?.ip();
            let (head, body) = if address.is_https {
                send(self.judge.connect(host, stream).await?, request).await?
            } else {
                send(stream, request).await?
            };
            Ok(Reply {
                status: head.status.as_u16(),
                headers: head.headers,
                body,
                from,
                to,
            })
        })
        .await
    }

    /// Judges the certificate that the proxy serves for a host.
    pub async fn certificate(
        &self,
        address: &Address,
        host: &str,
    ) -> Result<CertificateValidity, String> {
        self.in_time(address, async {
            let stream = self.judge.connect(host, address.connect().await?).await?;
            let (_, session) = stream.get_ref();
            self.judge
                .judge(host, session.peer_certificates().unwrap_or_default())
        })
        .await
    }

    /// Does some work within the timeout, and names the address in any error.
    async fn in_time<T>(
        &self,
        address: &Address,
        work: impl Future<Output = anyhow::Result<T>>,
    ) -> Result<T, String> {
        let error = match timeout(self.timeout, work).await {
            Ok(Ok(result)) => return Ok(result),
            Ok(Err(error)) => error,
            Err(_) => anyhow!(
                "no answer came in {}",
                humantime::format_duration(self.timeout)
            ),
        };
        Err(format!("{address} failed: {error:#}"))
    }
}

/// Sends a request. Gives the head of the response and, unless that is a success, the start of its body.
async fn send(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    request: http::Request<Empty<Bytes>>,
) -> anyhow::Result<(http::response::Parts, String)> {
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    let (head, mut body) = sender
        .send_request(request)
        .await
        .context("it gave no HTTP answer")?
        .into_parts();
    let mut start_of_body = String::new();
    if !head.status.is_success()
        && let Ok(Some(Ok(frame))) = timeout(BODY_WAIT, body.frame()).await
        && let Ok(bytes) = frame.into_data()
    {
        start_of_body = String::from_utf8_lossy(&bytes).into_owned();
    }
    Ok((head, start_of_body))
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { host, port, .. } = self;
        if host.contains(':') {
            write!(f, "[{host}]:{port}")
        } else {
            write!(f, "{host}:{port}")
        }
    }
}
