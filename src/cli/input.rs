//! Reads the files, directories and stdin that `-f` names. `documents.rs` parses what is in them.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::documents::{self, MAX_FILE_BYTES};
use super::{kinds, syntax};
use crate::api::{Key, Object};

/// What some files hold, less the kinds that are of no use to us.
pub struct InputObjects {
    /// The Ingresses and HTTPRoutes.
    pub routes: Vec<Object>,
    /// The objects of our own kinds, and those of [`kinds::context`].
    pub manifests: Vec<InputManifest>,
}

/// An object, and where it comes from.
pub struct InputManifest {
    pub object: Object,
    pub file: String,
    /// The file names the namespace, which is otherwise the default.
    pub has_namespace: bool,
}

/// The objects of our own kinds in these files and directories, and their context. Other kinds are passed over.
pub fn read_all(paths: &[PathBuf], default_namespace: &str) -> anyhow::Result<Vec<InputManifest>> {
    Ok(read_with_routes(paths, default_namespace)?.manifests)
}

/// Reads what [`read_all`] does, and the Ingresses and HTTPRoutes too.
pub fn read_with_routes(
    paths: &[PathBuf],
    default_namespace: &str,
) -> anyhow::Result<InputObjects> {
    let mut routes = Vec::new();
    let mut manifests = Vec::new();
    for path in paths {
        for file in files_at(path).with_context(|| name_of(path))? {
            for mut object in read_file(&file).with_context(|| name_of(&file))? {
                let has_namespace = !object.key.namespace().is_empty();
                if !has_namespace && object.kind.is_namespaced() {
                    object.key = Key::new(default_namespace, object.key.name());
                }
                if kinds::ROUTES.contains(&object.kind) {
                    routes.push(object);
                } else {
                    manifests.push(InputManifest {
                        object,
                        file: name_of(&file),
                        has_namespace,
                    });
                }
            }
        }
    }
    refuse_duplicates(&manifests)?;
    Ok(InputObjects { routes, manifests })
}

/// Fails if an object of one of our own kinds is given twice. Their context may be repeated.
fn refuse_duplicates(manifests: &[InputManifest]) -> anyhow::Result<()> {
    let context = kinds::context();
    let mut seen = BTreeSet::new();
    for InputManifest { object, file, .. } in manifests {
        if context.contains(&object.kind) {
            continue;
        }
        let is_first = seen.insert((object.kind, &object.key));
        ensure!(is_first, "{file}: {object} is given twice");
    }
    Ok(())
}

/// As with kubectl, a directory stands for the manifests directly in it, in order of name.
fn files_at(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in std::fs::read_dir(path)? {
        let file = entry?.path();
        if !file.is_dir() && has_manifest_extension(&file) {
            files.push(file);
        }
    }
    files.sort();
    ensure!(
        !files.is_empty(),
        "it has no .yaml, .yml or .json file; the directories in it are not read"
    );
    Ok(files)
}

fn has_manifest_extension(file: &Path) -> bool {
    let Some(extension) = file.extension() else {
        return false;
    };
    ["yaml", "yml", "json"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// What messages call a file.
fn name_of(path: &Path) -> String {
    if path == "-" {
        "stdin".into()
    } else {
        path.display().to_string()
    }
}

fn read_file(path: &Path) -> anyhow::Result<Vec<Object>> {
    let source: Box<dyn Read> = if path == "-" {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path)?)
    };
    let mut bytes = Vec::new();
    source
        .take(MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= MAX_FILE_BYTES,
        "it is larger than 64 MiB; split it"
    );
    let parsed = documents::parse(&bytes);
    if parsed.is_err()
        && let Some(likelier_cause) = syntax::stray_space(&bytes)
    {
        bail!(likelier_cause);
    }
    parsed
}
