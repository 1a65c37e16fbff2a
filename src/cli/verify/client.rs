//! GET requests to one address. No redirect is followed and no HTTP proxy is used, so none goes anywhere else.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, anyhow};
use http::HeaderMap;
use http_body_util::{BodyExt, Empty};
use hyper::body::Bytes;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::certificate::{Judge, Verdict};

/// An error page comes with its headers. This is how long one gets that does not.
const BODY_WAIT: Duration = Duration::from_secs(1);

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

pub struct Reply {
    pub status: u16,
    headers: HeaderMap,
    /// The start of an error's body.
    pub body: String,
    /// The two ends of the connection, as this machine sees them.
    pub from: IpAddr,
    pub to: IpAddr,
}

impl Reply {
    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    }

    /// The OpenFaaS gateway adds this header when it calls a function, and not to its own pages.
    pub fn is_from_function(&self) -> bool {
        self.headers.contains_key("x-start-time")
    }
}

impl Client {
    /// The path is sent exactly as it is given.
    pub async fn get(
        &self,
        address: &Address,
        host: &str,
        path: &str,
        headers: &[(&str, &str)],
    ) -> Result<Reply, String> {
        self.in_time(address, async {
            let request = http::Request::get(path)
                .header("host", host)
                .header("user-agent", "ingress-operator-verify");
            let request = headers.iter().fold(request, |request, (name, value)| {
                request.header(*name, *value)
            });
            let (request, stream) = (
                request.body(Empty::new())?,
                TcpStream::connect((&*address.host, address.port)).await?,
            );
            let (from, to) = (stream.local_addr()?.ip(), stream.peer_addr()?.ip());
            let (head, body) = match address.is_https {
                true => send(self.judge.connect(host, stream).await?, request).await?,
                false => send(stream, request).await?,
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

    pub async fn certificate(&self, address: &Address, host: &str) -> Result<Verdict, String> {
        self.in_time(address, async {
            let stream = self
                .judge
                .connect(
                    host,
                    TcpStream::connect((&*address.host, address.port)).await?,
                )
                .await?;
            self.judge.judge(
                host,
                stream.get_ref().1.peer_certificates().unwrap_or_default(),
            )
        })
        .await
    }

    async fn in_time<T>(
        &self,
        address: &Address,
        work: impl Future<Output = anyhow::Result<T>>,
    ) -> Result<T, String> {
        let late = |_| {
            anyhow!(
                "no answer came in {}",
                humantime::format_duration(self.timeout)
            )
        };
        timeout(self.timeout, work)
            .await
            .map_err(late)
            .flatten()
            .map_err(|error| format!("{address} failed: {error:#}"))
    }
}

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
    let frame = if head.status.is_success() {
        None
    } else {
        timeout(BODY_WAIT, body.frame()).await.ok().flatten()
    };
    let start = frame
        .and_then(|frame| frame.ok()?.into_data().ok())
        .unwrap_or_default();
    Ok((head, String::from_utf8_lossy(&start).into_owned()))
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
