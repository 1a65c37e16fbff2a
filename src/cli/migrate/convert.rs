//! One FunctionIngress, with its proxies' annotations turned into fields.

use serde_json::{Value, json};

use crate::api::json::to_json;
use crate::api::{Object, Spec, annotation};
use crate::model::{Settings, ValidSpec};
use crate::proxy::migration::{AnnotationGroup, MigrationSource, SpecSetting};
use crate::validate::validate;

pub struct Converted {
    pub object: Object,
    /// What could not be carried over, and why.
    pub left: Vec<(MigrationSource, String)>,
    pub notes: Vec<String>,
}

/// Carries over each reading that leaves the spec valid. `refusal` says what else the operator would have against a result.
pub fn convert(
    object: &Object,
    readings: &[AnnotationGroup],
    settings: &Settings,
    mut refusal: impl FnMut(&Object) -> Option<String>,
) -> Converted {
    // Some work only together, such as two that set the same.
    let all = one_by_one(object, readings, settings, |_| None);
    if refusal(&all.object).is_none() {
        all
    } else {
        one_by_one(object, readings, settings, refusal)
    }
}

fn one_by_one(
    object: &Object,
    readings: &[AnnotationGroup],
    settings: &Settings,
    mut refusal: impl FnMut(&Object) -> Option<String>,
) -> Converted {
    let mut result = Converted {
        object: object.clone(),
        left: Vec::new(),
        notes: Vec::new(),
    };
    for AnnotationGroup {
        sources,
        settings: found,
    } in readings
    {
        let mut changed = result.object.clone();
        sources
            .iter()
            .for_each(|source| remove(&mut changed, source));
        let carried = found.clone().and_then(|found| {
            found
                .iter()
                .try_for_each(|it| carry_over(&mut changed, it, settings))
        });
        match carried.err().or_else(|| refusal(&changed)) {
            Some(reason) => result.left.extend(
                sources
                    .iter()
                    .map(|source| (source.clone(), reason.clone())),
            ),
            None => {
                result.object = changed;
                for (source, setting) in sources
                    .first()
                    .into_iter()
                    .flat_map(|first| found.iter().flatten().map(move |it| (first, it)))
                {
                    if let SpecSetting::Note(note) = setting {
                        result
                            .notes
                            .push(format!("{source} is carried over, but {note}"));
                    }
                }
            }
        }
    }
    result
}

pub fn checked(object: &Object, settings: &Settings) -> Result<ValidSpec, String> {
    validate(object, settings).map_err(|problem| problem.outcome().message)
}

/// A field that is set already has to mean the same.
fn carry_over(
    object: &mut Object,
    setting: &SpecSetting,
    settings: &Settings,
) -> Result<(), String> {
    let before = object.clone();
    let Spec::FunctionIngress(spec) = &mut object.spec else {
        return Ok(());
    };
    let mut taken = None;
    let mut set = |holder: &mut Value, name: &str, value: Value| {
        if !std::mem::replace(&mut holder[name], value).is_null() {
            taken = Some(name.to_owned());
        }
    };
    match setting {
        SpecSetting::Note(_) => {}
        SpecSetting::Timeout { seconds } => set(spec, "timeout", json!(format!("{seconds}s"))),
        SpecSetting::RedirectToHttps(redirect) => {
            set(&mut spec["tls"], "redirect", json!(redirect))
        }
        SpecSetting::RedirectFrom(host) => match spec["redirectFrom"].as_array_mut() {
            Some(hosts) => hosts.extend((!hosts.contains(&json!(host))).then(|| json!(host))),
            None => spec["redirectFrom"] = json!([host]),
        },
        // An annotation is on every route, even on one that inherits nothing.
        SpecSetting::Policy(policy) => {
            for (name, value) in to_json(policy).as_object().into_iter().flatten() {
                set(&mut spec["policy"], name, value.clone());
                for route in spec
                    .get_mut("routes")
                    .and_then(Value::as_array_mut)
                    .into_iter()
                    .flatten()
                {
                    if route["inheritPolicy"] == false || !route["policy"][name].is_null() {
                        set(&mut route["policy"], name, value.clone());
                    }
                }
            }
        }
    }
    let parsed = |spec: ValidSpec| {
        (
            spec.timeout_seconds,
            spec.redirect(),
            Vec::from_iter(spec.routes.into_iter().map(|route| route.policy)),
        )
    };
    let after = parsed(checked(object, settings)?);
    match taken {
        Some(name) if parsed(checked(&before, settings)?) != after => {
            Err(format!("{name} is set already, and differs"))
        }
        Some(_) => {
            *object = before;
            Ok(())
        }
        None => Ok(()),
    }
}

fn remove(object: &mut Object, source: &MigrationSource) {
    let Some(value) = object.meta.annotations.remove(source.key()) else {
        return;
    };
    if let MigrationSource::Item { key, name } = source {
        let rest: Vec<_> = annotation::items(&value)
            .filter(|item| item != name)
            .collect();
        object
            .meta
            .annotations
            .extend((!rest.is_empty()).then(|| (key.clone(), rest.join(",").into())));
    }
}
