//! Which listeners the routes attach to. A Gateway is never edited.
//!
//! A *parent* is one item of the spec's `parentRefs`. It *names* the listener in its `sectionName`, or all of them if
//! it has none. A *flaw* is a sign that the Gateway would not serve the routes, and keeps them from replacing any that
//! may be serving. A listener is *usable* if it allows the routes and covers one of their hosts.

use std::collections::{BTreeMap, BTreeSet};

use super::parent::ResolvedParent;
use super::parent_listeners::ParentListeners;
use super::resolved::Attachment;
use super::{https, listener_sets};
use crate::api::gateway::{Listener, ParentReference};
use crate::api::json::to_json;
use crate::api::{Key, Kind};
use crate::cluster::View;
use crate::model::{Parent, Problem, Reason, ValidSpec, Warning};
use crate::values::Host;

/// Chooses the listeners for HTTPRoutes that have these hosts, and finds what would keep them from being served. The
/// result may differ from the `parentRefs` that the user typed: with TLS it adds HTTPS listeners or ListenerSets, and
/// with `tls.redirect` the HTTP listeners only redirect.
pub fn attach(
    spec: &ValidSpec,
    hosts: &[&Host],
    parents: &[ResolvedParent],
    view: &View,
) -> Attachment {
    let mut builder = AttachmentBuilder {
        spec,
        hosts,
        view,
        refusals: BTreeMap::new(),
        attachment: Attachment::default(),
    };
    for parent in parents {
        // A Gateway that does not exist is a flaw. One whose proxy is unknown is not, since routes that need no rewrite
        // can still attach to it.
        if let Err(problem) = &parent.proxy
            && problem.reason() == Reason::NotAccepted
        {
            builder.attachment.flaws.push(problem.clone());
        }
    }
    // Each parent overwrites the scheme and the port, and those of the first are the ones to keep.
    for parent in parents.iter().rev() {
        builder.add_parent(parent);
    }
    builder.finish(parents.len())
}

/// Builds an [`Attachment`], one parent at a time.
struct AttachmentBuilder<'a> {
    spec: &'a ValidSpec,
    hosts: &'a [&'a Host],
    view: &'a View<'a>,
    /// For each host, a problem from each parent that does not serve it.
    refusals: BTreeMap<&'a Host, Vec<Problem>>,
    attachment: Attachment,
}

impl AttachmentBuilder<'_> {
    /// Attaches the routes to one parent's listeners, or to ListenerSets on its Gateway. With `sectionName: http` and
    /// TLS, for example, they serve on `http` and on the usable HTTPS listeners. With a redirect too, they serve only
    /// on the latter, and `http` redirects.
    fn add_parent(&mut self, parent: &ResolvedParent) {
        let redirects = self.decide_redirect(parent);
        let Some(listeners) = ParentListeners::new(parent, self.spec, self.hosts) else {
            self.add_unseen_parent(parent.parent, redirects);
            return;
        };
        let mut sets = None;
        if self.spec.tls.is_some() {
            sets = https::provide(&listeners, self.view, &mut self.attachment);
        }
        // The named listener is needed only if nothing else serves the routes.
        let has_other_way = sets.is_some() || !listeners.https.is_empty();
        let any_selected_admits_routes = listeners.any_selected_admits_routes();

        self.check_named_exists(&listeners);
        if !any_selected_admits_routes && !has_other_way {
            self.report_refusal_by_named(&listeners);
        }
        self.note_refusals(&listeners, sets.as_ref());

        if redirects {
            self.serve_on_https(&listeners);
            self.redirect_on_http(&listeners);
        } else {
            // A parent that would refuse the routes is left out, unless they would then have none on this Gateway.
            if any_selected_admits_routes || !has_other_way {
                self.attachment.serving.push(as_typed(parent.parent));
            }
            // If the parent names an HTTPS listener, the reference as it was typed has attached the routes to that.
            if !listeners.names_https {
                self.serve_on_https(&listeners);
            }
        }
        for set in sets.unwrap_or_default() {
            self.attachment
                .serving
                .push(ParentReference::new(Kind::ListenerSet, &set, None));
        }
        self.set_scheme_and_port(&listeners, parent);
    }

    /// Whether HTTP is to redirect to HTTPS on this parent. Warns if the spec asks for that and the proxy cannot do it,
    /// as Kong cannot. An unknown proxy is taken to be able to, since the redirect is a standard filter of Gateway API.
    fn decide_redirect(&mut self, parent: &ResolvedParent) -> bool {
        if self.spec.redirect() != Some(true) {
            return false;
        }
        let can_redirect = parent
            .known_proxy()
            .is_none_or(|proxy| proxy.features.redirect);
        if !can_redirect {
            let gateway = parent.parent.gateway.clone();
            self.attachment
                .warnings
                .push(Warning::GatewayCannotRedirect { gateway });
        }
        can_redirect
    }

    /// Attaches the routes as typed to a Gateway that is missing or cannot be read. A redirect needs the HTTP listeners
    /// to be told from the HTTPS ones, so here it gives only a warning.
    fn add_unseen_parent(&mut self, parent: &Parent, should_redirect: bool) {
        self.attachment.https = self.spec.tls.is_some();
        if should_redirect {
            let gateway = parent.gateway.clone();
            self.attachment
                .warnings
                .push(Warning::ListenersUnknown { gateway });
        }
        self.attachment.serving.push(as_typed(parent));
    }

    /// Reports a `sectionName` that is none of the Gateway's listeners, with the names that the user could have meant.
    fn check_named_exists(&mut self, listeners: &ParentListeners) {
        if let Some(section) = &listeners.parent.section
            && listeners.named.is_empty()
        {
            let all = listeners.gateway.listeners.iter();
            let names: Vec<_> = all.map(|listener| listener.name.as_str()).collect();
            self.attachment.flaws.push(Problem::NoSuchListener {
                gateway: listeners.parent.gateway.clone(),
                section: section.to_string(),
                names: names.join(", "),
            });
        }
    }

    /// Reports why the named listeners do not take the routes. The caller has found that they take no host at all, so
    /// the first will do as the example. A name that matches no listener is left to [`Self::check_named_exists`].
    fn report_refusal_by_named(&mut self, listeners: &ParentListeners) {
        if !listeners.named.is_empty()
            && let Some(host) = self.hosts.first()
            && let Some(problem) = listeners.admission.why_not_served(host, &listeners.named)
        {
            self.attachment.flaws.push(problem);
        }
    }

    /// Notes each host that this parent does not serve. That is no flaw yet, since another parent may serve it. `sets`
    /// is `Some` if the routes attach to ListenerSets on this parent.
    fn note_refusals(&mut self, listeners: &ParentListeners, sets: Option<&BTreeSet<Key>>) {
        for &host in self.hosts {
            let candidates: Vec<&Listener> = if sets.is_some() {
                // A ListenerSet serves every host but those that a listener of the Gateway's own keeps.
                listener_sets::listeners_keeping(host.as_str(), listeners.admission, self.view)
                    .collect()
            } else if self.spec.tls.is_some() {
                listeners.https.clone()
            } else {
                listeners.named.clone()
            };
            // With no candidate, either a ListenerSet serves the host, or the lack of a listener is reported already.
            if !candidates.is_empty()
                && let Some(problem) = listeners.admission.why_not_served(host, &candidates)
            {
                self.refusals.entry(host).or_default().push(problem);
            }
        }
    }

    /// Attaches the routes to each usable HTTPS listener by its name. A reference to the whole Gateway would attach
    /// them to its HTTP listeners too, which may have to redirect instead.
    fn serve_on_https(&mut self, listeners: &ParentListeners) {
        for listener in &listeners.https {
            self.attachment
                .serving
                .push(listeners.reference_to(listener));
        }
    }

    /// Notes the HTTP listeners on which a separate HTTPRoute is to redirect to HTTPS. Warns if the Gateway has no
    /// usable one, since the redirect that the user asked for then never happens.
    fn redirect_on_http(&mut self, listeners: &ParentListeners) {
        for listener in listeners.redirecting() {
            self.attachment
                .redirecting
                .push(listeners.reference_to(listener));
        }
        if listeners.http.is_empty() {
            let gateway = listeners.parent.gateway.clone();
            self.attachment
                .warnings
                .push(Warning::NoHttpListener { gateway });
        }
    }

    /// Notes how clients reach the routes on this parent, for `status.url`. They name no port where the listener has
    /// its scheme's usual one, or one that the proxy's chart publishes as that, as Traefik's does with 8000 and 8443.
    fn set_scheme_and_port(&mut self, listeners: &ParentListeners, parent: &ResolvedParent) {
        let http = listeners.named_http();
        // A spec with no `tls` is still reached over HTTPS if the parent names only HTTPS listeners.
        let is_https = self.spec.tls.is_some() || (http.is_none() && listeners.names_https);
        let listener = if is_https {
            listeners.https.first().copied()
        } else {
            http
        };
        let usual_port = if is_https { 443 } else { 80 };
        let inner_ports = match parent.known_proxy() {
            Some(proxy) => proxy.inner_ports,
            None => &[],
        };
        self.attachment.https = is_https;
        self.attachment.port = match listener {
            Some(&Listener { port, .. }) if port != usual_port && !inner_ports.contains(&port) => {
                Some(port)
            }
            _ => None,
        };
    }

    /// Gives the attachment, with a flaw for the first host that every parent refuses. That is left out if there is a
    /// flaw already, which is likely to be its cause.
    fn finish(self, parent_count: usize) -> Attachment {
        let mut attachment = self.attachment;
        if attachment.flaws.is_empty()
            && let Some(problems) = self
                .refusals
                .values()
                .find(|problems| problems.len() == parent_count)
            && let Some(problem) = problems.first()
        {
            attachment.flaws.push(problem.clone());
        }
        sort_and_dedup(&mut attachment.serving);
        sort_and_dedup(&mut attachment.redirecting);
        attachment
    }
}

/// The `parentRef` that says just what the user's parent does.
fn as_typed(parent: &Parent) -> ParentReference {
    ParentReference::new(Kind::Gateway, &parent.gateway, parent.section.as_deref())
}

/// Puts the references in a fixed order, each once. Two parents on one Gateway can add the same listener, and a change
/// of order alone would make the HTTPRoute be written again. Their JSON serves only as something to sort by.
fn sort_and_dedup(parent_refs: &mut Vec<ParentReference>) {
    parent_refs.sort_by_cached_key(|parent_ref| to_json(parent_ref).to_string());
    parent_refs.dedup();
}
