//! A cluster read once, for the commands that look and do not touch.

use futures::StreamExt;
use kube::Client;
use kube::runtime::watcher::Event;

use crate::capabilities::{Capabilities, Kind};
use crate::controller::Namespaces;
use crate::discovery::OLD_CRD;
use crate::ingress;
use crate::transport::{cause, unreadable, words};
use crate::world::{Scope, World};

pub const NONE_FOUND: &str = "there is no FunctionIngress in these namespaces; check --namespace";

/// The world, and why each scope that could not be listed could not.
pub async fn take(
    client: &Client,
    capabilities: &Capabilities,
    namespaces: &Namespaces,
) -> (World, Vec<(Scope, String)>) {
    let mut world = World::default();
    world.set_capabilities(capabilities.clone());
    let mut refusals = Vec::new();
    // Before a takeover, the FunctionIngresses may be served only in their old version.
    let old = capabilities.served.old_crd.then_some((Kind::FunctionIngress, OLD_CRD));
    for (kind, version) in capabilities.in_use().chain(old) {
        for scope in namespaces.scopes(kind) {
            let mut events = ingress::connect(client, kind, version).watch(scope.1.as_deref());
            let failure = loop {
                match events.next().await {
                    Some(Ok(Event::Init)) => {}
                    Some(Ok(Event::InitApply(object))) => world.put(object, 0),
                    Some(Ok(_)) | None => break None,
                    Some(Err(error)) => break Some(cause(error)),
                }
            };
            if let Some(error) = failure {
                let why = format!("{} cannot be read ({})", kind.about().plural, words(&error));
                world.set_unreadable(&scope, Some(unreadable(&error, why.clone())));
                refusals.push((scope, why));
            }
        }
    }
    (world, refusals)
}
