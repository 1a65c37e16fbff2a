//! Which of a Gateway's listeners would take a route, as far as the Gateway's spec shows.

use crate::api::Key;
use crate::api::gateway::Listener;
use crate::model::{Problem, ValidSpec};
use crate::served::listener::{self, meets};
use crate::values::Host;

#[derive(Clone, Copy)]
pub struct Admission<'a> {
    pub gateway: &'a Key,
    pub listeners: &'a [Listener],
    pub spec: &'a ValidSpec,
    pub hosts: &'a [&'a Host],
}

impl Admission<'_> {
    pub fn allows(self, listener: &Listener) -> bool {
        listener::admits(
            listener,
            self.gateway.namespace(),
            self.spec.key.namespace(),
        )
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
            let hostnames = Vec::from_iter(
                asked
                    .iter()
                    .map(|listener| listener.hostname.as_deref().unwrap_or_default()),
            )
            .join(", ");
            return Some(Problem::NoListenerForHost {
                gateway: gateway.clone(),
                host: host.to_string(),
                hostnames,
            });
        };
        let rank = |listener: &Listener| listener::host(listener).specificity();
        let better_than = |listener: &Listener| {
            let rivals = self
                .listeners
                .iter()
                .filter(|other| isolates && !host.is_any() && other.port == listener.port);
            listener::closest(rivals, host).filter(|closest| rank(closest) > rank(listener))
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
