//! From one of `parentRefs` to its Gateway, and to that Gateway's implementation.

use crate::api::gateway::GatewaySpec;
use crate::api::{Key, Kind, Object};
use crate::cluster::View;
use crate::model::{Parent, Problem, UnknownGateway};
use crate::served::{Lookup, Profile};

/// A parent, and what can be seen of it.
pub struct ResolvedParent<'a> {
    pub parent: &'a Parent,
    /// `None` if the Gateway is missing, or cannot be read.
    pub gateway: Option<Object>,
    /// The Gateway's implementation. An error says why no rewrite can be written for it.
    pub proxy: Result<&'static Profile, Problem>,
}

impl<'a> ResolvedParent<'a> {
    /// Finds a parent's Gateway and its implementation. This never fails: a route may need no rewrite, and so no known
    /// implementation, which is why the problem is kept in `proxy` for whoever needs one.
    pub fn look_up(parent: &'a Parent, view: &View) -> Self {
        let key = &parent.gateway;
        match read_gateway(key, view) {
            Ok(gateway) => Self {
                parent,
                proxy: profile_of_gateway(&gateway, view)
                    .map_err(|cause| unknown_gateway(key, cause)),
                gateway: Some(gateway),
            },
            Err(problem) => Self {
                parent,
                gateway: None,
                proxy: Err(problem),
            },
        }
    }

    /// The Gateway's class and listeners, or `None` if it is missing or cannot be read.
    pub fn gateway_spec(&self) -> Option<&GatewaySpec> {
        self.gateway.as_ref()?.gateway()
    }

    /// The Gateway's implementation, for callers that do not need to say why it is unknown.
    pub fn known_proxy(&self) -> Option<&'static Profile> {
        self.proxy.as_ref().ok().copied()
    }
}

/// Gives a Gateway only if it exists and can be read whole. The problem tells one that is known to be missing from one
/// that the operator cannot see.
fn read_gateway(key: &Key, view: &View) -> Result<Object, Problem> {
    let gateway = match view.get(Kind::Gateway, key) {
        Lookup::Found(gateway) => *gateway,
        Lookup::Missing => {
            return Err(Problem::NoGateway {
                gateway: key.clone(),
            });
        }
        Lookup::Unknown(why) => return Err(unknown_gateway(key, UnknownGateway::Unreadable(why))),
    };
    // The cache keeps only an outline of an object that it could not read, such as one that is too large.
    match gateway.why_unreadable() {
        Some(why) => Err(unknown_gateway(key, UnknownGateway::Unreadable(why))),
        None => Ok(gateway),
    }
}

/// The problem for a Gateway that may well exist, but whose implementation cannot be told.
fn unknown_gateway(key: &Key, cause: UnknownGateway) -> Problem {
    Problem::UnknownGateway {
        gateway: key.clone(),
        cause,
    }
}

/// A Gateway's implementation, such as Envoy Gateway, by the controller that its GatewayClass names. It decides how a
/// rewrite is written. The error for an unknown controller lists the known implementations, for the status.
pub fn profile_of_gateway(
    gateway: &Object,
    view: &View,
) -> Result<&'static Profile, UnknownGateway> {
    let class_name = gateway
        .gateway()
        .map_or("", |spec| &spec.gateway_class_name);
    // A GatewayClass has no namespace.
    let class = match view.get(Kind::GatewayClass, &Key::new("", class_name)) {
        Lookup::Found(class) => class,
        Lookup::Missing => return Err(UnknownGateway::NoClass(class_name.into())),
        Lookup::Unknown(why) => return Err(UnknownGateway::Unreadable(why)),
    };
    let controller = class.class_spec().map_or("", |spec| &spec.controller);
    if let Some(proxy) = view.profiles().running_as(Kind::HttpRoute, controller) {
        return Ok(proxy);
    }
    let known = view.profiles().of_kind(Kind::HttpRoute);
    Err(UnknownGateway::Controller {
        controller: controller.into(),
        known: known.map(|proxy| proxy.title).collect(),
    })
}
