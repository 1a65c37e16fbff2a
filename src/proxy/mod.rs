//! How each proxy is told to match and rewrite. Resolved routes go in and objects come out; nothing is looked up.
//!
//! A new proxy is one file or folder, and a line in [`KNOWN`].

mod build;
mod cilium;
mod envoy_gateway;
mod f5;
mod features;
mod guards;
mod haproxy_ingress;
mod haproxy_tech;
mod input;
mod istio;
mod kong;
pub mod migration;
mod nginx;
mod nginx_gateway_fabric;
mod policy;
mod reach;
mod rewrite;
mod skipper;
mod traefik;
mod traefik1;
mod traefik_gateway;
mod unknown;

use std::sync::LazyLock;

use self::input::{Draft, Input};
use self::migration::{Migration, Reading};
use self::rewrite::Turn;
use crate::api::{Labels, Object, ServiceSpec, Text};
use crate::model::{
    Class, Obstacle, OnGateways, PathRule, Profile, Profiles, Resolved, RewriteFlaw, ValidSpec,
    Warning,
};

pub use build::objects;
pub use guards::AskedGuards;

/// An ingress controller, or a Gateway implementation.
trait Proxy: Sync {
    /// What it can express, which annotations it reads, and how it compares paths.
    fn profile(&self) -> &'static Profile;

    /// Fills in the draft for one route, or says why the proxy cannot serve that route safely.
    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle>;

    /// The objects that the route's policy needs. They are made once for all its hosts.
    fn policy_objects(&self, _: &Input) -> Result<Vec<Object>, Obstacle> {
        Ok(Vec::new())
    }

    /// Adds the route's policy, which has only fields that the profile declares. It comes after [`Self::spell`].
    fn spell_policy(&self, _: &Input, _: &mut Draft) -> Result<(), Obstacle> {
        Ok(())
    }

    /// What a policy that attaches to a route replaces of the Gateways' own, or why it must not exist beside those.
    fn check_merge(
        &self,
        _policy: &Object,
        _stored: Option<&Object>,
        _: &OnGateways,
    ) -> Result<Vec<Warning>, Obstacle> {
        Ok(Vec::new())
    }

    /// Refuses a finished Ingress that would make the proxy refuse its configuration, or skip the Ingress.
    fn check_ingress(&self, _: &Object) -> Result<(), Obstacle> {
        Ok(())
    }

    /// Fills in the draft for the hosts in `redirectFrom`, on an ingress controller that declares it.
    fn spell_redirect(&self, _: &Input, _: &mut Draft) -> Result<(), Obstacle> {
        Err(Obstacle::NoRedirectFrom {
            proxy: self.profile().title,
        })
    }

    /// The annotations that make a copy of a route's Ingress serve its one variant.
    fn spell_canary(&self, _: &Input) -> Result<Labels, Obstacle> {
        Err(Obstacle::NoVariants {
            proxy: self.profile().title,
        })
    }

    /// A Service like the gateway's, and the filter on it that turns a rewritten path into one for `target`.
    fn spell_share(
        &self,
        _target: &str,
        _: &Resolved,
        _: &Result<ServiceSpec, String>,
    ) -> Result<(Object, Object), Obstacle> {
        Err(Obstacle::NoShareThroughGateway {
            proxy: self.profile().title,
        })
    }

    /// What `migrate` makes of the user's annotations for this proxy.
    fn migrate(&self, _: &Migration) -> Vec<Reading> {
        Vec::new()
    }

    /// Whether the top-level route's Ingress can have the FunctionIngress's own name.
    fn takes_name(&self, _: &str) -> bool {
        true
    }

    /// Whether a route needs an Ingress for each of its hosts.
    fn splits_hosts(&self, _: &Input) -> bool {
        false
    }

    /// Why these annotations of the user's would make the proxy skip our rewrite.
    fn check_annotations(&self, _: &Labels) -> Result<(), Obstacle> {
        Ok(())
    }

    /// The user's annotations that change the path.
    fn rewrites<'a>(&self, annotations: &'a Labels, _: &Class) -> Vec<(&'a String, &'a Text)> {
        self.profile().rewrites(annotations).collect()
    }

    /// What one of those does. An error goes after its key in a message.
    fn read_rewrite(
        &self,
        _key: &str,
        _value: &str,
        _: &Input,
    ) -> Result<(Turn, Vec<PathRule>), RewriteFlaw> {
        Err(RewriteFlaw::Unknown)
    }

    /// Fills in the annotations of a master, for a proxy that has minions.
    fn spell_master(&self, _: &ValidSpec, _: &mut Draft) {}
}

static KNOWN: &[&dyn Proxy] = &[
    &nginx::Nginx,
    &traefik::Traefik,
    &traefik1::Traefik1,
    &f5::F5,
    &haproxy_tech::HaproxyTech,
    &haproxy_ingress::HaproxyIngress,
    &skipper::Skipper,
    &envoy_gateway::EnvoyGateway,
    &istio::Istio,
    &cilium::Cilium,
    &nginx_gateway_fabric::NginxGatewayFabric,
    &kong::Kong,
    &traefik_gateway::TraefikGateway,
];

pub fn profiles() -> Profiles {
    static ALL: LazyLock<Vec<&Profile>> =
        LazyLock::new(|| KNOWN.iter().map(|proxy| proxy.profile()).collect());
    Profiles {
        known: &ALL,
        unknown: unknown::Unknown.profile(),
    }
}

fn proxy_of(profile: &Profile) -> &'static dyn Proxy {
    KNOWN
        .iter()
        .copied()
        .find(|proxy| proxy.profile().name == profile.name)
        .unwrap_or(&unknown::Unknown)
}
