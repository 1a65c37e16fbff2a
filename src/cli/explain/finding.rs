//! What `explain` finds out about a request. These types are also its JSON output.

use serde::Serialize;

use crate::api::Key;
use crate::policy::PolicyField;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    /// The finding on the first proxy where a FunctionIngress gets the request, if there is one.
    #[serde(flatten)]
    pub first: RequestTrace,
    pub other_proxies: Vec<RequestTrace>,
    /// The FunctionIngresses that ask for the host, and are not served as they are written.
    pub not_ready: Vec<String>,
}

/// What becomes of a request on one class or Gateway.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestTrace {
    /// The class or the Gateway.
    pub proxy: Option<String>,
    pub controller: Option<&'static str>,
    pub function_ingress: Option<String>,
    pub route: Option<String>,
    /// The names of the steps that can keep a caller out.
    pub guards: Vec<String>,
    pub steps: Vec<CheckMet>,
    pub redirect: Option<String>,
    pub service: Option<String>,
    /// The path as the Service gets it.
    pub path: Option<String>,
    pub function: Option<String>,
    pub function_path: Option<String>,
    /// The shares, if requests are shared out by weight. The fields above are then about the largest.
    pub shares: Vec<TrafficShare>,
    pub problems: Vec<String>,
    /// What cannot be told for certain from the objects.
    pub doubts: Vec<String>,
    pub lost: Vec<LosingRoute>,
    /// The finding for another controller that can serve the same class, if it would do otherwise.
    pub on_other_controller: Option<Box<RequestTrace>>,
    /// The Services that need pods for the request to be answered.
    #[serde(skip)]
    pub pods_of: Vec<Key>,
    /// The Secrets that the route's logins need.
    #[serde(skip)]
    pub secrets: Vec<Key>,
    /// The FunctionIngress, if any, of each route that the proxy may pick.
    #[serde(skip)]
    pub ties: Vec<Option<String>>,
}

/// A guard or another policy that the request meets.
#[derive(Serialize)]
pub struct CheckMet {
    pub name: String,
    pub setting: String,
    pub source: String,
}

/// Where some of a route's requests go, when they are shared out by weight.
#[derive(Serialize)]
pub struct TrafficShare {
    pub percent: i64,
    pub function: Option<String>,
    pub path: Option<String>,
}

/// A route for the same host that does not get the request.
#[derive(Serialize)]
pub struct LosingRoute {
    pub route: String,
    pub why: String,
    /// The route is for some other path, and so is unlikely to be what the reader is looking for.
    #[serde(skip)]
    pub is_elsewhere: bool,
    /// The route would get the request, but for the winner.
    #[serde(skip)]
    pub has_matched: bool,
    #[serde(skip)]
    pub function_ingress: Option<String>,
}

impl RequestTrace {
    /// Whether the request meets the same guards in both, and ends in the same place.
    pub(super) fn has_same_outcome(&self, other: &Self) -> bool {
        self.function_ingress == other.function_ingress
            && self.service == other.service
            && self.path == other.path
            && self.redirect == other.redirect
            && self.guards == other.guards
    }

    /// Gives the Secrets that the logins name, of those in the route's own namespace.
    pub(super) fn login_secrets(&self, route: &Key) -> Vec<Key> {
        let mut secrets = Vec::new();
        for step in &self.steps {
            if step.name == PolicyField::BasicAuth.name() && !step.setting.contains('/') {
                secrets.push(route.sibling(&step.setting));
            }
        }
        secrets
    }
}
