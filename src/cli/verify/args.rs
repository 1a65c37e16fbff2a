//! The flags of `verify`.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use http::uri::Authority;

#[derive(clap::Args)]
#[command(
    after_help = "It calls the functions, with GET. Requests go only to the address in each status, or to the one that you give.
Exits 1 if a promise is broken, or if none could be checked.

Examples:
  ingress-operator verify
  ingress-operator verify api --address 127.0.0.1:8443 --http-address 127.0.0.1:8080 --ca-file ca.crt"
)]
pub struct VerifyArgs {
    /// The FunctionIngresses, as NAME or NAMESPACE/NAME [default: all]
    #[arg(value_name = "NAME")]
    pub(super) names: Vec<String>,
    /// The proxy's address, in place of the status's. PORT is its HTTPS port for a FunctionIngress with tls, and its HTTP
    /// port for any other [default: 443 and 80]
    #[arg(long, value_parser = address, value_name = "HOST[:PORT]")]
    pub(super) address: Option<HostAndPort>,
    /// The proxy's address for plain HTTP, where --address has its HTTPS port
    #[arg(long, value_parser = address, value_name = "HOST[:PORT]")]
    pub(super) http_address: Option<HostAndPort>,
    /// Trust only the certificate authorities in this PEM file [default: this machine's]
    #[arg(long, value_name = "FILE")]
    pub(super) ca_file: Option<PathBuf>,
    /// How long to wait for each answer
    #[arg(long, default_value = "15s", value_parser = crate::values::duration::parse, value_name = "TIME")]
    pub(super) timeout: Duration,
}

/// A proxy's address as a flag or a status gives it, which may leave the port to the scheme.
#[derive(Clone)]
pub struct HostAndPort {
    pub host: String,
    pub port: Option<u16>,
}

fn address(typed: &str) -> Result<HostAndPort, String> {
    let bare = typed
        .trim()
        .trim_start_matches("https://")
        .trim_start_matches("http://")
        .trim_end_matches('/');
    if let Ok(ip) = bare.parse::<IpAddr>() {
        return Ok(HostAndPort {
            host: ip.to_string(),
            port: None,
        });
    }
    match bare.parse::<Authority>() {
        Ok(authority) if is_host_and_port(&authority) && !bare.contains('@') => Ok(HostAndPort {
            host: authority.host().trim_matches(['[', ']']).into(),
            port: authority.port_u16(),
        }),
        _ => Err("write it as HOST or HOST:PORT, such as 127.0.0.1:8080".into()),
    }
}

/// Whether there is a host, and after it either nothing or a valid port.
fn is_host_and_port(authority: &Authority) -> bool {
    !authority.host().is_empty()
        && (authority.as_str() == authority.host() || authority.port_u16().is_some())
}
