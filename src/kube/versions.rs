//! The API versions that can serve each kind, in order of preference. `served_apis.rs` picks among them.

use kube::core::ApiResource;

use super::ingress;
use crate::api::{Kind, crds, function_ingress};
use crate::proxy;

pub const GATEWAY_V1: &str = "gateway.networking.k8s.io/v1";
const GATEWAY_V1BETA1: &str = "gateway.networking.k8s.io/v1beta1";

/// The API versions that can serve a kind, with the preferred one first.
pub fn versions(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::FunctionIngress => &[function_ingress::API_VERSION],
        Kind::FunctionIngressSet | Kind::DomainGrant => &[crds::API_VERSION],
        Kind::Service => &["v1"],
        Kind::IngressClass | Kind::Ingress => ingress::VERSIONS,
        Kind::GatewayClass | Kind::Gateway | Kind::HttpRoute => &[GATEWAY_V1, GATEWAY_V1BETA1],
        // v1 came only with Gateway API 1.5, and is the same.
        Kind::ReferenceGrant => &[GATEWAY_V1BETA1, GATEWAY_V1],
        Kind::ListenerSet => &[GATEWAY_V1],
        Kind::Certificate => &["cert-manager.io/v1"],
        Kind::OfProxy(kind) => kind.versions,
    }
}

/// Every kind that the operator knows, with each API version that can serve it.
pub fn all_kinds_and_versions() -> Vec<(Kind, &'static str)> {
    let mut all = Vec::new();
    for &kind in proxy::kinds() {
        for &version in versions(kind) {
            all.push((kind, version));
        }
    }
    all
}

/// Describes a kind to kube's client, which builds URLs from that.
pub fn resource(kind: Kind, api_version: &str) -> ApiResource {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    ApiResource {
        group: group.into(),
        version: version.into(),
        api_version: api_version.into(),
        kind: kind.name().into(),
        plural: kind.about().plural.into(),
    }
}

/// Reads a Kubernetes version as servers print it and as people type it: `v1.21.14-eks-18ef993`, `1.22`.
pub fn parse_version(text: &str) -> Result<semver::Version, String> {
    let bare = text
        .trim()
        .trim_start_matches(['v', 'V'])
        .trim_end_matches('+');
    let parsed =
        semver::Version::parse(bare).or_else(|_| semver::Version::parse(&format!("{bare}.0")));
    match parsed {
        Ok(version) if version.major == 1 && version.minor >= 16 => Ok(version),
        _ => Err(format!(
            "{text:?} is not a Kubernetes version from 1.16 on, such as 1.22"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vendors_versions_are_read() {
        for (text, minor) in [
            ("v1.21.14-eks-18ef993", 21),
            ("v1.22.17+k3s1", 22),
            (" 1.18 ", 18),
            ("1.30+", 30),
        ] {
            assert_eq!(parse_version(text).unwrap().minor, minor, "{text}");
        }
        for text in ["", "22", "1.2", "latest"] {
            assert!(parse_version(text).is_err(), "{text}");
        }
    }
}
