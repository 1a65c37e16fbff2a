//! One certificate for each secret, however many FunctionIngresses share it.
//!
//! cert-manager makes a Certificate for the first Ingress that asks, and ignores every other. So one asks for all.

use std::collections::BTreeSet;

use super::election;
use super::resolved::{CertificateRequest, Requester};
use crate::api::{Key, Kind, Object, annotation};
use crate::cluster::{Claim, View};
use crate::model::{CertificateState, Problem, SharedObject, ValidSpec, record};
use crate::served::Lookup;
use crate::values::Host;

/// The certificate to ask for. Gives `None` unless this FunctionIngress wants one and is elected to ask for its secret.
pub fn request(spec: &ValidSpec, view: &View) -> Option<CertificateRequest> {
    let secret = spec.key.sibling(spec.secret()?);
    if spec.issuer().is_none() && !annotation::asks_for_certificate(&spec.annotations) {
        return None;
    }
    // cert-manager names a Certificate after its secret.
    let existing = view.get(Kind::Certificate, &secret).found();
    // Where several ask, as openfaas/ingress-operator leaves them, the one that got the Certificate goes on.
    let preferred = || made_for(existing.as_ref()?, view);
    let shared = SharedObject::Certificate(secret.clone());
    if election::lost_to(&shared, election::NO_RANK, preferred, view).is_some() {
        return None;
    }
    Some(CertificateRequest {
        by: choose_requester(spec, existing.as_ref(), view),
        hosts: hosts(spec, &secret, view),
        secret,
    })
}

/// What asks cert-manager for the certificate. Usually an Ingress does, by its annotations. An HTTPRoute cannot, so on
/// a Gateway the operator writes the Certificate itself, from the spec's `issuerRef`. Where it cannot read
/// Certificates, an Ingress asks after all, if the spec has a class as well as `parentRefs`.
fn choose_requester(spec: &ValidSpec, existing: Option<&Object>, view: &View) -> Requester {
    let is_for_gateway = !spec.parents.is_empty() && spec.issuer().is_some();
    if is_for_gateway {
        let Some(why) = view.cannot_read(Kind::Certificate, spec.key.namespace()) else {
            let existing = existing.and_then(Object::certificate).cloned();
            return Requester::Operator { existing };
        };
        if spec.class.is_none() {
            return Requester::Nobody(Problem::CertificatesUnavailable { why });
        }
    }
    // The owner matters because cert-manager updates a Certificate only for the Ingress that owns it.
    let owner = existing.and_then(owning_ingress);
    Requester::Ingress {
        owner: owner.map(|ingress| ingress.name().into()),
    }
}

/// The hosts that a secret's certificate has to cover, each once: the spec's, then those of everyone who shares the
/// secret. The others' are sorted, so that the list is the same on each pass. `domain: ""` has no name to add.
pub fn hosts(spec: &ValidSpec, secret: &Key, view: &View) -> Vec<String> {
    let named_hosts = spec.all_hosts().filter(|host| !host.is_any());
    let own: Vec<_> = named_hosts.map(Host::as_str).collect();
    let mut hosts: Vec<_> = own.iter().copied().map(String::from).collect();
    for host in BTreeSet::from_iter(view.others_details(&Claim::Covers(secret.clone()))) {
        if !own.contains(&host) {
            hosts.push(host.into());
        }
    }
    hosts
}

/// Whether whoever asks for a Certificate now may become its owner: it was made for one of our FunctionIngresses, or
/// for an Ingress that is gone. cert-manager updates a Certificate only for its owner, so a new host would otherwise
/// never be added. Any other Certificate is someone else's, and is left alone.
pub fn can_change_hands(certificate: &Object, view: &View) -> bool {
    if made_for(certificate, view).is_some() {
        return true;
    }
    match owning_ingress(certificate) {
        Some(ingress) => matches!(view.get(Kind::Ingress, &ingress), Lookup::Missing),
        None => false,
    }
}

/// The FunctionIngress that a Certificate was made for, either by the operator or by cert-manager for one of our
/// Ingresses. Gives `None` if it is someone else's, or that Ingress cannot be found.
fn made_for(certificate: &Object, view: &View) -> Option<Key> {
    if let Some(function_ingress) = record::owner_of(certificate) {
        return Some(function_ingress);
    }
    let ingress = view
        .get(Kind::Ingress, &owning_ingress(certificate)?)
        .found()?;
    record::owner_of(&ingress)
}

/// The Ingress for which cert-manager made a Certificate, going by the Certificate's controller ownerReference.
fn owning_ingress(certificate: &Object) -> Option<Key> {
    let owner = certificate.controller()?;
    if owner.kind != Kind::Ingress.name() {
        return None;
    }
    Some(certificate.key.sibling(&owner.name))
}

/// The name and state of the secret's Certificate, for the `CertificateReady` condition. Gives `None` if there is
/// nothing to report: Certificates cannot be read, or there is none and no issuer is named, as when the user fills the
/// secret.
pub fn state(spec: &ValidSpec, view: &View) -> Option<(Key, CertificateState)> {
    let key = spec.key.sibling(spec.secret()?);
    let state = match view.get(Kind::Certificate, &key) {
        Lookup::Found(certificate) => state_of_existing(&certificate, spec, view),
        Lookup::Missing if spec.issuer().is_some() => CertificateState::Missing,
        Lookup::Missing | Lookup::Unknown(_) => return None,
    };
    Some((key, state))
}

/// What cert-manager says of a Certificate's current generation, or `Pending` until it has said something. If it is
/// Ready without one of the spec's hosts, that is given instead, since clients of that host would still get an error.
fn state_of_existing(certificate: &Object, spec: &ValidSpec, view: &View) -> CertificateState {
    let Some(status) = certificate.reported() else {
        return CertificateState::Pending;
    };
    let generation = certificate.meta.generation;
    let mut conditions = status.conditions.iter();
    let Some(ready) =
        conditions.find(|condition| condition.r#type == "Ready" && condition.is_about(generation))
    else {
        return CertificateState::Pending;
    };
    if ready.status == "True"
        && let Some(host) = spec
            .all_hosts()
            .find(|host| !is_good_for(certificate, host))
    {
        // The message names the FunctionIngress that asks for the shared certificate, since that one has to add the
        // host.
        let holds = Claim::Holds(SharedObject::Certificate(certificate.key.clone()));
        let holder = view.other_holders(&holds).next();
        return CertificateState::Lacks {
            host: host.to_string(),
            holder: holder.map(|(_, key)| key.clone()),
        };
    }
    CertificateState::Reported(ready.clone())
}

/// Whether a Certificate is good for a host. A route for any host has no name that it could lack.
fn is_good_for(certificate: &Object, host: &Host) -> bool {
    host.is_any()
        || certificate
            .certificate()
            .is_some_and(|spec| spec.covers(host.as_str()))
}
