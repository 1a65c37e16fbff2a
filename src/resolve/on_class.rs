//! Everything that has to be looked up to serve a spec's routes as Ingresses of one class.

use super::conflicts::Conflicts;
use super::neighbours::{self, Neighbourhood};
use super::resolved::{Class, ClassContext, OnClass};
use super::{class, filters};
use crate::api::Kind;
use crate::cluster::View;
use crate::model::{Problem, Report, ValidSpec};
use crate::served::Filters;

/// Finds the proxy of the class `name`, and gives each route with what decides its Ingress: whether another holds its
/// path, and its neighbours on each host. An error means that no Ingress can be written.
pub fn resolve<'a>(
    name: &str,
    spec: &'a ValidSpec,
    filters: &Filters,
    view: &View,
    conflicts: &mut Conflicts<'a, '_>,
    report: &mut Report,
) -> Result<OnClass<'a>, Problem> {
    let (class, proxy) = class::identify(name, spec, view);
    // This comes first, so that the status names the class even after an error.
    report.class = Some(class.name.clone());
    check_ingresses_are_readable(spec, view)?;
    // Only some proxies have filters, which are objects that an Ingress lists, such as Traefik's Middlewares.
    if let Some(syntax) = proxy.filters {
        filters::check_missing(filters, syntax, &class.name, view, report)?;
    }
    // The class may have no IngressClass. `Ok(Some(_))` is a problem that still lets the Ingresses be written, and
    // `Err` is one that does not.
    let unserved = match class::why_unserved(&class, proxy, spec, view) {
        Ok(unserved) => unserved,
        Err(problem) => {
            report.cannot_attach = true;
            return Err(problem);
        }
    };
    report.is_class_unserved = unserved.is_some();
    report
        .problems
        .extend(neighbours::ties(&class.name, proxy, spec, view));

    let mut routes = Vec::new();
    for placed in conflicts.on_class(&class.name, proxy, report) {
        let mut on_each_host = Vec::new();
        for host in spec.hosts_of(placed.route) {
            let neighbourhood = Neighbourhood {
                host,
                class: &class.name,
                proxy,
                spec,
                view,
            };
            on_each_host.push(neighbourhood.around(placed.route));
        }
        routes.push((placed, on_each_host));
    }
    Ok(OnClass {
        proxy,
        routes,
        context: context(class, view),
        unserved,
    })
}

/// The class, along with what the cluster's Ingress API can do. A spelling depends on that: without `pathType`, for
/// example, an Exact path on ingress-nginx has to be a regex.
fn context(class: Class, view: &View) -> ClassContext {
    ClassContext {
        class,
        has_path_type: view.capabilities().has_path_type,
        serves_beta_ingress: view.capabilities().serves_beta_ingress,
    }
}

/// Fails if the namespace's Ingresses cannot be read, since a plan could then see neither its own nor those in its way.
/// The problem tells a cluster that serves no Ingresses from one in which the operator cannot list them.
fn check_ingresses_are_readable(spec: &ValidSpec, view: &View) -> Result<(), Problem> {
    let Some(why) = view.cannot_read(Kind::Ingress, spec.key.namespace()) else {
        return Ok(());
    };
    let cluster_has_ingresses = view.capabilities().why_missing(Kind::Ingress).is_none();
    if cluster_has_ingresses {
        Err(Problem::IngressesUnreadable { why })
    } else {
        Err(Problem::Unavailable { why })
    }
}
