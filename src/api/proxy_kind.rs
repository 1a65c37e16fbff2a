//! A kind that belongs to one proxy. That proxy's folder declares it, and shared code goes by its role.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde_json::Value;

use super::{KindInfo, Object};

/// All that shared code knows about one of a proxy's own kinds.
pub struct ProxyKind {
    pub about: KindInfo,
    /// The kind's API versions, each with its group. The preferred one comes first.
    pub versions: &'static [&'static str],
    pub role: KindRole,
    /// The kind's place among the proxy's kinds of the same role, in the order of writing.
    pub position: u8,
    /// The kind that people mean by this one's name, if that is another. The operator only reads such a kind.
    pub namesake: Option<&'static ProxyKind>,
    /// A field of the spec that an older CRD drops without a word. Discovery asks whether the CRD has it.
    pub newer_field: Option<&'static str>,
    /// Gives a spec in the form in which the operator writes it, so that the two can be compared.
    pub normalise: fn(Value) -> Value,
    /// Cuts someone else's object down to what planning reads.
    pub trim: fn(&mut Object),
    /// The texts by which someone else's object can be found, besides its name.
    pub labels: fn(&Object) -> Vec<String>,
}

/// How an object of a proxy's own kind comes to apply to a route.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum KindRole {
    /// A route lists the object, and requests pass through it. The proxy drops the route until it sees the object.
    Filter,
    /// The object attaches to an HTTPRoute by that route's name, and the Gateway answers in its status.
    RoutePolicy,
    /// The object attaches to a Gateway, which may be in any namespace.
    GatewayPolicy,
}

/// The fields by which proxies' kinds are compared and hashed, in order of importance.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct KindIdentity {
    role: KindRole,
    position: u8,
    name: &'static str,
    versions: &'static [&'static str],
}

impl ProxyKind {
    /// The API group of the preferred version.
    pub(super) fn preferred_group(&self) -> Option<&'static str> {
        self.versions.first()?.split('/').next()
    }

    fn identity(&self) -> KindIdentity {
        KindIdentity {
            role: self.role,
            position: self.position,
            name: self.about.name,
            versions: self.versions,
        }
    }
}

impl Ord for ProxyKind {
    fn cmp(&self, other: &Self) -> Ordering {
        if std::ptr::eq(self, other) {
            return Ordering::Equal;
        }
        self.identity().cmp(&other.identity())
    }
}

impl PartialOrd for ProxyKind {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ProxyKind {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ProxyKind {}

impl Hash for ProxyKind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Debug for ProxyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.about.name)
    }
}
