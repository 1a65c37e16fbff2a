//! The same routes as Gateway API HTTPRoutes, with their ListenerSets.

use super::packing::Packing;
use super::rules::{self, Spelt};
use super::{Output, copies, variants};
use crate::api::gateway::{Listener, ListenerSetSpec, ParentRef, Rule};
use crate::api::{Kind, Object, Spec};
use crate::model::{ListenerSet, Location, Problem, Record, WantedObject, Warning};
use crate::proxy::guards::Destination;
use crate::proxy::{proxy_of, rewrite};
use crate::resolve::{Attachment, OnGateways};
use crate::served::Profile;
use crate::values::{Host, derived_name};

pub fn add(gateways: &OnGateways, out: &mut Output) {
    let (spec, own, attachment) = (out.spec, out.resolved.own, &gateways.attachment);
    for proxy in gateways
        .proxies
        .iter()
        .map(|proxy| proxy.as_deref().unwrap_or(&Profile::GATEWAY))
    {
        let destination = Destination::new(out.resolved, proxy, None);
        if let Err(cause) =
            rewrite::check_for_gateway(spec, proxy).and_then(|()| destination.check(out.report))
        {
            return out.cannot_make(
                Kind::HttpRoute,
                Problem::unsupported("spec.parentRefs", cause),
            );
        }
    }
    let spelt = spell_routes(gateways, attachment, false, out);
    let served: Vec<_> = spelt[0].iter().map(|spelt| spelt.route).collect();
    if served.is_empty() {
        out.report.cannot_attach |= !attachment.flaws.is_empty();
        return;
    }
    if attachment.flaws.is_empty() {
        out.set_url(&served, attachment.https, attachment.port);
    }
    if !can_attach(attachment, out) {
        return;
    }
    attachment
        .warnings
        .iter()
        .for_each(|warning| out.report.warn(warning.clone()));

    let ranks_low = gateways
        .proxies
        .iter()
        .flatten()
        .any(|proxy| proxy.matching.ranks_paths_before_hosts)
        && spec.hosts().any(|host| host.is_wildcard() || host.is_any());
    if ranks_low
        && (!spec.aliases.is_empty()
            || served
                .iter()
                .any(|route| !route.mount.is_root() || route.has_conditions()))
    {
        out.report.warn(Warning::WildcardOutranksHosts);
    }
    let to_https = spelt.each_ref().map(|all| {
        all.iter()
            .map(|it| {
                variants::restrict(
                    Spelt::redirect(it.route, "https", None, attachment.port),
                    it,
                )
            })
            .collect()
    });
    let priority = gateways
        .proxies
        .iter()
        .flatten()
        .find_map(|proxy| proxy.matching.priority);
    let mut packing = Packing {
        spec,
        own,
        ranks_low,
        priority,
        has_policy: true,
        retired: Vec::new(),
    };
    let mut proxies = Vec::from_iter(
        gateways
            .proxies
            .iter()
            .flatten()
            .map(|profile| proxy_of(profile)),
    );
    proxies.sort_by_key(|proxy| proxy.profile().name);
    proxies.dedup_by_key(|proxy| proxy.profile().name);
    let packed = loop {
        let mut packed = match packing.pack("httproute", &attachment.serving, spelt.clone()) {
            Ok(packed) => packed,
            Err(problem) => {
                out.report.url = None;
                return out.cannot_make(Kind::HttpRoute, problem);
            }
        };
        for (route, _) in &mut packed {
            if Object::find(own, Kind::HttpRoute, route.object.key.name())
                .is_some_and(|old| drops_timeouts(old, route))
            {
                out.report.warn(Warning::TimeoutsDropped);
            }
        }
        let retiring = Vec::from_iter(
            proxies
                .iter()
                .flat_map(|proxy| proxy.routes_to_replace(&packed, out.resolved)),
        );
        if retiring.is_empty() {
            break packed;
        }
        packing.retired.extend(retiring);
    };
    for mut route in packed {
        let policies = Vec::from_iter(
            proxies
                .iter()
                .flat_map(|proxy| proxy.attach_policies(&mut route, gateways, out)),
        );
        out.wanted.objects.push(route.0);
        for policy in policies {
            out.wanted.add(policy);
        }
    }

    let packing = Packing {
        has_policy: false,
        ..packing
    };
    let mut redirects = Vec::new();
    if !attachment.redirecting.is_empty() {
        redirects.push(packing.pack("redirect", &attachment.redirecting, to_https));
    }
    if let Some(attachment) = &gateways.redirect_attachment {
        let spelt = spell_routes(gateways, attachment, true, out);
        let parents = [&attachment.serving[..], &attachment.redirecting].concat();
        if can_attach(attachment, out) {
            redirects.push(packing.pack("redirectFrom", &parents, spelt));
        }
    }
    for packed in redirects {
        match packed {
            Ok(packed) => out
                .wanted
                .objects
                .extend(packed.into_iter().map(|(route, _)| route)),
            Err(problem) => out.cannot_make(Kind::HttpRoute, problem),
        }
    }
}

/// Reports what is wrong, and adds the ListenerSets unless nothing is to be written.
fn can_attach(attachment: &Attachment, out: &mut Output) -> bool {
    out.report
        .problems
        .extend(attachment.delays.iter().chain(&attachment.flaws).cloned());
    out.report.cannot_attach |= !attachment.flaws.is_empty();
    out.wanted.is_unattached |= !attachment.delays.is_empty() || !attachment.flaws.is_empty();
    // What is known not to attach must not replace what may be serving.
    let would_harm = !attachment.flaws.is_empty()
        && out.resolved.own.iter().any(|it| it.kind == Kind::HttpRoute);
    if would_harm || attachment.serving.is_empty() {
        out.wanted.incomplete.set(Kind::HttpRoute);
        return false;
    }
    attachment
        .listener_sets
        .iter()
        .for_each(|set| add_listener_set(set, out));
    true
}

/// Gateway API 1.0 and 1.1 drop timeouts without a word, and nothing but a write tells them from later releases. So the
/// record notes each try. If the server took nothing from the last, this leaves them out of `wanted`.
fn drops_timeouts(old: &Object, wanted: &mut WantedObject) -> bool {
    let (Some(stored), Spec::HttpRoute(spec)) = (old.http_route(), &mut wanted.object.spec) else {
        return false;
    };
    let timeout = |rules: &[Rule]| rules.iter().find_map(|rule| rule.timeouts.clone()?.request);
    let Some(asked) = timeout(&spec.rules) else {
        return false;
    };
    let last_try = Record::of(old).and_then(|record| record.timeouts_added);
    let this_try = timeout(&stored.rules)
        .is_none()
        .then_some((asked, old.meta.generation));
    let are_dropped = this_try.is_some() && this_try == last_try;
    wanted.record.timeouts_added = this_try.or(last_try);
    spec.rules
        .iter_mut()
        .filter(|_| are_dropped)
        .for_each(|rule| rule.timeouts = None);
    are_dropped
}

/// The routes that are to be served, and those that have lost a conflict. `redirects` says which kind of route is meant.
fn spell_routes<'a>(
    gateways: &OnGateways<'a>,
    attachment: &Attachment,
    redirects: bool,
    out: &mut Output,
) -> [Vec<Spelt<'a>>; 2] {
    let spec = out.spec;
    let parents = || attachment.serving.iter().chain(&attachment.redirecting);
    let locate =
        |parent, host: &Host, mount| Location::on_parent(parent, spec.key.namespace(), host, mount);
    let (mut routes, mut withheld) = (Vec::new(), Vec::new());
    let mut all = Vec::from_iter(
        gateways
            .routes
            .iter()
            .filter(|placed| placed.route.redirects == redirects),
    );
    // A mount's matches can depend on those of shorter ones.
    if spec.routes.iter().any(|route| route.has_conditions()) {
        all.sort_by_key(|placed| placed.route.mount.rank());
    }
    for placed in all {
        let route = placed.route;
        for lost in &placed.lost {
            out.wanted.incomplete.set(Kind::HttpRoute);
            let is_that_gateway = |parent: &&ParentRef| match parent.target(spec.key.namespace()) {
                (Kind::Gateway, key) => key.to_string() == lost.entry_point,
                _ => true,
            };
            let locations = parents()
                .filter(is_that_gateway)
                .map(|on| locate(on, &lost.host, &route.mount));
            out.wanted
                .lost_to_methods
                .extend(locations.clone().filter(|_| placed.is_lost_to_methods));
            out.wanted.lost.extend(locations);
        }
        let Attachment {
            https,
            port: url_port,
            ..
        } = gateways.attachment;
        let spelt = if redirects {
            Ok(Spelt::redirect(
                route,
                if https { "https" } else { "http" },
                Some(spec.host.as_str()),
                url_port,
            ))
        } else {
            copies::check(spec, 0, out.wanted.objects.len())
                .and_then(|()| rules::spell_one(route, gateways, out))
                .and_then(|spelt| variants::add(spelt, &routes, gateways, out))
                .and_then(rules::check_length)
        };
        match spelt {
            Ok(spelt) => if placed.lost.is_empty() {
                &mut routes
            } else {
                &mut withheld
            }
            .push(spelt),
            Err(problem) => {
                for host in spec.hosts() {
                    out.wanted
                        .unsupported
                        .extend(parents().map(|on| locate(on, host, &route.mount)));
                }
                out.cannot_make(Kind::HttpRoute, problem);
            }
        }
    }
    [routes, withheld]
}

fn add_listener_set(
    ListenerSet {
        key,
        gateway,
        secret,
        hosts,
        port,
    }: &ListenerSet,
    out: &mut Output,
) {
    let listeners = hosts
        .iter()
        .map(|host| Listener::https(derived_name(host, &[]), host, *port, secret.name()))
        .collect();
    let parent_ref = ParentRef::new(Kind::Gateway, gateway, None);
    let spec = Spec::ListenerSet(ListenerSetSpec {
        parent_ref,
        listeners,
        ..ListenerSetSpec::default()
    });
    out.wanted
        .add(out.spec.object(Kind::ListenerSet, key.name(), spec));
}
