//! Chooses the version of Ingress that the operator reads and writes.
//!
//! In a live cluster, the choice goes by what the API server says that it serves, and never by its version number.
//! `served_apis.rs` makes it again after each discovery. For a command with no cluster, `ServedApis::assumed` says
//! what is served.

use super::IngressShape;
use super::v1::V1;
use super::v1beta1::V1beta1;

/// The API versions that can serve Ingress and IngressClass, with the preferred one first.
pub const VERSIONS: &[&str] = &[V1::API_VERSION, V1beta1::API_VERSION];

/// The value of `--ingress-api`, with which the user can insist on one version of Ingress. IngressClasses are
/// only read, so they always use the preferred one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum IngressPin {
    #[default]
    Auto,
    V1,
    V1beta1,
}

/// Chooses the Ingress version: `v1` if discovery found it among those that are `served`, and else `v1beta1`.
///
/// There is none if neither is served, or if the user has pinned the one that is not.
pub fn choose_version(served: &[&str], pin: IngressPin) -> Option<&'static str> {
    let allowed = match pin {
        IngressPin::Auto => VERSIONS,
        IngressPin::V1 => &[V1::API_VERSION],
        IngressPin::V1beta1 => &[V1beta1::API_VERSION],
    };
    allowed
        .iter()
        .copied()
        .find(|version| served.contains(version))
}

/// The shape in which an Ingress of this API version is read and written. The version is one of [`VERSIONS`].
pub fn shape_of(api_version: &str) -> &'static dyn IngressShape {
    if api_version == V1.api_version() {
        &V1
    } else {
        &V1beta1
    }
}
