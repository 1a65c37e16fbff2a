//! What `migrate` asks of a proxy: which fields of the spec mean the same as the user's annotations.

use serde_json::Value;

use super::registry::profiles;
use super::{KNOWN, unknown};
use crate::api::{Labels, Object, annotation};
use crate::model::ValidSpec;
use crate::policy::{Guarding, PolicySpec};
use crate::served::{Profile, Purpose, guards};

/// One FunctionIngress that is being migrated.
pub struct Migration<'a> {
    pub spec: &'a ValidSpec,
    /// The proxy that serves the routes now, if they are on a class.
    pub from: Option<&'static Profile>,
    /// The routes are moving to another proxy, which has other defaults.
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

/// What a setting is read from.
#[derive(Clone, PartialEq)]
pub enum MigrationSource {
    Annotation(String),
    /// One item of the list in an annotation.
    Item {
        key: String,
        name: String,
    },
}

/// What takes the place of some annotations in the spec.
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

/// What each proxy makes of the annotations. The proxy that serves the routes now comes first, so that it wins where
/// two proxies' annotations differ.
pub fn readings(migration: &Migration) -> Vec<AnnotationGroup> {
    let mut proxies = KNOWN.to_vec();
    // The sort is stable, and `false` comes first.
    proxies.sort_by_key(|proxy| !is_same(migration.from, proxy.profile()));
    let mut readings = Vec::new();
    for proxy in proxies {
        let ignored_by = ignoring_proxy(proxy.profile(), migration);
        for mut reading in proxy.migrate(migration) {
            if let Some(from) = ignored_by
                && let Ok(settings) = &mut reading.settings
                && !settings.is_empty()
            {
                let note = format!("it did nothing on {}, and as a field it does", from.title);
                settings.push(SpecSetting::Note(note));
            }
            readings.push(reading);
        }
    }
    readings
}

/// The proxy that serves the routes now, if it is known to ignore the annotations of `reader`, and the routes are not
/// moving to `reader` either.
fn ignoring_proxy(reader: &Profile, migration: &Migration) -> Option<&'static Profile> {
    let from = migration.from?;
    if from.name == Profile::UNKNOWN || from.name == reader.name || is_same(migration.to, reader) {
        return None;
    }
    Some(from)
}

fn is_same(proxy: Option<&Profile>, other: &Profile) -> bool {
    proxy.is_some_and(|proxy| proxy.name == other.name)
}

/// The variants that would do the same as a FunctionIngress that takes a share of another's requests, or why none
/// would.
pub fn as_variants(spec: &ValidSpec) -> Result<Vec<Value>, String> {
    let answer = KNOWN.iter().find_map(|proxy| proxy.as_variants(spec));
    answer.unwrap_or_else(|| Err("no proxy reads it as a share".into()))
}

/// Why an annotation that no reading covers stays. `None` if no proxy reads it.
pub fn why_left(key: &str) -> Option<String> {
    let mut is_read = unknown::title_of(key).is_some();
    for proxy in profiles().known {
        let Some(purpose) = proxy.purpose_of(key) else {
            continue;
        };
        if let Some(field) = purpose.field() {
            return Some(format!("migrate does not read it; set {field} by hand"));
        }
        is_read = true;
    }
    if is_read {
        Some("no field does the same".into())
    } else {
        None
    }
}

/// The first of these annotations that decides whether requests reach the function, and that `proxy` does not read.
pub fn first_lost<'a>(
    annotations: &'a Labels,
    proxy: Option<&Profile>,
    filters: Guarding,
) -> Option<&'a String> {
    for (key, value) in annotations {
        let is_guard = guards::on_any_proxy(profiles(), key, value, filters) != Guarding::No;
        let is_read = proxy.is_some_and(|proxy| proxy.purpose_of(key).is_some());
        if !is_read && (is_guard || redirects_or_takes_share(key, annotations)) {
            return Some(key);
        }
    }
    None
}

/// Whether, on some proxy, this one of the annotations redirects requests or takes a share of another route's.
fn redirects_or_takes_share(key: &str, annotations: &Labels) -> bool {
    profiles().purposes(key).any(|purpose| match purpose {
        Purpose::Redirect => true,
        Purpose::TakesShare => annotation::is_true(annotations, key),
        _ => false,
    })
}
