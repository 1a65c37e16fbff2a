//! Sends one request to the proxy, on a connection of its own. No redirect is followed, so none goes anywhere else.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper_util::rt::TokioIo;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, SignatureScheme};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpSocket;
use tokio_rustls::TlsConnector;

use crate::back_ends::{self, Calls};
use crate::report::{Answer, Sent};
use crate::table::Behaviour;

/// Longer than three tries at the longest timeout that a case sets.
const DEADLINE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Client {
    pub http: SocketAddr,
    pub https: SocketAddr,
    pub second_address: Option<IpAddr>,
    /// Whether a certificate has to be for the host that is asked for.
    pub checks_certificates: bool,
    pub calls: Calls,
}

impl Client {
    pub async fn send(&self, sent: &Sent) -> Answer {
        let id = fastrand::u64(..).to_string();
        self.calls.expect(&id, sent.behaviour);
        let mut answer = match tokio::time::timeout(DEADLINE, self.exchange(sent, &id)).await {
            Ok(Ok(answer)) => answer,
            Ok(Err(_)) | Err(_) => Answer::default(),
        };
        answer.calls = self.calls.take(&id);
        answer
    }

    async fn exchange(&self, sent: &Sent, id: &str) -> anyhow::Result<Answer> {
        let to = if sent.https { self.https } else { self.http };
        let socket = if to.is_ipv4() {
            TcpSocket::new_v4()?
        } else {
            TcpSocket::new_v6()?
        };
        if sent.from_second_address
            && let Some(address) = self.second_address
        {
            socket.bind((address, 0).into())?;
        }
        let stream = socket.connect(to).await?;
        let request = request(sent, id)?;
        let response = if sent.https {
            let name = ServerName::try_from(sent.host.to_lowercase())?;
            send_on(
                connector(self.checks_certificates)?
                    .connect(name, stream)
                    .await?,
                request,
            )
            .await?
        } else {
            send_on(stream, request).await?
        };
        let answer = Answer {
            status: response.status().as_u16(),
            headers: self.noted_headers(response.headers()),
            calls: Vec::new(),
        };
        match (sent.behaviour, answer.status) {
            (Some(Behaviour::Events), 200) => read_event(response.into_body()).await?,
            (Some(Behaviour::WebSocket), 101) => talk(response).await?,
            _ => {}
        }
        Ok(answer)
    }

    /// A redirect loses the proxy's own port, which differs from one cluster to the next.
    fn noted_headers(&self, headers: &http::HeaderMap) -> BTreeMap<String, String> {
        let mut noted = BTreeMap::new();
        for name in headers.keys().map(http::HeaderName::as_str) {
            let mut value = back_ends::joined(headers, name);
            if name == "location" {
                for (scheme, address) in [("http:", self.http), ("https:", self.https)] {
                    if value.starts_with(scheme) {
                        value = value.replacen(&format!(":{}/", address.port()), "/", 1);
                    }
                }
                noted.insert(name.into(), value);
            } else if name.starts_with("access-control-") {
                noted.insert(name.into(), value.replace(' ', ""));
            }
        }
        noted
    }
}

fn request(sent: &Sent, id: &str) -> http::Result<http::Request<Full<Bytes>>> {
    let mut request = http::Request::builder()
        .method(sent.method.as_str())
        .uri(&sent.path)
        .header("host", &sent.host)
        .header(back_ends::ID, id);
    for (name, value) in &sent.headers {
        request = request.header(name, value);
    }
    if sent.behaviour == Some(Behaviour::WebSocket) {
        request = request
            .header("connection", "Upgrade")
            .header("upgrade", "websocket")
            .header("sec-websocket-version", "13")
            .header("sec-websocket-key", "Y29uZm9ybWFuY2Uta2V5IQ==");
    }
    request.body(vec![b'a'; sent.body_size].into())
}

async fn send_on(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    request: http::Request<Full<Bytes>>,
) -> hyper::Result<http::Response<Incoming>> {
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection.with_upgrades());
    sender.send_request(request).await
}

/// The back end never ends its answer, so the event arrives only if the proxy holds nothing back.
async fn read_event(mut body: Incoming) -> anyhow::Result<()> {
    let frame = body.frame().await.transpose()?;
    let data = frame.and_then(|frame| frame.into_data().ok());
    ensure!(data.is_some_and(|data| data == back_ends::EVENT));
    Ok(())
}

async fn talk(response: http::Response<Incoming>) -> anyhow::Result<()> {
    let mut stream = TokioIo::new(hyper::upgrade::on(response).await?);
    stream.write_all(back_ends::CLIENT_FRAME).await?;
    let mut frame = [0; back_ends::SERVER_FRAME.len()];
    stream.read_exact(&mut frame).await?;
    ensure!(frame == back_ends::SERVER_FRAME);
    Ok(())
}

#[allow(
    deprecated,
    reason = "kube uses ring too, and a second provider would have to be built"
)]
fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

fn connector(checks_name: bool) -> anyhow::Result<TlsConnector> {
    let config = rustls::ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(AnyIssuer { checks_name }))
        .with_no_client_auth();
    Ok(Arc::new(config).into())
}

/// The cases' certificates are signed by nobody, and the requests hold nothing secret.
#[derive(Debug)]
struct AnyIssuer {
    checks_name: bool,
}

impl ServerCertVerifier for AnyIssuer {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        _: &[CertificateDer],
        host: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.checks_name {
            rustls::client::verify_server_name(&certificate.try_into()?, host)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        provider()
            .signature_verification_algorithms
            .supported_schemes()
    }
}
