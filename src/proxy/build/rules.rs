//! One route as rules of an HTTPRoute, in a form that is right on each of its parents.

use serde_json::Value;

use super::output::{Output, unsupported};
use super::team;
use crate::api::Kind;
use crate::api::gateway::{BackendRef, HttpRouteFilter, HttpRouteRule, MAX_PATH, Timeouts};
use crate::model::{Conditions, Mount, Obstacle, Problem, Reason, Route, ValidSpec, Warning};
use crate::proxy::input::{Draft, Input, SharedHosts};
use crate::proxy::policy;
use crate::proxy::proxy_trait::Proxy;
use crate::proxy::registry::proxy_of;
use crate::proxy::rewrite::{EarlierSteps, Rewrite};
use crate::resolve::{ClassContext, Neighbours, OnGateways};
use crate::served::Profile;

/// A route, and the rules that spell it.
#[derive(Clone)]
pub struct Spelt<'a> {
    pub route: &'a Route,
    pub rules: Vec<HttpRouteRule>,
    /// The policies for the HTTPRoute that gets the rules.
    pub attached: Vec<(Kind, Value)>,
    /// The route's matches on methods and headers would beat a longer path.
    pub outranks: bool,
    /// The conditions that the route matches on too, so that shorter mounts do not beat it.
    pub above: Vec<Conditions>,
}

impl<'a> Spelt<'a> {
    fn new(route: &'a Route, rules: Vec<HttpRouteRule>) -> Self {
        Self {
            route,
            rules,
            attached: Vec::new(),
            outranks: false,
            above: Vec::new(),
        }
    }

    /// One rule that redirects the route's requests, to `host` or else to their own.
    pub fn redirect(route: &'a Route, scheme: &str, host: Option<&str>, port: Option<i32>) -> Self {
        let rule = HttpRouteRule {
            filters: vec![HttpRouteFilter::redirect(scheme, host, port)],
            ..route.mount.rule()
        };
        Self::new(route, vec![rule])
    }
}

/// Spells a route with no regard to methods or variants. The first rule serves, and any others turn requests away.
pub fn spell_plain<'a>(
    route: &'a Route,
    gateways: &OnGateways,
    out: &mut Output,
) -> Result<Spelt<'a>, Problem> {
    if matches!(route.mount, Mount::Regex(_)) || !route.mount.path().is_ascii() {
        return Err(unsupported(route, Obstacle::OddPathOnGateway));
    }
    if gateways
        .known_proxies()
        .any(|proxy| proxy.matching.priority.is_some())
    {
        check_rank(route, out)?;
    }
    team::check_rule(route, out.resolved)?;
    let mut rule = route.mount.rule();
    rule.backend_refs
        .push(backend_ref(route, gateways, out.spec)?);
    set_timeout(&mut rule, gateways, out);
    if route.target.is_none() && route.policy.is_empty() {
        return Ok(Spelt::new(route, vec![rule]));
    }

    let draft = common_draft(route, &rule, gateways, out)?;
    for (kind, _) in &draft.attached {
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
    for object in draft.objects {
        out.wanted.add(object);
    }
    Ok(Spelt {
        attached: draft.attached,
        ..Spelt::new(route, draft.rules)
    })
}

fn backend_ref(
    route: &Route,
    gateways: &OnGateways,
    spec: &ValidSpec,
) -> Result<BackendRef, Problem> {
    let Some(port) = gateways.ports.get(&route.backend) else {
        return Err(unsupported(route, Obstacle::PortUnknown));
    };
    let service = spec.service_of(route);
    let mut backend = BackendRef::service(service.name(), port.clone()?);
    if service.namespace() != spec.key.namespace() {
        backend.namespace = Some(service.namespace().into());
    }
    Ok(backend)
}

/// Gives a rule the spec's timeout, or warns that the cluster or one of the Gateways has no such setting.
fn set_timeout(rule: &mut HttpRouteRule, gateways: &OnGateways, out: &mut Output) {
    let Some(seconds) = out.spec.timeout_seconds else {
        return;
    };
    if gateways.has_timeouts && gateways.known_proxies().all(|proxy| proxy.features.timeout) {
        rule.timeouts = Some(Timeouts {
            request: Some(format!("{seconds}s")),
            ..Timeouts::default()
        });
    } else {
        out.report.warn(Warning::NoTimeoutOnGateway);
    }
}

/// Has each parent's proxy add its rewrite and policy to a rule, and refuses the route unless all do the same. No one
/// form of a rewrite or a policy is safe on every implementation.
fn common_draft(
    route: &Route,
    rule: &HttpRouteRule,
    gateways: &OnGateways,
    out: &mut Output,
) -> Result<Draft, Problem> {
    let mut drafts = Vec::new();
    for parents_proxy in &gateways.proxies {
        let proxy = require_proxy(parents_proxy, route)?;
        drafts.push(
            draft_on(proxy, route, rule, out).map_err(|obstacle| unsupported(route, obstacle))?,
        );
    }
    let mut drafts = drafts.into_iter();
    if let Some(first) = drafts.next()
        && drafts.all(|other| other.rules == first.rules && other.attached == first.attached)
    {
        return Ok(first);
    }
    let has_policy = !route.policy.is_empty();
    Err(unsupported(route, Obstacle::ParentsDiffer { has_policy }))
}

/// A parent's proxy, or why the route cannot do without knowing it. A route that bypasses the gateway needs it only for
/// its policy, so that is what the problem names.
fn require_proxy(
    proxy: &Result<&Profile, Problem>,
    route: &Route,
) -> Result<&'static dyn Proxy, Problem> {
    let problem = match proxy {
        Ok(profile) => return Ok(proxy_of(profile)),
        Err(problem) => problem,
    };
    if problem.reason() == Reason::Unsupported
        && route.target.is_none()
        && let Some(field) = route.policy.fields().next()
    {
        return Err(unsupported(
            route,
            Obstacle::PolicyOnUnknownGateway { field },
        ));
    }
    Err(problem.clone())
}

/// Has one proxy add its rewrite and policy to a rule, and reports its warnings.
fn draft_on(
    proxy: &dyn Proxy,
    route: &Route,
    rule: &HttpRouteRule,
    out: &mut Output,
) -> Result<Draft, Obstacle> {
    let input = Input {
        spec: out.spec,
        route,
        rewrite: Rewrite::usual_for(route),
        hosts: &out.spec.hosts_of(route),
        resolved: out.resolved,
        policy_objects: &[],
        earlier: EarlierSteps::default(),
        neighbours: Neighbours::default(),
        context: &ClassContext::default(),
        shared_hosts: &SharedHosts::default(),
        ingress_name: "",
    };
    let policy_objects = policy::prepare(proxy, &input)?;
    let input = Input {
        policy_objects: &policy_objects,
        ..input
    };
    let mut draft = Draft {
        rules: vec![rule.clone()],
        objects: policy_objects.clone(),
        ..Draft::default()
    };
    if route.target.is_some() {
        proxy.spell(&input, &mut draft)?;
    }
    policy::spell(proxy, &input, &mut draft)?;
    input.check_encoded_twice(&mut draft);
    for warning in draft.warnings.drain(..) {
        out.report.warn(warning);
    }
    Ok(draft)
}

/// Refuses a path that is too long for the API. A rule that turns requests away has the route's path in a longer regex.
pub fn check_length(spelt: &Spelt) -> Result<(), Problem> {
    let matches = spelt.rules.iter().flat_map(|rule| &rule.matches);
    let longest = matches.map(|matcher| matcher.path.value.len()).max();
    match longest {
        Some(bytes) if bytes > MAX_PATH => Err(unsupported(
            spelt.route,
            Obstacle::PathTooLong {
                bytes,
                limit: MAX_PATH,
            },
        )),
        _ => Ok(()),
    }
}

/// Where rewritten paths are tried first, a Prefix that bypasses the gateway loses to any shorter one that does not.
/// This refuses such a route below one of the spec's own, and warns that someone else's could be there.
fn check_rank(route: &Route, out: &mut Output) -> Result<(), Problem> {
    if route.target.is_some() || route.mount.is_root() || !matches!(route.mount, Mount::Prefix(_)) {
        return Ok(());
    }
    let mut others = out.spec.routes.iter();
    if others.any(|other| other.target.is_some() && other.mount.covers(&route.mount)) {
        return Err(unsupported(route, Obstacle::BypassBelowRewrite));
    }
    out.report.warn(Warning::BypassMayBeBelowRewrite {
        field: route.field(),
    });
    Ok(())
}
