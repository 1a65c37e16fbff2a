//! How each proxy is told to match and rewrite. Resolved routes go in and objects come out.
//!
//! A proxy is one folder, and a line in [`KNOWN`]. The other files here are for all of them, and name none.

mod build;
mod cilium;
pub mod envoy_gateway;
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
mod proxy_trait;
mod reach;
mod registry;
mod rewrite;
mod rewrite_checks;
mod rewrite_types;
mod skipper;
mod standard;
pub mod traefik;
mod traefik1;
mod traefik_gateway;
mod unknown;
mod users_rewrite;

use self::input::{Draft, Input};
use self::proxy_trait::Proxy;

pub use build::objects;
pub use proxy_trait::PasswordFile;
pub use registry::{kinds, password_files, profiles};

/// Every proxy that has a folder of its own.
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
