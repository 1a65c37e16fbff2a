//! What a team's routes need a grant for.

use serde::{Deserialize, Serialize};

use super::{Mount, Route};

/// Something that a team's routes use, apart from their hosts and mounts. This is stored in records.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Use {
    /// A function, as the gateway's paths name it: `NAME.NAMESPACE`.
    Function(String),
    /// A Service in the team's namespace, with `bypassGateway`.
    Service(String),
    /// The Service that stands for the gateway, and the host that it has to lead to.
    StandIn(String, String),
    /// A path of the gateway's that is not a function's.
    GatewayPath(String),
    Annotation(String),
    /// Everything under this host and mount. On some Gateways, a match on a method or a header takes requests from
    /// longer paths.
    AllUnder(String, Mount),
    /// A rewrite of the user's in place of ours, with `rewrite: false`.
    OwnRewrite,
}

/// All that one of a team's objects was written with, so that it can be held against the grants whatever the spec says
/// by then. This is stored in records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Uses {
    /// The object has a say over its hosts, and not only over its mounts on them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub whole_hosts: bool,
    /// What the object uses at all of its mounts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub everywhere: Vec<Use>,
    /// What the object uses at one mount only.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub at: Vec<(Mount, Use)>,
}

/// What a spec uses, each with the field that asks for it.
pub struct SpecUses<'a> {
    /// The first field or annotation that affects the hosts as a whole, such as `spec.tls.redirect`, if there is one.
    pub field_for_whole_hosts: Option<&'a str>,
    /// What all of the routes use, such as an annotation.
    pub everywhere: Vec<(&'static str, Use)>,
    /// Each route, with what it alone uses, such as its function.
    pub routes: Vec<(&'a Route, Vec<(String, Use)>)>,
}
