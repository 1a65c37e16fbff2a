//! What a proxy declares about itself. Shared code goes by these declarations, and names no proxy.

use super::{FilterSyntax, Keys, Purpose, Reader, fits};
use crate::api::{Capabilities, IngressPath, Kind, Labels, Object, Text, annotation};
use crate::model::{Conditions, Location, Mount};
use crate::policy::PolicyField;
use crate::values::Host;

/// All that shared code knows about one proxy.
pub struct Profile {
    /// The name is stored in records, so it never changes.
    pub name: &'static str,
    /// What messages call the proxy.
    pub title: &'static str,
    /// The kind that carries its routes: Ingress or HTTPRoute.
    pub kind: Kind,
    /// The controller of the proxy's class fits one of these patterns.
    pub controllers: &'static [&'static str],
    /// The ingress class that means this proxy where no IngressClass says.
    pub class: Option<&'static str>,
    /// This is set for an old release that goes by the same class as a newer one.
    pub older_than: Option<OlderThan>,
    /// The annotations that the proxy reads.
    pub keys: &'static [Keys],
    /// Patterns for the names of annotations that can take requests from another route, or send them to another place.
    /// A rewrite or a script can too, and need not be listed.
    pub reroutes: &'static [&'static str],
    pub features: Features,
    pub matching: Matching,
    pub reader: &'static Reader,
    /// The kinds that are the proxy's own.
    pub kinds: &'static [Kind],
    pub filters: Option<&'static FilterSyntax>,
    /// Listener ports that its chart publishes as 80 and 443.
    pub inner_ports: &'static [i32],
}

/// What ties an old release of a proxy to the newer one that goes by the same class.
#[derive(Clone, Copy)]
pub struct OlderThan {
    /// The newer release's profile.
    pub newer: &'static Profile,
    /// Whether the cluster is one on which the old release is meant.
    pub is_meant: fn(&Capabilities) -> bool,
}

/// What a proxy can express. A route that needs a missing kind of path or host is `Unsupported`; a missing setting
/// gets a warning.
#[derive(Clone, Copy)]
pub struct Features {
    pub regex_paths: bool,
    pub wildcard_hosts: bool,
    pub any_host: bool,
    pub timeout: bool,
    pub redirect: bool,
    /// The fields of a policy that it can apply to one route alone.
    pub policy: &'static [PolicyField],
    /// The proxy can serve `redirectFrom` with an Ingress. Every Gateway can.
    pub redirect_from: bool,
    /// Paths with letters beyond ASCII. A proxy that matches the path as it was sent never sees those.
    pub unicode_paths: bool,
    /// A rewrite leaves alone the paths that cert-manager adds to the Ingress.
    pub spares_challenges: bool,
    /// The proxy is known to serve a class that has no IngressClass, and to publish no address.
    pub needs_no_class: bool,
    /// openfaas/ingress-operator serves a path that ends in `/(*.)` on it.
    pub takes_misspelt_rest: bool,
    /// Whether an Ingress can have a back end of type ExternalName. Every Gateway takes a ReferenceGrant instead.
    pub external_names: ExternalNames,
}

/// Whether a proxy serves a back end that is a Service of type ExternalName.
#[derive(Clone, Copy)]
pub enum ExternalNames {
    Served,
    /// It is served only if the proxy was started with this flag, which the cluster does not show.
    NeedFlag(&'static str),
    /// It is never served, for this reason.
    Refused(&'static str),
}

/// How a proxy compares paths and hosts, where that is not as the Ingress API describes.
#[derive(Clone, Copy)]
pub struct Matching {
    pub ignores_case: bool,
    /// One rewrite on a host turns all of that host's paths into regexes.
    pub rewrites_affect_host: bool,
    /// Whether an Exact or Prefix path may have this text. Any other is written as a regex.
    pub is_plain: fn(&str) -> bool,
    /// The proxy serves an Ingress that names no class.
    pub serves_classless: bool,
    /// A Prefix is written as `/a` and `/a/`, and nothing ranks another route's Exact `/a` above the first. So the
    /// Prefix has to leave it out.
    pub exact_ties_with_prefix: bool,
    /// For a route below the root that is written as one path: the neighbours for which it would have to be respelt.
    pub respell_triggers: fn(&IngressPath, &Mount) -> Vec<RespellTrigger>,
    /// A longer path wins, even on a less specific host.
    pub ranks_paths_before_hosts: bool,
    /// Whether a match on a method or a header at this mount beats a longer path that has none.
    pub conditions_outrank_paths: fn(&Mount) -> bool,
    /// Where conditions outrank paths: what a match at the second mount needs, to beat one with these conditions at
    /// the first.
    pub to_outrank: fn(&Mount, &Mount, Conditions) -> Conditions,
    pub match_order: MatchOrder,
    /// Rewritten paths come before all others, in the order of this annotation on their HTTPRoutes.
    pub priority: Option<&'static str>,
    /// A request goes only to the routes of the one listener whose hostname fits it best.
    pub isolates_listeners: bool,
    /// `Some` if a host belongs to one Ingress, unless they arrange to share it.
    pub host_sharing: Option<HostSharing>,
}

/// How Ingresses share a host, on a proxy that otherwise gives each host to one.
#[derive(Clone, Copy)]
pub struct HostSharing {
    /// A user who sets this has made that arrangement already.
    pub annotation: &'static str,
    /// How to make it, in the proxy's own words.
    pub remedy: &'static str,
}

/// Which of two matches on one path a Gateway tries first.
#[derive(Clone, Copy)]
pub enum MatchOrder {
    /// A method beats any headers, and more headers beat fewer. Of two that are alike, the earlier rule's wins.
    AsSpecified,
    /// A method counts as one more header, and more beat fewer. Of two that are alike, the earlier rule's wins.
    ByCount,
    /// A match is sure to win only if it has all that the other has, and more.
    OnlyIfStricter,
}

/// How much a match asks of a request. The derived order is Gateway API's: a method first, and then the most headers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Strictness {
    has_method: bool,
    headers: usize,
}

impl Strictness {
    fn of(conditions: &Conditions) -> Self {
        Self {
            has_method: conditions.method.is_some(),
            headers: conditions.headers.len(),
        }
    }

    fn count(&self) -> usize {
        if self.has_method {
            self.headers + 1
        } else {
            self.headers
        }
    }

    /// Whether this asks at least as much as `other`, both of the method and of headers.
    fn includes(&self, other: &Self) -> bool {
        (self.has_method || !other.has_method) && self.headers >= other.headers
    }
}

impl MatchOrder {
    /// Whether a match of an earlier rule is sure to win over one of a later rule.
    pub fn beats(self, earlier: &Conditions, later: &Conditions) -> bool {
        let earlier = Strictness::of(earlier);
        let later = Strictness::of(later);
        match self {
            Self::AsSpecified => earlier >= later,
            Self::ByCount => earlier.count() >= later.count(),
            Self::OnlyIfStricter => earlier.includes(&later) && earlier != later,
        }
    }
}

/// A route that may come to a host, and for whose sake a path there would have to be respelt.
pub enum RespellTrigger {
    Prefix(String),
    /// A Prefix that goes through the gateway.
    RewrittenPrefix(String),
    AnyRewrite,
    AnyRegex,
}

impl RespellTrigger {
    /// The triggers on a proxy that tries a path with no type only after every Prefix: each Prefix above the mount.
    pub fn for_untyped(path: &IngressPath, mount: &Mount) -> Vec<Self> {
        if !path.is_untyped() {
            return Vec::new();
        }
        mount
            .ancestors()
            .map(|above| Self::Prefix(above.into()))
            .collect()
    }
}

impl Features {
    pub const USUAL: Self = Self {
        regex_paths: false,
        wildcard_hosts: true,
        any_host: true,
        timeout: true,
        redirect: true,
        policy: &[],
        redirect_from: false,
        unicode_paths: true,
        spares_challenges: false,
        needs_no_class: false,
        takes_misspelt_rest: false,
        external_names: ExternalNames::Served,
    };
}

impl Matching {
    pub const USUAL: Self = Self {
        ignores_case: false,
        rewrites_affect_host: false,
        is_plain: |_| true,
        serves_classless: false,
        exact_ties_with_prefix: false,
        respell_triggers: |_, _| Vec::new(),
        ranks_paths_before_hosts: false,
        conditions_outrank_paths: |_| false,
        to_outrank: |_, _, all| all,
        match_order: MatchOrder::AsSpecified,
        priority: None,
        isolates_listeners: false,
        host_sharing: None,
    };
}

impl Profile {
    /// The defaults for an ingress controller.
    pub const INGRESS: Self = Self {
        name: "",
        title: "",
        kind: Kind::Ingress,
        controllers: &[],
        class: None,
        older_than: None,
        keys: &[],
        reroutes: &[],
        features: Features::USUAL,
        matching: Matching::USUAL,
        reader: &Reader::INGRESS,
        kinds: &[],
        filters: None,
        inner_ports: &[],
    };
    /// The defaults for a Gateway implementation.
    pub const GATEWAY: Self = Self {
        kind: Kind::HttpRoute,
        reader: &Reader::GATEWAY,
        ..Self::INGRESS
    };
    /// The name of the profile for every ingress controller that has none of its own.
    pub const UNKNOWN: &str = "unknown";

    pub fn purpose_of(&self, key: &str) -> Option<Purpose> {
        self.keys
            .iter()
            .find(|keys| keys.has(key))
            .map(|keys| keys.0)
    }

    pub fn has_key_for(&self, purpose: Purpose) -> bool {
        self.keys.iter().any(|keys| keys.0 == purpose)
    }

    /// The location of a mount on a class that this proxy serves.
    pub fn locate(&self, class: &str, host: &Host, mount: &Mount) -> Location {
        let mount = if self.matching.ignores_case {
            mount.in_lower_case()
        } else {
            mount.clone()
        };
        Location {
            entry_point: class.into(),
            listener: String::new(),
            host: host.clone(),
            mount,
        }
    }

    /// An object's annotation of this name, in one of the domains that the proxy reads.
    pub fn annotation<'a>(&self, object: &'a Object, name: &str) -> Option<(&'a String, &'a Text)> {
        for (key, value) in &object.meta.annotations {
            if let Some((domain, own_name)) = key.split_once('/')
                && own_name.eq_ignore_ascii_case(name)
                && self.reads_domain(domain)
            {
                return Some((key, value));
            }
        }
        None
    }

    /// Whether the proxy reads any annotation in this domain.
    pub(super) fn reads_domain(&self, domain: &str) -> bool {
        self.keys
            .iter()
            .any(|Keys(_, domains, _)| domains.contains(&domain))
    }

    /// The annotations among these that change the path on this proxy.
    pub fn rewrites<'a>(
        &self,
        annotations: &'a Labels,
    ) -> impl Iterator<Item = (&'a String, &'a Text)> {
        annotations.iter().filter(|(key, value)| {
            self.purpose_of(key)
                .is_some_and(|purpose| purpose.rewrites(value))
        })
    }

    /// The first of these annotations that has this purpose here.
    pub fn annotation_for<'a>(
        &self,
        purpose: Purpose,
        annotations: &'a Labels,
    ) -> Option<(&'a String, &'a Text)> {
        if !self.has_key_for(purpose) {
            return None;
        }
        for (key, value) in annotations {
            // The few groups with this purpose rule out most keys quickly. An earlier group may still claim the key.
            let may_have_purpose = self
                .keys
                .iter()
                .any(|keys| keys.0 == purpose && keys.has(key));
            if may_have_purpose && self.purpose_of(key) == Some(purpose) {
                return Some((key, value));
            }
        }
        None
    }

    /// Whether the annotation that has this purpose here is true.
    pub fn is_on(&self, purpose: Purpose, annotations: &Labels) -> bool {
        self.annotation_for(purpose, annotations)
            .is_some_and(|(key, _)| annotation::is_true(annotations, key))
    }

    /// Whether an Ingress for this mount turns every path on its hosts into a regex, and will go on doing so.
    pub fn makes_regexes(&self, annotations: &Labels, mount: &Mount) -> bool {
        if !self.matching.rewrites_affect_host {
            return false;
        }
        if self.annotation_for(Purpose::Rewrite, annotations).is_some() {
            return true;
        }
        self.is_on(Purpose::Regexes, annotations) && !(self.matching.is_plain)(mount.path())
    }

    /// Whether a class with this controller is served by this proxy.
    pub fn runs_as(&self, controller: &str) -> bool {
        for &known in self.controllers {
            if fits(known, controller) {
                return true;
            }
            // Some ingress controllers put their class's name after their own.
            if self.kind == Kind::Ingress
                && let Some(rest) = controller.strip_prefix(known)
                && rest.starts_with('/')
            {
                return true;
            }
        }
        false
    }
}
