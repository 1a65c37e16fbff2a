//! What Skipper does with the Ingresses.

use crate::policy::{Guarding, PolicyField};
use crate::served::{Check, Entry, Journey, PathTest, Reader, Request, Surroundings, guards, path};

pub static READER: Reader = Reader {
    prepare: path::decoded_with_slashes_and_cleaned,
    passes_on_as_sent: true,
    read,
    pass,
    followed_annotations: &["skipper-filter"],
    ..Reader::INGRESS
};

/// A path with no type is a regex, and comes after every Prefix.
fn read(entry: &mut Entry) {
    match entry.path_type {
        Some(_) => entry.rank[0] += 1,
        None => entry.test = PathTest::Regex(format!("^{}", entry.path)),
    }
}

fn pass(entry: &Entry, _: &Request, journey: &mut Journey, _: &dyn Surroundings) {
    let mut annotations = entry.object.meta.annotations.iter();
    let Some((key, chain)) = annotations.find(|(key, _)| key.ends_with("/skipper-filter")) else {
        return;
    };
    for filter in chain.split("->").map(str::trim) {
        let (name, arguments) = parse_call(filter);
        match (name, &arguments[..]) {
            ("modPath", [pattern, template]) => {
                // The filter sees the decoded path, which has not been cleaned.
                let decoded = path::decode_with_slashes(&journey.path);
                journey.rewrite(path::replace_all(pattern, template, &decoded))
            }
            ("setPath", [whole]) => journey.path = whole.clone(),
            ("modPath" | "setPath", _) => journey.rewrite(None),
            ("webhook", [url, ..]) => {
                let check = Check::of_field(PolicyField::ForwardAuth, url, key);
                journey.checks.push(check);
            }
            _ => match guards::on_proxy(entry.profile, key, filter) {
                Guarding::No => {}
                guarding => journey.checks.push(Check::other(guarding, filter, key)),
            },
        }
    }
}

/// Splits a filter into its name and its arguments. The arguments are left out unless all are strings as JSON has them.
fn parse_call(filter: &str) -> (&str, Vec<String>) {
    if let Some(call) = filter.strip_suffix(')')
        && let Some((name, arguments)) = call.split_once('(')
    {
        let arguments = serde_json::from_str(&format!("[{arguments}]"));
        return (name, arguments.unwrap_or_default());
    }
    (filter, Vec::new())
}
