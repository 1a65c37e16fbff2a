//! Parses manifests: YAML with any number of documents, JSON, and `List`s of either.

use anyhow::{Context, anyhow, bail, ensure};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{kinds, strict, syntax};
use crate::api::json::text;
use crate::api::{Key, Kind, Object, bounded, split};
use crate::kube::{decode, versions};
use crate::proxy;
use crate::values::dns_label;

pub const MAX_FILE_BYTES: usize = 64 << 20;
/// The most bytes in one object, as JSON. The API server takes no more.
const MAX_OBJECT_BYTES: usize = 3 << 20;
/// The most maps and lists in one object. Real objects have a few hundred.
const MAX_COLLECTIONS: usize = 50_000;

/// A YAML document as JSON text. That takes as much memory as the input does, where a tree of it
/// can take a hundred times more.
struct JsonText(String);

impl<'de> Deserialize<'de> for JsonText {
    fn deserialize<D: Deserializer<'de>>(yaml: D) -> Result<Self, D::Error> {
        let json = serde_json::to_string(&serde_transcode::Transcoder::new(yaml));
        json.map(Self).map_err(serde::de::Error::custom)
    }
}

/// The objects in a file. One that names no namespace has an empty one.
pub fn parse(bytes: &[u8]) -> anyhow::Result<Vec<Object>> {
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
    let budget = serde_saphyr::budget! { max_documents: MAX_FILE_BYTES, max_events: MAX_FILE_BYTES, max_nodes: MAX_FILE_BYTES };
    let options = serde_saphyr::options! { budget: budget, with_snippet: false };
    for document in serde_saphyr::read_with_options(&mut bytes, options) {
        each(document.map_err(|error| anyhow!(syntax::cause(&error)))?)?;
    }
    Ok(())
}

/// Adds a document's objects to `objects`. Lists are taken apart as text, so that only one object at a time is a tree.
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
    if let Err(cause) = check_size(json) {
        return refuse_unless_unused(&kind, metadata, &cause);
    }
    if let Some(object) = read_object(&serde_json::from_str(json)?)? {
        objects.push(object);
    }
    Ok(())
}

/// Checks that a document is small enough to become a tree. An error says why it is not.
fn check_size(json: &str) -> Result<(), String> {
    if json.len() > MAX_OBJECT_BYTES {
        return Err("it is larger than 3 MiB".into());
    }
    bounded::check(json, MAX_COLLECTIONS).map_err(|error| error.cause)
}

/// Fails for a document that is too large, unless it is of a kind that the operator does not read anyway.
fn refuse_unless_unused(kind: &str, metadata: &str, cause: &str) -> anyhow::Result<()> {
    let is_read = proxy::kinds()
        .iter()
        .any(|known| known.name().eq_ignore_ascii_case(kind));
    if !is_read && !kind.is_empty() {
        return Ok(());
    }
    let [name] = split::fields(metadata, ["name"]).unwrap_or(["null"]);
    let name: String = serde_json::from_str(name).unwrap_or("with no name".into());
    let kind = if is_read { kind } else { "a document" };
    bail!("{kind} {} cannot be read: {cause}", name.escape_debug())
}

/// Reads one document. A mistake in one of our own kinds is an error, and in any other kind gives `None`.
fn read_object(document: &Value) -> anyhow::Result<Option<Object>> {
    if document.is_null() {
        return Ok(None);
    }
    let kind_name = text(&document["kind"]);
    ensure!(
        !kind_name.is_empty(),
        "a document has no kind, so it is not a Kubernetes object"
    );
    if let Some(kind) = strict::intended_kind(document) {
        let name = document["metadata"]["name"]
            .as_str()
            .unwrap_or("with no name");
        let label = format!("{kind_name} {name}");
        strict::check(kind, document).context(label.clone())?;
        return Ok(Some(decode_document(kind, document).context(label)?));
    }
    let api_version = text(&document["apiVersion"]);
    for kind in kinds::context().into_iter().chain(kinds::ROUTES) {
        if kind.name() == kind_name && versions(kind).contains(&api_version) {
            return Ok(decode_document(kind, document).ok());
        }
    }
    Ok(None)
}

fn decode_document(kind: Kind, document: &Value) -> anyhow::Result<Object> {
    let mut object = decode(kind, text(&document["apiVersion"]), &document.to_string())?;
    let typed = object.key.namespace();
    let namespace = if kind.is_namespaced() && !typed.is_empty() {
        dns_label(typed).map_err(|cause| anyhow!("metadata.namespace: {cause}"))?
    } else {
        String::new()
    };
    object.key = Key::new(&namespace, object.key.name());
    Ok(object)
}
