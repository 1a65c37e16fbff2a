//! Objects as plain JSON, named by kind and `[namespace/]name`. The namespace defaults to `openfaas`.

use super::*;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn annotation(object: &Value, key: &str) -> Value {
    object["metadata"]["annotations"][key].clone()
}

/// The paths of an Ingress's first rule.
pub fn paths(ingress: &Value) -> Vec<String> {
    items(&ingress["spec"]["rules"][0]["http"]["paths"])
        .iter()
        .map(|path| text(&path["path"]).into())
        .collect()
}

fn split(name: &str) -> (&str, &str) {
    name.split_once('/').unwrap_or(("openfaas", name))
}

impl Cluster {
    pub fn api_version(&self, kind: &str) -> &'static str {
        match kind {
            "FunctionIngress" => "openfaas.com/v1",
            "Ingress" | "IngressClass" if self.version.as_str() < "1.19" => {
                "networking.k8s.io/v1beta1"
            }
            "Ingress" | "IngressClass" => "networking.k8s.io/v1",
            "DomainGrant" | "FunctionIngressSet" => "ingress-operator.openfaas.com/v1",
            "ReferenceGrant" => "gateway.networking.k8s.io/v1beta1",
            "Middleware" => "traefik.io/v1alpha1",
            "Certificate" | "Issuer" | "ClusterIssuer" => "cert-manager.io/v1",
            "Gateway" | "GatewayClass" | "HTTPRoute" | "ListenerSet" => {
                "gateway.networking.k8s.io/v1"
            }
            "SecurityPolicy" | "BackendTrafficPolicy" => "gateway.envoyproxy.io/v1alpha1",
            "Role" | "RoleBinding" | "ClusterRole" => "rbac.authorization.k8s.io/v1",
            "CustomResourceDefinition" => "apiextensions.k8s.io/v1",
            "APIService" => "apiregistration.k8s.io/v1",
            "Deployment" => "apps/v1",
            "EndpointSlice" => "discovery.k8s.io/v1",
            "Lease" => "coordination.k8s.io/v1",
            "PodDisruptionBudget" => "policy/v1",
            _ => "v1",
        }
    }

    pub fn path(&self, kind: &str, name: &str) -> String {
        self.path_at(self.api_version(kind), kind, name)
    }

    pub fn path_at(&self, api_version: &str, kind: &str, name: &str) -> String {
        let (namespace, name) = split(name);
        let is_global = kind.ends_with("Class")
            || kind.starts_with("Cluster")
            || [
                "Namespace",
                "DomainGrant",
                "CustomResourceDefinition",
                "APIService",
            ]
            .contains(&kind);
        let scope = if is_global {
            String::new()
        } else {
            format!("/namespaces/{namespace}")
        };
        let plural = match kind.to_lowercase() {
            kind if kind == "endpoints" => kind,
            kind if kind.ends_with('s') => kind + "es",
            kind => kind.replace("policy", "policie") + "s",
        };
        format!(
            "/api{}/{api_version}{scope}/{plural}/{name}",
            if api_version == "v1" { "" } else { "s" }
        )
        .trim_end_matches('/')
        .into()
    }

    /// An error is the status code and the server's words.
    pub fn call(&self, method: &str, path: &str, body: &Value) -> Result<Value, (u16, String)> {
        let answer = self.call_for_text(method, path, body)?;
        serde_json::from_str(&answer).map_err(|error| (0, error.to_string()))
    }

    /// The same for an answer that may be too deep to parse.
    pub fn call_for_text(
        &self,
        method: &str,
        path: &str,
        body: &Value,
    ) -> Result<String, (u16, String)> {
        let kind = if method == "PATCH" {
            "application/merge-patch+json"
        } else {
            "application/json"
        };
        let body = if body.is_null() {
            Vec::new()
        } else {
            body.to_string().into()
        };
        let request = http::Request::builder()
            .method(method)
            .uri(path)
            .header("content-type", kind)
            .body(body)
            .unwrap();
        RUNTIME
            .block_on(self.client.request_text(request))
            .map_err(|error| match error {
                kube::Error::Api(status) => (status.code, status.message),
                other => (0, other.to_string()),
            })
    }

    /// Creates an object without parsing the answer. `name` may be `NAMESPACE/NAME`.
    #[track_caller]
    pub fn create(&self, kind: &str, name: &str, mut object: Value) {
        let (namespace, name) = split(name);
        object["apiVersion"] = json!(self.api_version(kind));
        object["kind"] = json!(kind);
        object["metadata"]["name"] = json!(name);
        let collection = self.path(kind, &format!("{namespace}/"));
        let attempt = || self.call_for_text("POST", &collection, &object).map(drop);
        until(attempt, |answer| !matches!(answer, Err((404 | 429, _)))).unwrap();
    }

    /// Why the server would refuse to create this, if it would.
    pub fn dry_run(&self, kind: &str, object: &Value) -> Option<(u16, String)> {
        self.call(
            "POST",
            &format!("{}?dryRun=All", self.path(kind, "")),
            object,
        )
        .err()
    }

    /// Null if there is no such object.
    #[track_caller]
    pub fn get(&self, kind: &str, name: &str) -> Value {
        let path = self.path(kind, name);
        until(
            || self.call("GET", &path, &Value::Null),
            |answer| matches!(answer, Ok(_) | Err((404, _))),
        )
        .unwrap_or_default()
    }

    pub fn list(&self, kind: &str) -> Vec<Value> {
        items(&self.get(kind, "")["items"]).to_vec()
    }

    /// Creates or replaces.
    #[track_caller]
    pub fn put(&self, mut object: Value) -> Value {
        let kind = text(&object["kind"]).to_owned();
        if object["apiVersion"].is_null() {
            object["apiVersion"] = json!(self.api_version(&kind));
        }
        let namespace = object["metadata"]["namespace"]
            .as_str()
            .unwrap_or("openfaas")
            .to_owned();
        let collection = self.path_at(text(&object["apiVersion"]), &kind, &format!("{namespace}/"));
        let path = format!("{collection}/{}", text(&object["metadata"]["name"]));
        let attempt = || match self.call("GET", &path, &Value::Null) {
            Err(_) => self.call("POST", &collection, &object),
            Ok(old) => {
                let mut object = object.clone();
                object["metadata"]["resourceVersion"] = old["metadata"]["resourceVersion"].clone();
                self.call("PUT", &path, &object)
            }
        };
        until(attempt, |answer| {
            !matches!(answer, Err((0 | 404 | 409 | 429 | 500.., _)))
        })
        .unwrap()
    }

    /// Also waits for any CRDs among them to be served.
    pub fn put_all(&self, objects: impl IntoIterator<Item = Value>) {
        let stored: Vec<_> = objects.into_iter().map(|object| self.put(object)).collect();
        for spec in stored
            .iter()
            .filter(|object| object["kind"] == "CustomResourceDefinition")
            .map(|crd| &crd["spec"])
        {
            let version = items(&spec["versions"])
                .iter()
                .find(|version| version["storage"] == true)
                .unwrap();
            let path = format!("/apis/{}/{}", text(&spec["group"]), text(&version["name"]));
            let name = format!(
                "{}{}",
                text(&spec["names"]["plural"]),
                if version["subresources"]["status"].is_null() {
                    ""
                } else {
                    "/status"
                }
            );
            let served = || self.call("GET", &path, &Value::Null).unwrap_or_default();
            until(served, |list| {
                items(&list["resources"])
                    .iter()
                    .any(|resource| resource["name"] == name)
            });
        }
    }

    pub fn apply(&self, manifests: &str) {
        self.put_all(documents(manifests));
    }

    /// Creates or replaces, from the fields other than its kind and name.
    #[track_caller]
    pub fn set(&self, kind: &str, name: &str, fields: &str) -> Value {
        let (mut object, (namespace, name)) = (yaml(fields), split(name));
        object["kind"] = json!(kind);
        (object["metadata"]["namespace"], object["metadata"]["name"]) =
            (json!(namespace), json!(name));
        self.put(object)
    }

    #[track_caller]
    pub fn patch(&self, kind: &str, name: &str, patch: &str) -> Value {
        self.call("PATCH", &self.path(kind, name), &yaml(patch))
            .unwrap()
    }

    #[track_caller]
    pub fn set_status(&self, kind: &str, name: &str, status: &Value) {
        self.call(
            "PATCH",
            &format!("{}/status", self.path(kind, name)),
            &json!({"status": status}),
        )
        .unwrap();
    }

    #[track_caller]
    pub fn delete(&self, kind: &str, name: &str) {
        self.call("DELETE", &self.path(kind, name), &Value::Null)
            .unwrap();
    }

    #[track_caller]
    pub fn fni(&self, name: &str, spec: &str) {
        self.set("FunctionIngress", name, &format!("spec: {{{spec}}}"));
    }

    #[track_caller]
    pub fn annotated(&self, name: &str, annotations: &str, spec: &str) {
        self.set(
            "FunctionIngress",
            name,
            &format!("{{metadata: {{annotations: {{{annotations}}}}}, spec: {{{spec}}}}}"),
        );
    }

    pub fn class(&self, name: &str, controller: &str) {
        self.set(
            "IngressClass",
            name,
            &format!("spec: {{controller: {controller}}}"),
        );
    }

    pub fn ingress(&self, name: &str) -> Value {
        self.get("Ingress", name)
    }

    /// Waits for this reason at the current generation, checks what holds for every status, and gives it.
    #[track_caller]
    pub fn reason(&self, name: &str, reason: &str) -> Value {
        let look = || {
            let object = self.get("FunctionIngress", name);
            (
                object["metadata"]["generation"].clone(),
                object["status"].clone(),
            )
        };
        let (generation, status) = until(look, |(generation, status)| {
            status["observedGeneration"] == *generation
                && status["conditions"][0]["reason"] == reason
        });
        let ready = &status["conditions"][0];
        let truth = if reason == "Reconciled" {
            "True"
        } else {
            "False"
        };
        assert_eq!(
            json!([ready["type"], ready["status"], ready["observedGeneration"]]),
            json!(["Ready", truth, generation])
        );
        assert!(
            reason != "Reconciled" || !items(&status["resources"]).is_empty(),
            "{status}"
        );
        status
    }

    #[track_caller]
    pub fn ready(&self, name: &str) -> Value {
        self.reason(name, "Reconciled")
    }

    /// Waits for this reason, and for these words in its message.
    #[track_caller]
    pub fn problem(&self, name: &str, reason: &str, words: &str) {
        until(
            || self.reason(name, reason),
            |status| text(&status["conditions"][0]["message"]).contains(words),
        );
    }

    /// A FunctionIngress's Events in order, such as `Normal Reconciled`.
    pub fn events(&self, name: &str) -> Vec<String> {
        let about = self
            .list("Event")
            .into_iter()
            .filter(|event| event["involvedObject"]["name"] == name);
        about
            .map(|event| format!("{} {}", text(&event["type"]), text(&event["reason"])))
            .collect()
    }

    /// Waits until the operator has dealt with all that it knows of, and gives what it has written. It works
    /// oldest first and sends Events in order, so a new FunctionIngress's Event comes last.
    pub fn settled_writes(&self) -> Vec<String> {
        let name = format!("zz-marker-{}", free_port());
        self.fni(&name, "domain: 'not a domain', function: marker");
        until_eq(|| self.events(&name), ["Warning InvalidSpec"]);
        self.delete("FunctionIngress", &name);
        self.writes()
            .into_iter()
            .filter(|write| !write.contains("zz-marker"))
            .collect()
    }

    /// Checks that the operator writes nothing more, and that nor does the one that `restart` puts in its place.
    #[track_caller]
    pub fn assert_quiet(&self, restart: impl FnOnce() -> Operator) -> Operator {
        self.settled_writes();
        let before = self.settled_writes();
        let operator = restart();
        self.settled_writes();
        assert_eq!(self.settled_writes()[before.len()..], [] as [&str; 0]);
        operator
    }
}
