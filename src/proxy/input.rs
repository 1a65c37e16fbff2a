//! What a proxy is given for one route, what it fills in, and the spellings that several proxies share.

use serde_json::Value;

use super::rewrite_types::{EarlierSteps, Rewrite};
use crate::api::gateway::{HttpRouteFilter, HttpRouteRule};
use crate::api::{Key, Kind, Labels, Object, PathType};
use crate::model::{Mount, PathRule, Route, ValidSpec, Warning, escape};
use crate::resolve::{ClassContext, Neighbours, Resolved};
use crate::served::{Keys, Purpose};
use crate::values::Host;

/// A regex for a dot, a slash or a percent sign that is encoded twice, in a path as it was sent. The gateway decodes an
/// async path once, and the queue worker's call decodes it again, so `/%252e%252e/other` would reach another function.
pub const ENCODED_TWICE: &str = "%25(2|%32)([5ef]|%35|%[46][56])";

/// One route on some of its hosts. For a Gateway, the last five fields are empty.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub spec: &'a ValidSpec,
    pub route: &'a Route,
    pub rewrite: Rewrite<'a>,
    pub hosts: &'a [&'a Host],
    pub resolved: &'a Resolved<'a>,
    /// What the proxy's `policy_objects` gave.
    pub policy_objects: &'a [Object],
    pub earlier: EarlierSteps,
    pub neighbours: Neighbours,
    pub context: &'a ClassContext,
    pub shared_hosts: &'a SharedHosts,
    pub ingress_name: &'a str,
}

/// The hosts that several Ingresses share, on a proxy that gives each host to one.
#[derive(Default)]
pub struct SharedHosts {
    pub all: Vec<Host>,
    /// The shared hosts that another FunctionIngress holds.
    pub of_others: Vec<Host>,
    /// The shared hosts that this one holds, each with its rank and the annotations of the Ingress that holds it.
    pub own: Vec<(Host, u8, Labels)>,
    /// Another FunctionIngress that is still writing one of those Ingresses.
    pub awaited: Option<Key>,
}

/// An Ingress's paths on one host.
pub type Paths = Vec<(String, PathType)>;

/// The proxy's part of a route's objects.
#[derive(Default)]
pub struct Draft {
    /// An Ingress's paths, on each host.
    pub paths: Paths,
    /// How many rules with no paths come first in the Ingress.
    pub empty_rules: usize,
    /// An Ingress's annotations, which start as the user's.
    pub annotations: Labels,
    /// An HTTPRoute's rules, which start as one that matches the mount and does not rewrite.
    pub rules: Vec<HttpRouteRule>,
    /// What the Ingress or the rules refer to.
    pub objects: Vec<Object>,
    /// The policies that are to attach to the HTTPRoute that has the rules.
    pub attached: Vec<(Kind, Value)>,
    pub warnings: Vec<Warning>,
    /// Requests that match [`ENCODED_TWICE`] are turned away.
    pub refuses_encoded_twice: bool,
}

impl Input<'_> {
    /// The path as openfaas/ingress-operator writes it, for those whose annotations rely on that.
    pub fn as_typed(&self) -> Paths {
        let path_type = self
            .route
            .path_type
            .unwrap_or(PathType::ImplementationSpecific);
        let default =
            if self.route.target.is_some() && path_type == PathType::ImplementationSpecific {
                "/(.*)"
            } else {
                "/"
            };
        vec![(
            self.route.path.as_deref().unwrap_or(default).into(),
            path_type,
        )]
    }

    /// The path as typed, for a proxy that takes no regexes, to which `/a/(.*)` would be six literal characters.
    pub fn as_typed_plain(&self) -> Paths {
        let mut paths = self.as_typed();
        if self.route.is_legacy() || self.route.path.is_none() {
            for (path, _) in &mut paths {
                *path = self.route.mount.path().into();
            }
        }
        paths
    }

    /// The mount, for a proxy whose Prefix matches whole segments.
    pub fn native(&self) -> Paths {
        match &self.route.mount {
            Mount::Regex(_) => self.as_typed(),
            Mount::Exact(path) => vec![(path.clone(), PathType::Exact)],
            prefix => vec![(prefix.path().into(), PathType::Prefix)],
        }
    }

    /// The mount, for a proxy whose Prefix matches any text: `/a` alone would also get `/ab`.
    pub fn segments(&self) -> Paths {
        let Mount::Prefix(path) = &self.route.mount else {
            return self.native();
        };
        let mut paths = Vec::new();
        if !path.is_empty() && !self.neighbours.exact_twin {
            paths.push((path.clone(), PathType::Exact));
        }
        paths.push((format!("{path}/"), PathType::Prefix));
        paths
    }

    /// A bypass route's paths: as typed, unless a mount above it or an Exact twin could hide it.
    pub fn bypass_segments(&self) -> Paths {
        if self.neighbours.above.is_some() || self.neighbours.has_exact {
            self.segments()
        } else {
            self.as_typed_plain()
        }
    }

    /// Warns of a regex that does not leave the rest of the path in `$1`, as `/a/*` and `/(a|b)/(.*)` do not.
    pub fn check_capture(&self, draft: &mut Draft) {
        if let Mount::Regex(regex) = &self.route.mount
            && !has_one_group(regex)
        {
            draft.warnings.push(Warning::OnlyFirstGroup {
                regex: regex.to_string(),
            });
        }
    }

    /// Whether [`ENCODED_TWICE`] is a danger to the route.
    pub fn queues_paths(&self) -> bool {
        (self.route.is_async() || self.earlier.may_queue)
            && !matches!(self.route.mount, Mount::Exact(_))
    }

    /// Warns of a route to the gateway's queue that lets [`ENCODED_TWICE`] through.
    pub fn check_encoded_twice(&self, draft: &mut Draft) {
        if self.queues_paths() && !draft.refuses_encoded_twice {
            draft.warnings.push(Warning::AsyncPathEncodedTwice {
                field: self.route.field(),
            });
        }
    }

    /// Warns of `spec.timeout` or `spec.tls.redirect`, for which the proxy has no setting.
    pub fn cannot_set(&self, field: &str, draft: &mut Draft) {
        let class = &self.context.class.name;
        draft.warnings.push(Warning::NoSettingOnClass {
            field: field.to_string(),
            class: class.to_string(),
        });
    }

    /// Our rewrite of a plain mount, as a Go regex that matches every path.
    pub fn path_rule(&self, target: &str) -> PathRule {
        // What the path may start with, after whatever the user's own steps have done to it.
        let mut starts = Vec::new();
        if self.earlier.may_be_done {
            starts.push(as_sent_or_decoded(target));
        }
        if !self.earlier.has_lost_mount {
            starts.push(as_sent_or_decoded(
                self.route.mount.path().trim_end_matches('/'),
            ));
        }
        let starts = starts.join("|");
        if self.earlier.has_moved {
            // The path may no longer start with a slash.
            PathRule::replace(
                &format!("(?s)^(?:(?:{starts})(?:/|$))?/?(.*)$"),
                &format!("{target}/${{1}}"),
            )
        } else {
            PathRule::replace(
                &format!("(?s)^(?:{starts})?(/.*)?$"),
                &format!("{target}${{1}}"),
            )
        }
    }
}

/// A plain path as a regex. A proxy may match it against the path as it was sent, where a letter beyond ASCII is
/// encoded.
fn as_sent_or_decoded(path: &str) -> String {
    let mut regex = String::new();
    for character in escape(path).chars() {
        if character.is_ascii() {
            regex.push(character);
        } else {
            let encoded: String = character
                .to_string()
                .bytes()
                .map(|byte| format!("%{byte:02X}"))
                .collect();
            regex.push_str(&format!("(?:{character}|(?i:{encoded}))"));
        }
    }
    regex
}

/// Whether a regex has just one group that captures. A parenthesis that is escaped, or has `?` after it, opens none.
fn has_one_group(regex: &str) -> bool {
    let not_capturing = regex.matches("(?").count() + regex.matches("\\(").count();
    regex.matches('(').count() == not_capturing + 1
}

impl Draft {
    /// Sets an annotation, unless the user did.
    pub fn suggest(&mut self, domain: &str, name: &str, value: impl ToString) {
        self.annotations
            .entry(format!("{domain}/{name}"))
            .or_insert_with(|| value.to_string().into());
    }

    /// Sets an annotation that the policy asks for. The user has none for the same field.
    pub fn set(&mut self, domain: &str, name: &str, value: impl ToString) {
        self.annotations
            .insert(format!("{domain}/{name}"), value.to_string().into());
    }

    /// Warns of the user's annotations that the proxy keeps for a back end, which all routes to the gateway share.
    pub fn warn_of_shared(
        &mut self,
        input: &Input,
        domains: &'static [&str],
        names: &'static [&str],
    ) {
        if input.route.target.is_none() {
            return;
        }
        let shared = Keys(Purpose::Other, domains, names);
        for key in input.spec.annotations.keys().filter(|key| shared.has(key)) {
            self.warnings.push(Warning::SharedByAllFunctions {
                key: key.to_string(),
            });
        }
    }

    /// Gives the rule a `URLRewrite`. A Prefix is replaced by the function's path and then `suffix`.
    pub fn url_rewrite(&mut self, input: &Input, suffix: &str) {
        let (Rewrite::Ours(target), Some(rule)) = (input.rewrite, self.rules.first_mut()) else {
            return;
        };
        rule.filters.push(match input.route.mount {
            Mount::Prefix(_) => HttpRouteFilter::replace_prefix(format!("{target}{suffix}")),
            _ => HttpRouteFilter::replace_path(target.into()),
        });
    }
}
