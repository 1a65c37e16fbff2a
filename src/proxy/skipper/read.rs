//! What Skipper does with the Ingresses.

use crate::policy::{Field, Guarding};
use crate::served::{Check, Entry, Journey, PathTest, Reader, Request, Surroundings, guards, path};

pub static READER: Reader = Reader {
    prepare: path::decoded_with_slashes_and_cleaned,
    passes_on_as_sent: true,
    read,
    pass,
    follows: &["skipper-filter"],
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
    let is_chain = |(key, _): &(&String, _)| key.ends_with("/skipper-filter");
    let Some((key, chain)) = entry.object.meta.annotations.iter().find(is_chain) else {
        return;
    };
    for filter in chain.split("->").map(str::trim) {
        let (name, arguments) = filter
            .strip_suffix(')')
            .and_then(|call| call.split_once('('))
            .unwrap_or((filter, ""));
        let arguments: Vec<String> =
            serde_json::from_str(&format!("[{arguments}]")).unwrap_or_default();
        match (name, &arguments[..]) {
            ("modPath", [pattern, template]) => {
                // It sees the decoded path, which has not been cleaned.
                let decoded = path::decode_with_slashes(&journey.path);
                journey.rewrite(path::replace_all(pattern, template, &decoded))
            }
            ("setPath", [whole]) => journey.path = whole.clone(),
            ("modPath" | "setPath", _) => journey.rewrite(None),
            ("webhook", [url, ..]) => {
                journey
                    .steps
                    .push(Check::of_field(Field::ForwardAuth, url, key))
            }
            _ => match guards::on_proxy(entry.profile, key, filter) {
                Guarding::No => {}
                guards => journey.steps.push(Check::other(guards, filter, key)),
            },
        }
    }
}
