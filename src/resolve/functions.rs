//! Whether the functions behind the gateway are deployed, where their namespaces are read.

use std::collections::BTreeSet;

use crate::api::{Key, Kind};
use crate::cluster::View;
use crate::model::{DeployedFunctions, Route, Unlisted, ValidSpec};

pub fn deployed(spec: &ValidSpec, view: &View) -> Option<DeployedFunctions> {
    let functions: BTreeSet<_> = spec.destinations().filter_map(Route::function).collect();
    let mut deployed = DeployedFunctions::default();
    for &(name, typed) in &functions {
        let namespace = typed.or(view.namespaces().functions.first().map(String::as_str));
        match namespace.filter(|namespace| cannot_list(namespace, view).is_none()) {
            Some(namespace) => {
                let key = Key::new(namespace, name);
                let found = view.get(Kind::Service, &key).found();
                let is_deployed = found
                    .is_some_and(|it| it.service().is_some_and(|spec| spec.is_for_function(name)));
                deployed.missing.extend((!is_deployed).then_some(key));
            }
            None => deployed
                .unseen
                .push(typed.map_or(name.into(), |namespace| format!("{name}.{namespace}"))),
        }
    }
    (deployed.unseen.len() < functions.len()).then_some(deployed)
}

/// Why it is not known which functions a namespace has.
pub fn cannot_list(namespace: &str, view: &View) -> Option<Unlisted> {
    if !view.namespaces().has_functions(namespace) {
        return Some(Unlisted::NamespaceNotRead(namespace.into()));
    }
    view.cannot_read(Kind::Service, namespace)
        .map(Unlisted::Services)
}
