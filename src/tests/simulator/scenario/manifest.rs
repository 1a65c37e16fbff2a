//! A spec as its user would write it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Route, Spec};
use crate::tests::simulator::guards::Policy;
use crate::tests::simulator::setup::Setup;

impl Route {
    /// The fields that the top-level route and the others both have.
    fn fields(&self) -> Value {
        let has_slash =
            self.path.is_empty() || (self.is_ornate && !self.is_exact && !self.bypasses);
        let slash = if has_slash { "/" } else { "" };
        let path_type = if self.is_exact {
            Some("Exact")
        } else if self.is_ornate && self.bypasses {
            Some("Prefix")
        } else {
            None
        };
        let mut fields = json!({
            "path": format!("{}{slash}", self.path),
            "pathType": path_type,
            "function": self.function,
            "bypassGateway": self.bypasses,
        });
        self.variants.add_to(&mut fields);
        fields
    }
}

impl Spec {
    /// The FunctionIngress, less its name.
    pub fn manifest(&self, setup: &Setup) -> Value {
        let mut spec = json!({});
        let mut routes = Vec::new();
        for (index, route) in self.routes.iter().enumerate() {
            let mut fields = route.fields();
            if self.has_top && index == 0 {
                spec = fields;
                continue;
            }
            if let Some(own) = &route.policy {
                fields["policy"] = own.policy.manifest();
                fields["inheritPolicy"] = json!(own.inherits);
            }
            routes.push(fields);
        }
        spec["policy"] = json!(self.policy.as_ref().map(Policy::manifest));
        spec["redirectFrom"] = json!(self.redirect_from().map(|host| [host]));
        let typo = if self.has_typo { "https://" } else { "" };
        spec["domain"] = json!(format!("{typo}{}", self.hosts[0]));
        spec["aliases"] = json!(self.hosts[1..]);
        spec["routes"] = json!(routes);
        spec["ingressType"] = json!(self.class);
        spec["parentRefs"] = self.parent_refs();
        spec["tls"] = self.tls();
        json!({"metadata": {"annotations": self.annotations(setup)}, "spec": spec})
    }

    fn parent_refs(&self) -> Value {
        if !self.has_parent {
            return Value::Null;
        }
        json!([{"name": "edge", "namespace": "openfaas"}])
    }

    fn tls(&self) -> Value {
        if !self.has_tls {
            return Value::Null;
        }
        let redirect = if self.redirects { Some(true) } else { None };
        json!({"enabled": true, "secretName": "shared", "issuerRef": {"name": "ca"}, "redirect": redirect})
    }

    /// The user's own guards and rewrite. Where a proxy takes both in one annotation, they are joined as a list.
    fn annotations(&self, setup: &Setup) -> BTreeMap<&'static str, String> {
        let mut wanted = self.guard_annotations(setup);
        if let Some(rewrite) = self.users_rewrite() {
            wanted.push(rewrite);
        }
        let mut annotations = BTreeMap::new();
        for (key, value) in wanted {
            let mut value = value.replace("FUNCTION", &self.routes[0].function);
            if let Some(list) = annotations.get(key) {
                let separator = if key.ends_with("filter") { " -> " } else { "," };
                value = format!("{list}{separator}{value}");
            }
            annotations.insert(key, value);
        }
        annotations
    }

    fn guard_annotations(&self, setup: &Setup) -> Vec<(&'static str, &'static str)> {
        if !self.is_guarded() {
            return Vec::new();
        }
        if let Some(guard) = self.only_guard {
            return vec![guard];
        }
        let mut guards: Vec<_> = setup.models().map(|model| model.guard).collect();
        // Two proxies can have the same annotation.
        guards.sort_unstable();
        guards.dedup();
        guards
    }
}
