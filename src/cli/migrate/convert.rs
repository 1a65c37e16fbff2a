//! Turns the proxies' annotations on one FunctionIngress into fields.

use serde_json::{Value, json};

use crate::api::json::to_json;
use crate::api::{Object, Spec, annotation};
use crate::model::{Settings, ValidSpec};
use crate::proxy::migration::{AnnotationGroup, MigrationSource, SpecSetting};
use crate::validate::validate;

/// A FunctionIngress with fields in place of those annotations that could be carried over.
pub struct Converted {
    pub object: Object,
    /// What could not be carried over, and why.
    pub left: Vec<(MigrationSource, String)>,
    pub notes: Vec<String>,
}

/// Carries over each group of annotations that leaves the spec valid. `refusal` says what else the operator would have
/// against a result.
pub fn convert(
    object: &Object,
    groups: &[AnnotationGroup],
    settings: &Settings,
    mut refusal: impl FnMut(&Object) -> Option<String>,
) -> Converted {
    // Some groups work only together, such as two that set the same field, so all of them are tried at once first.
    let all = one_by_one(object, groups, settings, |_| None);
    if refusal(&all.object).is_none() {
        all
    } else {
        one_by_one(object, groups, settings, refusal)
    }
}

fn one_by_one(
    object: &Object,
    groups: &[AnnotationGroup],
    settings: &Settings,
    mut refusal: impl FnMut(&Object) -> Option<String>,
) -> Converted {
    let mut converted = Converted {
        object: object.clone(),
        left: Vec::new(),
        notes: Vec::new(),
    };
    for group in groups {
        match with_group(&converted.object, group, settings) {
            Ok(changed) => match refusal(&changed) {
                None => converted.accept(group, changed),
                Some(why) => converted.leave(group, &why),
            },
            Err(why) => converted.leave(group, &why),
        }
    }
    converted
}

impl Converted {
    fn accept(&mut self, group: &AnnotationGroup, changed: Object) {
        self.object = changed;
        let (Some(source), Ok(spec_settings)) = (group.sources.first(), &group.settings) else {
            return;
        };
        for setting in spec_settings {
            if let SpecSetting::Note(note) = setting {
                self.notes
                    .push(format!("{source} is carried over, but {note}"));
            }
        }
    }

    fn leave(&mut self, group: &AnnotationGroup, why: &str) {
        for source in &group.sources {
            self.left.push((source.clone(), why.to_owned()));
        }
    }
}

/// Gives the object with one group's fields in place of its annotations.
fn with_group(
    object: &Object,
    group: &AnnotationGroup,
    settings: &Settings,
) -> Result<Object, String> {
    let mut changed = object.clone();
    for source in &group.sources {
        remove_annotation(&mut changed, source);
    }
    for setting in &group.settings.clone()? {
        carry_over(&mut changed, setting, settings)?;
    }
    Ok(changed)
}

pub fn valid_spec(object: &Object, settings: &Settings) -> Result<ValidSpec, String> {
    validate(object, settings).map_err(|problem| problem.outcome().message)
}

/// Writes one setting into the spec. A field that is set already has to mean the same, and then stays as it was typed.
fn carry_over(
    object: &mut Object,
    setting: &SpecSetting,
    settings: &Settings,
) -> Result<(), String> {
    let before = object.clone();
    let Spec::FunctionIngress(spec) = &mut object.spec else {
        return Ok(());
    };
    let mut writer = FieldWriter::default();
    writer.write(spec, setting);
    let after = valid_spec(object, settings)?;
    if let Some(name) = writer.last_overwritten {
        if !means_the_same(&valid_spec(&before, settings)?, &after) {
            return Err(format!("{name} is set already, and differs"));
        }
        *object = before;
    }
    Ok(())
}

/// Compares two specs in the fields that a setting can overwrite.
fn means_the_same(before: &ValidSpec, after: &ValidSpec) -> bool {
    let old_policies = before.routes.iter().map(|route| &route.policy);
    let new_policies = after.routes.iter().map(|route| &route.policy);
    before.timeout_seconds == after.timeout_seconds
        && before.redirect() == after.redirect()
        && old_policies.eq(new_policies)
}

/// Sets fields of a spec, and notices when one had a value already.
#[derive(Default)]
struct FieldWriter {
    last_overwritten: Option<String>,
}

impl FieldWriter {
    fn write(&mut self, spec: &mut Value, setting: &SpecSetting) {
        match setting {
            SpecSetting::Note(_) => {}
            SpecSetting::Timeout { seconds } => {
                self.set(spec, "timeout", json!(format!("{seconds}s")))
            }
            SpecSetting::RedirectToHttps(redirect) => {
                self.set(&mut spec["tls"], "redirect", json!(redirect))
            }
            SpecSetting::RedirectFrom(host) => add_redirect_from(spec, json!(host)),
            SpecSetting::Policy(policy) => {
                if let Value::Object(fields) = to_json(policy) {
                    for (name, value) in &fields {
                        self.set_policy_field(spec, name, value);
                    }
                }
            }
        }
    }

    fn set_policy_field(&mut self, spec: &mut Value, name: &str, value: &Value) {
        self.set(&mut spec["policy"], name, value.clone());
        let Some(Value::Array(routes)) = spec.get_mut("routes") else {
            return;
        };
        // An annotation is on every route, even on one that inherits nothing.
        for route in routes {
            if route["inheritPolicy"] == false || !route["policy"][name].is_null() {
                self.set(&mut route["policy"], name, value.clone());
            }
        }
    }

    fn set(&mut self, parent: &mut Value, name: &str, value: Value) {
        let old = std::mem::replace(&mut parent[name], value);
        if !old.is_null() {
            self.last_overwritten = Some(name.to_owned());
        }
    }
}

fn add_redirect_from(spec: &mut Value, host: Value) {
    match spec["redirectFrom"].as_array_mut() {
        Some(hosts) if hosts.contains(&host) => {}
        Some(hosts) => hosts.push(host),
        None => spec["redirectFrom"] = json!([host]),
    }
}

/// Removes an annotation, or one item of its list.
fn remove_annotation(object: &mut Object, source: &MigrationSource) {
    let annotations = &mut object.meta.annotations;
    let Some(value) = annotations.remove(source.key()) else {
        return;
    };
    if let MigrationSource::Item { key, name } = source {
        let rest: Vec<_> = annotation::items(&value)
            .filter(|item| item != name)
            .collect();
        if !rest.is_empty() {
            annotations.insert(key.clone(), rest.join(",").into());
        }
    }
}
