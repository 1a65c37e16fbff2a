//! The hosts of a story, and the requests that tell its routes apart.

use crate::tests::simulator::models::Request;
use crate::tests::simulator::setup::Setup;
use crate::tests::simulator::waivers::Waiver;

/// The hosts that specs name. The last covers the first.
pub const HOSTS: [&str; 4] = ["a.b", "long-name.c", "*.w", "*.b"];
/// The host of someone else's Ingress.
pub const FOREIGN_HOST: &str = HOSTS[0];
/// A host that no spec names. The wildcard that covers the first host covers it too.
pub const UNNAMED_HOST: &str = "x.b";
const PATHS: [&str; 20] = [
    "/",
    "/x",
    "/ab",
    "/a",
    "/a/",
    "/a/x",
    "/a/b",
    "/a/b/x",
    "/a/b/c",
    "/a/b/c/x",
    "/a.b/x",
    "/axb",
    "/function",
    "/function/other",
    "/system/functions",
    "/w",
    "/w/x",
    "/a/w",
    "/a/w/x",
    "/n/1",
];

/// A request for each path on each host, at each entry point.
pub fn requests(setup: &Setup) -> Vec<Request> {
    let mut requests = Vec::new();
    for entry_point in setup.entry_points() {
        for host in ["a.b", "long-name.c", "x.w", UNNAMED_HOST] {
            requests.extend(PATHS.map(|path| Request::new(entry_point, host, path)));
            if !Waiver::BypassMatchesAsText.applies() {
                requests.push(Request::new(entry_point, host, "/wx"));
            }
        }
    }
    requests
}
