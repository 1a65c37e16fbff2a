//! NGINX Gateway Fabric. It can rewrite the raw request, which need not have a slash after the mount.

mod read;

use super::{Draft, Input, Proxy};
use crate::model::Obstacle;
use crate::policy::PolicyField;
use crate::served::{Features, Matching, Profile};

pub struct NginxGatewayFabric;

static PROFILE: Profile = Profile {
    name: "nginx-gateway-fabric",
    title: "NGINX Gateway Fabric",
    controllers: &["gateway.nginx.org/nginx-gateway-controller"],
    features: Features {
        timeout: false,
        policy: &[PolicyField::Cors],
        ..Features::USUAL
    },
    matching: Matching {
        isolates_listeners: true,
        ..Matching::USUAL
    },
    reader: &read::READER,
    ..Profile::GATEWAY
};

impl Proxy for NginxGatewayFabric {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        draft.url_rewrite(input, "/");
        Ok(())
    }

    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        draft.cors_filter(input);
        Ok(())
    }
}
