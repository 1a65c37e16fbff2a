//! Sharing a host. F5 NGINX gives each host to one Ingress, so every route becomes a minion, and one FunctionIngress holds
//! the master, which has the TLS and no paths.

use super::refusal::{Caveat, Refusal};
use super::{DOMAIN, PROFILE, redirect};
use crate::api::{Labels, Object};
use crate::cluster::Claim;
use crate::model::{Obstacle, Problem, Reason, Report, SharedObject, ValidSpec};
use crate::policy::Guarding;
use crate::proxy::input::SharedHosts;
use crate::proxy::{Draft, Input};
use crate::resolve::{OnClass, Requester, Resolved, election};
use crate::served::{Mark, fits, guards};
use crate::values::Host;

pub const ROLE: &str = "nginx.org/mergeable-ingress-type";

/// The annotations that it reads on a master, and not on a minion.
const FOR_MASTER: [&str; 6] = [
    "*/server-snippets",
    "*/listen-ports*",
    "*/hsts*",
    "*/app-root",
    "*redirect*",
    "*/app-protect-*",
];
/// On a master these would apply to every minion, and the minions are not all this FunctionIngress's.
const INHERITED: [&str; 6] = [
    "location-snippets",
    "rewrite",
    "limit-req",
    "timeout",
    "basic-auth",
    "jwt",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Alone,
    Master,
    Minion,
}

impl Role {
    pub fn of(ingress: &Object) -> Self {
        match ingress.meta.annotations.get(ROLE).map(|role| role.trim()) {
            Some("master") => Self::Master,
            Some("minion") => Self::Minion,
            _ => Self::Alone,
        }
    }
}

/// An Ingress that is no minion has this host to itself.
pub fn has_host(class: &str, host: &Host) -> Mark {
    Mark {
        topic: ROLE,
        subject: format!("{class} {host}"),
    }
}

pub fn share_hosts(on_class: &OnClass, resolved: &Resolved, report: &mut Report) -> SharedHosts {
    let (spec, view, class) = (resolved.spec, resolved.view, &on_class.context.class.name);
    let mut shared = SharedHosts::default();
    let has_routes = on_class
        .routes
        .iter()
        .any(|(placed, _)| placed.lost.is_empty());
    // A user who sets the annotation has a master of their own.
    if spec.annotations.contains_key(ROLE) || !has_routes {
        return shared;
    }
    let rank = rank(resolved);
    let other = |claim: &Claim| view.others(claim).next().map(|(_, key)| key);
    for host in spec.hosts() {
        let master = SharedObject::Host(class.clone(), host.as_str().into());
        let holds = Claim::Holds(master.clone());
        let sole_user = other(&Claim::Marked(has_host(class, host)));
        // A host that has a master stays shared: going back takes two writes, and between them nothing is served.
        let is_shared = spec.routes.len() > 1
            || sole_user.is_some()
            || other(&Claim::Needs(master.clone())).is_some()
            || view
                .holders(&holds)
                .chain(view.reserving(&holds))
                .next()
                .is_some();
        if !is_shared {
            continue;
        }
        shared.all.push(host.clone());
        let winner = election::lost_to(&master, rank, || None, view);
        let earlier_holder = if winner.is_none() {
            other(&holds)
        } else {
            None
        };
        match winner {
            Some(winner) if winner.is_pending => {
                _ = shared.awaited.get_or_insert(winner.key.clone())
            }
            Some(_) => {}
            None => shared.own.push((host.clone(), rank, annotations(spec))),
        }
        if winner.is_some() || earlier_holder.is_some() {
            shared.of_others.push(host.clone());
        }
        if let Some(other) = sole_user.or(earlier_holder) {
            let refusal = Refusal::HostNotGivenUp {
                host: host.clone(),
                other: other.clone(),
            };
            report
                .problems
                .push(Problem::of_proxy(Reason::NotAccepted, refusal));
        }
    }
    shared
}

/// Asking for the certificate beats only having TLS, which beats having none. A guard that needs the master beats all.
/// The number is stored in records.
fn rank(resolved: &Resolved) -> u8 {
    let has_tls = resolved.spec.tls.is_some() && resolved.has_say_over_tls();
    let asks = resolved
        .certificate
        .as_ref()
        .is_some_and(|request| matches!(request.by, Requester::Ingress { .. }));
    let has_guard = guard_for_master(&resolved.spec.annotations).is_some();
    1 + u8::from(has_tls) + u8::from(asks) + 3 * u8::from(has_guard)
}

fn annotations(spec: &ValidSpec) -> Labels {
    let mut draft = Draft {
        annotations: spec.annotations.clone(),
        ..Draft::default()
    };
    draft
        .annotations
        .retain(|key, _| !INHERITED.iter().any(|word| key.contains(word)));
    draft.set(DOMAIN, "mergeable-ingress-type", "master");
    redirect(spec, &mut draft);
    draft.annotations
}

pub fn is_minion(input: &Input) -> bool {
    input
        .hosts
        .iter()
        .any(|host| input.shared_hosts.all.contains(host))
}

/// Makes a route a minion. It is refused if it would lose a guard that only a master can have.
pub fn spell_minion(input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
    let spec = input.spec;
    draft.annotations.insert(ROLE.into(), "minion".into());
    let Some(&host) = input
        .hosts
        .iter()
        .find(|host| input.shared_hosts.of_others.contains(host))
    else {
        return Ok(());
    };
    if let Some(key) = guard_for_master(&spec.annotations) {
        return Err(Refusal::GuardOnAnothersMaster {
            key: key.clone(),
            host: host.clone(),
        }
        .into());
    }
    let ignored = spec
        .annotations
        .keys()
        .map(String::as_str)
        .filter(|key| is_for_master(key));
    for key in ignored.chain(spec.redirect().map(|_| "spec.tls.redirect")) {
        draft.warnings.push(
            Caveat::SettingOnAnothersMaster {
                key: key.into(),
                host: host.clone(),
            }
            .into(),
        );
    }
    Ok(())
}

fn is_for_master(key: &str) -> bool {
    PROFILE.purpose_of(key).is_some() && FOR_MASTER.iter().any(|pattern| fits(pattern, key))
}

/// The first of these annotations that may guard, and that a minion would lose.
fn guard_for_master(annotations: &Labels) -> Option<&String> {
    let mut all = annotations.iter();
    let (key, _) = all.find(|(key, value)| {
        is_for_master(key) && guards::on_proxy(&PROFILE, key, value) != Guarding::No
    })?;
    Some(key)
}
