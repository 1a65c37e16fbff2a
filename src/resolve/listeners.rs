//! Which listeners the routes attach to, and where the certificate goes. A Gateway is never edited.

use std::collections::{BTreeMap, BTreeSet};

use super::Attachment;
use super::admission::Admission;
use super::gateways::ResolvedParent;
use super::listener_sets::{self, Request};
use crate::api::gateway::{GatewaySpec, Listener, ParentRef, Reference};
use crate::api::json::to_json;
use crate::api::{Key, Kind};
use crate::cluster::View;
use crate::model::{Problem, Reason, ValidSpec, Warning};
use crate::served::listener::covers;
use crate::values::Host;

/// For HTTPRoutes that have these hosts.
pub fn attach(
    spec: &ValidSpec,
    hosts: &[&Host],
    parents: &[ResolvedParent],
    view: &View,
) -> Attachment {
    let absent = parents
        .iter()
        .filter_map(|found| found.proxy.as_ref().err());
    let flaws = absent
        .filter(|problem| problem.reason() == Reason::NotAccepted)
        .cloned()
        .collect();
    let mut attaching = Attaching {
        spec,
        hosts,
        view,
        refusals: BTreeMap::new(),
        result: Attachment {
            flaws,
            ..Attachment::default()
        },
    };
    // The scheme and the port are those of the last parent added.
    parents.iter().rev().for_each(|found| attaching.add(found));
    let mut result = attaching.result;
    let unserved = attaching
        .refusals
        .into_values()
        .filter(|refusals| refusals.len() == parents.len())
        .flatten();
    result
        .flaws
        .extend(unserved.take(usize::from(result.flaws.is_empty())));
    for refs in [&mut result.serving, &mut result.redirecting] {
        refs.sort_by_cached_key(|parent| to_json(parent).to_string());
        refs.dedup();
    }
    result
}

struct Attaching<'a> {
    spec: &'a ValidSpec,
    hosts: &'a [&'a Host],
    view: &'a View<'a>,
    /// For each host, why each parent that does not serve it does not.
    refusals: BTreeMap<&'a Host, Vec<Problem>>,
    result: Attachment,
}

impl Attaching<'_> {
    fn add(&mut self, found: &ResolvedParent) {
        let Self { spec, hosts, .. } = *self;
        let (key, section) = (&found.parent.gateway, found.parent.section.as_deref());
        let as_typed = ParentRef::new(Kind::Gateway, key, section);
        let can_redirect = found
            .proxy
            .as_ref()
            .map_or(true, |proxy| proxy.features.redirect);
        let redirects = spec.redirect() == Some(true) && can_redirect;
        self.result
            .warnings
            .extend((spec.redirect() == Some(true) && !can_redirect).then(|| {
                Warning::GatewayCannotRedirect {
                    gateway: key.clone(),
                }
            }));
        let Some(gateway) = found.gateway.as_ref().and_then(|gateway| gateway.gateway()) else {
            self.result.https = spec.tls.is_some();
            self.result
                .warnings
                .extend(redirects.then(|| Warning::ListenersUnknown {
                    gateway: key.clone(),
                }));
            return self.result.serving.push(as_typed);
        };
        let all = &gateway.listeners;
        let admission = Admission {
            gateway: key,
            listeners: all,
            spec,
            hosts,
        };
        let of = |protocol| {
            let fits = move |listener: &&Listener| {
                listener.protocol == protocol && admission.allows(listener)
            };
            all.iter()
                .filter(fits)
                .filter(|listener| hosts.iter().any(|host| covers(listener, host)))
        };
        let is_named =
            |listener: &&Listener| section.is_none_or(|section| listener.name == section);
        // With TLS, the hosts may be spread over the listeners that the parents name on this Gateway.
        let sections = || {
            spec.parents
                .iter()
                .filter(|parent| spec.tls.is_some() && parent.gateway == *key)
        };
        let is_among_named = |listener: &&Listener| {
            is_named(listener)
                || sections().any(|parent| parent.section.as_ref() == Some(&listener.name))
        };
        let names_https = of("HTTPS").any(|listener| is_named(&listener));
        // A parent that names the HTTP listener means the whole Gateway when TLS is asked for.
        let secure: Vec<_> = of("HTTPS")
            .filter(|listener| is_among_named(listener) || (spec.tls.is_some() && !names_https))
            .collect();
        let sets = spec
            .tls
            .as_ref()
            .and_then(|_| self.attach_certificate(admission, gateway, &secure));

        let result = &mut self.result;
        if let Some(section) = section.filter(|_| !all.iter().any(|listener| is_named(&listener))) {
            let names = all
                .iter()
                .map(|listener| &*listener.name)
                .collect::<Vec<_>>()
                .join(", ");
            let flaw = Problem::NoSuchListener {
                gateway: key.clone(),
                section: section.to_string(),
                names,
            };
            result.flaws.push(flaw);
        }
        let named: Vec<_> = all.iter().filter(is_named).collect();
        let isolates = found
            .proxy
            .as_ref()
            .is_ok_and(|proxy| proxy.matching.isolates_listeners);
        // With TLS, the named listener is needed only if nothing else serves.
        let is_taken = named.iter().any(|listener| admission.takes(listener));
        let has_other_way = sets.is_some() || !secure.is_empty();
        if !is_taken && !has_other_way && !named.is_empty() {
            result.flaws.extend(
                hosts
                    .first()
                    .and_then(|host| admission.refusal(host, &named, isolates)),
            );
        }
        for &host in hosts {
            // A ListenerSet serves every host but those that a listener of the Gateway's own keeps.
            let asked = match (&sets, &spec.tls) {
                (Some(_), _) => all
                    .iter()
                    .filter(|listener| {
                        listener_sets::keeps_host(listener, host.as_str(), key, spec, self.view)
                    })
                    .collect(),
                (None, Some(_)) => secure.clone(),
                (None, None) => named.clone(),
            };
            let refusal = admission
                .refusal(host, &asked, isolates)
                .filter(|_| !asked.is_empty());
            self.refusals.entry(host).or_default().extend(refusal);
        }
        let by_name =
            |listener: &Listener| ParentRef::new(Kind::Gateway, key, Some(&listener.name));
        if !redirects && (is_taken || !has_other_way) {
            result.serving.push(as_typed);
        }
        if redirects || !names_https {
            result.serving.extend(secure.iter().copied().map(by_name));
        }
        if redirects {
            result.redirecting.extend(
                of("HTTP")
                    .filter(|listener| names_https || is_named(listener))
                    .map(by_name),
            );
            result.warnings.extend(
                of("HTTP")
                    .next()
                    .is_none()
                    .then(|| Warning::NoHttpListener {
                        gateway: key.clone(),
                    }),
            );
        }
        result.serving.extend(
            sets.iter()
                .flatten()
                .map(|set| ParentRef::new(Kind::ListenerSet, set, None)),
        );

        let plain = of("HTTP").find(is_named);
        result.https = spec.tls.is_some() || (plain.is_none() && names_https);
        let (listener, usual) = if result.https {
            (secure.first().copied(), 443)
        } else {
            (plain, 80)
        };
        let inner = found
            .proxy
            .as_ref()
            .map_or(&[][..], |proxy| proxy.inner_ports);
        result.port = listener
            .map(|listener| listener.port)
            .filter(|port| *port != usual && !inner.contains(port));
    }

    /// Sees that each host has an HTTPS listener, and gives the ListenerSets if it takes any.
    fn attach_certificate(
        &mut self,
        admission: Admission,
        gateway: &GatewaySpec,
        secure: &[&Listener],
    ) -> Option<BTreeSet<Key>> {
        let (spec, view, key) = (self.spec, self.view, admission.gateway);
        let secret = spec.secret().map(|name| spec.key.sibling(name));
        let holds_secret = |listener: &Listener| {
            let held = |held: &Reference| {
                Key::new(
                    held.namespace.as_deref().unwrap_or(key.namespace()),
                    &held.name,
                )
            };
            let mut all = listener
                .tls
                .iter()
                .flat_map(|tls| &tls.certificate_refs)
                .map(held);
            secret
                .as_ref()
                .is_none_or(|secret| all.any(|held| held == *secret))
        };
        let uncovered = self
            .hosts
            .iter()
            .copied()
            .find(|host| !secure.iter().any(|listener| covers(listener, host)));
        let is_taken = |host: &str| {
            gateway
                .listeners
                .iter()
                .any(|listener| listener_sets::keeps_host(listener, host, key, spec, view))
        };
        let is_served = |host: &&Host| {
            secure
                .iter()
                .any(|listener| covers(listener, host) && holds_secret(listener))
        };
        let unserved: Vec<_> = self
            .hosts
            .iter()
            .copied()
            .filter(|host| !is_served(host))
            .collect();
        let first_unserved = unserved.first()?;

        let allowed = match gateway
            .allowed_listeners
            .as_ref()
            .map(|allowed| &*allowed.namespaces.from)
        {
            Some("All") => true,
            Some("Same") => key.namespace() == spec.key.namespace(),
            // Namespaces' labels cannot be read, so this is tried only where there is no other way.
            Some("Selector") => uncovered.is_some(),
            _ => false,
        };
        let can_help = allowed
            && unserved
                .iter()
                .any(|host| !host.is_any() && !is_taken(host.as_str()))
            && view
                .cannot_read(Kind::ListenerSet, spec.key.namespace())
                .is_none();
        if let Some(secret) = secret.clone().filter(|_| can_help) {
            let port = secure.first().map_or(443, |listener| listener.port);
            let request = Request {
                gateway: key,
                hosts: self.hosts,
                secret,
                port,
                is_taken: &is_taken,
            };
            return Some(listener_sets::share(&request, spec, view, &mut self.result));
        }

        let no_https = |host: &Host| Problem::NoHttpsListener {
            gateway: key.clone(),
            host: host.clone(),
            secret: secret.clone(),
        };
        let closed = |host| {
            Vec::from_iter(
                gateway
                    .listeners
                    .iter()
                    .filter(|it| it.protocol == "HTTPS" && covers(it, host)),
            )
        };
        match uncovered {
            Some(host)
                if closed(host)
                    .iter()
                    .any(|listener| !admission.allows(listener)) =>
            {
                self.result
                    .flaws
                    .extend(admission.refusal(host, &closed(host), false));
            }
            Some(host)
                if !gateway
                    .listeners
                    .iter()
                    .any(|listener| covers(listener, host)) =>
            {
                self.result.flaws.extend(
                    admission
                        .refusal(host, &Vec::from_iter(&gateway.listeners), false)
                        .or(Some(no_https(host))),
                );
            }
            Some(host) => self.result.flaws.push(no_https(host)),
            None if spec.issuer().is_some() => {
                self.result.warnings.push(Warning::OtherCertificate {
                    gateway: key.clone(),
                    host: Host::clone(first_unserved),
                    secret,
                })
            }
            None => {}
        }
        None
    }
}
