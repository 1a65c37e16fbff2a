//! Istio, which runs Envoy and trims a slash just as Envoy Gateway does.

use super::envoy_gateway::{self, EnvoyGateway};
use super::{Draft, Input, Proxy};
use crate::model::Obstacle;
use crate::policy::PolicyField;
use crate::served::{Features, Matching, Profile};

pub struct Istio;

static PROFILE: Profile = Profile {
    name: "istio",
    title: "Istio",
    controllers: &["istio.io/gateway-controller"],
    features: Features {
        policy: &[PolicyField::Cors],
        ..Features::USUAL
    },
    matching: Matching {
        isolates_listeners: true,
        ..Matching::USUAL
    },
    reader: &envoy_gateway::read::ENVOY,
    ..Profile::GATEWAY
};

impl Proxy for Istio {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        EnvoyGateway.spell(input, draft)
    }

    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        draft.cors_filter(input);
        Ok(())
    }
}
