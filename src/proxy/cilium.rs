//! Cilium. Up to 1.18 it loses the slash under `/`, as Envoy Gateway does. Later releases fix that in a way that breaks
//! the workaround.

use super::{Draft, Input, Proxy};
use crate::model::{Matching, Profile};

pub struct Cilium;

static PROFILE: Profile = Profile {
    name: "cilium",
    title: "Cilium",
    controllers: &["io.cilium/gateway-controller"],
    matching: Matching {
        isolates_listeners: true,
        ..Matching::USUAL
    },
    ..Profile::GATEWAY
};

impl Proxy for Cilium {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), String> {
        if input.route.mount.is_root() {
            return Err("no rewrite of / is safe on every release of Cilium; mount the function under a path, or set bypassGateway: true".into());
        }
        draft.url_rewrite(input, "");
        Ok(())
    }
}
