//! Questions about all the proxies at once, and the way from a profile back to its proxy.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::KNOWN;
use super::proxy_trait::{PasswordFile, Proxy};
use super::unknown::{self, Unknown};
use crate::api::Kind;
use crate::cluster::Cluster;
use crate::served::{Profile, Profiles};

/// What every proxy declares, for the stages that cannot import the proxies themselves.
pub fn profiles() -> Profiles {
    static ALL: LazyLock<Vec<&Profile>> =
        LazyLock::new(|| KNOWN.iter().map(|proxy| proxy.profile()).collect());
    Profiles {
        known: &ALL,
        unknown: Unknown.profile(),
        kinds: kinds(),
        guess_guard: unknown::guess_guard,
    }
}

/// Every kind that the operator knows, in order.
pub fn kinds() -> &'static [Kind] {
    static ALL: LazyLock<Vec<Kind>> = LazyLock::new(collect_kinds);
    &ALL
}

fn collect_kinds() -> Vec<Kind> {
    let mut kinds = BTreeSet::from(Kind::COMMON);
    for proxy in KNOWN {
        kinds.extend(proxy.profile().kinds);
    }
    kinds.into_iter().collect()
}

/// The password files in which a mistake would stop some proxy.
pub fn password_files(cluster: &Cluster) -> Vec<PasswordFile> {
    KNOWN
        .iter()
        .flat_map(|proxy| proxy.password_files(cluster))
        .collect()
}

/// The proxy that declares this profile.
pub fn proxy_of(profile: &Profile) -> &'static dyn Proxy {
    for &proxy in KNOWN {
        if proxy.profile().name == profile.name {
            return proxy;
        }
    }
    &Unknown
}
