//! The rewrite that is safe on each Gateway implementation. No one form is safe on all of them.

use serde_json::{Value, json};

use crate::model::{Mount, escape};

pub struct Implementation {
    name: &'static str,
    controllers: &'static [&'static str],
    /// What follows `/function/NAME` in the replacement for a `/` mount. `None` where nothing works.
    root_suffix: Option<&'static str>,
    /// The same for any other prefix.
    suffix: &'static str,
    /// It resolves `..` after adding the prefix, so `/..%2fother` would reach another function.
    cleans_late: bool,
    /// It ranks routes by path, then by the length of the host and the number of rules that follow.
    pub ranks_hosts_last: bool,
    pub has_timeouts: bool,
    /// Listener ports that its chart publishes as 80 and 443.
    pub inner_ports: &'static [i64],
}

/// Envoy swaps the raw prefix after its control plane has trimmed one slash: under `/`, `/bar` would become
/// `/function/NAMEbar`.
const ENVOY: Implementation = Implementation {
    name: "Envoy Gateway",
    controllers: &["gateway.envoyproxy.io/gatewayclass-controller"],
    root_suffix: Some("//"),
    suffix: "",
    cleans_late: false,
    ranks_hosts_last: false,
    has_timeouts: true,
    inner_ports: &[],
};

static KNOWN: [Implementation; 6] = [
    ENVOY,
    Implementation { name: "Istio", controllers: &["istio.io/gateway-controller"], ..ENVOY },
    // Up to 1.18 it has Envoy's fault. Later releases mend it in a way that breaks the workaround.
    Implementation { name: "Cilium", controllers: &["io.cilium/gateway-controller"], root_suffix: None, ..ENVOY },
    // It can rewrite the raw request, which need not have a slash after the mount.
    Implementation {
        name: "NGINX Gateway Fabric",
        controllers: &["gateway.nginx.org/nginx-gateway-controller"],
        root_suffix: Some("/"),
        suffix: "/",
        has_timeouts: false,
        ..ENVOY
    },
    Implementation {
        name: "Kong",
        controllers: &["konghq.com/kic-gateway-controller", "konghq.com/gateway-operator"],
        root_suffix: Some(""),
        has_timeouts: false,
        ..ENVOY
    },
    Implementation {
        name: "Traefik",
        controllers: &["traefik.io/gateway-controller"],
        root_suffix: Some(""),
        suffix: "",
        cleans_late: true,
        ranks_hosts_last: true,
        has_timeouts: false,
        inner_ports: &[8000, 8443],
    },
];

impl Implementation {
    pub fn of(controller: &str) -> Result<&'static Self, String> {
        KNOWN.iter().find(|known| known.controllers.contains(&controller)).ok_or_else(|| {
            let names: Vec<_> = KNOWN.iter().map(|known| known.name).collect();
            format!("its controller is {controller}; use one of {}", names.join(", "))
        })
    }

    /// `rule` with its rewrite, and any rule that has to go with it.
    pub fn rewrite(&self, mount: &Mount, target: &str, mut rule: Value) -> Result<Vec<Value>, String> {
        let Mount::Prefix(prefix) = mount else {
            rule["filters"] = filter(json!({"type": "ReplaceFullPath", "replaceFullPath": target}));
            return Ok(vec![rule]);
        };
        let suffix = if mount.is_root() { self.root_suffix } else { Some(self.suffix) }.ok_or_else(|| {
            format!("no rewrite of / is safe on every release of {}; mount the function under a path, or set bypassGateway: true", self.name)
        })?;
        rule["filters"] =
            filter(json!({"type": "ReplacePrefixMatch", "replacePrefixMatch": format!("{target}{suffix}")}));
        // With no back end, this answers 500. Traefik ranks matches by length, so it comes before the prefix.
        let dot_segments = format!("(?s)^{}(?i:(/.*)?(/|%2f)([.]|%2e){{2}}(/|%2f|$))", escape(prefix));
        let guard = json!({"matches": [{"path": {"type": "RegularExpression", "value": dot_segments}}]});
        Ok([rule].into_iter().chain(self.cleans_late.then_some(guard)).collect())
    }
}

fn filter(path: Value) -> Value {
    json!([{"type": "URLRewrite", "urlRewrite": {"path": path}}])
}
