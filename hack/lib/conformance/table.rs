//! The table of cases, as it is written in `tests/conformance/cases`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// A case as it is written, with its variables still in it.
#[derive(Clone)]
pub struct Template {
    pub name: String,
    /// The row or column of the manual's tables that the case speaks for.
    pub topic: String,
    pub about: String,
    pub text: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Case {
    pub name: String,
    #[allow(dead_code, reason = "a report takes it from the template")]
    topic: String,
    #[allow(dead_code, reason = "a report takes it from the template")]
    about: String,
    /// The operator may answer `Unsupported`, as long as nothing is then served wrongly.
    #[serde(default)]
    pub optional: bool,
    /// A Warning with these words counts as `Unsupported` too. It is for settings that guard nothing.
    pub unless_warned: Option<String>,
    /// So does `NotAccepted` with these words, if it lasts. It is for what only the proxy's silence shows.
    pub unless_not_accepted: Option<String>,
    /// No other case runs at the same time.
    #[serde(default)]
    pub alone: bool,
    /// It could harm the proxy's other routes, or it creates a Gateway, which may cost money.
    #[serde(default)]
    pub disruptive: bool,
    /// It is only for the proxy with this controller.
    pub only: Option<String>,
    /// The spec of a Gateway of the case's own, which gets the class of the one that is under test.
    pub gateway: Option<Value>,
    pub steps: Vec<Step>,
}

/// Its parts happen in the order of the fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Step {
    /// Requests that are sent without a pause, for as long as the rest of the step takes.
    pub meanwhile: Vec<Request>,
    /// Manifests other than FunctionIngresses.
    pub objects: Vec<Value>,
    pub apply: Vec<FunctionIngress>,
    /// The names of FunctionIngresses.
    pub delete: Vec<String>,
    pub requests: Vec<Request>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct FunctionIngress {
    /// By default the case's.
    pub name: Option<String>,
    /// By default the OpenFaaS gateway's.
    pub namespace: Option<String>,
    #[serde(default)]
    pub annotations: BTreeMap<String, String>,
    /// The class or the Gateway is added to it.
    pub spec: Value,
    /// The reasons that `Ready` may have. By default it has to be `Reconciled`.
    #[serde(default, deserialize_with = "one_or_many")]
    pub reason: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Request {
    /// By default GET.
    pub method: Option<String>,
    pub https: bool,
    /// By default the case's own.
    pub host: Option<String>,
    /// Each is sent exactly as it is written, in a request of its own.
    #[serde(deserialize_with = "one_or_many")]
    pub path: Vec<String>,
    pub headers: BTreeMap<String, String>,
    pub body_size: usize,
    pub behaviour: Option<Behaviour>,
    /// It is sent from the machine's second address.
    pub from_second_address: bool,
    pub burst: Option<Burst>,

    /// The answer has to be one of these. In each, `*` stands for any text.
    #[serde(deserialize_with = "one_or_many")]
    pub expect: Vec<String>,
    /// It needs the setting that `unlessWarned` is about. The case's other requests have to be right even so.
    pub needs_setting: bool,
    /// For a steady request: by controller, a further answer that is that proxy's own fault, and that the manual names.
    pub own_faults: BTreeMap<String, String>,
    /// Headers of the response. An empty value means that the header is absent.
    pub response_headers: BTreeMap<String, String>,
    /// The same for the request as the back end gets it.
    pub received_headers: BTreeMap<String, String>,
}

/// The same request several times over.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Burst {
    pub times: usize,
    /// At least and at most this many answers are the first in `expect`.
    pub first: [usize; 2],
    /// The controller of a proxy that lets in one more, as the manual says of it.
    pub one_more_on: Option<String>,
}

/// What the back end does in place of answering at once.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Behaviour {
    /// It never answers.
    Hang,
    /// It sends one event, and ends its answer only when the client has gone.
    Events,
    /// It switches protocols, and answers one message.
    WebSocket,
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let items = match Value::deserialize(deserializer)? {
        Value::Array(items) => items,
        one => vec![one],
    };
    let text = |item: Value| match item {
        Value::String(text) => text,
        number => number.to_string(),
    };
    Ok(items.into_iter().map(text).collect())
}

impl Template {
    pub fn new(text: Value) -> anyhow::Result<Self> {
        let field = |name: &str| {
            let value = text[name].as_str();
            value
                .map(String::from)
                .with_context(|| format!("a case has no {name}"))
        };
        Ok(Self {
            name: field("name")?,
            topic: field("topic")?,
            about: field("about")?,
            text,
        })
    }

    /// Every case in the folder, in the order of the files' names.
    pub fn read_all(folder: &Path) -> anyhow::Result<Vec<Self>> {
        let mut files = Vec::new();
        for entry in std::fs::read_dir(folder).with_context(|| folder.display().to_string())? {
            files.push(entry?.path());
        }
        files.sort();
        let mut templates = Vec::new();
        for file in files {
            let name = || file.display().to_string();
            let text = std::fs::read_to_string(&file).with_context(name)?;
            let cases: Vec<Value> = serde_saphyr::from_str(&text).with_context(name)?;
            for case in cases {
                templates.push(Self::new(case).with_context(name)?);
            }
        }
        Ok(templates)
    }

    /// It changes with whatever the case does or expects, so that a report on an earlier form is known as such.
    pub fn digest(&self) -> String {
        let mut text = self.text.clone();
        text["about"] = Value::Null;
        text["topic"] = Value::Null;
        let hash = Sha256::digest(text.to_string());
        hash[..4].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
