//! What Traefik 2 and 3 do with the Ingresses. They try their routers in order of priority, whatever their hosts, and by
//! default that is the length of the rule.

use std::sync::Arc;

use super::chain::{self, Walk};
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

/// It neither cleans a path nor passes on the one that it has decoded.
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
    let test = test(matcher, &entry.path);
    let priority = match entry.annotation("router.priority").map(str::parse) {
        Some(Ok(priority)) if priority != 0 => priority,
        _ => rule_length(entry, &format!("{matcher}({:?})", entry.path)),
    };
    entry.test = test;
    entry.rank_by(priority);
}

/// Before version 3, `Path` and `PathPrefix` take templates such as `/a{rest:$|/.*}`.
pub fn test(matcher: &str, path: &str) -> PathTest {
    let template = path
        .strip_suffix('}')
        .and_then(|path| path.split_once('{'))
        .filter(|_| matcher != "PathRegexp");
    match (
        template.and_then(|(start, variable)| Some((start, variable.split_once(':')?.1))),
        matcher,
    ) {
        (Some((start, regex)), _) => {
            let end = if matcher == "Path" { "$" } else { "" };
            PathTest::Regex(format!("^{}(?:{regex}){end}", regex_lite::escape(start)))
        }
        (None, "Path") => PathTest::Exact(path.into()),
        (None, "PathRegexp") => PathTest::Regex(path.into()),
        (None, _) => PathTest::Text(path.into()),
    }
}

/// `of_path` is the part of the rule for the path.
pub fn rule_length(entry: &Entry, of_path: &str) -> i64 {
    let hosts = entry.hosts.iter().filter(|host| !host.is_any());
    let mut parts = Vec::from_iter(hosts.map(|host| format!("Host({:?})", host.as_str())));
    if !entry.path.is_empty() {
        parts.push(of_path.into());
    }
    parts.join(" && ").len() as i64
}

fn listed(entry: &Entry) -> Vec<String> {
    let list = entry.annotation("router.middlewares").unwrap_or_default();
    annotation::items(list).map(String::from).collect()
}

fn check(entries: &mut [Arc<Entry>], _: &[Arc<Object>], around: &dyn Surroundings) {
    let mut walk = Walk::new(around);
    for entry in entries.iter_mut().map(Arc::make_mut) {
        pass::check(entry, &listed(entry), &mut walk);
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

/// The entry points are known only by the names that its chart gives them.
fn only_scheme(entry: &Entry) -> Option<&'static str> {
    match entry.annotation("router.entrypoints") {
        _ if entry.is_on("router.tls") => Some("https"),
        Some("websecure") => Some("https"),
        Some("web") => Some("http"),
        _ => None,
    }
}

fn guards_beside(route: &ParsedObject, around: &dyn Surroundings, in_force: &mut InForce) {
    /// The user's list, and the operator's own.
    const MOST: usize = 200;
    if let Some((_, list)) = super::PROFILE.find(Purpose::Filters, &route.object.meta.annotations) {
        in_force.add_filters(chain::look_up(
            &Vec::from_iter(annotation::items(list).take(MOST)),
            around,
        ));
    }
}

fn pass(entry: &Entry, request: &Request, journey: &mut Journey, around: &dyn Surroundings) {
    pass::pass(&listed(entry), request, journey, around);
    if path::has_broken_escape(&journey.path) && !path::has_broken_escape(&request.path) {
        journey.end = End::BadRequest;
    }
}
