//! TLS that accepts any certificate, so that a wrong one is reported once and hides no other finding. Nothing secret is
//! ever sent over it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

/// Makes TLS connections whatever the certificate, and judges certificates apart from that.
pub struct Judge {
    connector: TlsConnector,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
    /// The user has said, with --ca-file, which authority is right.
    pub has_own_roots: bool,
}

pub enum CertificateValidity {
    Valid,
    OtherHost,
    OutOfDate,
    Untrusted,
}

impl Judge {
    pub fn new(ca_file: Option<&Path>) -> anyhow::Result<Self> {
        let roots = trusted_roots(ca_file)?;
        #[expect(
            deprecated,
            reason = "it is the provider that kube uses, and a second would only add to the binary"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let builder =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let config = builder
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(JudgedLater(algorithms)));
        Ok(Self {
            connector: Arc::new(config.with_no_client_auth()).into(),
            roots,
            algorithms,
            has_own_roots: ca_file.is_some(),
        })
    }

    pub async fn connect(
        &self,
        host: &str,
        stream: TcpStream,
    ) -> anyhow::Result<TlsStream<TcpStream>> {
        let name = ServerName::try_from(host.to_owned())?;
        self.connector
            .connect(name, stream)
            .await
            .context("the TLS handshake failed; check that this is the HTTPS port")
    }

    pub fn judge(
        &self,
        host: &str,
        chain: &[CertificateDer],
    ) -> anyhow::Result<CertificateValidity> {
        let (leaf, rest) = chain.split_first().context("it sent no certificate")?;
        let leaf = ParsedCertificate::try_from(leaf)?;
        if verify_server_name(&leaf, &ServerName::try_from(host)?).is_err() {
            return Ok(CertificateValidity::OtherHost);
        }
        use CertificateError::{Expired, ExpiredContext, NotValidYet, NotValidYetContext};
        let trust = verify_server_cert_signed_by_trust_anchor(
            &leaf,
            &self.roots,
            rest,
            UnixTime::now(),
            self.algorithms.all,
        );
        Ok(match trust {
            Ok(()) => CertificateValidity::Valid,
            Err(Error::InvalidCertificate(
                Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. },
            )) => CertificateValidity::OutOfDate,
            Err(_) => CertificateValidity::Untrusted,
        })
    }
}

/// Loads the certificate authorities in the file, or else this machine's.
fn trusted_roots(ca_file: Option<&Path>) -> anyhow::Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    let Some(file) = ca_file else {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        return Ok(roots);
    };
    let pem = std::fs::read(file).with_context(|| format!("--ca-file {}", file.display()))?;
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(&pem).flatten());
    ensure!(
        !roots.is_empty(),
        "--ca-file {}: it has no certificate in PEM",
        file.display()
    );
    Ok(roots)
}

/// A verifier that checks the handshake's signatures, and leaves the certificate to [`Judge::judge`].
#[derive(Debug)]
struct JudgedLater(WebPkiSupportedAlgorithms);

type SignatureResult = Result<HandshakeSignatureValid, Error>;

impl ServerCertVerifier for JudgedLater {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> SignatureResult {
        verify_tls12_signature(message, certificate, signed, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> SignatureResult {
        verify_tls13_signature(message, certificate, signed, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
