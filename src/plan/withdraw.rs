//! A route is withdrawn if it lacks a guard that its policy asks for, or a grant, and the plan leaves it so.
//!
//! These writes do not keep to the rules of order: a guard and a grant come before keeping a route up.
//!
//! A *guard* decides who gets through, as a login does, and a *grant* is a DomainGrant. An object's *record* is the
//! annotation in which the operator notes which mounts, such as the Prefix `/admin`, it serves.

use std::collections::BTreeMap;

use super::target::Target;
use super::write::Write;
use crate::api::gateway::{HttpRouteRule, HttpRouteSpec};
use crate::api::{Id, IngressSpec, Object, Spec};
use crate::model::{Mount, Record, Revoked, UnguardedRoute};
use crate::served::{ParsedObject, Profiles};

/// How to take down the part of one object that lacks a guard or a grant.
pub struct Withdrawal {
    /// The withdrawal is not needed once all of these objects are written.
    pub mended_by: Vec<Id>,
    /// The writes to try until one works: an object's other hosts and mounts stay if they can.
    pub attempts: Vec<Write>,
    /// The withdrawal is for want of a grant. The team that it is about must not be able to put it off.
    pub is_revocation: bool,
}

/// The part of one object that has to go: all that is on these hosts, and these mounts on every host.
struct WithdrawnPart<'a> {
    object: &'a Object,
    hosts: Vec<String>,
    mounts: Vec<Mount>,
    is_revocation: bool,
}

/// Makes one withdrawal for each object that lacks a guard, a grant or both.
///
/// The two lists are merged by object, since each withdrawal is made from the object as it is now, and a second would
/// not know what the first had cut. The caller skips those that the plan's own writes have mended.
pub fn withdrawals(
    unguarded: &[UnguardedRoute],
    revoked: &[Revoked],
    targets: &[Target],
    profiles: Profiles,
) -> Vec<Withdrawal> {
    let mut parts = BTreeMap::new();
    for route in unguarded {
        let part = parts
            .entry(route.object.id())
            .or_insert(WithdrawnPart::empty(&route.object));
        part.mounts.extend_from_slice(&route.mounts);
    }
    for route in revoked {
        let part = parts
            .entry(route.object.id())
            .or_insert(WithdrawnPart::empty(&route.object));
        part.hosts.extend_from_slice(&route.hosts);
        part.mounts.extend_from_slice(&route.mounts);
        part.is_revocation = true;
    }

    let mut withdrawals = Vec::new();
    for part in parts.into_values() {
        withdrawals.push(Withdrawal {
            attempts: part.attempts(),
            mended_by: mended_by(part.object, targets, profiles),
            is_revocation: part.is_revocation,
        });
    }
    withdrawals
}

/// The objects that have to be written for `object` to lack nothing. That is usually the object itself. If it is as it
/// should be already, the fault is in the supports that it refers to.
///
/// A support is an object that a route needs, such as the Middleware that asks for the password.
fn mended_by(object: &Object, targets: &[Target], profiles: Profiles) -> Vec<Id> {
    let is_as_wanted = targets
        .iter()
        .any(|target| *target.new == *object && target.is_settled());
    if !is_as_wanted {
        return vec![object.id()];
    }
    let needs = ParsedObject::of(object, profiles).needs();
    let mut outdated_supports = Vec::new();
    for target in targets {
        if !target.is_settled()
            && let Some(support) = ParsedObject::of(&target.new, profiles).provides()
            && needs.contains(&support)
        {
            outdated_supports.push(target.new.id());
        }
    }
    outdated_supports
}

impl<'a> WithdrawnPart<'a> {
    /// A part with nothing in it yet, to which hosts and mounts are added.
    fn empty(object: &'a Object) -> Self {
        Self {
            object,
            hosts: Vec::new(),
            mounts: Vec::new(),
            is_revocation: false,
        }
    }

    /// An update that leaves the rest of the object, if there is any rest, and then a delete in case that is refused.
    fn attempts(&self) -> Vec<Write> {
        let mut attempts = Vec::new();
        if let Some(rest) = self.rest_of_object() {
            attempts.push(Write::unordered(Some(self.object), rest));
        }
        attempts.push(Write::delete(self.object.clone()));
        attempts
    }

    /// The object without this part. Gives `None` if nothing would be left, or if the part cannot be cut out.
    ///
    /// The caller then deletes the whole object, which is always enough to stop its requests.
    fn rest_of_object(&self) -> Option<Object> {
        let mut rest = self.object.clone();
        let is_anything_left = match &mut rest.spec {
            Spec::Ingress(spec) => self.cut_from_ingress(spec),
            Spec::HttpRoute(spec) => {
                let mut record = Record::of(self.object)?;
                let is_anything_left = self.cut_from_http_route(spec, &mut record);
                record.store(&mut rest);
                is_anything_left
            }
            Spec::Certificate(spec) => {
                spec.dns_names.retain(|host| self.spares(host));
                !spec.dns_names.is_empty()
            }
            Spec::ListenerSet(spec) => {
                spec.listeners.retain(|listener| match &listener.hostname {
                    Some(host) => self.spares(host),
                    None => true,
                });
                !spec.listeners.is_empty()
            }
            _ => false,
        };
        // An update that cuts nothing would succeed, and so be taken for a withdrawal while the route stays up.
        if is_anything_left && rest.spec != self.object.spec {
            Some(rest)
        } else {
            None
        }
    }

    /// Takes this part out of an Ingress, and says whether the Ingress still serves or holds a host.
    fn cut_from_ingress(&self, spec: &mut IngressSpec) -> bool {
        // An Ingress has one mount, so without that nothing is left.
        if !self.mounts.is_empty() {
            return false;
        }
        spec.rules.retain(|rule| self.spares(&rule.host));
        for tls in &mut spec.tls {
            tls.hosts.retain(|host| self.spares(host));
        }
        spec.tls.retain(|tls| !tls.hosts.is_empty());

        // An F5 NGINX master has a host and no paths. It holds that host for other Ingresses, so it is still of use.
        let holds_host = Record::of(self.object).is_some_and(|record| record.host_rank.is_some());
        spec.rules
            .iter()
            .any(|rule| rule.is_route() && (holds_host || !rule.paths.is_empty()))
    }

    /// Takes this part out of an HTTPRoute and its record, and says whether any mount and host are left.
    ///
    /// The record also forgets which grants the dropped mounts used, since grants are checked against what it says.
    fn cut_from_http_route(&self, spec: &mut HttpRouteSpec, record: &mut Record) -> bool {
        drop_rules(&mut spec.rules, &record.mounts, &self.mounts);
        record.mounts.retain(|mount| !self.mounts.contains(mount));
        if let Some(uses) = &mut record.uses {
            uses.at.retain(|(mount, _)| !self.mounts.contains(mount));
        }
        spec.hostnames.retain(|host| self.spares(host));

        // An HTTPRoute that has lost all of its hostnames would serve every host, so it cannot stay.
        let has_lost_every_host = !self.hosts.is_empty() && spec.hostnames.is_empty();
        !record.mounts.is_empty() && !has_lost_every_host
    }

    /// Whether a host stays.
    fn spares(&self, host: &String) -> bool {
        !self.hosts.contains(host)
    }
}

/// Removes the rules of the `dropped` mounts from an HTTPRoute that has `all_mounts`.
fn drop_rules(rules: &mut Vec<HttpRouteRule>, all_mounts: &[Mount], dropped: &[Mount]) {
    let mut is_dropped = false;
    for rule in std::mem::take(rules) {
        // A rule that matches no mount turns some requests away. It belongs to the mount before it, and goes with that.
        if let Some(mount) = all_mounts.iter().find(|mount| mount.has_rule(&rule)) {
            is_dropped = dropped.contains(mount);
        }
        if !is_dropped {
            rules.push(rule);
        }
    }
}
