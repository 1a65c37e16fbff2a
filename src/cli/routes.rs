//! `routes`: what is served now, in the order in which each proxy tries it.

use std::collections::BTreeSet;

use serde::Serialize;

use super::connection::Connection;
use super::flags::SharedFlags;
use super::live::{Live, owner_name};
use super::output::{self, Layout};
use crate::api::json::text;
use crate::api::{Key, Kind};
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
pub struct Args {
    /// List only the routes that can get this host's requests
    #[arg(value_parser = |typed: &str| super::explain::request(typed).map(|request| request.host))]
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

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    host: String,
    path: String,
    function: Option<String>,
    /// What happens in place of a function.
    instead: Option<String>,
    proxy: Option<String>,
    guards: Vec<String>,
    owner: String,
    function_ingress: Option<String>,
    /// How it differs from its spec, or why the proxy does not use it.
    note: Option<String>,
}

pub async fn run(
    args: &Args,
    shared: &SharedFlags,
    connection: &Connection,
) -> anyhow::Result<bool> {
    let live = Live::read(connection, shared, &[]).await?;
    live.gaps.iter().for_each(output::warning);
    let rows = rows(&live, args.host.as_ref());
    if rows.is_empty() {
        output::note(
            args.host
                .as_ref()
                .map_or(super::snapshot::NONE_FOUND.into(), |host| {
                    format!("no route is for {host}")
                }),
        );
    }
    match args.output {
        Layout::Json => output::json(&rows)?,
        Layout::Text if rows.is_empty() => {}
        Layout::Text => output::table(
            [
                "HOST", "PATH", "FUNCTION", "PROXY", "GUARDS", "OWNER", "NOTE",
            ],
            rows.into_iter().map(cells),
        )?,
    }
    Ok(true)
}

fn cells(row: Row) -> [String; 7] {
    let or_dash = |text: Option<String>| {
        text.filter(|text| !text.is_empty())
            .unwrap_or_else(|| "-".into())
    };
    let (function, guards) = (
        or_dash(row.function.or(row.instead)),
        or_dash(Some(row.guards.join(","))),
    );
    let host = if row.host.is_empty() {
        "*".into()
    } else {
        row.host
    };
    let owner = row.function_ingress.unwrap_or(row.owner);
    [
        host,
        or_dash(Some(row.path)),
        function,
        or_dash(row.proxy),
        guards,
        owner,
        row.note.unwrap_or_default(),
    ]
}

fn rows(live: &Live, only: Option<&Host>) -> Vec<Row> {
    let (around, mut rows) = (live.surroundings(), Vec::new());
    for entrance in live.entrances() {
        let served = entrance.served(None, &around);
        let mut seen = BTreeSet::new();
        let all = served
            .table
            .entries(only, &around)
            .into_iter()
            .filter_map(|(host, entry)| row(&host, &entry, &served, &entrance, live));
        // One path can take several entries.
        rows.extend(all.filter(|row| {
            seen.insert((
                row.host.clone(),
                row.path.clone(),
                row.owner.clone(),
                row.instead.clone(),
            ))
        }));
    }
    let served = BTreeSet::from_iter(rows.iter().filter_map(|row| {
        Some((
            row.function_ingress.clone()?,
            row.host.clone(),
            row.path.split(", with ").next()?.to_owned(),
        ))
    }));
    let missing = live.reports.keys().flat_map(|key| unserved(key, live));
    rows.extend(missing.filter(|row| {
        let owner = row.function_ingress.clone().unwrap_or_default();
        let is_listed = match row.path.is_empty() {
            true => served
                .range((owner.clone(), String::new(), String::new())..)
                .next()
                .is_some_and(|it| it.0 == owner),
            false => served.contains(&(owner, row.host.clone(), row.path.clone())),
        };
        !is_listed && only.is_none_or(|host| Host::stored(&row.host).covers(host))
    }));
    if only.is_none() {
        let watched = BTreeSet::from_iter(live.reports.keys().map(Key::to_string));
        let is_watched = |row: &&Row| {
            row.function_ingress
                .as_ref()
                .is_some_and(|owner| watched.contains(owner))
        };
        let hosts = BTreeSet::from_iter(rows.iter().filter(is_watched).map(|row| row.host.clone()));
        let is_wide = |host: &str| !Host::stored(host).is_named();
        rows.retain(|row| {
            hosts.contains(&row.host)
                || (is_wide(&row.host)
                    && hosts
                        .iter()
                        .any(|it| Host::stored(&row.host).covers(&Host::stored(it))))
        });
    }
    rows.sort_by_cached_key(|row| {
        (
            row.host.is_empty(),
            row.host.starts_with('*'),
            row.host.clone(),
        )
    });
    rows
}

/// The path as its FunctionIngress has it, if the entry still serves that, and a path that the entry gets.
fn as_written(entry: &Entry) -> Option<(String, String)> {
    let mut mounts = Record::of(&entry.object)?.mounts;
    mounts.sort_by_key(Mount::rank);
    let below = |mount: &Mount| format!("{}/x", mount.path().trim_end_matches('/'));
    let passing = |mount: &Mount, sample: String| {
        entry
            .takes(&sample)
            .then(|| (format!("{mount}{}", entry.describe_conditions()), sample))
    };
    let prefixes = || {
        mounts
            .iter()
            .filter(|mount| matches!(mount, Mount::Prefix(_)))
    };
    let mut exact_first = mounts
        .iter()
        .filter(|mount| matches!(mount, Mount::Exact(_)))
        .chain(prefixes());
    (prefixes().find_map(|mount| passing(mount, below(mount))))
        .or_else(|| exact_first.find_map(|it| passing(it, it.path().into())))
}

fn row(
    host: &Host,
    entry: &Entry,
    served: &RoutingModel,
    entrance: &Entrance,
    live: &Live,
) -> Option<Row> {
    let owner = record::owner_of(&entry.object);
    // We add such a rule to keep out paths that would escape the rewrite. It is no route.
    if owner.is_some()
        && entry.rule_index.is_some()
        && entry.path_type.is_none()
        && entry.shares.is_empty()
    {
        return None;
    }
    let (path, sample) = as_written(entry).unwrap_or_else(|| (entry.describe(), entry.sample()));
    let journeys = served.journeys(
        entry,
        &Request::get(true, &host.as_str().replace('*', "x"), &sample),
    );
    let ends = journeys.iter().map(|(percent, journey)| {
        let end = end(journey, live);
        if journeys.len() == 1 {
            end
        } else {
            end.map(|name| format!("{name} {percent}%"))
        }
    });
    let (function, instead) = match ends.collect::<Result<Vec<_>, _>>() {
        Ok(names) => (Some(names.join(", ")), None),
        Err(instead) => (None, Some(instead)),
    };
    let (_, journey) = journeys.first()?;
    Some(Row {
        host: host.as_str().into(),
        path,
        function,
        instead,
        proxy: Some(entrance.name.clone()),
        guards: journey
            .steps
            .iter()
            .filter(|step| step.may_guard())
            .map(|step| step.name().into())
            .collect(),
        owner: owner_name(&entry.object),
        note: entry.left_out.clone().or_else(|| {
            difference(owner.as_ref()?, live).map(|why| format!("differs from its spec: {why}"))
        }),
        function_ingress: owner.map(|owner| owner.to_string()),
    })
}

/// The function, or what happens in place of one.
fn end(journey: &Journey, live: &Live) -> Result<String, String> {
    Err(match &journey.end {
        End::Service(service) => match live.destination(service, &journey.path).function() {
            Some(function) => return Ok(function.into()),
            None => "(the whole gateway)".into(),
        },
        End::Redirect(to) => format!(
            "(redirect to {})",
            Vec::from_iter(to.splitn(4, '/').take(3)).join("/")
        ),
        End::NoBackend | End::BadRequest | End::NotFound => "(no back end)".into(),
        End::MissingService(service) => format!("(no Service {service})"),
    })
}

/// Why a FunctionIngress's objects are not what its spec asks for.
fn difference(key: &Key, live: &Live) -> Option<String> {
    match live.problem_of(key) {
        _ if live.outdated.contains(key) => {
            Some("the operator has changes to make, which `diff` shows".into())
        }
        Some(problem) => Some(format!("it is not Ready ({})", problem.reason)),
        None => None,
    }
}

/// A row for each route that a FunctionIngress asks for, if it may not have them all.
fn unserved(key: &Key, live: &Live) -> Vec<Row> {
    let Some((why, object)) = difference(key, live).zip(live.get(Kind::FunctionIngress, key))
    else {
        return Vec::new();
    };
    let row = |host: &str, path| Row {
        host: host.into(),
        path,
        owner: object.to_string(),
        function_ingress: Some(key.to_string()),
        note: Some(format!("not served: {why}")),
        ..Row::default()
    };
    let Ok(spec) = validate(object, &live.settings) else {
        let domain = object
            .function_ingress()
            .map_or("", |spec| text(&spec["domain"]));
        return vec![row(
            Host::parse(domain).as_ref().map_or(domain, Host::as_str),
            String::new(),
        )];
    };
    let routes = spec.all_routes().flat_map(|route| {
        spec.hosts_of(route)
            .into_iter()
            .map(move |host| (host, route))
    });
    routes
        .map(|(host, route)| row(host.as_str(), route.mount.to_string()))
        .collect()
}
