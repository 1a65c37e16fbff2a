//! The `spec.tls` of each Ingress, and the choice of the one that asks cert-manager for the certificate.

use super::certificate;
use super::output::Output;
use crate::api::{IngressSpec, Kind, Object, Spec, TlsEntry, annotation};
use crate::model::{Secret, WantedObject};
use crate::proxy::proxy_trait::Proxy;
use crate::resolve::Requester;

/// The most characters in an object's name.
const MAX_NAME: usize = 253;

/// Adds `spec.tls` wherever the proxy reads it, and lets one Ingress ask for the certificate.
pub fn add(ingresses: &mut [WantedObject], proxy: &dyn Proxy, out: &Output) {
    let Some(tls) = &out.spec.tls else {
        return;
    };
    if !out.resolved.has_say_over_tls() {
        return;
    }
    let asker = choose_asker(ingresses, proxy, out);
    for (position, WantedObject { object, record, .. }) in ingresses.iter_mut().enumerate() {
        let mut request = None;
        if asker == Some(position) {
            request = out.resolved.certificate.as_ref();
            certificate::ask_with(&mut object.meta.annotations, out.spec);
        } else {
            certificate::stop_asking(&mut object.meta.annotations);
        }
        if proxy.reads_tls_on(object)
            && let Spec::Ingress(spec) = &mut object.spec
        {
            let hosts = match request {
                Some(request) => request.hosts.clone(),
                None => hosts_of_rules(spec, &tls.secret),
            };
            let secret = secret_name(&tls.secret, object.key.name());
            spec.tls = vec![TlsEntry { hosts, secret }];
            record.tls = true;
        }
    }
}

fn hosts_of_rules(spec: &IngressSpec, secret: &Secret) -> Vec<String> {
    let mut hosts = Vec::new();
    for rule in &spec.rules {
        if !rule.host.is_empty() {
            hosts.push(rule.host.clone());
        }
    }
    // AKS lists the host of every rule, even twice.
    if *secret != Secret::KeyVault {
        hosts.dedup();
    }
    hosts
}

fn secret_name(secret: &Secret, ingress_name: &str) -> Option<String> {
    match secret {
        Secret::Named(name) => Some(name.clone()),
        Secret::ControllerDefault => None,
        // This is what AKS app routing names it, so that its own write of `spec.tls` changes nothing.
        Secret::KeyVault => Some(
            format!("keyvault-{ingress_name}")
                .chars()
                .take(MAX_NAME)
                .collect(),
        ),
    }
}

/// How good an Ingress is for asking for the certificate. The least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct AskerRank {
    does_not_ask_yet: bool,
    does_not_own_certificate: bool,
}

/// The position of the Ingress that is to ask for the certificate, if any of these is.
///
/// cert-manager updates a Certificate only for the Ingress that owns it, so the one that asks goes on asking.
fn choose_asker(ingresses: &[WantedObject], proxy: &dyn Proxy, out: &Output) -> Option<usize> {
    let Requester::Ingress { owner } = &out.resolved.certificate.as_ref()?.by else {
        return None;
    };
    let own = out.resolved.own;
    let old_ingresses_stay = out.wanted.incomplete.ingresses;
    if old_ingresses_stay
        && own
            .iter()
            .any(|old| asks(old) && !is_written(old, ingresses))
    {
        return None;
    }
    let mut candidates = Vec::new();
    for (position, ingress) in ingresses.iter().enumerate() {
        if ingress.is_withheld
            || ingress.record.follows.is_some()
            || !proxy.reads_tls_on(&ingress.object)
        {
            continue;
        }
        let name = ingress.object.key.name();
        let rank = AskerRank {
            does_not_ask_yet: !Object::find(own, Kind::Ingress, name).is_some_and(asks),
            does_not_own_certificate: owner.as_deref() != Some(name),
        };
        candidates.push((rank, position));
    }
    let (_, position) = candidates.into_iter().min()?;
    Some(position)
}

/// Whether an object is an Ingress that asks for a certificate.
fn asks(object: &Object) -> bool {
    object.kind == Kind::Ingress && annotation::asks_for_certificate(&object.meta.annotations)
}

/// Whether an existing Ingress is among those that are to be written.
fn is_written(old: &Object, ingresses: &[WantedObject]) -> bool {
    ingresses
        .iter()
        .any(|new| !new.is_withheld && new.object.key == old.key)
}
