//! Whether HTTPRoutes can be attached to their listeners, and the ListenerSets that they need for that.

use super::output::Output;
use crate::api::gateway::{Listener, ListenerSetSpec, ParentReference};
use crate::api::{Kind, Object, Spec};
use crate::model::{ListenerSet, ValidSpec};
use crate::resolve::Attachment;
use crate::values::derived_name;

/// Reports what is wrong with an attachment, and says whether its HTTPRoutes are to be written. If they are, this adds
/// their ListenerSets.
pub fn prepare(attachment: &Attachment, out: &mut Output) -> bool {
    let has_flaws = !attachment.flaws.is_empty();
    out.report.problems.extend_from_slice(&attachment.delays);
    out.report.problems.extend_from_slice(&attachment.flaws);
    out.report.cannot_attach |= has_flaws;
    out.wanted.is_unattached |= has_flaws || !attachment.delays.is_empty();
    // What is known not to attach must not replace what may be serving.
    let would_harm = has_flaws
        && out
            .resolved
            .own
            .iter()
            .any(|object| object.kind == Kind::HttpRoute);
    if would_harm || attachment.serving.is_empty() {
        out.wanted.incomplete.set(Kind::HttpRoute);
        return false;
    }
    for set in &attachment.listener_sets {
        out.wanted.add(listener_set_object(set, out.spec));
    }
    true
}

/// The scheme with which clients reach the routes.
pub fn scheme(attachment: &Attachment) -> &'static str {
    if attachment.https { "https" } else { "http" }
}

fn listener_set_object(set: &ListenerSet, spec: &ValidSpec) -> Object {
    let mut listeners = Vec::new();
    for host in &set.hosts {
        listeners.push(Listener::https(
            derived_name(host, &[]),
            host,
            set.port,
            set.secret.name(),
        ));
    }
    let set_spec = ListenerSetSpec {
        parent_ref: ParentReference::new(Kind::Gateway, &set.gateway, None),
        listeners,
        ..ListenerSetSpec::default()
    };
    spec.object(
        Kind::ListenerSet,
        set.key.name(),
        Spec::ListenerSet(set_spec),
    )
}
