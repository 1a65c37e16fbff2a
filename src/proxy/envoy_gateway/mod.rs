//! Envoy Gateway. Envoy swaps the raw prefix after its control plane has trimmed one slash, so under `/`, `/bar` would
//! become `/function/NAMEbar`. A second slash survives the trimming.
//!
//! A policy is a SecurityPolicy and a BackendTrafficPolicy, which spell out every default of their CRDs. They are
//! merged into the Gateway's own policies, so whatever they leave out of a setting is taken from there.

mod acceptance;
mod attach;
mod ext_auth;
pub mod kinds;
mod merge;
mod passwords;
mod policy;
pub(super) mod read;
mod refusal;
mod replace;
mod spec;

use super::build::{Output, PackedRoute};
use super::{Draft, Input, PasswordFile, Proxy};
use crate::api::Object;
use crate::cluster::Cluster;
use crate::model::Obstacle;
use crate::policy::PolicyField;
use crate::resolve::{OnGateways, Resolved};
use crate::served::{Features, MatchOrder, Matching, Profile};

pub struct EnvoyGateway;

static PROFILE: Profile = Profile {
    name: "envoy-gateway",
    title: "Envoy Gateway",
    controllers: &["gateway.envoyproxy.io/gatewayclass-controller"],
    features: Features {
        policy: &[
            PolicyField::AllowFrom,
            PolicyField::RateLimit,
            PolicyField::Cors,
            PolicyField::BasicAuth,
            PolicyField::ForwardAuth,
            PolicyField::MaxBodySize,
        ],
        ..Features::USUAL
    },
    matching: Matching {
        isolates_listeners: true,
        match_order: MatchOrder::ByCount,
        ..Matching::USUAL
    },
    reader: &read::READER,
    kinds: &[
        kinds::SECURITY_POLICY,
        kinds::TRAFFIC_POLICY,
        kinds::GATEWAY_SECURITY_POLICY,
        kinds::GATEWAY_TRAFFIC_POLICY,
    ],
    ..Profile::GATEWAY
};

impl Proxy for EnvoyGateway {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let slashes = if input.route.mount.is_root() {
            "//"
        } else {
            ""
        };
        draft.url_rewrite(input, slashes);
        Ok(())
    }

    fn password_files(&self, cluster: &Cluster) -> Vec<PasswordFile> {
        passwords::files(cluster)
    }

    fn routes_to_replace(&self, all: &[PackedRoute], resolved: &Resolved) -> Vec<String> {
        replace::routes_to_replace(all, resolved)
    }

    fn attach_policies(
        &self,
        route: &mut PackedRoute,
        gateways: &OnGateways,
        out: &mut Output,
    ) -> Vec<Object> {
        attach::policies(route, gateways, out)
    }

    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        policy::spell(input, draft)
    }
}
