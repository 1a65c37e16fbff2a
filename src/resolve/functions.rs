//! Whether the functions behind the gateway are deployed, where their namespaces are read.

use std::collections::BTreeSet;

use crate::api::{Key, Kind};
use crate::cluster::View;
use crate::model::{DeployedFunctions, Route, Unlisted, ValidSpec};

/// Which of the spec's functions are missing, and which cannot be looked for, so that the status can explain a route
/// that leads to no function. Gives `None` if none can be looked for, or the spec has none, as there is then nothing to
/// say.
pub fn deployed(spec: &ValidSpec, view: &View) -> Option<DeployedFunctions> {
    let functions: BTreeSet<_> = spec.destinations().filter_map(Route::function).collect();
    // The first of the namespaces in which functions are read is the OpenFaaS gateway's default.
    let default_namespace = view.namespaces().functions.first().map(String::as_str);
    let mut deployed = DeployedFunctions::default();
    for &(name, typed_namespace) in &functions {
        if let Some(namespace) = typed_namespace.or(default_namespace)
            && cannot_list(namespace, view).is_none()
        {
            let function = Key::new(namespace, name);
            if !is_deployed(&function, view) {
                deployed.missing.push(function);
            }
        } else if let Some(namespace) = typed_namespace {
            deployed.unseen.push(format!("{name}.{namespace}"));
        } else {
            deployed.unseen.push(name.into());
        }
    }
    if deployed.unseen.len() == functions.len() {
        return None;
    }
    Some(deployed)
}

/// Whether a function is deployed. OpenFaaS gives each a Service of its name, with the selector `faas_function: NAME`.
/// Any other Service of that name does not count. The caller has checked that the namespace's Services can be read.
fn is_deployed(function: &Key, view: &View) -> bool {
    let Some(service) = view.get(Kind::Service, function).found() else {
        return false;
    };
    service
        .service()
        .is_some_and(|spec| spec.is_for_function(function.name()))
}

/// Why it is not known which functions a namespace has: the operator was not told to read functions there, or cannot
/// read its Services. Only with `None` does a missing Service mean a missing function.
pub fn cannot_list(namespace: &str, view: &View) -> Option<Unlisted> {
    if !view.namespaces().has_functions(namespace) {
        return Some(Unlisted::NamespaceNotRead(namespace.into()));
    }
    view.cannot_read(Kind::Service, namespace)
        .map(Unlisted::Services)
}
