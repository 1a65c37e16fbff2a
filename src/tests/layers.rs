//! The shape of the code, as `docs/architecture.md` describes it.

use std::path::{Path, PathBuf};

use regex_lite::Regex;

const PURE: &[&str] = &["values", "policy", "api", "model"];

/// Each module, and those that it may import. `None` is every module above it.
const LAYERS: [(&str, Option<&[&str]>); 16] = [
    ("values", None),
    ("policy", None),
    ("api", None),
    ("model", None),
    ("validate", Some(PURE)),
    ("cluster", Some(PURE)),
    ("resolve", None),
    ("proxy", Some(PURE)),
    ("plan", Some(PURE)),
    ("status", Some(PURE)),
    ("routing", Some(PURE)),
    ("tasks", None),
    ("pipeline", None),
    ("kube", Some(PURE)),
    ("runtime", None),
    ("cli", None),
];

/// Each file's path below `src`, and its text.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut folders, mut files): (Vec<PathBuf>, _) = (vec![root.clone()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            let name = path
                .strip_prefix(&root)
                .unwrap()
                .to_str()
                .unwrap()
                .to_owned();
            match name.as_str() {
                "tests" | "lib.rs" | "main.rs" => {}
                _ if path.is_dir() => folders.push(path),
                _ => files.push((name, std::fs::read_to_string(path).unwrap())),
            }
        }
    }
    files
}

fn module_of(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

#[test]
fn imports_go_one_way() {
    // `crate::a::…`, or `crate::{a, b}`. A path through `super` could leave a module only from its top file.
    let imports = Regex::new(r"\bcrate::(\w+|\{[^}]*\})").unwrap();
    let mut wrong = Vec::new();
    for (file, text) in sources() {
        let own = module_of(&file);
        let place = LAYERS
            .iter()
            .position(|(name, _)| *name == own)
            .unwrap_or_else(|| panic!("{file} is in no layer"));
        let above: Vec<_> = LAYERS[..place].iter().map(|(name, _)| *name).collect();
        let allowed = LAYERS[place].1.unwrap_or(&above);
        for found in imports.captures_iter(&text) {
            let names = found[1]
                .trim_matches(['{', '}'])
                .split(',')
                .map(|path| path.trim().split("::").next().unwrap());
            wrong.extend(
                names
                    .filter(|name| *name != own && !allowed.contains(name))
                    .map(|name| format!("{file}: {name}")),
            );
        }
        let is_top = file == format!("{own}/mod.rs") || file == format!("{own}.rs");
        let code = text.split("#[cfg(test)]\nmod tests").next().unwrap();
        wrong.extend(
            (code.contains("super::super") || (is_top && code.contains("super::")))
                .then(|| format!("{file}: super")),
        );
    }
    assert_eq!(wrong, [] as [&str; 0]);
}

fn files_that_have(words: &[&str]) -> Vec<String> {
    let found = sources()
        .into_iter()
        .filter(|(_, text)| words.iter().any(|word| text.contains(word)));
    found.map(|(file, _)| file).collect()
}

#[test]
fn only_kube_knows_the_ingress_versions() {
    let mut files = files_that_have(&[
        "networking.k8s.io/v1",
        "NETWORKING_V1",
        "k8s_openapi_v1beta1",
    ]);
    files.retain(|file| module_of(file) != "kube");
    assert_eq!(files, [] as [&str; 0]);
}

#[test]
fn only_a_proxys_file_knows_its_annotations() {
    let profiles = crate::proxy::profiles();
    let domains: Vec<_> = profiles
        .known
        .iter()
        .flat_map(|profile| profile.keys)
        .flat_map(|keys| keys.1)
        .copied()
        .collect();
    let is_a_proxys = |file: &String| file.starts_with("proxy/") && file.matches('/').count() > 1;
    let mut files = files_that_have(&domains);
    files.retain(|file| !is_a_proxys(file));
    assert_eq!(
        files,
        ["model/incumbent.rs"],
        "and that only for what the incumbent wrote"
    );
}
