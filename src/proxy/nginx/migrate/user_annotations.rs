//! Looks up ingress-nginx's annotations on the FunctionIngress that is being migrated.

use crate::api::annotation;
use crate::model::ValidSpec;
use crate::proxy::migration::{Migration, SpecSetting};
use crate::proxy::nginx::annotations::key;
use crate::proxy::nginx::profile::PROFILE;

/// What takes the place of a group of annotations, or the sentence that says why nothing can.
pub type SettingsOrWhyNot = Result<Vec<SpecSetting>, String>;

/// The annotations that a user has written for ingress-nginx, by their short names.
pub struct UserAnnotations<'a> {
    pub spec: &'a ValidSpec,
    /// The routes are moving from ingress-nginx to another proxy, which has other defaults.
    pub is_leaving_nginx: bool,
}

impl<'a> UserAnnotations<'a> {
    pub fn of(migration: &Migration<'a>) -> Self {
        let is_on_nginx = migration.from.is_some_and(|from| from.name == PROFILE.name);
        Self {
            spec: migration.spec,
            is_leaving_nginx: migration.is_leaving && is_on_nginx,
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let value = self.spec.annotations.get(&key(name))?;
        Some(value.trim())
    }

    pub fn is_true(&self, name: &str) -> bool {
        annotation::is_true(&self.spec.annotations, &key(name))
    }

    /// Whether the annotation is switched off in so many words. One that is absent is neither true nor false.
    pub fn is_false(&self, name: &str) -> bool {
        let Some(value) = self.get(name) else {
            return false;
        };
        ["false", "f", "0"]
            .iter()
            .any(|no| value.eq_ignore_ascii_case(no))
    }

    pub fn number(&self, name: &str) -> Result<Option<u64>, String> {
        let Some(text) = self.get(name) else {
            return Ok(None);
        };
        match text.parse::<u32>() {
            Ok(number) => Ok(Some(number.into())),
            Err(_) => Err(format!("ingress-nginx does not take {text:?} for {name}")),
        }
    }

    /// Like [`Self::number`], but 0 counts as not set.
    pub fn positive_number(&self, name: &str) -> Result<Option<u64>, String> {
        Ok(self.number(name)?.filter(|number| *number > 0))
    }
}
