//! Whether the functions behind the gateway are deployed, where their namespaces are read.

use std::collections::BTreeSet;

use crate::api::{Key, Kind};
use crate::cluster::View;
use crate::model::{DeployedFunctions, Route, Unlisted, ValidSpec};

/// Which of the spec's functions are missing, and which cannot be looked for. Gives `None` if none can be looked for.
pub fn deployed(spec: &ValidSpec, view: &View) -> Option<DeployedFunctions> {
    let functions: BTreeSet<_> = spec.destinations().filter_map(Route::function).collect();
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

/// A function is deployed if the Service of its name is there, and is that function's.
fn is_deployed(function: &Key, view: &View) -> bool {
    let Some(service) = view.get(Kind::Service, function).found() else {
        return false;
    };
    service
        .service()
        .is_some_and(|spec| spec.is_for_function(function.name()))
}

/// Why it is not known which functions a namespace has.
pub fn cannot_list(namespace: &str, view: &View) -> Option<Unlisted> {
    if !view.namespaces().has_functions(namespace) {
        return Some(Unlisted::NamespaceNotRead(namespace.into()));
    }
    view.cannot_read(Kind::Service, namespace)
        .map(Unlisted::Services)
}
