//! One route as rules of an HTTPRoute, in a form that is right on each of its parents.

use serde_json::Value;

use super::{Output, team, unsupported};
use crate::api::Kind;
use crate::api::gateway::{BackendRef, Filter, MAX_PATH, Rule, Timeouts};
use crate::model::{Conditions, Mount, Obstacle, Problem, Reason, Route, Warning};
use crate::proxy::input::SharedHosts;
use crate::proxy::rewrite::{Earlier, Rewrite};
use crate::proxy::{Draft, Input, policy, proxy_of};
use crate::resolve::{Context, Neighbours, OnGateways};
use crate::served::Profile;

#[derive(Clone)]
pub struct Spelt<'a> {
    pub route: &'a Route,
    pub rules: Vec<Rule>,
    /// The policies for the HTTPRoute that gets the rules.
    pub attached: Vec<(Kind, Value)>,
    /// Its matches on methods and headers would beat a longer path.
    pub outranks: bool,
    /// What it matches on too, so that shorter mounts do not beat it.
    pub above: Vec<Conditions>,
}

impl<'a> Spelt<'a> {
    /// One rule that redirects the route's requests, to `host` or else to their own.
    pub fn redirect(route: &'a Route, scheme: &str, host: Option<&str>, port: Option<i32>) -> Self {
        let rule = Rule {
            filters: vec![Filter::redirect(scheme, host, port)],
            ..route.mount.rule()
        };
        Self {
            route,
            rules: vec![rule],
            attached: Vec::new(),
            outranks: false,
            above: Vec::new(),
        }
    }
}

/// With no regard to methods or variants. The first rule serves, and any others turn requests away.
pub fn spell_one<'a>(
    route: &'a Route,
    gateways: &OnGateways,
    out: &mut Output,
) -> Result<Spelt<'a>, Problem> {
    if matches!(route.mount, Mount::Regex(_)) || !route.mount.path().is_ascii() {
        return Err(unsupported(route, Obstacle::OddPathOnGateway));
    }
    if gateways
        .proxies
        .iter()
        .flatten()
        .any(|proxy| proxy.matching.priority.is_some())
    {
        check_rank(route, out)?;
    }
    team::check_rule(route, out.resolved)?;
    let (mut rule, service) = (route.mount.rule(), out.spec.service_of(route));
    let port = gateways
        .ports
        .get(&route.backend)
        .cloned()
        .unwrap_or_else(|| Err(unsupported(route, Obstacle::PortUnknown)));
    let namespace =
        (service.namespace() != out.spec.key.namespace()).then(|| service.namespace().into());
    rule.backend_refs.push(BackendRef {
        namespace,
        ..BackendRef::service(service.name(), port?)
    });
    if let Some(seconds) = out.spec.timeout_seconds {
        if gateways.has_timeouts
            && gateways
                .proxies
                .iter()
                .flatten()
                .all(|proxy| proxy.features.timeout)
        {
            rule.timeouts = Some(Timeouts {
                request: Some(format!("{seconds}s")),
                ..Timeouts::default()
            });
        } else {
            out.report.warn(Warning::NoTimeoutOnGateway);
        }
    }
    if route.target.is_none() && route.policy.is_empty() {
        return Ok(Spelt {
            route,
            rules: vec![rule],
            attached: Vec::new(),
            outranks: false,
            above: Vec::new(),
        });
    }

    // No one form of a rewrite or a policy is safe on every implementation.
    let mut drafts = gateways
        .proxies
        .iter()
        .map(|proxy| draft_on(proxy, route, &rule, out))
        .collect::<Result<Vec<_>, _>>()?;
    drafts.dedup_by(|a, b| (&a.rules, &a.attached) == (&b.rules, &b.attached));
    let Some(Draft {
        rules,
        attached,
        objects,
        ..
    }) = drafts.pop().filter(|_| drafts.is_empty())
    else {
        return Err(unsupported(
            route,
            Obstacle::ParentsDiffer {
                has_policy: !route.policy.is_empty(),
            },
        ));
    };
    for (kind, _) in &attached {
        if let Some(why) = out
            .resolved
            .view
            .cannot_read(*kind, out.spec.key.namespace())
        {
            return Err(unsupported(
                route,
                Obstacle::PolicyKindUnavailable {
                    kind: kind.name(),
                    why,
                },
            ));
        }
    }
    objects
        .into_iter()
        .for_each(|object| out.wanted.add(object));
    Ok(Spelt {
        route,
        rules,
        attached,
        outranks: false,
        above: Vec::new(),
    })
}

/// A rule that turns requests away has the route's path in a longer regex.
pub fn check_length(spelt: Spelt) -> Result<Spelt, Problem> {
    let matches = spelt.rules.iter().flat_map(|rule| &rule.matches);
    match matches
        .map(|it| it.path.value.len())
        .max()
        .filter(|bytes| *bytes > MAX_PATH)
    {
        Some(bytes) => Err(unsupported(
            spelt.route,
            Obstacle::PathTooLong {
                bytes,
                limit: MAX_PATH,
            },
        )),
        None => Ok(spelt),
    }
}

fn draft_on(
    proxy: &Result<&Profile, Problem>,
    route: &Route,
    rule: &Rule,
    out: &mut Output,
) -> Result<Draft, Problem> {
    let proxy = match (proxy, route.policy.fields().next()) {
        (Err(problem), Some(field))
            if problem.reason() == Reason::Unsupported && route.target.is_none() =>
        {
            return Err(unsupported(
                route,
                Obstacle::PolicyOnUnknownGateway { field },
            ));
        }
        (proxy, _) => proxy_of(proxy.clone()?),
    };
    let (spec, resolved, earlier) = (out.spec, out.resolved, Earlier::default());
    let (hosts, neighbours, context) = (
        &spec.hosts_of(route),
        Neighbours::default(),
        &Context::default(),
    );
    let rewrite = route.target.as_deref().map_or(Rewrite::None, Rewrite::Ours);
    let (policy_objects, ingress_name) = (&[], "");
    let input = Input {
        spec,
        route,
        rewrite,
        hosts,
        resolved,
        policy_objects,
        earlier,
        neighbours,
        context,
        shared_hosts: &SharedHosts::default(),
        ingress_name,
    };
    let objects = policy::prepare(proxy, &input).map_err(|cause| unsupported(route, cause))?;
    let input = Input {
        policy_objects: &objects,
        ..input
    };
    let mut draft = Draft {
        rules: vec![rule.clone()],
        objects: objects.clone(),
        ..Draft::default()
    };
    let rewritten = if route.target.is_some() {
        proxy.spell(&input, &mut draft)
    } else {
        Ok(())
    };
    rewritten
        .and_then(|()| policy::spell(proxy, &input, &mut draft))
        .map_err(|cause| unsupported(route, cause))?;
    input.check_encoded_twice(&mut draft);
    draft
        .warnings
        .drain(..)
        .for_each(|warning| out.report.warn(warning));
    Ok(draft)
}

/// Where rewritten paths are tried first, a Prefix that bypasses the gateway loses to any shorter one that does not.
fn check_rank(route: &Route, out: &mut Output) -> Result<(), Problem> {
    if route.target.is_some() || route.mount.is_root() || !matches!(route.mount, Mount::Prefix(_)) {
        return Ok(());
    }
    if out
        .spec
        .routes
        .iter()
        .any(|other| other.target.is_some() && other.mount.covers(&route.mount))
    {
        return Err(unsupported(route, Obstacle::BypassBelowRewrite));
    }
    out.report.warn(Warning::BypassMayBeBelowRewrite {
        field: route.field(),
    });
    Ok(())
}
