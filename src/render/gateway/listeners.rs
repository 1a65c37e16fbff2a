//! Which listeners the routes attach to, and where the certificate goes. A Gateway is never edited.

use serde_json::{Value, json};

use super::Resolved;
use crate::capabilities::{GATEWAY_GROUP, Kind};
use crate::model::{Host, Site, derived_name};
use crate::object::{Key, Object, Spec, items, text, to_json};
use crate::outcome::{Outcome, Reason};
use crate::record::{self, Record};
use crate::render::certificate::Duty;
use crate::render::{Desired, Rendered};
use crate::world::View;

/// The most listeners that a ListenerSet holds.
const MAX_LISTENERS: usize = 64;

#[derive(Default)]
pub struct Attachment {
    /// The `parentRefs` of the routes that serve.
    pub serving: Vec<Value>,
    /// The `parentRefs` of the routes that redirect to HTTPS.
    pub redirecting: Vec<Value>,
    /// Listeners that the Gateways lack.
    pub flaws: Vec<Outcome>,
    pub https: bool,
    /// The port that clients have to name.
    pub port: Option<i64>,
}

fn parent_ref(kind: Kind, key: &Key, section: Option<&str>) -> Value {
    to_json(
        json!({"group": GATEWAY_GROUP, "kind": kind.name(), "namespace": key.namespace(), "name": key.name(), "sectionName": section}),
    )
}

fn covers(listener: &Value, host: &Host) -> bool {
    match text(&listener["hostname"]) {
        "" => true,
        pattern => {
            host.is_any()
                || pattern == host.as_str()
                || pattern.strip_prefix('*').is_some_and(|end| host.as_str().ends_with(end))
        }
    }
}

impl Attachment {
    pub fn new(site: &Site, parents: &[Resolved], view: &View, duty: &Duty, out: &mut Rendered) -> Self {
        let mut attachment = Self::default();
        for resolved in parents.iter().rev() {
            attachment.add(site, resolved, view, duty, out);
        }
        for refs in [&mut attachment.serving, &mut attachment.redirecting] {
            refs.sort_by_cached_key(Value::to_string);
            refs.dedup();
        }
        attachment
    }

    /// The scheme and port are those of the last parent added.
    fn add(&mut self, site: &Site, resolved: &Resolved, view: &View, duty: &Duty, out: &mut Rendered) {
        let (key, section) = (&resolved.parent.gateway, resolved.parent.section.as_deref());
        let as_typed = parent_ref(Kind::Gateway, key, section);
        let Some(gateway) = &resolved.gateway else {
            self.https = site.tls.is_some();
            if site.redirect() == Some(true) {
                out.warn(format!(
                    "spec.tls.redirect is not applied, because the listeners of Gateway {key} cannot be read"
                ));
            }
            return self.serving.push(as_typed);
        };
        let all = items(&gateway.json()["listeners"]);
        let of = |protocol| {
            all.iter().filter(move |listener| {
                listener["protocol"] == protocol && site.hosts().any(|host| covers(listener, host))
            })
        };
        let is_named = |listener: &&Value| section.is_none_or(|section| listener["name"] == section);
        let names_https = of("HTTPS").any(|listener| is_named(&listener));
        let redirects = site.redirect() == Some(true);
        // A parent that names the HTTP listener means the whole Gateway when TLS is asked for.
        let secure: Vec<_> =
            of("HTTPS").filter(|listener| is_named(listener) || (site.tls.is_some() && !names_https)).collect();
        let set = site.tls.as_ref().and_then(|_| {
            attach_certificate(site, gateway, &secure, view, duty, out).unwrap_or_else(|flaw| {
                self.flaws.push(flaw);
                None
            })
        });
        if let Some(section) = section.filter(|_| !all.iter().any(|listener| is_named(&listener))) {
            let names = all.iter().map(|listener| text(&listener["name"])).collect::<Vec<_>>().join(", ");
            self.flaws
                .push(Reason::NotAccepted.because(format!("{gateway} has no listener {section}; use one of: {names}")));
        }

        let by_name = |listener: &Value| parent_ref(Kind::Gateway, key, listener["name"].as_str());
        if !redirects {
            self.serving.push(as_typed);
        }
        if redirects || !names_https {
            self.serving.extend(secure.iter().copied().map(by_name));
        }
        if redirects {
            self.redirecting.extend(of("HTTP").filter(|listener| names_https || is_named(listener)).map(by_name));
        }
        self.serving.extend(set.iter().map(|set| parent_ref(Kind::ListenerSet, set, None)));

        let plain = of("HTTP").find(is_named);
        self.https = site.tls.is_some() || (plain.is_none() && names_https);
        let port =
            if self.https { secure.first().copied() } else { plain }.and_then(|listener| listener["port"].as_i64());
        let inner = resolved.implementation.as_ref().map_or(&[][..], |known| known.inner_ports);
        self.port = port.filter(|port| *port != if self.https { 443 } else { 80 } && !inner.contains(port));
    }
}

/// Sees that each host has an HTTPS listener, and gives the ListenerSet if it takes one.
fn attach_certificate(
    site: &Site,
    gateway: &Object,
    secure: &[&Value],
    view: &View,
    duty: &Duty,
    out: &mut Rendered,
) -> Result<Option<Key>, Outcome> {
    let secret = site.secret().map(|name| site.key.sibling(name));
    let holds_secret = |listener: &Value| {
        let key =
            |held: &Value| Key::new(held["namespace"].as_str().unwrap_or(gateway.key.namespace()), text(&held["name"]));
        secret
            .as_ref()
            .is_none_or(|secret| items(&listener["tls"]["certificateRefs"]).iter().any(|held| key(held) == *secret))
    };
    let uncovered = site.hosts().find(|host| !secure.iter().any(|listener| covers(listener, host)));
    // A listener of the Gateway's own for the very host would win over ours.
    let is_taken = |host: &str| {
        items(&gateway.json()["listeners"])
            .iter()
            .any(|listener| listener["protocol"] == "HTTPS" && listener["hostname"] == host)
    };
    let unserved: Vec<_> = site
        .hosts()
        .filter(|host| !secure.iter().any(|listener| covers(listener, host) && holds_secret(listener)))
        .collect();
    let Some(first_unserved) = unserved.first() else { return Ok(None) };

    let allowed = match text(&gateway.json()["allowedListeners"]["namespaces"]["from"]) {
        "All" => true,
        "Same" => gateway.key.namespace() == site.key.namespace(),
        // Namespaces' labels are out of sight, so this is tried only where there is no other way.
        "Selector" => uncovered.is_some(),
        _ => false,
    };
    let can_help = allowed
        && unserved.iter().any(|host| !host.is_any() && !is_taken(host.as_str()))
        && view.blind_to(Kind::ListenerSet, site.key.namespace()).is_none();
    if let Some(secret) = secret.as_ref().filter(|_| can_help) {
        let mut hosts = duty.hosts(site, view);
        hosts.retain(|host| !is_taken(host));
        let port = secure.first().and_then(|listener| listener["port"].as_i64()).unwrap_or(443);
        return Ok(Some(listener_set(site, gateway, secret, &hosts, port, view, out)));
    }

    let with_secret =
        secret.map(|secret| format!(" with the secret {secret} in tls.certificateRefs")).unwrap_or_default();
    match uncovered {
        Some(host) => return Err(Reason::Unsupported.because(format!(
            "spec.tls: {gateway} has no HTTPS listener for {host}; add one{with_secret}, or allow ListenerSets from this namespace"
        ))),
        None if site.tls.as_ref().is_some_and(|tls| tls.issuer.is_some()) => out.warn(format!(
            "{gateway} serves {first_unserved} with another certificate; to use this one, add an HTTPS listener{with_secret}"
        )),
        None => {}
    }
    Ok(None)
}

/// Two sets for one host would conflict, so those who share a secret share the set. Whoever made it owns it.
fn listener_set(
    site: &Site,
    gateway: &Object,
    secret: &Key,
    hosts: &[String],
    port: i64,
    view: &View,
    out: &mut Rendered,
) -> Key {
    let key = secret.sibling(&derived_name(secret.name(), &["listeners", &gateway.key.to_string()]));
    let listener = |host: &String| {
        json!({
            "name": derived_name(host, &[]),
            "hostname": host,
            "port": port,
            "protocol": "HTTPS",
            "tls": {"mode": "Terminate", "certificateRefs": [{"group": "", "kind": "Secret", "name": secret.name()}]},
            "allowedRoutes": {"namespaces": {"from": "Same"}},
        })
    };
    let listeners: Value = hosts.iter().take(MAX_LISTENERS).map(listener).collect();
    let spec = json!({"parentRef": parent_ref(Kind::Gateway, &gateway.key, None), "listeners": listeners});
    let mut object = Object::new(Kind::ListenerSet, key.clone(), Spec::Json(spec));
    object.meta.labels = site.labels.clone();
    if let Some(existing) = view.get(Kind::ListenerSet, &key).found() {
        match record::owner_of(&existing) {
            Some(owner) if owner != site.key && view.is_tenant(&owner) => {
                out.problems.extend(super::acceptance::check(&existing, view));
                return key;
            }
            Some(_) => object.meta.uid = existing.meta.uid,
            None => {}
        }
    }
    if !out.has(Kind::ListenerSet, key.name()) {
        out.objects.push(Desired { object, record: Record::default(), needs: Vec::new() });
    }
    key
}
