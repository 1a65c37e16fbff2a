//! The words for a problem. A message names the field first, then the cause, and the remedy last.

use std::fmt;

use super::lists::list;
use crate::api::function_ingress::APPLY;
use crate::api::{Key, Kind, ServicePort};
use crate::model::{
    Answerer, CopyLimit, NumberNeededBy, Overlap, Problem, Pruned, UnknownGateway, Unlisted,
};

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid { field, mistake } => write!(f, "{field}: {mistake}"),
            Self::InTemplate(problem) => write!(f, "spec.template.{problem}"),
            Self::Denied { field, denial } | Self::GrantInDoubt { field, denial } => {
                write!(f, "{field}: {denial}")
            }
            Self::Unsupported {
                field: Some(field),
                obstacle,
            } => write!(f, "{field}: {obstacle}"),
            Self::Unsupported {
                field: None,
                obstacle,
            } => obstacle.fmt(f),
            Self::OfProxy { cause, .. } | Self::UnansweredOfProxy(cause) => cause.fmt(f),
            Self::Pruned(pruned) => pruned.fmt(f),
            Self::ListTooLong {
                key,
                ingress,
                kind,
                count,
                limit,
            } => {
                f.write_str(key)?;
                if let Some(ingress) = ingress {
                    write!(f, " on Ingress {ingress}")?;
                }
                write!(
                    f,
                    " lists {count} {}s, and the limit is {limit}; use a chain",
                    kind.name()
                )
            }
            Self::NameTaken { kind, key, owner } => name_taken(f, *kind, key, owner),
            Self::PathTaken {
                field,
                rival,
                location,
                is_served_by_both,
                rival_exists,
            } => {
                let verb = if *is_served_by_both {
                    "also serves"
                } else {
                    "already has"
                };
                let host = &location.host;
                let remedy = if *rival_exists {
                    CHANGE_ONE
                } else {
                    "only its objects exist, as after a restore, so restore it too or delete those"
                };
                write!(
                    f,
                    "{field}: FunctionIngress {rival} {verb} {host}{} on {}; {remedy}",
                    location.mount, location.entry_point
                )
            }
            Self::OverlapsForeignIngress { field, overlap } => write!(
                f,
                "{field}: {overlap}, so one of the two would get the other's requests; {}",
                overlap.remedy()
            ),
            Self::NoSafeOrder { mounts } => write!(
                f,
                "no order of writes keeps every request on its own function for {}; make the edit in smaller steps",
                list(mounts)
            ),
            Self::PortNumberUnknown { needed_by, port } => {
                match needed_by {
                    NumberNeededBy::HttpRoute { field } => write!(f, "{field}: an HTTPRoute")?,
                    NumberNeededBy::StandIn => f.write_str("an ExternalName Service")?,
                }
                write!(
                    f,
                    " needs the number of port {port}, and Services cannot be read; give the number"
                )
            }
            Self::NoPort {
                service,
                port,
                ports,
            } => write!(
                f,
                "Service {service} has no port {port}; add it, or use one of: {}",
                list(ports.iter().map(describe_port))
            ),
            Self::NoIngressClass {
                class,
                field,
                existing,
                is_written,
            } => {
                write!(f, "no IngressClass is called {class}")?;
                if *is_written {
                    f.write_str(", and no controller has published an address for the Ingress")?;
                }
                write!(
                    f,
                    "; create it, or set {field} to one of: {}",
                    list(existing)
                )
            }
            Self::NoHttpsListener {
                gateway,
                host,
                secret,
            } => write!(
                f,
                "spec.tls: Gateway {gateway} has no HTTPS listener for {host}; add one{}, or allow \
                 ListenerSets from this namespace",
                with_secret(secret)
            ),
            Self::Refused { by, object, answer } => {
                write!(f, "{by} refused {object}: {}", answer.reason_and_message())
            }
            Self::Fight {
                writer,
                kind,
                key,
                field,
            } => fight(f, writer, *kind, key, field),
            Self::Unreadable { why } => write!(f, "{why}; remove that part"),
            Self::MisspeltRest { field, prefix } => write!(
                f,
                "{field}.path: it ends in /(*.), which is not a regex; write (.*), or give the plain \
                 prefix {prefix}"
            ),
            Self::IngressesUnreadable { why } => write!(f, "{why}"),
            Self::Unavailable { why } => write!(f, "{why}"),
            Self::NoListenerForHost {
                gateway,
                host,
                hostnames,
            } => write!(
                f,
                "Gateway {gateway} refuses {host}: NoMatchingListenerHostname: its listeners are for \
                 {hostnames}; use such a host, or add a listener"
            ),
            Self::HostOnAnotherListener {
                gateway,
                host,
                listener,
                namespace,
            } => write!(
                f,
                "Gateway {gateway} gives {host} to its listener {listener}, which the route is not on; \
                 name that in sectionName, and let it allow routes from {namespace}"
            ),
            Self::NamespaceNotAllowed {
                gateway,
                host,
                listener,
                namespace,
            } => write!(
                f,
                "Gateway {gateway} refuses {host}: NotAllowedByListeners: its listener {listener} takes \
                 no HTTPRoutes from the namespace {namespace}; change that listener's allowedRoutes"
            ),
            Self::StandInUnreadable { why } => write!(
                f,
                "an Ingress gets to the gateway through a Service in its own namespace, but {why}"
            ),
            Self::NoService { service } => write!(
                f,
                "Service {service} does not exist; create it, or correct its name"
            ),
            Self::CertificatesUnavailable { why } => write!(
                f,
                "spec.tls.issuerRef: with parentRefs the operator writes the Certificate, but {why}"
            ),
            Self::HttpRoutesUnavailable { why } => write!(f, "spec.parentRefs: {why}"),
            Self::NoGateway { gateway } => write!(
                f,
                "Gateway {gateway} does not exist; create it, or correct spec.parentRefs"
            ),
            Self::UnknownGateway { gateway, cause } => write!(
                f,
                "no safe rewrite is known for Gateway {gateway}: {cause}. Otherwise set bypassGateway: \
                 true, or use ingressType in place of parentRefs"
            ),
            Self::NoListenerYet { set, host, holder } => write!(
                f,
                "ListenerSet {set} has no listener yet for {host}. FunctionIngress {holder} writes it \
                 for all who share the secret; if this lasts, fix what that one's status says, or use \
                 another secret"
            ),
            Self::NoSuchListener {
                gateway,
                section,
                names,
            } => write!(
                f,
                "Gateway {gateway} has no listener {section}; use one of: {names}"
            ),
            Self::BarePathNotGivenUp {
                field,
                other,
                host,
                path,
            } => write!(
                f,
                "{field}: FunctionIngress {other} has {host}{path} as a Prefix, and still matches that \
                 exact path too; if this lasts, fix what that one's status says"
            ),
            Self::Unanswered { by, object } => write!(
                f,
                "{by} has not answered {object}; if this lasts, check its controller"
            ),
            Self::NeighbourIsStuck { neighbour } => write!(
                f,
                "FunctionIngress {neighbour} has to update its route on the same host first, or this \
                 change would take its requests; fix what that one's status says"
            ),
            Self::NoFunctionsThere { namespace } => write!(
                f,
                "spec.functions.namespace has changed, and {namespace} has no functions; correct it, or \
                 deploy one there"
            ),
            Self::SetsTooLarge { limit } => write!(
                f,
                "the sets of one namespace can have {limit} routes, counted on every host of every \
                 parent, and this would be more; give the template fewer routes, aliases or annotations, \
                 or select fewer functions"
            ),
            Self::CrdTooOldForSets => {
                write!(f, "the FunctionIngress CRD is an earlier one; {APPLY}")
            }
            Self::FunctionsUnlisted { cause } => {
                write!(f, "spec.functions: they cannot be listed, as {cause}")
            }
            Self::Bug => write!(
                f,
                "the operator has a bug, and could not plan this spec; undo the last edit, and report \
                 the bug with the line in the operator's log"
            ),
            Self::WriteFailed { failure } => write!(f, "{failure}"),
            Self::SetTwice { field, key } => {
                write!(f, "{field} and {key} are both set; remove one of them")
            }
            Self::GuardBesideAnyOne { field, key } => write!(
                f,
                "{field} and {key}: any, which would let requests round it, are both set; remove one of \
                 them"
            ),
            Self::TooManyCopies { limit } => write!(
                f,
                "metadata: its annotations and labels are copied to each of its objects, and the limit \
                 for all of those is {limit}; remove some, or move some routes to another \
                 FunctionIngress"
            ),
        }
    }
}

const CHANGE_ONE: &str = "change the host or path of one of them";

fn name_taken(
    f: &mut fmt::Formatter<'_>,
    kind: Kind,
    key: &Key,
    owner: &Option<(String, String)>,
) -> fmt::Result {
    let whose = match owner {
        Some((kind, name)) => format!("{kind} {name}"),
        None => "someone else".into(),
    };
    let remedy = match kind {
        Kind::Certificate => ", or remove spec.tls.issuerRef",
        Kind::ReferenceGrant => "",
        Kind::FunctionIngress => ", or rename this set",
        _ => ", or rename this FunctionIngress",
    };
    write!(
        f,
        "{} {key} belongs to {whose}; delete it{remedy}",
        kind.name()
    )
}

fn fight(
    f: &mut fmt::Formatter<'_>,
    writer: &Option<String>,
    kind: Kind,
    key: &Key,
    field: &[String],
) -> fmt::Result {
    let writer = writer.as_deref().unwrap_or("another writer");
    let object = format!("{} {key}", kind.name());
    let what = if field.is_empty() {
        format!("whether {object} exists")
    } else {
        format!("{} of {object}", field.join("."))
    };
    let asker = if kind == Kind::FunctionIngress {
        "template"
    } else {
        "FunctionIngress"
    };
    write!(
        f,
        "{writer} keeps changing {what}, so the operator puts it right ever more slowly; stop that \
         writer, or make the {asker} ask for the same"
    )
}

fn describe_port(port: &ServicePort) -> String {
    match &port.name {
        Some(name) => format!("{} ({name})", port.port),
        None => port.port.to_string(),
    }
}

/// Gives the words that follow "add a listener", where the listener is to have a particular secret.
pub fn with_secret(secret: &Option<Key>) -> String {
    match secret {
        Some(secret) => format!(" with the secret {secret} in tls.certificateRefs"),
        None => String::new(),
    }
}

impl Overlap {
    pub(super) fn remedy(&self) -> &'static str {
        match self {
            Self::SamePath { .. } => CHANGE_ONE,
            Self::HiddenByRoute { .. } => {
                "mount the function under another path, or publish that one as a route with bypassGateway: true"
            }
            Self::TriedFirst { .. } => "choose a longer path, or shorten that regex",
            Self::WholeHost { remedy, .. } => remedy,
        }
    }
}

impl fmt::Display for Overlap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SamePath { ingress, place } | Self::HiddenByRoute { ingress, place } => {
                write!(f, "Ingress {ingress} serves {place}")
            }
            Self::TriedFirst { ingress, place } => {
                write!(f, "Ingress {ingress} serves {place}, and is tried first")
            }
            Self::WholeHost {
                ingress,
                host,
                proxy,
                ..
            } => write!(
                f,
                "Ingress {ingress} has {host}, and {proxy} gives a host to one Ingress"
            ),
        }
    }
}

impl fmt::Display for Pruned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ByIncumbentsCrd { is_crd_old: true } => write!(
                f,
                "an older FunctionIngress CRD has been put back, and hides fields such as routes and \
                 aliases, so nothing is changed. Do not edit the FunctionIngress, or they are lost; {APPLY}"
            ),
            Self::ByIncumbentsCrd { is_crd_old: false } => write!(
                f,
                "the spec has lost fields such as routes and aliases to an older CRD, so nothing is \
                 changed; apply the whole FunctionIngress again, or edit its spec"
            ),
            Self::Policy { is_crd_old } => {
                write!(
                    f,
                    "an older FunctionIngress CRD has hidden policy and redirectFrom, or methods and \
                     variants, so nothing is changed; "
                )?;
                if *is_crd_old {
                    write!(f, "{APPLY}, then ")?;
                }
                f.write_str("apply the whole FunctionIngress again")
            }
            Self::OnTheWayFromItsSet => write!(
                f,
                "the policy, redirectFrom or variants that its FunctionIngressSet gave it is gone, so \
                 nothing is changed; if this lasts, the FunctionIngress CRD is an older one, so {APPLY}"
            ),
        }
    }
}

impl fmt::Display for Answerer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parent {
                kind,
                key,
                listener: None,
            } => write!(f, "{} {key}", kind.name()),
            Self::Parent {
                kind,
                key,
                listener: Some(listener),
            } => write!(f, "listener {listener} of {} {key}", kind.name()),
            Self::AnyGateway => f.write_str("the Gateway"),
        }
    }
}

impl fmt::Display for UnknownGateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(why) => f.write_str(why),
            Self::NoClass(class) => write!(f, "its GatewayClass {class} does not exist; create it"),
            Self::Controller { controller, known } => write!(
                f,
                "its controller is {controller}; use one of {}",
                list(known)
            ),
        }
    }
}

impl fmt::Display for Unlisted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NamespaceNotRead(namespace) => write!(
                f,
                "the operator does not read {namespace}; add it to --function-namespaces, or to the \
                 chart's functionNamespaces"
            ),
            Self::Services(why) => f.write_str(why),
        }
    }
}

impl fmt::Display for CopyLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count => f.write_str("50,000 copies"),
            Self::Memory => f.write_str(
                "4 MiB, apart from values of 1 KiB or more that are not a list of filters",
            ),
            Self::Storage => f.write_str("64 MiB"),
        }
    }
}
