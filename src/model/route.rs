//! One route of a valid spec, and the variants that send some of its requests to another function.

use super::mount::REST;
use super::{Conditions, Mount};
use crate::api::{Backend, PathType};
use crate::policy::Policy;

/// A mount, and what becomes of the requests to it.
#[derive(Debug)]
pub struct Route {
    /// The place in `spec.routes`; `None` for the top-level route.
    pub index: Option<usize>,
    pub mount: Mount,
    /// The path and its type as typed, for the cases in which they are written that way.
    pub path: Option<String>,
    pub path_type: Option<PathType>,
    /// The path was typed with `/(*.)` after it.
    pub is_misspelt: bool,
    pub backend: Backend,
    /// Where the gateway serves the function, such as `/function/users`. `None` when it is bypassed.
    pub target: Option<String>,
    /// The route's policy, including what it inherits.
    pub policy: Policy,
    /// The route sends every request to the domain, and none to its back end.
    pub redirects: bool,
    /// The only methods that the route matches. With none here, it matches all.
    pub methods: Vec<String>,
    pub variants: Vec<Variant>,
}

impl Route {
    /// Gives the route itself, and then each variant as a route.
    pub fn with_variants(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.variants.iter().map(|variant| &variant.route))
    }

    /// Whether the route looks at more of a request than its path.
    pub fn has_conditions(&self) -> bool {
        !self.methods.is_empty()
            || self
                .variants
                .iter()
                .any(|variant| variant.matches().is_some())
    }

    /// Names the field of the spec that the route comes from, for messages.
    pub fn field(&self) -> String {
        if self.redirects {
            "spec.redirectFrom".into()
        } else {
            field_of(self.index)
        }
    }

    /// What tells this route's objects apart in their names. For the top-level route that is not its path, so that
    /// an edit changes its Ingress in place.
    pub fn name_part(&self) -> String {
        match self.index {
            _ if self.redirects => "redirectFrom".into(),
            Some(_) => self.mount.to_string(),
            None => String::new(),
        }
    }

    /// The name of the function behind the gateway, and its namespace unless that is the gateway's default.
    pub fn function(&self) -> Option<(&str, Option<&str>)> {
        let name = self.target.as_ref()?.rsplit('/').next()?;
        match name.rsplit_once('.') {
            Some((name, namespace)) => Some((name, Some(namespace))),
            None => Some((name, None)),
        }
    }

    pub fn is_async(&self) -> bool {
        self.target
            .as_ref()
            .is_some_and(|target| target.starts_with("/async-"))
    }

    /// Whether the path was typed as `/mount/(.*)`.
    pub fn is_legacy(&self) -> bool {
        matches!(self.mount, Mount::Prefix(_))
            && self.path.as_ref().is_some_and(|path| path.ends_with(REST))
    }
}

/// Names the field of the route at this place in `spec.routes`, or of the top-level route.
pub fn field_of(route: Option<usize>) -> String {
    match route {
        Some(index) => format!("spec.routes[{index}]"),
        None => "spec".into(),
    }
}

/// Another destination for some of a route's requests.
#[derive(Debug)]
pub struct Variant {
    /// This has the mount of the route that the variant belongs to, whose policy applies and is not repeated here.
    pub route: Route,
    pub when: When,
}

/// Which of a route's requests a variant gets.
#[derive(Debug)]
pub enum When {
    /// The variant gets a request that meets any one of these. They keep within the route's own methods.
    Matches(Vec<Conditions>),
    /// The variant gets this percentage of the requests that match no variant.
    Share(i32),
}

impl Variant {
    pub fn share(&self) -> Option<i32> {
        match self.when {
            When::Share(weight) => Some(weight),
            When::Matches(_) => None,
        }
    }

    pub fn matches(&self) -> Option<&[Conditions]> {
        match &self.when {
            When::Matches(matches) => Some(matches),
            When::Share(_) => None,
        }
    }
}
