//! The parts of a team's objects that no grant covers any more. It goes by what the objects do, and never by what the
//! spec asks for, so that it works while the spec is invalid.
//!
//! An object's *record* is the annotation in which the operator notes its *mounts*, which are the paths that it serves,
//! and its *uses*, which are the functions, Services and annotations that it needs grants for.

use super::permission::{GrantVerdict, Permission};
use super::verdict;
use crate::api::Spec;
use crate::cluster::{Claim, View};
use crate::model::{Mount, Record, Revoked, Settings, SharedObject, Support, Team, Use};
use crate::served::ParsedObject;

/// What has to be withdrawn for want of a grant, object by object. It is empty outside a team's namespace, where no
/// grant is needed. An object that is being deleted is going anyway.
///
/// `is_spec_admitted` says whether the present spec is both valid and granted. It matters only for objects whose
/// record names nothing that could be refused.
pub fn revoked(is_spec_admitted: bool, settings: &Settings, view: &View) -> Vec<Revoked> {
    let mut revoked = Vec::new();
    if Team::of(view.key, settings).is_none() {
        return revoked;
    }
    for object in view.own.iter().filter(|object| !object.meta.terminating) {
        let parsed = ParsedObject::of(object, view.profiles());
        if let Some(part) = revoked_part(&parsed, is_spec_admitted, view) {
            revoked.push(part);
        }
    }
    revoked
}

/// The hosts that one object has to give up, and the mounts that it has to give up on all its hosts. Gives `None` if it
/// may keep everything. As little as possible is taken: a route that loses an alias goes on serving its other hosts.
fn revoked_part(parsed: &ParsedObject, is_spec_admitted: bool, view: &View) -> Option<Revoked> {
    let record = &parsed.record;
    let served_hosts = parsed.object.host_names();

    let mut lost_hosts = whole_hosts(parsed);
    lost_hosts.retain(|host| is_refused(&Permission::WholeHost(host), view));
    // With an admitted spec, the plan itself deletes a master that is not needed, or is about to write its routes.
    // Without one nothing would, and deleting it takes no route down, so that is safe even if the grants are in doubt.
    let is_left_over = !is_spec_admitted && holds_a_host_for_nobody(parsed, view);
    if is_left_over || is_refused_everywhere(record, is_spec_admitted, view) {
        lost_hosts.extend(&served_hosts);
    }
    for &host in &served_hosts {
        if has_lost_every_mount(record, host, view) {
            lost_hosts.push(host);
        }
    }

    // Mounts are judged only on the hosts that stay, or the loss of one host would take every mount from the others.
    let mut kept_hosts = served_hosts;
    kept_hosts.retain(|host| !lost_hosts.contains(host));
    let mut lost_mounts = Vec::new();
    for mount in &record.mounts {
        // An HTTPRoute has each of its mounts on each of its hosts, so a mount that is refused on one goes from all.
        let is_refused_on_a_host = kept_hosts
            .iter()
            .any(|host| is_mount_refused(host, mount, view));
        if is_refused_on_a_host || has_refused_use_at(mount, record, view) {
            lost_mounts.push(mount.clone());
        }
    }

    if lost_hosts.is_empty() && lost_mounts.is_empty() {
        return None;
    }
    Some(Revoked {
        object: parsed.object.clone(),
        hosts: lost_hosts.into_iter().map(String::from).collect(),
        mounts: lost_mounts,
    })
}

/// Whether something is refused that the object uses at all of its mounts, such as an annotation, so that the whole
/// object has to go.
fn is_refused_everywhere(record: &Record, is_spec_admitted: bool, view: &View) -> bool {
    match &record.uses {
        Some(uses) => uses
            .everywhere
            .iter()
            .any(|used| is_use_refused(used, view)),
        // The object was written before grants applied, so only the spec says where it leads. While grants cannot be
        // read, a spec that fails its check proves nothing.
        None => !is_spec_admitted && verdict::why_grants_are_unknown(view).is_none(),
    }
}

/// Whether this is an F5 NGINX master Ingress that no route needs any more. A master only holds a host for the
/// Ingresses that have the paths. Without TLS, it has no mount or certificate to be refused, so no other check would
/// withdraw it, and it would keep the host from other people's Ingresses.
fn holds_a_host_for_nobody(parsed: &ParsedObject, view: &View) -> bool {
    let Some(Support::Shared(held_host @ SharedObject::Host(..))) = parsed.provides() else {
        return false;
    };
    let needed_by_a_route = Claim::Needs(held_host);
    !parsed.record.tls && view.holders(&needed_by_a_route).next().is_none()
}

/// Whether none of the object's mounts is granted on this host, so that the host itself is to go. An object with no
/// mounts, such as a Certificate, has lost nothing by this test.
fn has_lost_every_mount(record: &Record, host: &str, view: &View) -> bool {
    !record.mounts.is_empty()
        && record
            .mounts
            .iter()
            .all(|mount| is_mount_refused(host, mount, view))
}

/// Whether something is refused that the object uses at this mount, such as a function. An object that was written
/// before grants applied lists no uses, and is left to [`is_refused_everywhere`].
fn has_refused_use_at(mount: &Mount, record: &Record, view: &View) -> bool {
    let Some(uses) = &record.uses else {
        return false;
    };
    uses.at
        .iter()
        .any(|(used_at, used)| used_at == mount && is_use_refused(used, view))
}

fn is_mount_refused(host: &str, mount: &Mount, view: &View) -> bool {
    is_refused(&Permission::Mount(host, mount.clone()), view)
}

fn is_use_refused(used: &Use, view: &View) -> bool {
    is_refused(&Permission::Use(used.clone()), view)
}

/// Whether a permission is clearly refused. Doubt, as while grants cannot be read, takes nothing from a route that is
/// served.
fn is_refused(permission: &Permission, view: &View) -> bool {
    matches!(verdict::judge(permission, view), GrantVerdict::Refused(_))
}

/// The hosts that an object affects as a whole, so that a grant for a path on them is not enough. They are those for
/// which it sets a certificate or a listener, and all of its hosts if it is for `redirectFrom` or has a setting that
/// applies to a whole host.
fn whole_hosts<'a>(parsed: &ParsedObject<'a>) -> Vec<&'a str> {
    let record = &parsed.record;
    let mut hosts = Vec::new();
    match &parsed.object.spec {
        // `record.tls` says that the operator wrote `spec.tls`. One that someone else added is not the team's doing.
        Spec::Ingress(ingress) if record.tls => {
            for entry in &ingress.tls {
                hosts.extend(entry.hosts.iter().map(String::as_str));
            }
        }
        Spec::Certificate(certificate) => {
            hosts.extend(certificate.dns_names.iter().map(String::as_str))
        }
        Spec::ListenerSet(set) => {
            for listener in &set.listeners {
                if let Some(hostname) = &listener.hostname {
                    hosts.push(hostname.as_str());
                }
            }
        }
        _ => {}
    }
    if record.redirects || record.uses.as_ref().is_some_and(|uses| uses.whole_hosts) {
        hosts.extend(parsed.object.host_names());
    }
    hosts
}

/// The permissions that an object was written with, which its FunctionIngress may keep while the grants are in doubt.
/// One that was written before grants applied has none, since it was never checked.
pub(super) fn permissions_of<'a>(parsed: &ParsedObject<'a>) -> Vec<Permission<'a>> {
    let mut permissions = Vec::new();
    let Some(uses) = &parsed.record.uses else {
        return permissions;
    };
    for host in parsed.object.host_names() {
        for mount in &parsed.record.mounts {
            permissions.push(Permission::Mount(host, mount.clone()));
        }
    }
    for host in whole_hosts(parsed) {
        permissions.push(Permission::WholeHost(host));
    }
    for used in &uses.everywhere {
        permissions.push(Permission::Use(used.clone()));
    }
    for (_, used) in &uses.at {
        permissions.push(Permission::Use(used.clone()));
    }
    permissions
}
