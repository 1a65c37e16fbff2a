//! `routes`: what is served now, in the order in which each proxy tries it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::connection::Connection;
use super::explain;
use super::flags::SharedFlags;
use super::live::{LiveRoutes, owner_name};
use super::output::{self, Layout};
use super::snapshot::NONE_FOUND;
use crate::api::json::text;
use crate::api::{Key, Kind, Object};
use crate::model::{Mount, Record, record};
use crate::served::{End, Entrance, Entry, Journey, Request, RoutingModel};
use crate::validate::validate;
use crate::values::Host;

#[derive(clap::Args)]
#[command(
    after_help = "It only reads. It lists the routes of each host that a FunctionIngress has, other people's too.

Examples:
  ingress-operator routes
  ingress-operator routes api.example.com -o json"
)]
pub struct RoutesArgs {
    /// List only the routes that can get this host's requests
    #[arg(value_parser = parse_host)]
    host: Option<Host>,
    /// How to print them
    #[arg(
        long,
        short,
        value_enum,
        ignore_case = true,
        default_value_t,
        value_name = "FORMAT"
    )]
    output: Layout,
}

/// Reads a host, which may be typed as a whole URL.
fn parse_host(typed: &str) -> Result<Host, String> {
    Ok(explain::parse_url(typed)?.host)
}

const HEADINGS: [&str; 7] = [
    "HOST", "PATH", "FUNCTION", "PROXY", "GUARDS", "OWNER", "NOTE",
];

/// One route in the output.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct RouteRow {
    host: String,
    path: String,
    function: Option<String>,
    /// What happens in place of a function.
    instead: Option<String>,
    proxy: Option<String>,
    guards: Vec<String>,
    owner: String,
    function_ingress: Option<String>,
    /// How the route differs from its spec, or why the proxy does not use it.
    note: Option<String>,
}

pub async fn run(
    args: &RoutesArgs,
    shared: &SharedFlags,
    connection: &Connection,
) -> anyhow::Result<bool> {
    let live = LiveRoutes::read(connection, shared, &[]).await?;
    for gap in &live.gaps {
        output::warning(gap);
    }
    let rows = rows(&live, args.host.as_ref());
    if rows.is_empty() {
        match &args.host {
            Some(host) => output::note(format_args!("no route is for {host}")),
            None => output::note(NONE_FOUND),
        }
    }
    match args.output {
        Layout::Json => output::json(&rows)?,
        Layout::Text if rows.is_empty() => {}
        Layout::Text => output::table(HEADINGS, rows.into_iter().map(cells))?,
    }
    Ok(true)
}

/// A row's cells, in the order of [`HEADINGS`].
fn cells(row: RouteRow) -> [String; 7] {
    let host = if row.host.is_empty() {
        "*".into()
    } else {
        row.host
    };
    [
        host,
        dash_if_empty(row.path),
        dash_if_empty(row.function.or(row.instead).unwrap_or_default()),
        dash_if_empty(row.proxy.unwrap_or_default()),
        dash_if_empty(row.guards.join(",")),
        row.function_ingress.unwrap_or(row.owner),
        row.note.unwrap_or_default(),
    ]
}

fn dash_if_empty(cell: String) -> String {
    if cell.is_empty() { "-".into() } else { cell }
}

/// The rows that can get the requests of `only_host`, or else of any host that a FunctionIngress has.
fn rows(live: &LiveRoutes, only_host: Option<&Host>) -> Vec<RouteRow> {
    let mut rows = served_rows(live, only_host);
    for row in missing_rows(&rows, live) {
        if only_host.is_none_or(|host| Host::stored(&row.host).covers(host)) {
            rows.push(row);
        }
    }
    if only_host.is_none() {
        let hosts = watched_hosts(&rows, live);
        rows.retain(|row| covers_any(&row.host, &hosts));
    }
    // The sort is stable, so each host's rows stay in the order in which they match.
    rows.sort_by_cached_key(|row| (HostBreadth::from_host(&row.host), row.host.clone()));
    rows
}

/// How many hosts a row is for. The narrowest are listed first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum HostBreadth {
    Named,
    Wildcard,
    Any,
}

impl HostBreadth {
    fn from_host(host: &str) -> Self {
        if host.is_empty() {
            Self::Any
        } else if host.starts_with('*') {
            Self::Wildcard
        } else {
            Self::Named
        }
    }
}

/// The hosts of the rows that belong to a FunctionIngress in the watched namespaces.
fn watched_hosts(rows: &[RouteRow], live: &LiveRoutes) -> BTreeSet<String> {
    let watched = BTreeSet::from_iter(live.reports.keys().map(Key::to_string));
    let mut hosts = BTreeSet::new();
    for row in rows {
        if let Some(owner) = &row.function_ingress
            && watched.contains(owner)
        {
            hosts.insert(row.host.clone());
        }
    }
    hosts
}

/// Whether a row's host is one of `hosts`, or is wide enough to get the requests of one.
fn covers_any(row_host: &str, hosts: &BTreeSet<String>) -> bool {
    if hosts.contains(row_host) {
        return true;
    }
    let row_host = Host::stored(row_host);
    !row_host.is_named()
        && hosts
            .iter()
            .any(|host| row_host.covers(&Host::stored(host)))
}

/// What tells two rows of one proxy apart. One path can take several entries, and is listed once.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RowIdentity {
    host: String,
    path: String,
    owner: String,
    instead: Option<String>,
}

/// The rows for the entries in each proxy's table.
fn served_rows(live: &LiveRoutes, only_host: Option<&Host>) -> Vec<RouteRow> {
    let surroundings = live.surroundings();
    let mut rows = Vec::new();
    for entrance in live.entrances() {
        let model = entrance.served(None, &surroundings);
        let mut seen = BTreeSet::new();
        for (host, entry) in model.table.entries(only_host, &surroundings) {
            let Some(row) = row_for_entry(&host, &entry, &model, &entrance, live) else {
                continue;
            };
            let is_first = seen.insert(RowIdentity {
                host: row.host.clone(),
                path: row.path.clone(),
                owner: row.owner.clone(),
                instead: row.instead.clone(),
            });
            if is_first {
                rows.push(row);
            }
        }
    }
    rows
}

fn row_for_entry(
    host: &Host,
    entry: &Entry,
    model: &RoutingModel,
    entrance: &Entrance,
    live: &LiveRoutes,
) -> Option<RouteRow> {
    let owner = record::owner_of(&entry.object);
    // We add such a rule to keep out paths that would escape the rewrite. It is no route.
    if owner.is_some()
        && entry.rule_index.is_some()
        && entry.path_type.is_none()
        && entry.shares.is_empty()
    {
        return None;
    }
    let (path, sample) = match recorded_mount(entry) {
        Some((mount, sample)) => (format!("{mount}{}", entry.describe_conditions()), sample),
        None => (entry.describe(), entry.sample()),
    };
    let is_https = true;
    let request = Request::get(is_https, &host.as_str().replace('*', "x"), &sample);
    let journeys = model.journeys(entry, &request);
    let (_, first_journey) = journeys.first()?;

    let mut row = RouteRow {
        host: host.as_str().into(),
        path,
        proxy: Some(entrance.name.clone()),
        owner: owner_name(&entry.object),
        function_ingress: owner.as_ref().map(Key::to_string),
        note: entry.left_out.clone(),
        ..RouteRow::default()
    };
    match functions_reached(&journeys, live) {
        Ok(functions) => row.function = Some(functions),
        Err(instead) => row.instead = Some(instead),
    }
    for check in &first_journey.checks {
        if check.may_guard() {
            row.guards.push(check.name().into());
        }
    }
    if row.note.is_none()
        && let Some(owner) = &owner
        && let Some(why) = why_differs(owner, live)
    {
        row.note = Some(format!("differs from its spec: {why}"));
    }
    Some(row)
}

/// The mount of its FunctionIngress that an entry still serves, and a sample of a path that the entry gets there.
fn recorded_mount(entry: &Entry) -> Option<(Mount, String)> {
    let mut mounts = Record::of(&entry.object)?.mounts;
    mounts.sort_by_key(Mount::rank);
    let mut below_prefixes = Vec::new();
    let mut exact_paths = Vec::new();
    let mut bare_prefixes = Vec::new();
    for mount in &mounts {
        let path = mount.path();
        if let Mount::Prefix(_) = mount {
            below_prefixes.push((mount, format!("{}/x", path.trim_end_matches('/'))));
            bare_prefixes.push((mount, path.to_owned()));
        } else if let Mount::Exact(_) = mount {
            exact_paths.push((mount, path.to_owned()));
        }
    }
    for (mount, sample) in [below_prefixes, exact_paths, bare_prefixes].concat() {
        if entry.takes(&sample) {
            return Some((mount.clone(), sample));
        }
    }
    None
}

/// The functions that these journeys reach, with their percentages if there are several. An error says what happens
/// in place of a function.
fn functions_reached(journeys: &[(i64, Journey)], live: &LiveRoutes) -> Result<String, String> {
    if let [(_, journey)] = journeys {
        return function_reached(journey, live);
    }
    let mut shares = Vec::new();
    for (percent, journey) in journeys {
        shares.push(format!("{} {percent}%", function_reached(journey, live)?));
    }
    Ok(shares.join(", "))
}

/// The function that a journey reaches. An error says what happens in place of one.
fn function_reached(journey: &Journey, live: &LiveRoutes) -> Result<String, String> {
    match &journey.end {
        End::Service(service) => match live.destination(service, &journey.path).function() {
            Some(function) => Ok(function.into()),
            None => Err("(the whole gateway)".into()),
        },
        End::Redirect(url) => {
            let origin = Vec::from_iter(url.splitn(4, '/').take(3)).join("/");
            Err(format!("(redirect to {origin})"))
        }
        End::NoBackend | End::BadRequest | End::NotFound => Err("(no back end)".into()),
        End::MissingService(service) => Err(format!("(no Service {service})")),
    }
}

/// Why a FunctionIngress's objects are not what its spec asks for.
fn why_differs(key: &Key, live: &LiveRoutes) -> Option<String> {
    if live.outdated.contains(key) {
        return Some("the operator has changes to make, which `diff` shows".into());
    }
    let problem = live.problem_of(key)?;
    Some(format!("it is not Ready ({})", problem.reason))
}

/// A row for each route that a FunctionIngress asks for, and that is not among those `served`.
fn missing_rows(served: &[RouteRow], live: &LiveRoutes) -> Vec<RouteRow> {
    let mut served_by_owner: BTreeMap<&str, BTreeSet<(&str, &str)>> = BTreeMap::new();
    for row in served {
        if let Some(owner) = &row.function_ingress {
            let mount = row.path.split(", with ").next().unwrap_or_default();
            served_by_owner
                .entry(owner)
                .or_default()
                .insert((&row.host, mount));
        }
    }
    let mut rows = Vec::new();
    for key in live.reports.keys() {
        let Some(why) = why_differs(key, live) else {
            continue;
        };
        let Some(object) = live.get(Kind::FunctionIngress, key) else {
            continue;
        };
        let owner = key.to_string();
        for (host, path) in wanted_locations(object, live) {
            // An invalid spec has no paths, so it gets a row only if nothing of it is served.
            if let Some(locations) = served_by_owner.get(owner.as_str())
                && (path.is_empty() || locations.contains(&(host.as_str(), path.as_str())))
            {
                continue;
            }
            rows.push(RouteRow {
                host,
                path,
                owner: object.to_string(),
                function_ingress: Some(owner.clone()),
                note: Some(format!("not served: {why}")),
                ..RouteRow::default()
            });
        }
    }
    rows
}

/// Each host and path that a FunctionIngress asks for. An invalid spec gives only its domain, with an empty path.
fn wanted_locations(function_ingress: &Object, live: &LiveRoutes) -> Vec<(String, String)> {
    let Ok(spec) = validate(function_ingress, &live.settings) else {
        return vec![(typed_domain(function_ingress), String::new())];
    };
    let mut locations = Vec::new();
    for route in spec.all_routes() {
        for host in spec.hosts_of(route) {
            locations.push((host.as_str().into(), route.mount.to_string()));
        }
    }
    locations
}

/// The domain in a spec that may be invalid: as a host if it is one, or else as it was typed.
fn typed_domain(function_ingress: &Object) -> String {
    let Some(spec) = function_ingress.function_ingress() else {
        return String::new();
    };
    let domain = text(&spec["domain"]);
    match Host::parse(domain) {
        Ok(host) => host.as_str().into(),
        Err(_) => domain.into(),
    }
}
