//! Filters: objects that a route lists in an annotation, and that may guard it or change its path.

use std::collections::BTreeMap;

use super::{Check, Surroundings};
use crate::api::{Id, Key, Kind};
use crate::model::{PathRule, Problem};
use crate::policy::{Fields, Guarding};

/// How one proxy names and finds its filters.
pub struct FilterSyntax {
    pub kind: Kind,
    /// What each of these does.
    pub look_up: fn(&[&str], &dyn Surroundings) -> Vec<FilterEffect>,
    /// The object that a name in a list stands for, if the operator could have written it for this FunctionIngress.
    pub as_own: fn(&str, &Key) -> Option<Id>,
    /// What to say of one that does not exist.
    pub why_missing: fn(&Filter) -> Problem,
}

/// The filters that one FunctionIngress's user has listed.
#[derive(Default)]
pub struct Filters {
    /// Those that the FunctionIngress lists.
    pub listed: Vec<Filter>,
    /// For each Ingress to whose list someone has added by hand: the whole list, less the operator's own.
    pub on_ingress: BTreeMap<String, Vec<Filter>>,
    /// A list cannot be checked, and is taken to rewrite and to guard.
    pub are_trusted: bool,
}

#[derive(Clone)]
pub struct Filter {
    pub kind: Kind,
    /// As an Ingress refers to it.
    pub name: String,
    pub is_by_hand: bool,
    pub effect: FilterEffect,
}

/// What a filter does, with all those that it chains.
#[derive(Clone, Default)]
pub struct FilterEffect {
    pub visibility: Visibility,
    pub steps: Vec<Check>,
    pub path_rules: Vec<PathRule>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    #[default]
    Seen,
    /// It would be where the operator cannot look, or it cannot be read.
    Unseen,
    /// It is missing, unless its name is that of one in a namespace that is not watched.
    LikelyMissing,
    /// That includes a chain that leads back to itself.
    Missing,
}

impl Filters {
    /// The user's part of one Ingress's list.
    pub fn of(&self, ingress: &str) -> &[Filter] {
        self.on_ingress.get(ingress).unwrap_or(&self.listed)
    }
}

impl Filter {
    /// Its kind and its name.
    pub fn describe(&self) -> String {
        format!("{} {}", self.kind.name(), self.name)
    }
}

impl FilterEffect {
    pub fn of_all<'a>(list: impl IntoIterator<Item = &'a Filter>) -> Self {
        let mut all = Self::default();
        for filter in list {
            all.add(&filter.effect);
        }
        all
    }

    /// It keeps one step of each sort. One rule more than are followed is enough to tell that there are too many.
    pub fn add(&mut self, next: &Self) {
        let room = (PathRule::MAX + 1).saturating_sub(self.path_rules.len());
        self.path_rules
            .extend(next.path_rules.iter().take(room).cloned());
        for step in &next.steps {
            if !self
                .steps
                .iter()
                .any(|known| (known.field, known.guards) == (step.field, step.guards))
            {
                self.steps.push(step.clone());
            }
        }
        self.visibility = self.visibility.max(next.visibility);
    }

    /// What cannot be seen may guard.
    pub fn guards(&self) -> Guarding {
        let least = if self.visibility == Visibility::Seen {
            Guarding::No
        } else {
            Guarding::Maybe
        };
        self.steps
            .iter()
            .map(|step| step.guards)
            .fold(least, Guarding::max)
    }

    /// The fields of a policy that would do the same kind of thing.
    pub fn fields(&self) -> Fields {
        self.steps.iter().filter_map(|step| step.field).collect()
    }
}
