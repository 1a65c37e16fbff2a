//! The same routes as Gateway API HTTPRoutes.

mod acceptance;
mod implementation;
mod listeners;
mod packing;

use serde_json::{Value, json};

use self::implementation::Implementation;
use self::listeners::Attachment;
use self::packing::Packing;
use super::certificate::Duty;
use super::{Keep, Rendered, access, conflicts, port_number, url};
use crate::capabilities::{GATEWAY_V1, Kind};
use crate::model::{Mount, Parent, Port, Route, Site};
use crate::object::{Key, Object, items, text};
use crate::outcome::{Outcome, Reason};
use crate::record::Record;
use crate::world::{Lookup, View};

/// A parent, and what can be seen of it.
struct Resolved<'a> {
    parent: &'a Parent,
    gateway: Option<Object>,
    /// An error says why no rewrite can be written for it.
    implementation: Result<&'static Implementation, Outcome>,
}

pub fn render(site: &Site, view: &View, duty: &Duty, out: &mut Rendered) {
    out.class = out.class.take().or_else(|| Some(site.parents.first()?.gateway.to_string()));
    if let Some(why) = view.blind_to(Kind::HttpRoute, site.key.namespace()) {
        return out.withhold(Reason::Unsupported.because(format!("spec.parentRefs: {why}")));
    }
    if let Some(problem) = lost_annotation(site, view) {
        return out.withhold(problem);
    }
    let parents: Vec<_> = site.parents.iter().map(|parent| resolve(parent, view)).collect();
    let published =
        parents.iter().flat_map(|parent| &parent.gateway).flat_map(|gateway| items(&gateway.status["addresses"]));
    out.addresses.extend(published.map(|address| text(&address["value"]).to_owned()));

    // With TLS, a route attaches to more of a Gateway's listeners than the one that it names.
    let section = |parent: &Parent| parent.section.clone().filter(|_| site.tls.is_none()).unwrap_or_default();
    let entrances: Vec<_> = site.parents.iter().map(|parent| (parent.gateway.to_string(), section(parent))).collect();
    let mut routes = Vec::new();
    for route in conflicts::winners(site, &entrances, "", view, out) {
        match rules(site, route, &parents, view, out) {
            Ok(rules) => routes.push((route, rules)),
            Err(problem) => out.withhold(problem),
        }
    }
    // Routes share HTTPRoutes. While one is withheld, the others are written only if nothing served is lost.
    let served = view.owned.iter().filter(|object| object.kind == Kind::HttpRoute).filter_map(Record::of);
    let loses =
        served.flat_map(|record| record.mounts).any(|mount| !routes.iter().any(|(route, _)| route.mount == mount));
    if routes.is_empty() || (loses && routes.len() < site.routes.len()) {
        return;
    }

    let earlier_problems = out.problems.len();
    let attachment = Attachment::new(site, &parents, view, duty, out);
    let absent = parents.iter().filter_map(|parent| parent.implementation.as_ref().err());
    let absent = absent.filter(|problem| problem.reason == Reason::NotAccepted).cloned();
    let flaws: Vec<_> = absent.chain(attachment.flaws).collect();
    // What is known not to attach must not replace what may be serving.
    let would_harm = !flaws.is_empty() && view.owned.iter().any(|object| object.kind == Kind::HttpRoute);
    if flaws.is_empty() {
        out.url = url(site, attachment.https, attachment.port);
    }
    out.problems.extend(flaws);
    if would_harm || attachment.serving.is_empty() {
        out.keep = Keep::EVERYTHING;
        return;
    }
    let redirects = routes.iter().map(|(route, _)| (*route, vec![redirect_rule(route, attachment.port)])).collect();
    let shadows = parents.iter().any(|parent| parent.implementation.as_ref().is_ok_and(|known| known.ranks_hosts_last))
        && site.hosts().any(|host| host.is_wildcard() || host.is_any());
    if shadows && (!site.aliases.is_empty() || routes.iter().any(|(route, _)| !route.mount.is_root())) {
        out.warn("this Gateway ranks paths before hosts, so the wildcard's paths can take requests from hosts that other routes name");
    }
    let packing = Packing { site, view, entrances: &entrances, rank_low: shadows };
    packing.pack("httproute", &attachment.serving, routes, out);
    if !attachment.redirecting.is_empty() {
        packing.pack("redirect", &attachment.redirecting, redirects, out);
    }

    let refusals: Vec<_> = out.objects.iter().filter_map(|desired| acceptance::check(&desired.object, view)).collect();
    out.problems.extend(refusals);
    out.keep.ingresses |= out.problems.len() > earlier_problems;
}

/// An annotation that an HTTPRoute would ignore, although it guards or steers the Ingress's requests.
fn lost_annotation(site: &Site, view: &View) -> Option<Outcome> {
    let refuse = |cause| Some(Reason::Unsupported.because(format!("spec.parentRefs: {cause}")));
    let mend = "give the Gateway an equal policy, then remove the annotation";
    if let Some(key) = site.annotations.keys().find(|key| access::controls_access(key)) {
        return refuse(format!("an HTTPRoute would lose the access control in {key}; {mend}"));
    }
    for ingress in view.owned.iter().filter(|object| object.kind == Kind::Ingress) {
        let ours = Record::of(ingress).unwrap_or_default().annotations;
        if let Some(key) =
            ingress.meta.annotations.keys().find(|key| access::controls_access(key) && !ours.contains(*key))
        {
            return refuse(format!("an HTTPRoute would lose the access control in {key} on {ingress}; {mend}"));
        }
    }
    let uses_gateway = site.routes.iter().any(|route| route.target.is_some());
    match access::rewrites(&site.annotations).find(|key| key.contains("rewrite")) {
        Some(key) if uses_gateway => refuse(format!(
            "an HTTPRoute would lose the rewrite in {key}; say it with function, path and async instead"
        )),
        _ if uses_gateway && !site.rewrite => {
            refuse("annotations cannot rewrite an HTTPRoute's path; remove rewrite: false".into())
        }
        _ => None,
    }
}

fn resolve<'a>(parent: &'a Parent, view: &View) -> Resolved<'a> {
    let key = &parent.gateway;
    let unsafe_because = |cause: String| {
        Reason::Unsupported.because(format!(
            "no safe rewrite is known for Gateway {key}: {cause}. Otherwise set bypassGateway: true, or use ingressType in place of parentRefs"
        ))
    };
    let gateway = match view.get(Kind::Gateway, key) {
        Lookup::Found(gateway) => *gateway,
        Lookup::Missing => {
            let problem = Reason::NotAccepted
                .because(format!("Gateway {key} does not exist; create it, or correct spec.parentRefs"));
            return Resolved { parent, gateway: None, implementation: Err(problem) };
        }
        Lookup::Unknown(why) => return Resolved { parent, gateway: None, implementation: Err(unsafe_because(why)) },
    };
    let class = text(&gateway.json()["gatewayClassName"]);
    let implementation = match view.get(Kind::GatewayClass, &Key::new("", class)) {
        Lookup::Found(class) => Implementation::of(text(&class.json()["controllerName"])),
        Lookup::Missing => Err(format!("its GatewayClass {class} does not exist; create it")),
        Lookup::Unknown(why) => Err(why),
    };
    Resolved { parent, implementation: implementation.map_err(unsafe_because), gateway: Some(gateway) }
}

/// Every default is spelt out, so that the rule reads back as it was written.
fn matches(mount: &Mount) -> Value {
    let kind = if matches!(mount, Mount::Exact(_)) { "Exact" } else { "PathPrefix" };
    json!([{"path": {"type": kind, "value": mount.path()}}])
}

fn rules(
    site: &Site,
    route: &Route,
    parents: &[Resolved],
    view: &View,
    out: &mut Rendered,
) -> Result<Vec<Value>, Outcome> {
    let unsupported = |cause: &str| Reason::Unsupported.because(format!("{}: {cause}", route.field()));
    if matches!(route.mount, Mount::Regex(_)) || !route.mount.path().is_ascii() {
        return Err(unsupported("an HTTPRoute takes only plain ASCII paths; write the path as a plain prefix"));
    }
    let port = match &route.backend.port {
        Port::Number(number) => i64::from(*number),
        Port::Name(name) => port_number(&route.backend, view)?.ok_or_else(|| {
            unsupported(&format!(
                "an HTTPRoute needs the number of port {name}, and Services cannot be read; give the number"
            ))
        })?,
    };
    let mut rule = json!({
        "matches": matches(&route.mount),
        "backendRefs": [{"group": "", "kind": "Service", "name": route.backend.service, "port": port, "weight": 1}],
    });
    if let Some(seconds) = site.timeout_seconds {
        let ignores =
            parents.iter().any(|parent| parent.implementation.as_ref().is_ok_and(|known| !known.has_timeouts));
        if ignores || view.capabilities().api_version(Kind::HttpRoute) != Some(GATEWAY_V1) {
            out.warn("spec.timeout is not applied, because the Gateway has no setting for it on an HTTPRoute");
        } else {
            rule["timeouts"] = json!({"request": format!("{seconds}s")});
        }
    }
    let Some(target) = &route.target else { return Ok(vec![rule]) };

    let mut forms = Vec::new();
    for parent in parents {
        let form = parent.implementation.clone()?.rewrite(&route.mount, target, rule.clone());
        forms.push(form.map_err(|cause| unsupported(&cause))?);
    }
    forms.dedup();
    match forms.pop() {
        Some(form) if forms.is_empty() => Ok(form),
        _ => {
            Err(unsupported("the parents' implementations need different rewrites; give each its own FunctionIngress"))
        }
    }
}

fn redirect_rule(route: &Route, port: Option<i64>) -> Value {
    crate::object::to_json(json!({
        "matches": matches(&route.mount),
        "filters": [{"type": "RequestRedirect", "requestRedirect": {"scheme": "https", "port": port, "statusCode": 301}}],
    }))
}
