//! Which of a Gateway's listeners would take a route, as far as the Gateway's spec shows.

use crate::api::gateway::Listener;
use crate::api::{Key, Kind};
use crate::model::{Location, Problem, ValidSpec};
use crate::values::Host;

/// Whether every request to the host is for the listener.
pub fn covers(listener: &Listener, host: &Host) -> bool {
    host.is_any() || Location::host_covers(hostname(listener), host.as_str())
}

/// Whether some are.
fn meets(listener: &Listener, host: &Host) -> bool {
    covers(listener, host) || Location::host_covers(host.as_str(), hostname(listener))
}

fn hostname(listener: &Listener) -> &str {
    listener.hostname.as_deref().unwrap_or_default()
}

#[derive(Clone, Copy)]
pub struct Admission<'a> {
    pub gateway: &'a Key,
    pub listeners: &'a [Listener],
    pub spec: &'a ValidSpec,
    pub hosts: &'a [&'a Host],
}

impl Admission<'_> {
    /// Namespaces' labels cannot be read, so a selector is taken to allow the route unless it goes by their names.
    pub fn allows(self, listener: &Listener) -> bool {
        let allowed = listener.allowed_routes.clone().unwrap_or_default();
        let is_namespace_allowed = match allowed.namespaces.from.as_str() {
            "Same" => self.gateway.namespace() == self.spec.key.namespace(),
            "Selector" => !allowed
                .namespaces
                .selector
                .is_some_and(|it| it.rules_out(self.spec.key.namespace())),
            from => from != "None",
        };
        is_namespace_allowed
            && matches!(listener.protocol.as_str(), "HTTP" | "HTTPS")
            && (allowed.kinds.is_empty()
                || allowed
                    .kinds
                    .iter()
                    .any(|it| it.kind.as_deref() == Some(Kind::HttpRoute.name())))
    }

    pub fn takes(self, listener: &Listener) -> bool {
        self.allows(listener) && self.hosts.iter().any(|host| meets(listener, host))
    }

    /// Why none of `asked` serves the host. If the Gateway `isolates` its listeners, only the best for a host gets its requests.
    pub fn refusal(self, host: &Host, asked: &[&Listener], isolates: bool) -> Option<Problem> {
        let gateway = self.gateway;
        let meeting: Vec<_> = asked
            .iter()
            .filter(|listener| meets(listener, host))
            .collect();
        let Some(first) = meeting.first() else {
            let hostnames =
                Vec::from_iter(asked.iter().map(|listener| hostname(listener))).join(", ");
            return Some(Problem::NoListenerForHost {
                gateway: gateway.clone(),
                host: host.to_string(),
                hostnames,
            });
        };
        let rank = |listener: &Listener| {
            (
                !hostname(listener).is_empty() && !hostname(listener).starts_with('*'),
                hostname(listener).len(),
            )
        };
        let better_than = |listener: &Listener| {
            let rivals = self
                .listeners
                .iter()
                .filter(|other| isolates && !host.is_any() && other.port == listener.port);
            rivals
                .filter(|other| covers(other, host) && rank(other) > rank(listener))
                .max_by_key(|other| rank(other))
        };
        let allowing = || meeting.iter().filter(|listener| self.allows(listener));
        let problem = match allowing()
            .map(|listener| better_than(listener))
            .min_by_key(Option::is_some)
        {
            Some(better) => Problem::HostOnAnotherListener {
                gateway: gateway.clone(),
                host: host.to_string(),
                listener: better?.name.to_string(),
                namespace: self.spec.key.namespace().to_string(),
            },
            None => Problem::NamespaceNotAllowed {
                gateway: gateway.clone(),
                host: host.to_string(),
                listener: first.name.to_string(),
                namespace: self.spec.key.namespace().to_string(),
            },
        };
        Some(problem)
    }
}
