//! Why a FunctionIngress or a set is not Ready. A `field` is where in the spec the cause is.

use std::collections::BTreeSet;

use super::cause::Cause;
use super::denial::Denial;
use super::mistake::Mistake;
use super::obstacle::Obstacle;
use super::reason::Reason;
use crate::api::{Key, Kind, Port, ReportedCondition, ServicePort};
use crate::model::{Location, Mount};
use crate::policy::PolicyField;
use crate::values::Host;

/// One thing that keeps `Ready` from being true. In `status/words/problem.rs`, each has the words that explain it.
#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    Invalid {
        field: String,
        mistake: Mistake,
    },
    /// A set's template has the problem.
    InTemplate(Box<Problem>),
    Denied {
        field: String,
        denial: Box<Denial>,
    },
    /// No grant refuses what the field asks for, but it cannot be told to be granted either.
    GrantInDoubt {
        field: String,
        denial: Box<Denial>,
    },
    Unsupported {
        field: Option<String>,
        obstacle: Box<Obstacle>,
    },
    /// A Gateway has yet to answer. The cause comes from a proxy's own folder.
    UnansweredOfProxy(Cause),
    /// The cause and its reason come from a proxy's own folder.
    OfProxy {
        reason: Reason,
        cause: Cause,
    },
    /// An older CRD has hidden a part of the spec.
    Pruned(Pruned),
    /// An annotation lists too many filters. The list is the spec's own, unless someone has added to it on `ingress`.
    ListTooLong {
        key: String,
        ingress: Option<Key>,
        kind: Kind,
        count: usize,
        limit: usize,
    },
    /// Someone else's object has a wanted name. `owner` is the kind and the name of that object's owner.
    NameTaken {
        kind: Kind,
        key: Key,
        owner: Option<(String, String)>,
    },
    PathTaken {
        field: String,
        rival: Key,
        location: Box<Location>,
        is_served_by_both: bool,
        rival_exists: bool,
    },
    OverlapsForeignIngress {
        field: String,
        overlap: Overlap,
    },
    NoSafeOrder {
        mounts: BTreeSet<Mount>,
    },
    /// A named port is needed as a number, and its Service cannot be read.
    PortNumberUnknown {
        needed_by: NumberNeededBy,
        port: String,
    },
    NoPort {
        service: Key,
        port: Port,
        ports: Vec<ServicePort>,
    },
    NoIngressClass {
        class: String,
        field: &'static str,
        existing: Vec<String>,
        is_written: bool,
    },
    NoHttpsListener {
        gateway: Key,
        host: Host,
        secret: Option<Key>,
    },
    Refused {
        by: Answerer,
        object: String,
        answer: Box<ReportedCondition>,
    },
    /// Another writer keeps undoing a write. `field` is empty if that creates or deletes the object.
    Fight {
        writer: Option<String>,
        kind: Kind,
        key: Key,
        field: Vec<String>,
    },
    Unreadable {
        why: String,
    },
    MisspeltRest {
        field: String,
        prefix: String,
    },
    IngressesUnreadable {
        why: String,
    },
    Unavailable {
        why: String,
    },
    NoListenerForHost {
        gateway: Key,
        host: String,
        hostnames: String,
    },
    HostOnAnotherListener {
        gateway: Key,
        host: String,
        listener: String,
        namespace: String,
    },
    NamespaceNotAllowed {
        gateway: Key,
        host: String,
        listener: String,
        namespace: String,
    },
    StandInUnreadable {
        why: String,
    },
    NoService {
        service: Key,
    },
    CertificatesUnavailable {
        why: String,
    },
    HttpRoutesUnavailable {
        why: String,
    },
    NoGateway {
        gateway: Key,
    },
    UnknownGateway {
        gateway: Key,
        cause: UnknownGateway,
    },
    NoListenerYet {
        set: Key,
        host: String,
        holder: Key,
    },
    NoSuchListener {
        gateway: Key,
        section: String,
        names: String,
    },
    BarePathNotGivenUp {
        field: String,
        other: Key,
        host: String,
        path: String,
    },
    Unanswered {
        by: Answerer,
        object: String,
    },
    NeighbourIsStuck {
        neighbour: Key,
    },
    NoFunctionsThere {
        namespace: String,
    },
    SetsTooLarge {
        limit: usize,
    },
    CrdTooOldForSets,
    FunctionsUnlisted {
        cause: Unlisted,
    },
    Bug,
    WriteFailed {
        failure: String,
    },
    SetTwice {
        field: PolicyField,
        key: String,
    },
    GuardBesideAnyOne {
        field: PolicyField,
        key: String,
    },
    TooManyCopies {
        limit: CopyLimit,
    },
}

/// An object that can give a port only by its number.
#[derive(Clone, Debug, PartialEq)]
pub enum NumberNeededBy {
    /// The HTTPRoute of the route in this field of the spec.
    HttpRoute { field: String },
    /// The ExternalName Service by which a team's Ingresses reach the gateway.
    StandIn,
}

/// How an older CRD has hidden a part of the spec.
#[derive(Clone, Debug, PartialEq)]
pub enum Pruned {
    ByIncumbentsCrd { is_crd_old: bool },
    Policy { is_crd_old: bool },
    OnTheWayFromItsSet,
}

/// How a route and someone else's Ingress would get each other's requests. `place` is the Ingress's host and path.
#[derive(Clone, Debug, PartialEq)]
pub enum Overlap {
    SamePath {
        ingress: Key,
        place: String,
    },
    HiddenByRoute {
        ingress: Key,
        place: String,
    },
    TriedFirst {
        ingress: Key,
        place: String,
    },
    WholeHost {
        ingress: Key,
        host: String,
        proxy: &'static str,
        remedy: &'static str,
    },
}

/// Who answers for an object in its status.
#[derive(Clone, Debug, PartialEq)]
pub enum Answerer {
    Parent {
        kind: Kind,
        key: Key,
        listener: Option<String>,
    },
    AnyGateway,
}

/// Why it is not known which implementation a Gateway has.
#[derive(Clone, Debug, PartialEq)]
pub enum UnknownGateway {
    Unreadable(String),
    NoClass(String),
    Controller {
        controller: String,
        known: Vec<&'static str>,
    },
}

/// Why it is not known which functions a namespace has.
#[derive(Clone, Debug, PartialEq)]
pub enum Unlisted {
    NamespaceNotRead(String),
    Services(String),
}

/// Which limit the copies of a FunctionIngress's annotations and labels would go past.
#[derive(Clone, Debug, PartialEq)]
pub enum CopyLimit {
    Count,
    Memory,
    Storage,
}

impl Problem {
    pub fn denied(field: impl Into<String>, denial: Denial) -> Self {
        Self::Denied {
            field: field.into(),
            denial: Box::new(denial),
        }
    }

    pub fn unsupported(field: impl Into<String>, obstacle: Obstacle) -> Self {
        Self::Unsupported {
            field: Some(field.into()),
            obstacle: Box::new(obstacle),
        }
    }

    /// Makes the problem for an obstacle that no one field of the spec is to blame for.
    pub fn unsupported_as_a_whole(obstacle: Obstacle) -> Self {
        Self::Unsupported {
            field: None,
            obstacle: Box::new(obstacle),
        }
    }

    pub fn of_proxy(reason: Reason, error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::OfProxy {
            reason,
            cause: Cause::new(error),
        }
    }

    /// Whether all that is wrong is that a Gateway has yet to answer, or the holder of a ListenerSet to write it.
    pub fn is_unanswered(&self) -> bool {
        matches!(
            self,
            Self::Unanswered { .. } | Self::NoListenerYet { .. } | Self::UnansweredOfProxy(_)
        )
    }

    pub fn reason(&self) -> Reason {
        match self {
            Self::InTemplate(problem) => problem.reason(),
            Self::OfProxy { reason, .. } => *reason,
            Self::GrantInDoubt { denial, .. } if matches!(**denial, Denial::NoService { .. }) => {
                Reason::BackendNotFound
            }
            Self::Refused { answer, .. } if answer.reason.as_deref() == Some("BackendNotFound") => {
                Reason::BackendNotFound
            }
            Self::Denied { .. } | Self::GrantInDoubt { .. } => Reason::NotAllowed,
            Self::NameTaken { .. } => Reason::NameTaken,
            Self::Invalid { .. }
            | Self::ListTooLong { ingress: None, .. }
            | Self::Unreadable { .. }
            | Self::MisspeltRest { .. }
            | Self::SetTwice { .. }
            | Self::GuardBesideAnyOne { .. } => Reason::InvalidSpec,
            Self::Fight { .. }
            | Self::IngressesUnreadable { .. }
            | Self::StandInUnreadable { .. }
            | Self::WriteFailed { .. } => Reason::WriteFailed,
            Self::Unsupported { .. }
            | Self::Pruned(_)
            | Self::ListTooLong { .. }
            | Self::NoSafeOrder { .. }
            | Self::PortNumberUnknown { .. }
            | Self::NoHttpsListener { .. }
            | Self::Unavailable { .. }
            | Self::CertificatesUnavailable { .. }
            | Self::HttpRoutesUnavailable { .. }
            | Self::UnknownGateway { .. }
            | Self::SetsTooLarge { .. }
            | Self::CrdTooOldForSets
            | Self::FunctionsUnlisted { .. }
            | Self::Bug
            | Self::TooManyCopies { .. } => Reason::Unsupported,
            Self::UnansweredOfProxy(_)
            | Self::NoIngressClass { .. }
            | Self::Refused { .. }
            | Self::NoListenerForHost { .. }
            | Self::HostOnAnotherListener { .. }
            | Self::NamespaceNotAllowed { .. }
            | Self::NoGateway { .. }
            | Self::NoListenerYet { .. }
            | Self::NoSuchListener { .. }
            | Self::BarePathNotGivenUp { .. }
            | Self::Unanswered { .. } => Reason::NotAccepted,
            Self::NoPort { .. } | Self::NoService { .. } | Self::NoFunctionsThere { .. } => {
                Reason::BackendNotFound
            }
            Self::PathTaken { .. }
            | Self::OverlapsForeignIngress { .. }
            | Self::NeighbourIsStuck { .. } => Reason::RouteConflict,
        }
    }
}
