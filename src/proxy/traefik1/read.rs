//! What Traefik 1.7 does with the Ingresses.

use crate::proxy::traefik::read::test;
use crate::served::{End, Entry, Journey, Reader, Request, Surroundings, path};

pub static READER: Reader = Reader {
    falls_through: true,
    prepare: path::decode_with_slashes,
    passes_on_as_sent: true,
    read,
    pass,
    follows: &["request-modifier"],
    ..Reader::INGRESS
};

fn read(entry: &mut Entry) {
    entry.test = test("PathPrefix", &entry.path);
    let host_length: usize = entry.hosts.iter().map(|host| host.as_str().len()).sum();
    let priority = entry
        .annotation("priority")
        .and_then(|text| text.parse().ok());
    entry.rank_by(priority.unwrap_or((16 + host_length + entry.path.len()) as i64));
}

fn pass(entry: &Entry, request: &Request, journey: &mut Journey, _: &dyn Surroundings) {
    if let Some((regex, to)) = entry
        .annotation("redirect-regex")
        .zip(entry.annotation("redirect-replacement"))
    {
        let url = request.url_on(request.scheme(), request.host.as_str());
        if let Some(to) = path::replace_all(regex, to, &url).filter(|to| *to != url) {
            journey.end = End::Redirect(to);
        }
    }
    let Some(modifier) = entry.annotation("request-modifier") else {
        return;
    };
    if modifier.starts_with("ReplacePathRegex") {
        // It rewrites the decoded path, and then cannot make a URL of one that has a control character.
        journey.path = path::decode_with_slashes(&journey.path);
        if journey.path.contains(char::is_control) {
            journey.end = End::BadRequest;
        }
    }
    let path = &journey.path;
    journey.rewrite(
        match modifier
            .split_once(':')
            .map(|(kind, rest)| (kind, rest.trim()))
        {
            Some(("AddPrefix", prefix)) => Some(format!("{prefix}{path}")),
            Some(("ReplacePath", whole)) => Some(whole.into()),
            Some(("ReplacePathRegex", rule)) => rule
                .split_once(' ')
                .and_then(|(from, to)| path::replace_all(from, to, path)),
            _ => None,
        },
    );
}
