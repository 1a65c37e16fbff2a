//! Cilium. Up to 1.18 it loses the slash under `/`, as Envoy Gateway does. Later releases fix that in a way that breaks
//! the workaround.

mod refusal;

use self::refusal::Refusal;
use super::{Draft, Input, Proxy};
use crate::model::Obstacle;
use crate::served::{Matching, Profile};

pub struct Cilium;

static PROFILE: Profile = Profile {
    name: "cilium",
    title: "Cilium",
    controllers: &["io.cilium/gateway-controller"],
    matching: Matching {
        isolates_listeners: true,
        ..Matching::USUAL
    },
    reader: &super::envoy_gateway::read::ENVOY,
    ..Profile::GATEWAY
};

impl Proxy for Cilium {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        if input.route.mount.is_root() {
            return Err(Refusal::RootRewrite.into());
        }
        draft.url_rewrite(input, "");
        Ok(())
    }
}
