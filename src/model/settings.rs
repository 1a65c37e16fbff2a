//! The settings that the stages take from the operator's flags.

use crate::api::Backend;

/// The operator's flags that decide what is written.
#[derive(Clone, Debug)]
pub struct Settings {
    pub default_class: String,
    pub gateway: Backend,
    /// With a namespace here, the one gateway in it serves other namespaces too, as their grants allow.
    pub gateway_namespace: Option<String>,
    pub cluster_domain: String,
}

#[cfg(test)]
impl Default for Settings {
    fn default() -> Self {
        let gateway = Backend {
            service: "gateway".into(),
            port: crate::api::Port::Number(8080),
        };
        Self {
            default_class: "nginx".into(),
            gateway,
            gateway_namespace: None,
            cluster_domain: "cluster.local".into(),
        }
    }
}
