//! The priorities of routers. Traefik tries its routers in order of priority, whatever their hosts.
//!
//! By default a priority is the length of the router's rule. That is right for a prefix on a named host, but it puts
//! `Path(/api)` below `PathPrefix(/)`, and a wildcard host above a named one. So the numbers are shared out:
//!
//! | Routes on | Get |
//! |---|---|
//! | Any host | 1 to 15, by depth |
//! | A wildcard | From 16, by depth, and less than any route of a host that the wildcard covers |
//! | A named host | The default for their mount as a prefix: among other people's Ingresses, and below an ACME solver |

use super::annotations::DOMAIN;
use super::refusal::Refusal;
use crate::model::{Mount, Obstacle};
use crate::proxy::{Draft, Input};

const LOWEST_ON_ANY_HOST: usize = 1;
const LOWEST_ON_A_WILDCARD: usize = 16;

/// How one version of Traefik is told a priority.
pub struct Priorities {
    /// The name of the annotation, without its domain.
    pub annotation: &'static str,
    /// The length of a rule for a host and a prefix, apart from those two.
    pub rule_length: usize,
}

impl Priorities {
    /// Gives a route its priority, unless the user has chosen one.
    pub fn set(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let key = format!("{DOMAIN}/{}", self.annotation);
        if !draft.annotations.contains_key(&key) {
            draft.set(DOMAIN, self.annotation, self.for_route(input)?);
        }
        Ok(())
    }

    fn for_route(&self, input: &Input) -> Result<usize, Refusal> {
        let mount = &input.route.mount;
        let path = mount.path().trim_end_matches('/');
        // An Exact path comes just above the same path as a Prefix.
        let exactness = match mount {
            Mount::Exact(_) => 1,
            _ => 0,
        };
        let (lowest, highest) = match input.hosts.first() {
            Some(host) if host.is_wildcard() => {
                (LOWEST_ON_A_WILDCARD, self.rule_length + host.as_str().len())
            }
            Some(host) if host.is_named() => {
                let prefix_length = path.len() + "/".len();
                return Ok(self.rule_length + host.as_str().len() + prefix_length + exactness);
            }
            _ => (LOWEST_ON_ANY_HOST, LOWEST_ON_A_WILDCARD - 1),
        };
        let priority = lowest + 2 * path.matches('/').count() + exactness;
        // A higher number would take a named host's requests, and with the same number nested paths would tie.
        if priority > highest {
            return Err(Refusal::PathTooDeep {
                most_segments: (highest - lowest - exactness) / 2,
            });
        }
        Ok(priority)
    }
}

/// Whether the route is neither for a wildcard nor for any host.
pub fn has_only_named_hosts(input: &Input) -> bool {
    input.hosts.iter().all(|host| host.is_named())
}
