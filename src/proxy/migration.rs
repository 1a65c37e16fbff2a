//! What `migrate` asks of a proxy: which fields of the spec mean the same as the user's annotations.

use serde_json::Value;

use super::{KNOWN, profiles, unknown};
use crate::api::{Labels, Object, annotation};
use crate::model::ValidSpec;
use crate::policy::{Guarding, PolicySpec};
use crate::served::{Profile, Purpose, guards};

pub struct Migration<'a> {
    pub spec: &'a ValidSpec,
    /// The proxy that serves the routes now, if they are on a class.
    pub from: Option<&'static Profile>,
    /// They are moving to another proxy, which has other defaults.
    pub is_leaving: bool,
    /// The proxy that is to serve them, if that is on a class.
    pub to: Option<&'static Profile>,
    /// The filters that its annotations may list, with all their settings.
    pub filters: &'a [Object],
}

/// Some annotations that belong together, and what takes their place or why nothing can.
#[derive(Clone)]
pub struct AnnotationGroup {
    pub sources: Vec<MigrationSource>,
    pub settings: Result<Vec<SpecSetting>, String>,
}

#[derive(Clone, PartialEq)]
pub enum MigrationSource {
    Annotation(String),
    /// One item of the list in an annotation.
    Item {
        key: String,
        name: String,
    },
}

#[derive(Clone)]
pub enum SpecSetting {
    Policy(Box<PolicySpec>),
    Timeout {
        seconds: u64,
    },
    RedirectToHttps(bool),
    RedirectFrom(String),
    /// Nothing to set, but something that will not be quite as it was.
    Note(String),
}

impl From<PolicySpec> for SpecSetting {
    fn from(policy: PolicySpec) -> Self {
        Self::Policy(policy.into())
    }
}

impl MigrationSource {
    pub fn key(&self) -> &str {
        let (Self::Annotation(key) | Self::Item { key, .. }) = self;
        key
    }
}

impl std::fmt::Display for MigrationSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Annotation(key) => f.write_str(key),
            Self::Item { key, name } => write!(f, "{name} in {key}"),
        }
    }
}

/// What is in force comes first, so that it wins where two proxies' annotations differ.
pub fn readings(migration: &Migration) -> Vec<AnnotationGroup> {
    let mut proxies = KNOWN.to_vec();
    proxies.sort_by_key(|proxy| {
        migration
            .from
            .is_none_or(|from| from.name != proxy.profile().name)
    });
    let mut readings = Vec::new();
    for proxy in proxies {
        let is_it =
            |other: Option<&Profile>| other.is_some_and(|other| other.name == proxy.profile().name);
        let inert_on = migration.from.filter(|from| {
            from.name != Profile::UNKNOWN && !is_it(Some(from)) && !is_it(migration.to)
        });
        for mut reading in proxy.migrate(migration) {
            if let (Some(from), Ok(settings @ [_, ..])) = (inert_on, reading.settings.as_deref()) {
                let note = SpecSetting::Note(format!(
                    "it did nothing on {}, and as a field it does",
                    from.title
                ));
                reading.settings = Ok([settings, &[note]].concat());
            }
            readings.push(reading);
        }
    }
    readings
}

/// The variants that would do the same as a FunctionIngress that takes a share of another's requests, or why none would.
pub fn as_variants(spec: &ValidSpec) -> Result<Vec<Value>, String> {
    let answer = KNOWN.iter().find_map(|proxy| proxy.as_variants(spec));
    answer.unwrap_or_else(|| Err("no proxy reads it as a share".into()))
}

/// Why an annotation that no reading covers stays. `None` if no proxy reads it.
pub fn why_left(key: &str) -> Option<String> {
    let mut purposes = profiles()
        .known
        .iter()
        .filter_map(|proxy| proxy.purpose_of(key))
        .peekable();
    let is_read = purposes.peek().is_some() || unknown::title_of(key).is_some();
    is_read.then(|| match purposes.find_map(Purpose::field) {
        Some(field) => format!("migrate does not read it; set {field} by hand"),
        None => "no field does the same".into(),
    })
}

/// The first of these annotations that decides whether requests reach the function, and that `proxy` does not read.
pub fn first_lost<'a>(
    annotations: &'a Labels,
    proxy: Option<&Profile>,
    filters: Guarding,
) -> Option<&'a String> {
    let redirects_or_shares = |key: &str, purpose| {
        purpose == Purpose::Redirect
            || (purpose == Purpose::TakesShare && annotation::is_true(annotations, key))
    };
    let decides = |key: &str, value: &str| {
        guards::on_any_proxy(profiles(), key, value, filters) != Guarding::No
            || profiles()
                .purposes(key)
                .any(|purpose| redirects_or_shares(key, purpose))
    };
    let is_read = |key: &str| proxy.is_some_and(|proxy| proxy.purpose_of(key).is_some());
    annotations
        .iter()
        .find(|(key, value)| decides(key, value) && !is_read(key))
        .map(|(key, _)| key)
}
