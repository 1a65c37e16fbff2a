//! What Traefik 1.7 does with the Ingresses.

use crate::proxy::traefik::read::path_test;
use crate::served::{End, Entry, Journey, Reader, Request, Surroundings, path};

/// The length of a rule for a host and a prefix, apart from those two.
pub const RULE_LENGTH: usize = "Host:PathPrefix:".len();

pub static READER: Reader = Reader {
    falls_through: true,
    prepare: path::decode_with_slashes,
    passes_on_as_sent: true,
    read,
    pass,
    followed_annotations: &["request-modifier"],
    ..Reader::INGRESS
};

fn read(entry: &mut Entry) {
    entry.test = path_test("PathPrefix", &entry.path);
    let priority = match entry.annotation("priority").map(str::parse) {
        Some(Ok(priority)) => priority,
        _ => default_priority(entry),
    };
    entry.rank_by(priority);
}

fn default_priority(entry: &Entry) -> i64 {
    let host_length: usize = entry.hosts.iter().map(|host| host.as_str().len()).sum();
    (RULE_LENGTH + host_length + entry.path.len()) as i64
}

fn pass(entry: &Entry, request: &Request, journey: &mut Journey, _: &dyn Surroundings) {
    if let Some(location) = redirect(entry, request) {
        journey.end = End::Redirect(location);
    }
    let Some(modifier) = entry.annotation("request-modifier") else {
        return;
    };
    if modifier.starts_with("ReplacePathRegex") {
        // Traefik rewrites the decoded path, and then cannot make a URL of one that has a control character.
        journey.path = path::decode_with_slashes(&journey.path);
        if journey.path.contains(char::is_control) {
            journey.end = End::BadRequest;
        }
    }
    journey.rewrite(apply_modifier(modifier, &journey.path));
}

/// The URL that an entry redirects a request to, if it does.
fn redirect(entry: &Entry, request: &Request) -> Option<String> {
    let regex = entry.annotation("redirect-regex")?;
    let replacement = entry.annotation("redirect-replacement")?;
    let url = request.url_on(request.scheme(), request.host.as_str());
    let location = path::replace_all(regex, replacement, &url)?;
    if location == url {
        None
    } else {
        Some(location)
    }
}

/// The path after a `request-modifier`, or `None` if the modifier cannot be followed.
fn apply_modifier(modifier: &str, path: &str) -> Option<String> {
    let (kind, argument) = modifier.split_once(':')?;
    let argument = argument.trim();
    match kind {
        "AddPrefix" => Some(format!("{argument}{path}")),
        "ReplacePath" => Some(argument.into()),
        "ReplacePathRegex" => {
            let (regex, replacement) = argument.split_once(' ')?;
            path::replace_all(regex, replacement, path)
        }
        _ => None,
    }
}
