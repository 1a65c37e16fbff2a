//! Reads manifests: YAML with any number of documents, JSON, and `List`s of either.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use kube::api::ObjectMeta;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::syntax;
use crate::api::json::{in_plain_words, text};
use crate::api::{
    Key, Kind, KindRole, Object, bounded, crds, domain_grant, function_ingress as crd,
    function_ingress_set, split,
};
use crate::kube::{decode, versions};
use crate::proxy;
use crate::values::{dns_label, dns_name};

const LIMIT: usize = 64 << 20;
/// For one object, as JSON. The API server takes no more bytes, and real objects have a few hundred maps and lists.
const MAX_BYTES: usize = 3 << 20;
const MAX_COLLECTIONS: usize = 50_000;

/// The kinds that say how FunctionIngresses are to be rendered.
fn context_kinds() -> Vec<Kind> {
    let mut kinds = vec![Kind::IngressClass, Kind::GatewayClass, Kind::Gateway];
    let filters = crate::proxy::profiles().kinds_with(KindRole::Filter);
    kinds.extend(filters.filter(|kind| !kind.is_second_of_its_name()));
    kinds.push(Kind::Service);
    kinds
}

const ROUTES: [Kind; 2] = [Kind::Ingress, Kind::HttpRoute];

/// One of our objects with every field that it may have, so that any other is noticed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "only deserialising it matters")]
struct Strict<Spec> {
    api_version: String,
    kind: String,
    metadata: ObjectMeta,
    spec: Spec,
    status: Option<Value>,
}

/// A YAML document as JSON text. That takes as much memory as the input does, where a tree of it
/// can take a hundred times more.
struct JsonText(String);

impl<'de> Deserialize<'de> for JsonText {
    fn deserialize<D: Deserializer<'de>>(yaml: D) -> Result<Self, D::Error> {
        let json = serde_json::to_string(&serde_transcode::Transcoder::new(yaml));
        json.map(Self).map_err(serde::de::Error::custom)
    }
}

/// An object, and where it comes from.
pub struct Found {
    pub object: Object,
    pub file: String,
    pub has_namespace: bool,
}

/// The objects of our own kinds in these files and directories, and their context. Other kinds are passed over.
pub fn read_all(paths: &[PathBuf], default_namespace: &str) -> anyhow::Result<Vec<Found>> {
    Ok(read_with_routes(paths, default_namespace)?.1)
}

/// The same, after the Ingresses and HTTPRoutes.
pub fn read_with_routes(
    paths: &[PathBuf],
    default_namespace: &str,
) -> anyhow::Result<(Vec<Object>, Vec<Found>)> {
    let mut all = Vec::new();
    for path in paths {
        for file in files_at(path).with_context(|| name_of(path))? {
            all.extend(read(&file)?.into_iter().map(|mut object| {
                let has_namespace = !object.key.namespace().is_empty();
                if !has_namespace && object.kind.is_namespaced() {
                    object.key = Key::new(default_namespace, object.key.name());
                }
                Found {
                    object,
                    file: name_of(&file),
                    has_namespace,
                }
            }));
        }
    }
    let routes = all
        .extract_if(.., |found| ROUTES.contains(&found.object.kind))
        .map(|found| found.object)
        .collect();
    let mut seen = std::collections::BTreeSet::new();
    let mut ours = all
        .iter()
        .filter(|found| !context_kinds().contains(&found.object.kind));
    match ours.find(|found| !seen.insert((found.object.kind, &found.object.key))) {
        Some(Found { file, object, .. }) => bail!("{file}: {object} is given twice"),
        None => Ok((routes, all)),
    }
}

/// As with kubectl, a directory stands for the manifests directly in it, in order of name.
fn files_at(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = std::fs::read_dir(path)?
        .map(|entry| Ok(entry?.path()))
        .collect::<anyhow::Result<Vec<_>>>()?;
    let is_manifest = |end: &std::ffi::OsStr| {
        ["yaml", "yml", "json"]
            .iter()
            .any(|known| end.eq_ignore_ascii_case(known))
    };
    files.retain(|file| !file.is_dir() && file.extension().is_some_and(is_manifest));
    files.sort();
    ensure!(
        !files.is_empty(),
        "it has no .yaml, .yml or .json file; the directories in it are not read"
    );
    Ok(files)
}

fn name_of(path: &Path) -> String {
    if path == "-" {
        "stdin".into()
    } else {
        path.display().to_string()
    }
}

/// A namespace that is not given is empty.
fn read(path: &Path) -> anyhow::Result<Vec<Object>> {
    let read = || {
        let source: Box<dyn Read> = if path == "-" {
            Box::new(std::io::stdin())
        } else {
            Box::new(std::fs::File::open(path)?)
        };
        let mut bytes = Vec::new();
        source.take(LIMIT as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= LIMIT, "it is larger than 64 MiB; split it");
        parse(&bytes).map_err(|error| syntax::stray_space(&bytes).map_or(error, anyhow::Error::msg))
    };
    read().with_context(|| name_of(path))
}

fn parse(bytes: &[u8]) -> anyhow::Result<Vec<Object>> {
    // Transcoding turns the parser's errors into plain text, so the syntax is checked first.
    for_each_document(bytes, |_: IgnoredAny| Ok(()))?;
    let mut objects = Vec::new();
    for_each_document(bytes, |JsonText(json)| read_document(&json, &mut objects))?;
    Ok(objects)
}

fn for_each_document<T: DeserializeOwned>(
    mut bytes: &[u8],
    mut each: impl FnMut(T) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    // The size limit bounds plain input. The default limits on aliases bound what it can expand to.
    let budget =
        serde_saphyr::budget! { max_documents: LIMIT, max_events: LIMIT, max_nodes: LIMIT };
    let options = serde_saphyr::options! { budget: budget, with_snippet: false };
    for document in serde_saphyr::read_with_options(&mut bytes, options) {
        each(document.map_err(|error| anyhow!(syntax::cause(&error)))?)?;
    }
    Ok(())
}

/// Takes lists apart as text, so that only one object at a time is a tree.
fn read_document(json: &str, objects: &mut Vec<Object>) -> anyhow::Result<()> {
    let [kind, metadata, items] =
        split::fields(json, ["kind", "metadata", "items"]).unwrap_or(["null"; 3]);
    let kind: String = serde_json::from_str(kind).unwrap_or_default();
    let list = if kind.ends_with("List") { items } else { json };
    if list.starts_with('[') {
        for item in split::items(list)? {
            read_document(item, objects)?;
        }
        return Ok(());
    }
    let cause = if json.len() > MAX_BYTES {
        "it is larger than 3 MiB".into()
    } else {
        match bounded::check(json, MAX_COLLECTIONS) {
            Ok(()) => return collect(serde_json::from_str(json)?, objects),
            Err(unreadable) => unreadable.cause,
        }
    };
    let is_read = proxy::kinds()
        .iter()
        .any(|known| known.name().eq_ignore_ascii_case(&kind));
    if is_read || kind.is_empty() {
        let [name] = split::fields(metadata, ["name"]).unwrap_or(["null"]);
        let name: String = serde_json::from_str(name).unwrap_or("with no name".into());
        let kind = if is_read { &kind } else { "a document" };
        bail!("{kind} {} cannot be read: {cause}", name.escape_debug());
    }
    Ok(())
}

fn collect(document: Value, objects: &mut Vec<Object>) -> anyhow::Result<()> {
    let (kind, api_version) = (
        text(&document["kind"]).to_owned(),
        text(&document["apiVersion"]).to_owned(),
    );
    let label = format!(
        "{kind} {}",
        document["metadata"]["name"]
            .as_str()
            .unwrap_or("with no name")
    );
    match (meant(&document), document) {
        (_, Value::Null) => {}
        _ if kind.is_empty() => bail!("a document has no kind, so it is not a Kubernetes object"),
        (Some(meant), document) => {
            check(meant, &document).with_context(|| label.clone())?;
            objects.push(object(meant, document).context(label)?);
        }
        (None, document) => {
            let is_it = |known: &Kind| {
                known.name() == kind && versions(*known).contains(&api_version.as_str())
            };
            if let Some(known) = context_kinds().into_iter().chain(ROUTES).find(is_it) {
                objects.extend(object(known, document).ok());
            }
        }
    }
    Ok(())
}

/// Which of our kinds a document is meant to be. A misspelt one must not pass for some other program's object.
fn meant(document: &Value) -> Option<Kind> {
    let (kind, api_version) = (
        text(&document["kind"]).to_ascii_lowercase(),
        text(&document["apiVersion"]),
    );
    let has = |field: &str| {
        api_version.contains("openfaas.com/") && document["spec"].get(field).is_some()
    };
    if kind.starts_with("domaingrant") || has("domains") {
        Some(Kind::DomainGrant)
    } else if (kind.starts_with("functioningres") && kind.contains("set"))
        || (api_version == crds::API_VERSION && has("template"))
    {
        Some(Kind::FunctionIngressSet)
    } else {
        (kind.starts_with("functioningres") || has("domain")).then_some(Kind::FunctionIngress)
    }
}

/// Refuses what the API server would refuse, and what it would drop without a word.
fn check(kind: Kind, document: &Value) -> anyhow::Result<()> {
    ensure!(
        document["kind"] == kind.name(),
        "kind: write it as {}",
        kind.name()
    );
    let (typed, usual) = (text(&document["apiVersion"]), versions(kind).join(" or "));
    let is_old = kind == Kind::FunctionIngress && typed == crate::kube::discovery::OLD_CRD;
    ensure!(typed == usual || is_old, "apiVersion: write it as {usual}");
    match kind {
        Kind::DomainGrant => check_fields::<domain_grant::DomainGrantSpec>(document),
        Kind::FunctionIngressSet => {
            check_fields::<function_ingress_set::FunctionIngressSetSpec>(document)
        }
        _ => check_fields::<crd::FunctionIngressSpec>(document),
    }
}

fn check_fields<Spec: DeserializeOwned>(document: &Value) -> anyhow::Result<()> {
    let mut unknown = None;
    let mut note =
        |path: serde_ignored::Path| unknown = unknown.take().or_else(|| Some(spell(&path)));
    let parsed = serde_path_to_error::deserialize::<_, Strict<Spec>>(
        serde_ignored::Deserializer::new(document, &mut note),
    );
    // A misspelt field is often a missing one too, and the spelling is the cause.
    if let Some(field) = unknown {
        bail!(
            "unknown field {}; check its spelling and indentation",
            field.trim_start_matches('.')
        );
    }
    let name = parsed
        .map_err(|error| anyhow!(in_plain_words(&error)))?
        .metadata
        .name
        .context("metadata.name is missing")?;
    ensure!(
        dns_name(&name).as_ref() == Ok(&name),
        "metadata.name: use lower-case letters, digits, inner dashes and dots"
    );
    Ok(())
}

fn spell(path: &serde_ignored::Path) -> String {
    use serde_ignored::Path::{Map, NewtypeStruct, NewtypeVariant, Root, Seq, Some};
    match path {
        Root => String::new(),
        Seq { parent, index } => format!("{}[{index}]", spell(parent)),
        Map { parent, key } => format!("{}.{key}", spell(parent)),
        Some { parent } | NewtypeStruct { parent } | NewtypeVariant { parent } => spell(parent),
    }
}

fn object(kind: Kind, document: Value) -> anyhow::Result<Object> {
    let api_version = text(&document["apiVersion"]).to_owned();
    let mut object = decode(kind, &api_version, &document.to_string())?;
    let namespace = match object.key.namespace() {
        _ if !kind.is_namespaced() => String::new(),
        "" => String::new(),
        typed => dns_label(typed).map_err(|cause| anyhow!("metadata.namespace: {cause}"))?,
    };
    object.key = Key::new(&namespace, object.key.name());
    Ok(object)
}
