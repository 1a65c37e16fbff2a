//! Whether a team has one permission. Nothing else decides that.
//!
//! The *team* is the namespace of the FunctionIngress that is being planned. An `Unsure` verdict lets a route keep a
//! permission that it has, and gives none that is new.

use super::domains;
use super::permission::{GrantVerdict, Permission, own_grants, refuse_unless_mistaken};
use crate::api::{Kind, Object};
use crate::cluster::View;
use crate::model::{Denial, Mount, Use, record};
use crate::served::{Lookup, Purpose, fits};
use crate::values::is_label;

/// Whether the team has a permission. Some things are refused whatever the grants say, and so even while grants cannot
/// be read.
pub(super) fn judge(permission: &Permission, view: &View) -> GrantVerdict {
    match permission {
        // The empty host would serve every host, other teams' included.
        Permission::Mount("", _) | Permission::WholeHost("") => {
            GrantVerdict::Refused(Denial::AnyHost)
        }
        // A regex could match outside the path that is granted.
        Permission::Mount(_, Mount::Regex(regex)) => GrantVerdict::Refused(Denial::Regex {
            regex: regex.to_string(),
        }),
        Permission::Mount(_, mount) if looks_like_regex(mount) => {
            GrantVerdict::Refused(Denial::LikeRegex {
                mount: mount.clone(),
            })
        }
        Permission::Mount(host, mount) => {
            if_grants_are_known(view, || domains::judge_mount(host, mount, view))
        }
        Permission::WholeHost(host) => {
            if_grants_are_known(view, || domains::judge_whole_host(host, view))
        }
        Permission::Use(used) => judge_use(used, view),
    }
}

/// Whether a Prefix or Exact mount has characters that a proxy could read as a regex, as in `/a|/b`, or is no valid
/// path at all. On ingress-nginx, one rewrite makes every path on its host a regex, so such a mount could match outside
/// the grant.
fn looks_like_regex(mount: &Mount) -> bool {
    Mount::parse(mount.path(), None).is_err() || mount.plain_start() != mount.path()
}

/// Whether the team may use something other than a host or a path, such as a function or an annotation.
fn judge_use(used: &Use, view: &View) -> GrantVerdict {
    match used {
        // A function is `NAME.NAMESPACE`, and is granted by its namespace. Without one, the gateway would choose.
        Use::Function(function) => match function.split_once('.') {
            Some((_, namespace)) if is_label(namespace) => may_publish(namespace, view),
            _ => GrantVerdict::Refused(Denial::FunctionWithoutNamespace {
                function: function.to_string(),
            }),
        },
        Use::Service(name) => judge_service(name, view),
        Use::StandIn(name, gateway_host) => judge_stand_in(name, gateway_host, view),
        // Grants give only functions, and never the gateway's other paths, such as `/system/`.
        Use::GatewayPath(path) => GrantVerdict::Refused(Denial::GatewayPath {
            path: path.to_string(),
        }),
        Use::AllUnder(host, mount) => {
            if_grants_are_known(view, || domains::judge_all_under(host, mount, view))
        }
        Use::Annotation(key) => judge_annotation(key, view),
        // With `rewrite: false`, a request could reach any function.
        Use::OwnRewrite => GrantVerdict::Refused(Denial::OwnRewrite),
    }
}

/// Why DomainGrants cannot be read, if they cannot.
pub(super) fn why_grants_are_unknown(view: &View) -> Option<String> {
    view.cannot_read(Kind::DomainGrant, "")
}

/// Asks `decide` only while DomainGrants can be read. What was last seen of them may have been taken away since, so it
/// counts for nothing.
fn if_grants_are_known(view: &View, decide: impl FnOnce() -> GrantVerdict) -> GrantVerdict {
    match why_grants_are_unknown(view) {
        Some(why) => GrantVerdict::Unsure(Denial::GrantsUnknown { why }),
        None => decide(),
    }
}

/// Whether the team may publish the functions in a namespace. Those in its own need no grant.
pub fn may_publish(namespace: &str, view: &View) -> GrantVerdict {
    let team = view.key.namespace();
    if namespace == team {
        return GrantVerdict::Granted;
    }
    if let Some(why) = why_grants_are_unknown(view) {
        return GrantVerdict::Unsure(Denial::GrantsUnknown { why });
    }
    if own_grants(view).any(|grant| grant.function_namespaces.contains(namespace)) {
        return GrantVerdict::Granted;
    }
    let denial = Denial::Functions {
        team: team.to_string(),
        namespace: namespace.to_string(),
    };
    refuse_unless_mistaken(own_grants(view), denial)
}

/// Whether the team may set an annotation. One that is known to send requests elsewhere, such as a rewrite or a
/// snippet, is never granted. Any other needs a grant whose pattern fits it. If it merely might lead elsewhere, as
/// `auth-url` might, a pattern for all of a proxy's annotations, which ends in `/*`, is not enough.
fn judge_annotation(key: &str, view: &View) -> GrantVerdict {
    let profiles = view.profiles();
    if profiles.reroutes(key) {
        return GrantVerdict::Refused(Denial::ReroutingAnnotation {
            key: key.to_string(),
        });
    }
    if let Some(why) = why_grants_are_unknown(view) {
        return GrantVerdict::Unsure(Denial::GrantsUnknown { why });
    }
    let has_to_be_named = profiles.purposes(key).any(may_lead_elsewhere);
    for grant in own_grants(view) {
        for pattern in &grant.annotations {
            if fits(pattern, key) && (!has_to_be_named || is_narrower_than_a_domain(pattern)) {
                return GrantVerdict::Granted;
            }
        }
    }
    let denial = Denial::Annotation {
        team: view.key.namespace().to_string(),
        key: key.to_string(),
    };
    refuse_unless_mistaken(own_grants(view), denial)
}

/// Whether an annotation with this purpose could lead somewhere, so that a grant for its whole domain is not enough.
/// Nobody can rule that out for one that its proxy declares nothing about, or for one that sends a login's request on.
fn may_lead_elsewhere(purpose: Purpose) -> bool {
    match purpose {
        Purpose::Other | Purpose::MayGuard => true,
        Purpose::Policy(field) => field.calls_out(),
        _ => false,
    }
}

/// Whether a grant's pattern says something of an annotation's name, as `example.com/proxy-*` does and `example.com/*`
/// does not. That shows that the grant's author meant to allow such an annotation.
fn is_narrower_than_a_domain(pattern: &str) -> bool {
    pattern.split_once('/').is_some_and(|(_, name)| name != "*")
}

/// Whether the team may route straight to one of its Services, with `bypassGateway`. That takes no grant, but only a
/// Service that selects pods is sure not to lead out of the namespace, to the gateway for example.
fn judge_service(name: &str, view: &View) -> GrantVerdict {
    let service = view.key.sibling(name);
    match view.get(Kind::Service, &service) {
        Lookup::Found(found) => match found.service() {
            Some(spec) if spec.selects_pods() => GrantVerdict::Granted,
            Some(spec) if spec.is_external_name() => {
                GrantVerdict::Refused(Denial::ExternalName { service })
            }
            _ => GrantVerdict::Refused(Denial::NoSelector { service }),
        },
        // A missing Service could be created as one that leads out.
        Lookup::Missing => GrantVerdict::Unsure(Denial::NoService { service }),
        Lookup::Unknown(why) => GrantVerdict::Unsure(Denial::ServiceUnknown { service, why }),
    }
}

/// Whether a route may go on using its stand-in: the ExternalName Service in the team's namespace that leads to the
/// gateway. The team may be able to edit Services, so one that has been changed is refused. One that cannot be found is
/// not, since the operator writes it itself.
fn judge_stand_in(name: &str, gateway_host: &str, view: &View) -> GrantVerdict {
    match view.get(Kind::Service, &view.key.sibling(name)).found() {
        Some(service) if !is_as_written(&service, gateway_host, view) => {
            GrantVerdict::Refused(Denial::StandInChanged {
                object: service.to_string(),
            })
        }
        _ => GrantVerdict::Granted,
    }
}

/// Whether a stand-in is still ours, still leads to the gateway, and has no annotation that a proxy reads. Some proxies
/// read a rewrite off a Service.
fn is_as_written(stand_in: &Object, gateway_host: &str, view: &View) -> bool {
    let Some(spec) = stand_in.service() else {
        return false;
    };
    let is_ours = record::owner_of(stand_in).as_ref() == Some(view.key);
    let leads_to_gateway =
        spec.is_external_name() && spec.external_name.as_deref() == Some(gateway_host);
    let mut keys = stand_in.meta.annotations.keys();
    is_ours && leads_to_gateway && keys.all(|key| view.profiles().purposes(key).next().is_none())
}
