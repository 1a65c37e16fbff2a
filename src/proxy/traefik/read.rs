//! What Traefik 2 and 3 do with the Ingresses. They try their routers in order of priority, whatever their hosts,
//! and by default that is the length of the rule.

use std::sync::Arc;

use super::annotations::ANNOTATIONS;
use super::chain::{self, ChainWalker};
use super::pass;
use crate::api::{Object, PathType, annotation};
use crate::served::guards::InForce;
use crate::served::{
    End, Entry, Journey, ParsedObject, PathTest, Purpose, Reader, Request, Surroundings, path,
};
use crate::values::Host;

pub static READER: Reader = Reader {
    twin: Some(("Traefik from before 2.11.24 or 3.3.6", &OLDER)),
    ..CURRENT
};

/// An older Traefik neither cleans a path nor passes on the one that it has decoded.
static OLDER: Reader = Reader {
    prepare: path::decode_with_slashes,
    passes_on_as_sent: true,
    ..CURRENT
};

const CURRENT: Reader = Reader {
    falls_through: true,
    oldest_wins: false,
    prepare: path::decoded_and_cleaned,
    read,
    check,
    only_scheme,
    guards_beside,
    pass,
    ..Reader::INGRESS
};

fn read(entry: &mut Entry) {
    let matcher = match entry.path_type {
        Some(PathType::Exact) => "Path",
        Some(_) => "PathPrefix",
        None => entry
            .annotation("router.pathmatcher")
            .unwrap_or("PathPrefix"),
    };
    let test = path_test(matcher, &entry.path);
    let priority = match entry.annotation("router.priority").map(str::parse) {
        Some(Ok(priority)) if priority != 0 => priority,
        _ => rule_length(entry, &format!("{matcher}({:?})", entry.path)),
    };
    entry.test = test;
    entry.rank_by(priority);
}

/// How one of Traefik's matchers compares a path.
pub fn path_test(matcher: &str, path: &str) -> PathTest {
    if matcher == "PathRegexp" {
        return PathTest::Regex(path.into());
    }
    let is_whole_path = matcher == "Path";
    match split_template(path) {
        Some((start, regex)) => {
            let end = if is_whole_path { "$" } else { "" };
            PathTest::Regex(format!("^{}(?:{regex}){end}", regex_lite::escape(start)))
        }
        None if is_whole_path => PathTest::Exact(path.into()),
        None => PathTest::Text(path.into()),
    }
}

/// Before version 3, `Path` and `PathPrefix` take templates such as `/a{rest:$|/.*}`. Gives the text before the
/// variable, and the variable's regex.
fn split_template(path: &str) -> Option<(&str, &str)> {
    let (start, variable) = path.strip_suffix('}')?.split_once('{')?;
    let (_name, regex) = variable.split_once(':')?;
    Some((start, regex))
}

/// The length of an entry's whole rule. `path_rule` is the part of it that matches the path.
pub fn rule_length(entry: &Entry, path_rule: &str) -> i64 {
    let hosts = entry.hosts.iter().filter(|host| !host.is_any());
    let mut parts = Vec::from_iter(hosts.map(|host| format!("Host({:?})", host.as_str())));
    if !entry.path.is_empty() {
        parts.push(path_rule.into());
    }
    parts.join(" && ").len() as i64
}

fn listed_middlewares(entry: &Entry) -> Vec<String> {
    let list = entry.annotation("router.middlewares").unwrap_or_default();
    annotation::items(list).map(String::from).collect()
}

fn check(entries: &mut [Arc<Entry>], _: &[Arc<Object>], around: &dyn Surroundings) {
    let mut walker = ChainWalker::new(around);
    for entry in entries.iter_mut().map(Arc::make_mut) {
        pass::check(entry, &listed_middlewares(entry), &mut walker);
        if entry.is_default && !entry.hosts.iter().all(Host::is_any) {
            entry.leave_out("Traefik uses a default back end only from an Ingress with no rules");
        }
        let Some(share) = entry.shares.first().cloned() else {
            continue;
        };
        if around.lacks_service(&share.service) {
            entry.leave_out(format!(
                "Traefik ignores it, because Service {} does not exist",
                share.service
            ));
        }
        if let Some(port) = &share.port
            && around.lacks_port(&share.service, port)
        {
            entry.leave_out(format!(
                "Traefik ignores it, because Service {} has no port {port}",
                share.service
            ));
        }
    }
}

/// The entry points are known only by the names that Traefik's chart gives them.
fn only_scheme(entry: &Entry) -> Option<&'static str> {
    if entry.is_on("router.tls") {
        return Some("https");
    }
    match entry.annotation("router.entrypoints") {
        Some("websecure") => Some("https"),
        Some("web") => Some("http"),
        _ => None,
    }
}

fn guards_beside(route: &ParsedObject, around: &dyn Surroundings, in_force: &mut InForce) {
    /// The limit leaves room for the user's list, and for the operator's own Middlewares.
    const MAX_LISTED: usize = 200;
    if let Some((_, list)) =
        ANNOTATIONS.annotation_for(Purpose::Filters, &route.object.meta.annotations)
    {
        let references = Vec::from_iter(annotation::items(list).take(MAX_LISTED));
        in_force.add_filters(chain::look_up(&references, around));
    }
}

fn pass(entry: &Entry, request: &Request, journey: &mut Journey, around: &dyn Surroundings) {
    pass::pass(&listed_middlewares(entry), request, journey, around);
    if path::has_broken_escape(&journey.path) && !path::has_broken_escape(&request.path) {
        journey.end = End::BadRequest;
    }
}
