//! Decides which FunctionIngresses to check, and at which addresses.

use anyhow::{bail, ensure};

use super::args::{HostAndPort, VerifyArgs};
use super::client::Address;
use super::promise::Promise;
use super::promise::PromiseState::{Broken, Unchecked};
use crate::api::{Kind, Object};
use crate::cli::snapshot::{NONE_FOUND, Snapshot};
use crate::model::{Settings, ValidSpec};
use crate::status;
use crate::validate::validate;

/// A FunctionIngress that can be checked, since its spec is valid and its proxy has an address.
pub struct Checkable {
    pub spec: ValidSpec,
    pub addresses: Vec<ProxyAddresses>,
}

/// Where one proxy listens.
pub struct ProxyAddresses {
    /// The address for the FunctionIngress's own scheme.
    pub main: Address,
    /// The address for plain HTTP, if that is known.
    pub plain: Option<Address>,
}

/// Finds the FunctionIngresses that have these names, or all of them if no name is given.
pub fn chosen(names: &[String], snapshot: &Snapshot) -> anyhow::Result<Vec<Object>> {
    if let Some(why) = snapshot.why_unlisted(Kind::FunctionIngress) {
        bail!(why);
    }
    let mut objects = Vec::from_iter(snapshot.all(Kind::FunctionIngress).cloned());
    for name in names {
        if !objects.iter().any(|object| is_called(object, name)) {
            bail!("no FunctionIngress is called {name}; check the name and --namespace");
        }
    }
    if !names.is_empty() {
        objects.retain(|object| names.iter().any(|name| is_called(object, name)));
    }
    ensure!(!objects.is_empty(), NONE_FOUND);
    Ok(objects)
}

fn is_called(object: &Object, typed: &str) -> bool {
    let name = typed
        .trim()
        .trim_start_matches("fni/")
        .trim_start_matches("functioningress.openfaas.com/");
    object.key.name() == name || object.key.to_string() == name
}

/// Prepares a FunctionIngress for checking, or gives the line that says why it cannot be checked.
pub fn checkable(
    object: &Object,
    args: &VerifyArgs,
    settings: &Settings,
) -> Result<Checkable, Promise> {
    let spec = match validate(object, settings) {
        Ok(spec) => spec,
        Err(problem) => {
            let message = problem.outcome().message;
            return Err(Broken.because(format!("its spec is refused: {message}")));
        }
    };
    let proxies = match (&args.http_address, &args.address) {
        (Some(given), _) if spec.tls.is_none() => vec![given.clone()],
        (_, Some(given)) => vec![given.clone()],
        _ => addresses_in_status(object),
    };
    if proxies.is_empty() {
        return Err(Unchecked.because("its status has no address; give the proxy's with --address"));
    }
    let mut addresses = Vec::new();
    for proxy in &proxies {
        let main = if spec.tls.is_some() {
            https(proxy)
        } else {
            plain_http(proxy)
        };
        let plain = match &args.http_address {
            Some(given) => Some(plain_http(given)),
            None if proxy.port.is_none() => Some(plain_http(proxy)),
            None => None,
        };
        addresses.push(ProxyAddresses { main, plain });
    }
    Ok(Checkable { spec, addresses })
}

fn addresses_in_status(object: &Object) -> Vec<HostAndPort> {
    let status = status::current(object);
    let port = status
        .url
        .and_then(|url| url.parse::<http::Uri>().ok()?.port_u16());
    let hosts = status.addresses.unwrap_or_default();
    hosts
        .into_iter()
        .map(|host| HostAndPort { host, port })
        .collect()
}

fn https(proxy: &HostAndPort) -> Address {
    Address {
        host: proxy.host.clone(),
        port: proxy.port.unwrap_or(443),
        is_https: true,
    }
}

fn plain_http(proxy: &HostAndPort) -> Address {
    Address {
        host: proxy.host.clone(),
        port: proxy.port.unwrap_or(80),
        is_https: false,
    }
}
