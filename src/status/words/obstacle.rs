//! The words for why a proxy cannot serve a route.

use std::fmt;

use crate::model::{Excess, NoServiceToCopy, Obstacle, Place, Replacement, RewriteFlaw};

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OfProxy(cause) => cause.fmt(f),
            Self::RewritesToAnotherFunction {
                name,
                other,
                own,
                is_top,
            } => {
                write!(
                    f,
                    "{name} would send this route's requests to the function {other}, and not to {own}; "
                )?;
                if *is_top {
                    write!(f, "set function to {other}, or remove that rewrite")
                } else {
                    f.write_str("give this route a FunctionIngress of its own")
                }
            }
            Self::UnsafeRewrite {
                name,
                flaw,
                is_in_force,
            } => {
                let risk = if *is_in_force {
                    "The Ingress has it already, so the gateway's own pages may be published now"
                } else {
                    "That could publish the gateway's own pages"
                };
                write!(
                    f,
                    "{name} {flaw}. {risk}; remove it, or set rewrite: false if it is meant"
                )
            }
            Self::HttpRouteTooLarge {
                excess,
                is_for_shorter_path,
            } => {
                let purpose = if *is_for_shorter_path {
                    "to stay ahead of the variants of a shorter path on its host, which `routes` lists,"
                } else {
                    "for its methods and variants"
                };
                write!(
                    f,
                    "{purpose} its HTTPRoute would need {excess}; use fewer methods, headers or \
                     variants, or put variants with methods or more headers first"
                )
            }
            Self::ParentsDiffer { has_policy } => {
                let what = if *has_policy {
                    "rewrites or policies"
                } else {
                    "rewrites"
                };
                write!(
                    f,
                    "the parents' implementations need different {what}; give each its own FunctionIngress"
                )
            }
            Self::ControllerInDoubt { class, why } => write!(
                f,
                "the controller of class {class} is not known yet, as {why}"
            ),
            Self::AnyHost { proxy } => write!(f, "{proxy} needs a host name; set domain"),
            Self::WildcardHost { proxy } => write!(
                f,
                "{proxy} has no wildcard hosts; list the hosts in aliases"
            ),
            Self::UnicodePath { proxy } => write!(
                f,
                "{proxy} never matches a path with letters beyond ASCII; choose another path"
            ),
            Self::DiffersOnlyInCase {
                proxy,
                mount,
                twin,
                twin_field,
            } => write!(
                f,
                "{proxy} ignores case, so it cannot tell {mount} from {twin} in {twin_field}; change one \
                 of them"
            ),
            Self::RegexPath { class, path } => write!(
                f,
                "class {class} takes no regex paths; write {path:?} as a plain prefix, or rewrite it \
                 yourself and set rewrite: false"
            ),
            Self::NoExactPaths { class } => write!(
                f,
                "class {class} needs an Exact path for this, and those came with Kubernetes 1.18"
            ),
            Self::NoVariants { proxy } => write!(
                f,
                "{proxy} cannot send some of a route's requests elsewhere; remove variants, or use a \
                 Gateway"
            ),
            Self::NoShareThroughGateway { proxy } => write!(
                f,
                "{proxy} is not known to rewrite each share of a weight through the gateway; set \
                 bypassGateway: true, or match a header"
            ),
            Self::PolicyField { field, proxy, able } => write!(
                f,
                "{field} cannot be applied to one route on {proxy}; remove it, or use one of: {able}"
            ),
            Self::RewritesEveryRoute { name } => write!(
                f,
                "{name} rewrites every route's path alike; give this route a FunctionIngress of its own"
            ),
            Self::RewriteByHand { key, object } => write!(
                f,
                "someone has added the rewrite {key} to {object}; remove it, or move it to the \
                 FunctionIngress"
            ),
            Self::SecondRewrite { key, proxy } => write!(
                f,
                "{key} would change the path on {proxy}, beside the rewrite to the function; remove it"
            ),
            Self::RewriteLostOnGateway { key } => write!(
                f,
                "an HTTPRoute would lose the rewrite in {key}; say it with function, path and async \
                 instead"
            ),
            Self::OwnRewriteOnGateway => write!(
                f,
                "annotations cannot rewrite an HTTPRoute's path; remove rewrite: false"
            ),
            Self::ScriptByHand { key, object, ours } => write!(
                f,
                "someone has added {key} to {object}, and {ours} would replace it; remove it, or copy it \
                 to the FunctionIngress"
            ),
            Self::GuardLost {
                key,
                proxy,
                place,
                remedy,
            } => write!(
                f,
                "{key} guards the route on {proxy}, and would be lost on {place}; once {remedy}, remove \
                 the annotation"
            ),
            Self::GuardByHandLeftBehind { key, old, new } => write!(
                f,
                "{key} was added to {old} by hand, so {new} would serve without that guard; move it to \
                 the FunctionIngress"
            ),
            Self::GuardByHandLost {
                key,
                object,
                place,
                remedy,
            } => write!(
                f,
                "{key} on {object} guards the route, and would be lost on {place}; once {remedy}, remove \
                 it there"
            ),
            Self::MethodsOnIngress => write!(
                f,
                "an Ingress cannot match methods; remove them, or use a Gateway"
            ),
            Self::NoRedirectFrom { proxy } => write!(
                f,
                "{proxy} cannot redirect these hosts alone; list them in aliases"
            ),
            Self::ConditionsBesideRefusal => write!(
                f,
                "with methods or headers to match, this Gateway would let callers forge \
                 policy.forwardAuth.responseHeaders; remove one or the other"
            ),
            Self::NoGateway => write!(f, "it has no Gateway"),
            Self::OddPathOnGateway => write!(
                f,
                "an HTTPRoute takes only plain ASCII paths; write the path as a plain prefix"
            ),
            Self::PortUnknown => write!(f, "its port is not known"),
            Self::PolicyKindUnavailable { kind, why } => {
                write!(f, "its policy needs a {kind}, but {why}")
            }
            Self::PathTooLong { bytes, limit } => write!(
                f,
                "its path takes {bytes} bytes in an HTTPRoute, and the limit is {limit}; shorten it"
            ),
            Self::PolicyOnUnknownGateway { field } => write!(
                f,
                "{field} cannot be applied, because the Gateway's implementation is not a known one; \
                 remove it, or use another Gateway"
            ),
            Self::BypassBelowRewrite => write!(
                f,
                "this Gateway tries rewritten paths first, so a shorter mount through the gateway would \
                 get these requests; give this route a host of its own"
            ),
            Self::TeamNeedsPathType => write!(
                f,
                "a team's bypassGateway path has to match whole segments, which came with Kubernetes \
                 1.18"
            ),
            Self::ExternalNameRefused { namespace, why } => write!(
                f,
                "the gateway is in the namespace {namespace}, and an Ingress gets there only through an \
                 ExternalName Service, but {why}; use another class or a Gateway, or set bypassGateway: \
                 true"
            ),
            Self::ReferenceGrantsUnavailable { why } => write!(
                f,
                "an HTTPRoute gets to the gateway's namespace through a ReferenceGrant, but {why}"
            ),
        }
    }
}

/// The words for a flaw follow the name of the annotation.
impl fmt::Display for RewriteFlaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OfProxy(cause) => cause.fmt(f),
            Self::Unknown => write!(f, "cannot be checked"),
            Self::TooManySteps { steps, bytes } => write!(
                f,
                "is too long to check, past {steps} steps or {bytes} bytes"
            ),
            Self::Regex { regex, error } => write!(
                f,
                "has the regex {regex:?}, which cannot be checked ({error})"
            ),
            Self::Misses { request, path } => {
                write!(f, "sends {request} to {path}, which is under no function")
            }
            Self::EndsOutside { replacement } => write!(
                f,
                "ends by rewriting to {replacement}, which is under no function"
            ),
            Self::TooLong { kibibytes } => write!(f, "is too long to check, past {kibibytes} KiB"),
        }
    }
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rules { count, limit } => write!(f, "{count} rules, and the limit is {limit}"),
            Self::Matches { count, limit } => {
                write!(f, "{count} matches, and the limit is {limit}")
            }
            Self::MatchesInRule { limit } => {
                write!(f, "more matches in one rule than the limit of {limit}")
            }
            Self::Headers { count, limit } => {
                write!(f, "one match on {count} headers, and the limit is {limit}")
            }
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gateway(gateway) => write!(f, "Gateway {gateway}"),
            Self::AnyHttpRoute => f.write_str("an HTTPRoute"),
            Self::Class(class) => write!(f, "class {class}"),
            Self::ClassOf(class, proxy) => write!(f, "class {class} ({proxy})"),
        }
    }
}

impl fmt::Display for Replacement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(field) => write!(
                f,
                "you have set {field}, as `ingress-operator migrate` does"
            ),
            Self::ProxysOwn => f.write_str("you have added that proxy's own guard"),
            Self::GatewaysPolicy => f.write_str("the Gateway has an equal policy"),
        }
    }
}

impl fmt::Display for NoServiceToCopy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoWeight => f.write_str("no route has a weight"),
            Self::ForTeam => f.write_str("a team can have none in the gateway's namespace"),
            Self::NoSelector(key) => write!(f, "Service {key} has no selector to copy"),
            Self::Missing(key) => write!(f, "Service {key} does not exist"),
            Self::Unreadable(why) => f.write_str(why),
        }
    }
}
