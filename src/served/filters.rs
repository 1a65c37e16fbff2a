//! Filters: objects that a route lists in an annotation, and that may guard it or change its path.

use std::collections::BTreeMap;

use super::{Check, Surroundings};
use crate::api::{Id, Key, Kind};
use crate::model::{PathRule, Problem};
use crate::policy::{Fields, Guarding};

/// How one proxy names and finds its filters.
pub struct FilterSyntax {
    pub kind: Kind,
    /// Finds what each of the named filters does.
    pub look_up: fn(&[&str], &dyn Surroundings) -> Vec<FilterEffect>,
    /// The object that a name in a list stands for, if the operator could have written it for this FunctionIngress.
    pub as_own: fn(&str, &Key) -> Option<Id>,
    /// What to say of a filter that does not exist.
    pub why_missing: fn(&Filter) -> Problem,
}

/// The filters that one FunctionIngress's user has listed.
#[derive(Default)]
pub struct Filters {
    /// The filters that the FunctionIngress lists.
    pub listed: Vec<Filter>,
    /// For each Ingress to whose list someone has added by hand: the whole list, less the operator's own.
    pub on_ingress: BTreeMap<String, Vec<Filter>>,
    /// A list cannot be checked, and is taken to rewrite and to guard.
    pub are_trusted: bool,
}

/// One name in a list of filters, with what that filter does.
#[derive(Clone)]
pub struct Filter {
    pub kind: Kind,
    /// The name by which an Ingress refers to the filter.
    pub name: String,
    pub is_by_hand: bool,
    pub effect: FilterEffect,
}

/// What a filter does, with all those that it chains.
#[derive(Clone, Default)]
pub struct FilterEffect {
    pub visibility: Visibility,
    pub checks: Vec<Check>,
    pub path_rules: Vec<PathRule>,
}

/// How well the operator can see a filter, from best to worst.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    #[default]
    Seen,
    /// The filter would be where the operator cannot look, or it cannot be read.
    Unseen,
    /// The filter is missing, unless its name is that of one in a namespace that is not watched.
    LikelyMissing,
    /// The filter is missing, or is a chain that leads back to itself.
    Missing,
}

impl Filters {
    /// The user's part of one Ingress's list.
    pub fn of(&self, ingress: &str) -> &[Filter] {
        self.on_ingress.get(ingress).unwrap_or(&self.listed)
    }
}

impl Filter {
    /// The filter's kind and name.
    pub fn describe(&self) -> String {
        format!("{} {}", self.kind.name(), self.name)
    }
}

impl FilterEffect {
    /// What a whole list of filters does.
    pub fn of_all<'a>(list: impl IntoIterator<Item = &'a Filter>) -> Self {
        let mut all = Self::default();
        for filter in list {
            all.add(&filter.effect);
        }
        all
    }

    /// Adds what the next filter does. Only one check of each sort is kept.
    pub fn add(&mut self, next: &Self) {
        // One rule more than are followed is enough to tell that there are too many.
        let room = (PathRule::MAX + 1).saturating_sub(self.path_rules.len());
        self.path_rules
            .extend(next.path_rules.iter().take(room).cloned());
        for check in &next.checks {
            let is_known = self
                .checks
                .iter()
                .any(|known| known.field == check.field && known.guards == check.guards);
            if !is_known {
                self.checks.push(check.clone());
            }
        }
        self.visibility = self.visibility.max(next.visibility);
    }

    /// Whether the filter guards. One that cannot be seen may do so.
    pub fn guards(&self) -> Guarding {
        let least = if self.visibility == Visibility::Seen {
            Guarding::No
        } else {
            Guarding::Maybe
        };
        self.checks
            .iter()
            .map(|check| check.guards)
            .fold(least, Guarding::max)
    }

    /// The fields of a policy that would do the same kind of thing.
    pub fn fields(&self) -> Fields {
        self.checks.iter().filter_map(|check| check.field).collect()
    }
}
