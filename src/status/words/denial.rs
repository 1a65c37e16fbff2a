//! The words for what a team may not have, and for a mistake in a grant.

use std::fmt;

use crate::model::{Denial, GrantMistake, ReservedEntry};

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mount { team, wanted, kept } => {
                let cause = why_not_granted(wanted, team, kept);
                write!(
                    f,
                    "{cause}; it needs a DomainGrant with namespaces: [{team}] and domains: [{wanted:?}]"
                )
            }
            Self::WholeHost { team, host, kept } => write!(
                f,
                "this is about the whole host, and {}; it needs a DomainGrant with namespaces: [{team}] and \
                 domains: [{host:?}]. With only a path, use the host's own certificate with \
                 tls.secretName: \"\", and no redirect",
                why_not_granted(host, team, kept)
            ),
            Self::GrantHasMistake { denial, grant } => write!(
                f,
                "{denial}. DomainGrant {grant} has a mistake, which its status names"
            ),
            Self::AnyHost => write!(f, "no DomainGrant can give every host; set domain"),
            Self::Regex { regex } => write!(
                f,
                "{regex:?} is a regex, which could match beyond any DomainGrant; give a plain path"
            ),
            Self::LikeRegex { mount } => write!(
                f,
                "some proxies take {mount} for a regex, which could match beyond any DomainGrant; give a \
                 plain path"
            ),
            Self::FunctionWithoutNamespace { function } => write!(
                f,
                "{function:?} is not NAME.NAMESPACE, so no DomainGrant covers it; write it that way"
            ),
            Self::GatewayPath { path } => write!(
                f,
                "no DomainGrant covers the gateway's {path}; ask a function, as /function/NAME.NAMESPACE"
            ),
            Self::OwnRewrite => write!(
                f,
                "without our rewrite a route can reach any function, which no DomainGrant allows; remove \
                 rewrite: false"
            ),
            Self::GrantsUnknown { why } => write!(f, "it needs a DomainGrant, but {why}"),
            Self::Functions { team, namespace } => write!(
                f,
                "the namespace {team} may not publish the functions in {namespace}; that needs a \
                 DomainGrant with namespaces: [{team}] and functionNamespaces: [{namespace}]"
            ),
            Self::ReroutingAnnotation { key } => write!(
                f,
                "{key} can send requests to another host, path or function, so no DomainGrant allows it; \
                 remove it"
            ),
            Self::Annotation { team, key } => write!(
                f,
                "the namespace {team} may not set {key}; remove it, or ask for a DomainGrant with \
                 namespaces: [{team}] and annotations: [{key}]"
            ),
            Self::ExternalName { service } => write!(
                f,
                "Service {service} is of type ExternalName, so it can lead out of its namespace, which \
                 no DomainGrant allows; bypass the gateway only to a Service that selects pods"
            ),
            Self::NoSelector { service } => write!(
                f,
                "Service {service} has no selector, so it can lead out of its namespace, which no \
                 DomainGrant allows; bypass the gateway only to a Service that selects pods"
            ),
            Self::NoService { service } => write!(
                f,
                "Service {service} does not exist; create it, or correct its name"
            ),
            Self::ServiceUnknown { service, why } => write!(
                f,
                "Service {service} has to be checked to stay in its namespace, but {why}"
            ),
            Self::StandInChanged { object } => {
                write!(f, "{object} no longer leads only to the gateway")
            }
            Self::WildcardOverOthers { host, kept } => write!(
                f,
                "{host} would get requests for {kept}; list your hosts by name, or use a wildcard that \
                 leaves that one out"
            ),
            Self::MatchAboveOthers { kept } => write!(
                f,
                "a match on methods or headers could take requests from {kept}; use a path that is not \
                 above that one"
            ),
        }
    }
}

/// Says why a team may not have a host or a path: a grant keeps it for others, or none gives it.
fn why_not_granted(wanted: &str, team: &str, kept: &Option<ReservedEntry>) -> String {
    match kept {
        Some(ReservedEntry { grant, domain }) => {
            format!("DomainGrant {grant} keeps {domain} for others")
        }
        None => format!("no DomainGrant gives {wanted} to the namespace {team}"),
    }
}

impl fmt::Display for ReservedEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}, which DomainGrant {} keeps for others",
            self.domain, self.grant
        )
    }
}

impl fmt::Display for GrantMistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable { why } => f.write_str(why),
            Self::WrongType { cause } => write!(f, "spec: {cause}"),
            Self::TooManyItems { list, limit } => write!(
                f,
                "spec.{list}: has more than {limit} items; move some to another DomainGrant"
            ),
            Self::Entry { list, index, error } => write!(f, "spec.{list}[{index}]: {error}"),
        }
    }
}
