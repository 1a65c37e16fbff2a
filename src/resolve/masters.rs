//! Sharing a host on a proxy that gives each host to one Ingress. Every route becomes a minion, and one
//! FunctionIngress holds the master, which has the TLS and no paths.

use super::election;
use crate::api::Key;
use crate::cluster::{Claim, View};
use crate::model::{CertificateRequest, OnClass, Problem, Report, Requester, Shared, ValidSpec};

/// Fills in the shared hosts and the masters, and names any other FunctionIngress that is still writing one.
pub fn resolve<'a>(
    spec: &'a ValidSpec,
    has_tls: bool,
    certificate: Option<&CertificateRequest>,
    view: &View,
    on_class: &mut OnClass<'a>,
    report: &mut Report,
) -> Option<Key> {
    // A user who sets the annotation has a master of their own.
    if on_class
        .proxy
        .matching
        .minion
        .is_none_or(|(key, _)| spec.annotations.contains_key(key))
    {
        return None;
    }
    // Asking for the certificate beats only having TLS, which beats having none. A guard that needs the master beats all.
    let asks = certificate.is_some_and(|request| matches!(request.by, Requester::Ingress { .. }));
    let rank = 1
        + u8::from(has_tls)
        + u8::from(asks)
        + 3 * u8::from(on_class.proxy.masters_guard(&spec.annotations).is_some());
    let class = &on_class.context.class.name;
    let has_routes = on_class
        .routes
        .iter()
        .any(|(placed, _)| placed.lost.is_empty());
    let mut pending = None;
    for host in spec.hosts() {
        let master = Shared::Master(class.clone(), host.as_str().into());
        let holds = Claim::Holds(master.clone());
        let other = |claim: &Claim| view.others(claim).next().map(|(_, key)| key);
        let has_host = Claim::HasHost(class.clone(), host.as_str().into());
        let sole_user = other(&has_host);
        // A host that has a master stays shared: going back takes two writes, and between them nothing is served.
        let is_shared = spec.routes.len() > 1
            || sole_user.is_some()
            || other(&Claim::Needs(master.clone())).is_some()
            || view
                .holders(&holds)
                .chain(view.reserving(&holds))
                .next()
                .is_some();
        if !is_shared || !has_routes {
            continue;
        }
        on_class.context.shared_hosts.push(host.clone());
        let winner = election::lost_to(&master, rank, || None, view);
        pending = pending.or(winner
            .filter(|winner| winner.is_pending)
            .map(|winner| winner.key.clone()));
        on_class
            .context
            .others_masters
            .extend((winner.is_some() || other(&holds).is_some()).then(|| host.clone()));
        on_class
            .masters
            .extend(winner.is_none().then_some((host, rank)));
        if let Some(other) = sole_user.or(other(&holds).filter(|_| winner.is_none())) {
            report.problems.push(Problem::HostNotGivenUp {
                proxy: on_class.proxy.title,
                host: host.to_string(),
                other: other.clone(),
            });
        }
    }
    pending
}
