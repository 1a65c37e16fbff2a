//! One certificate for each secret, however many FunctionIngresses share it.
//!
//! cert-manager makes a Certificate for the first Ingress that asks and ignores the hosts of the others. So one
//! asks for all. An HTTPRoute cannot ask, so there the operator owns the Certificate itself.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Desired, Rendered};
use crate::capabilities::{Kind, NETWORKING_V1};
use crate::model::annotation::{self, CERT_MANAGER};
use crate::model::{Issuer, Labels, Site};
use crate::object::{Key, Object, Spec};
use crate::outcome::Reason;
use crate::record::{self, Record};
use crate::world::{Claim, View};

pub struct Duty {
    /// This FunctionIngress is the one that asks.
    pub asks: bool,
    secret: Option<Key>,
}

impl Duty {
    /// Whoever asks goes on asking. Where several do, as the incumbent leaves them, the one that got the
    /// Certificate stays, else the oldest.
    pub fn of(site: &Site, view: &View) -> Self {
        let secret = site.secret().map(|name| site.key.sibling(name));
        let can_ask = issuer(site).is_some() || annotation::asks_for_certificate(&site.annotations);
        let asks = secret.as_ref().filter(|_| can_ask).is_some_and(|secret| {
            let claim = Claim::Asks(secret.clone());
            let others: Vec<_> = view.others(&claim).map(|(_, other)| other).collect();
            if others.is_empty() || !view.holds(&claim) {
                return others.is_empty();
            }
            match view.get(Kind::Certificate, secret).found().and_then(|found| holder(&found, view)) {
                Some(holder) if holder == *view.key || others.contains(&&holder) => holder == *view.key,
                _ => others.iter().all(|other| view.is_older_than(other)),
            }
        });
        Self { asks, secret }
    }

    /// The site's hosts, then those of everyone who shares the secret.
    pub fn hosts(&self, site: &Site, view: &View) -> Vec<String> {
        let own: Vec<_> = site.hosts().filter(|host| !host.is_any()).map(|host| host.as_str()).collect();
        let shared = self.secret.iter().flat_map(|secret| view.others_details(&Claim::Covers(secret.clone())));
        let shared: BTreeSet<_> = shared.filter(|host| !own.contains(host)).collect();
        own.into_iter().chain(shared).map(String::from).collect()
    }
}

fn issuer(site: &Site) -> Option<&Issuer> {
    site.tls.as_ref()?.issuer.as_ref()
}

/// The FunctionIngress that a Certificate was made for, by us or through one of our Ingresses.
fn holder(certificate: &Object, view: &View) -> Option<Key> {
    record::owner_of(certificate).or_else(|| {
        let ingress = certificate.controller().filter(|owner| owner.kind == Kind::Ingress.name())?;
        record::owner_of(&view.get(Kind::Ingress, &certificate.key.sibling(&ingress.name)).found()?)
    })
}

/// Leaves an Ingress with exactly the annotations that ask for the site's certificate, or with none.
pub fn annotate(site: &Site, asks: bool, annotations: &mut Labels) {
    use annotation::{CLUSTER_ISSUER, ISSUER, ISSUER_GROUP, ISSUER_KIND, TLS_ACME};
    if site.tls.is_none() {
        return;
    }
    annotations.retain(|key, _| {
        ![ISSUER, CLUSTER_ISSUER, ISSUER_KIND, ISSUER_GROUP].contains(&key.as_str()) && (asks || key != TLS_ACME)
    });
    let Some(Issuer { name, kind, group }) = issuer(site).filter(|_| asks) else { return };
    let pairs: &[(&str, &String)] = match (group.as_str(), kind.as_str()) {
        (CERT_MANAGER, "ClusterIssuer") => &[(CLUSTER_ISSUER, name)],
        (CERT_MANAGER, _) => &[(ISSUER, name)],
        _ => &[(ISSUER, name), (ISSUER_KIND, kind), (ISSUER_GROUP, group)],
    };
    annotations.extend(pairs.iter().map(|&(key, value)| (key.into(), value.clone())));
}

/// Renders the Certificate if it is this site's to own, and says whether it is.
pub fn own(site: &Site, view: &View, duty: &Duty, out: &mut Rendered) -> bool {
    let (Some(issuer), Some(key), true) = (issuer(site), &duty.secret, duty.asks) else { return false };
    if let Some(why) = view.blind_to(Kind::Certificate, key.namespace()) {
        // An Ingress beside the HTTPRoute can still ask.
        if site.class.is_none() {
            out.withhold(Reason::Unsupported.because(format!(
                "spec.tls.issuerRef: with parentRefs the operator writes the Certificate, but {why}"
            )));
        }
        return false;
    }
    let mut spec = json!({
        "secretName": key.name(),
        "dnsNames": duty.hosts(site, view),
        "issuerRef": {"name": issuer.name, "kind": issuer.kind, "group": issuer.group},
        // As cert-manager writes them for an Ingress. Any difference between the two would be a new issuance.
        "usages": ["digital signature", "key encipherment"],
    });
    let mut object = Object::new(Kind::Certificate, key.clone(), Spec::Json(Value::Null));
    if let Some(existing) = view.get(Kind::Certificate, key).found() {
        let old = existing.json();
        spec["usages"] = old["usages"].clone();
        let spelt =
            |field: &str, default| old["issuerRef"][field].as_str().filter(|text| !text.is_empty()).unwrap_or(default);
        if [spelt("name", ""), spelt("kind", "Issuer"), spelt("group", CERT_MANAGER)]
            == [&issuer.name, &issuer.kind, &issuer.group]
        {
            spec["issuerRef"] = old["issuerRef"].clone();
        }
        if holder(&existing, view).is_some() {
            object.meta.uid = existing.meta.uid;
        }
    }
    object.spec = Spec::Json(crate::object::to_json(spec));
    object.meta.labels = site.labels.clone();
    out.objects.push(Desired { object, record: Record::default(), needs: Vec::new() });
    true
}

/// Our Certificate as it should be left to `ingress`, if that asks for it now. Deleting it would work too,
/// except where cert-manager makes the secret go with it.
pub fn hand_back(certificate: &Object, ingress: &Object, view: &View) -> Option<Object> {
    let asks = annotation::asks_for_certificate(&ingress.meta.annotations)
        && ingress.ingress()?.tls.iter().any(|entry| entry.secret.as_deref() == Some(certificate.key.name()));
    (asks && certificate.kind == Kind::Certificate).then(|| {
        let mut released = certificate.clone();
        released.meta.annotations.remove(record::ANNOTATION);
        released.meta.owners =
            vec![ingress.as_owner(view.capabilities().api_version(Kind::Ingress).unwrap_or(NETWORKING_V1))];
        released
    })
}
