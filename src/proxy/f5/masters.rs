//! Sharing a host. F5 NGINX gives each host to one Ingress, so every route becomes a minion, and one FunctionIngress
//! holds the master, which has the TLS and no paths.

use super::annotations::{ANNOTATIONS, DOMAIN, ROLE};
use super::redirect;
use super::refusal::{Caveat, Refusal};
use crate::api::{Key, Labels, Object};
use crate::cluster::{Claim, View};
use crate::model::{Obstacle, Problem, Reason, Report, SharedObject, ValidSpec};
use crate::policy::Guarding;
use crate::proxy::input::SharedHosts;
use crate::proxy::{Draft, Input};
use crate::resolve::{OnClass, Requester, Resolved, election};
use crate::served::{Mark, fits, guards};
use crate::values::Host;

/// The annotations that F5 NGINX reads on a master, and not on a minion.
const FOR_MASTER: [&str; 6] = [
    "*/server-snippets",
    "*/listen-ports*",
    "*/hsts*",
    "*/app-root",
    "*redirect*",
    "*/app-protect-*",
];
/// On a master, annotations with these words would apply to every minion, including other FunctionIngresses'.
const INHERITED: [&str; 6] = [
    "location-snippets",
    "rewrite",
    "limit-req",
    "timeout",
    "basic-auth",
    "jwt",
];

/// The part that an Ingress plays in sharing its host.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The Ingress shares its host with no other.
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

/// Marks a host that an Ingress has to itself, because it is no minion.
pub fn has_host(class: &str, host: &Host) -> Mark {
    Mark {
        topic: ROLE,
        subject: format!("{class} {host}"),
    }
}

/// Works out which of the FunctionIngress's hosts need a master, and who holds each master.
pub fn share_hosts(on_class: &OnClass, resolved: &Resolved, report: &mut Report) -> SharedHosts {
    let Resolved { spec, view, .. } = *resolved;
    let class = &on_class.context.class.name;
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
    for host in spec.hosts() {
        let master = SharedObject::Host(class.clone(), host.as_str().into());
        let sole_user = other_claimant(&Claim::Marked(has_host(class, host)), view);
        let is_shared = spec.routes.len() > 1 || sole_user.is_some() || is_in_use(&master, view);
        if !is_shared {
            continue;
        }
        shared.all.push(host.clone());

        let mut earlier_holder = None;
        if let Some(winner) = election::lost_to(&master, rank, || None, view) {
            shared.of_others.push(host.clone());
            if winner.is_pending && shared.awaited.is_none() {
                shared.awaited = Some(winner.key.clone());
            }
        } else {
            shared
                .own
                .push((host.clone(), rank, master_annotations(spec)));
            earlier_holder = other_claimant(&Claim::Holds(master), view);
            if earlier_holder.is_some() {
                shared.of_others.push(host.clone());
            }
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

/// Whether another FunctionIngress needs this master, or any has it or is writing it. A host that has a master stays
/// shared: going back takes two writes, and between them nothing is served.
fn is_in_use(master: &SharedObject, view: &View) -> bool {
    if other_claimant(&Claim::Needs(master.clone()), view).is_some() {
        return true;
    }
    let holds = Claim::Holds(master.clone());
    let mut holders = view.holders(&holds).chain(view.reserving(&holds));
    holders.next().is_some()
}

/// The first other FunctionIngress that makes this claim.
fn other_claimant<'a>(claim: &Claim, view: &View<'a>) -> Option<&'a Key> {
    let (_, other) = view.other_holders(claim).next()?;
    Some(other)
}

/// The FunctionIngress's rank in the election for a master. Asking for the certificate beats only having TLS, which
/// beats having none. A guard that needs the master beats all. Records store the number, so the points cannot change.
fn rank(resolved: &Resolved) -> u8 {
    const LOWEST: u8 = 1;
    const HAS_TLS: u8 = 1;
    const REQUESTS_CERTIFICATE: u8 = 1;
    const HAS_GUARD: u8 = 3;

    let mut rank = LOWEST;
    if resolved.spec.tls.is_some() && resolved.has_say_over_tls() {
        rank += HAS_TLS;
    }
    if let Some(request) = &resolved.certificate
        && matches!(request.by, Requester::Ingress { .. })
    {
        rank += REQUESTS_CERTIFICATE;
    }
    if guard_for_master(&resolved.spec.annotations).is_some() {
        rank += HAS_GUARD;
    }
    rank
}

fn master_annotations(spec: &ValidSpec) -> Labels {
    let mut draft = Draft {
        annotations: spec.annotations.clone(),
        ..Draft::default()
    };
    draft.annotations.retain(|key, _| !is_inherited(key));
    draft.set(DOMAIN, "mergeable-ingress-type", "master");
    redirect::spell(spec, &mut draft);
    draft.annotations
}

pub fn is_minion(input: &Input) -> bool {
    input
        .hosts
        .iter()
        .any(|host| input.shared_hosts.all.contains(host))
}

/// Makes a route a minion. The route is refused if it would lose a guard that only a master can have.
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
    for key in spec.annotations.keys() {
        if is_for_master(key) {
            warn_of_ignored(key, host, draft);
        }
    }
    if spec.redirect().is_some() {
        warn_of_ignored("spec.tls.redirect", host, draft);
    }
    Ok(())
}

fn warn_of_ignored(key: &str, host: &Host, draft: &mut Draft) {
    let caveat = Caveat::SettingOnAnothersMaster {
        key: key.into(),
        host: host.clone(),
    };
    draft.warnings.push(caveat.into());
}

fn is_inherited(key: &str) -> bool {
    INHERITED.iter().any(|word| key.contains(word))
}

fn is_for_master(key: &str) -> bool {
    ANNOTATIONS.purpose_of(key).is_some() && FOR_MASTER.iter().any(|pattern| fits(pattern, key))
}

/// The first of these annotations that may guard, and that a minion would lose.
fn guard_for_master(annotations: &Labels) -> Option<&String> {
    for (key, value) in annotations {
        if is_for_master(key) && guards::on_proxy(&ANNOTATIONS, key, value) != Guarding::No {
            return Some(key);
        }
    }
    None
}
