//! The groups of kinds that the commands treat alike.

use crate::api::{Kind, KindRole};
use crate::proxy;

pub const ROUTES: [Kind; 2] = [Kind::Ingress, Kind::HttpRoute];

/// The proxies' kinds of filter. Where two kinds have the same name, this has only the first.
pub fn filters() -> impl Iterator<Item = Kind> {
    proxy::profiles()
        .kinds_with(KindRole::Filter)
        .filter(|kind| !kind.is_second_of_its_name())
}

/// The kinds that say how FunctionIngresses are to be rendered.
pub fn context() -> Vec<Kind> {
    let mut kinds = vec![Kind::IngressClass, Kind::GatewayClass, Kind::Gateway];
    kinds.extend(filters());
    kinds.push(Kind::Service);
    kinds
}

/// The kinds that can take a request, or decide what becomes of it, from any namespace.
pub fn routing() -> Vec<Kind> {
    let mut kinds = vec![
        Kind::Ingress,
        Kind::HttpRoute,
        Kind::ListenerSet,
        Kind::Service,
    ];
    kinds.extend(proxy::profiles().kinds_with(KindRole::Filter));
    kinds.extend(proxy::profiles().kinds_with(KindRole::RoutePolicy));
    kinds
}
