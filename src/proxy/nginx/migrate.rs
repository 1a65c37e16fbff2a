//! ingress-nginx's annotations as fields, with its defaults spelt out.

use crate::served::guards;
use regex_lite::Regex;
use serde_json::{Value, json};

use super::{DOMAIN, PROFILE};
use crate::api::annotation;
use crate::model::{Route, ValidSpec};
use crate::policy::{
    BasicAuthSpec, CorsSpec, ForwardAuthSpec, Guarding, PolicySpec, RateLimitSpec,
};
use crate::proxy::migration::{AnnotationGroup, Migration, MigrationSource, SpecSetting};

const CORS_METHODS: &str = "GET, PUT, POST, DELETE, PATCH, OPTIONS";
const CORS_HEADERS: &str = "DNT,Keep-Alive,User-Agent,X-Requested-With,If-Modified-Since,Cache-Control,Content-Type,Range,Authorization";
const CORS_MAX_AGE: u64 = 1_728_000;
const BURST_MULTIPLIER: u64 = 5;
const TIMEOUT: u64 = 60;

type Settings = Result<Vec<SpecSetting>, String>;
type Reader = fn(&Notes) -> Settings;

/// The names of annotations that belong together, and how to read them.
#[rustfmt::skip]
const GROUPS: [(&[&str], Reader); 14] = [
    (&["allowlist-source-range", "whitelist-source-range"], allow_from),
    (&["limit-rps", "limit-rpm", "limit-burst-multiplier"], rate_limit),
    (&["enable-cors", "cors-allow-origin", "cors-allow-methods", "cors-allow-headers", "cors-expose-headers", "cors-allow-credentials", "cors-max-age"], cors),
    (&["auth-type", "auth-secret", "auth-secret-type"], basic_auth),
    (&["auth-url", "auth-response-headers", "auth-method"], forward_auth),
    (&["satisfy"], |notes| notes.check_satisfy().map(|()| Vec::new())),
    (&["proxy-body-size"], body_size),
    (&["proxy-read-timeout", "proxy-send-timeout"], timeout),
    (&["ssl-redirect", "force-ssl-redirect"], redirect_to_https),
    (&["from-to-www-redirect"], redirect_from),
    (&["permanent-redirect", "temporal-redirect"], |_| Err("it sends every request to one URL; to keep the path, use redirectFrom on that host's FunctionIngress".into())),
    (&["rewrite-target"], rewrite),
    (&["use-regex"], use_regex),
    (&["canary", "canary-weight", "canary-by-header", "canary-by-header-value"], canary),
];

struct Notes<'a>(&'a Migration<'a>);

pub fn read(migration: &Migration) -> Vec<AnnotationGroup> {
    let notes = Notes(migration);
    let mut readings = Vec::new();
    for (names, read) in GROUPS {
        let present = names.iter().filter(|name| notes.get(name).is_some());
        let sources: Vec<_> = present
            .map(|name| MigrationSource::Annotation(key(name)))
            .collect();
        // A redirect to HTTPS is its default, and no other proxy's.
        let has_default =
            names[0] == "ssl-redirect" && notes.is_leaving() && migration.spec.redirect().is_none();
        if !sources.is_empty() || has_default {
            readings.push(AnnotationGroup {
                sources,
                settings: read(&notes),
            });
        }
    }
    readings
}

/// A canary is a FunctionIngress of its own, and a variant is a field of the one that it takes requests from.
fn canary(notes: &Notes) -> Settings {
    if !notes.is_true("canary") {
        // All that it does is get a duplicate path past ingress-nginx's own webhook.
        let cause = "it does not make a canary, and no field does the same";
        return if notes.is_leaving() {
            Ok(Vec::new())
        } else {
            Err(cause.into())
        };
    }
    let variants = serde_json::json!(as_variants(notes.0.spec)?);
    Err(format!(
        "add variants: {variants} to the FunctionIngress with the same hosts and path, and delete this one"
    ))
}

fn key(name: &str) -> String {
    format!("{DOMAIN}/{name}")
}

fn items(list: &str) -> Vec<String> {
    list.split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(String::from)
        .collect()
}

impl Notes<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.0
            .spec
            .annotations
            .get(&key(name))
            .map(|value| value.trim())
    }

    fn is_true(&self, name: &str) -> bool {
        annotation::is_true(&self.0.spec.annotations, &key(name))
    }

    fn is_false(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| {
            ["false", "f", "0"]
                .iter()
                .any(|no| value.eq_ignore_ascii_case(no))
        })
    }

    fn number(&self, name: &str) -> Result<Option<u64>, String> {
        let parse = |text: &str| {
            text.parse::<u32>()
                .map_err(|_| format!("ingress-nginx does not take {text:?} for {name}"))
        };
        Ok(self.get(name).map(parse).transpose()?.map(u64::from))
    }

    fn is_leaving(&self) -> bool {
        self.0.is_leaving && self.0.from.is_some_and(|from| from.name == PROFILE.name)
    }

    /// With one guard, `any` is the same as `all`.
    fn check_satisfy(&self) -> Result<(), String> {
        let guards = self
            .0
            .spec
            .annotations
            .iter()
            .filter(|(key, value)| guards::on_proxy(&PROFILE, key, value) != Guarding::No);
        if self.get("satisfy") == Some("any") && guards.count() > 1 {
            return Err(
                "with satisfy: any, one guard is enough, and in a policy all have to pass".into(),
            );
        }
        Ok(())
    }
}

fn allow_from(notes: &Notes) -> Settings {
    notes.check_satisfy()?;
    let list = notes
        .get("allowlist-source-range")
        .or(notes.get("whitelist-source-range"));
    let is_refused = list.is_some_and(|list| list.split(',').any(|item| item.trim().is_empty()));
    let note = is_refused.then(|| {
        SpecSetting::Note(
            "its stray comma made ingress-nginx refuse everyone, and those listed now get in"
                .into(),
        )
    });
    Ok([PolicySpec {
        allow_from: list.map(items),
        ..PolicySpec::default()
    }
    .into()]
    .into_iter()
    .chain(note)
    .collect())
}

fn rate_limit(notes: &Notes) -> Settings {
    if let Some(name) = ["limit-allowlist", "limit-whitelist"]
        .into_iter()
        .find(|name| notes.get(name).is_some())
    {
        return Err(format!(
            "rateLimit cannot leave out the addresses in {name}"
        ));
    }
    let above_zero = |name| Ok::<_, String>(notes.number(name)?.filter(|number| *number > 0));
    let (per_second, per_minute) = (above_zero("limit-rps")?, above_zero("limit-rpm")?);
    let rate = match (per_second, per_minute) {
        (Some(_), Some(_)) => return Err("rateLimit has one rate, and these are two".into()),
        (Some(rate), None) | (None, Some(rate)) => rate,
        (None, None) => return Ok(Vec::new()),
    };
    let burst = rate * above_zero("limit-burst-multiplier")?.unwrap_or(BURST_MULTIPLIER);
    let [per_second, per_minute, burst] =
        [per_second, per_minute, Some(burst)].map(|count| count.map(|it| it as i64));
    Ok(vec![
        PolicySpec {
            rate_limit: Some(RateLimitSpec {
                per_second,
                per_minute,
                burst,
            }),
            ..PolicySpec::default()
        }
        .into(),
    ])
}

fn cors(notes: &Notes) -> Settings {
    if !notes.is_true("enable-cors") {
        return Ok(Vec::new());
    }
    let list = |name, usual| {
        items(
            notes
                .get(name)
                .filter(|list| !list.is_empty())
                .unwrap_or(usual),
        )
    };
    let mut origins = list("cors-allow-origin", "*");
    let is_read = Regex::new(r"^([a-z]+://(\*\.)?[A-Za-z0-9.-]*(:\d+)?|\*|null)$")
        .map_err(|error| error.to_string())?;
    if let Some(origin) = origins.iter().find(|origin| !is_read.is_match(origin)) {
        return Err(format!(
            "ingress-nginx does not read {origin:?} as an origin, and so allows none or all; correct it"
        ));
    }
    let is_any = origins.iter().any(|origin| origin == "*");
    origins.retain(|origin| !is_any || origin == "*");
    let cors = CorsSpec {
        origins: Some(origins),
        methods: Some(list("cors-allow-methods", CORS_METHODS)),
        headers: Some(list("cors-allow-headers", CORS_HEADERS)),
        expose_headers: Some(list("cors-expose-headers", "")).filter(|headers| !headers.is_empty()),
        // With `*`, browsers have always refused them.
        credentials: (!is_any && !notes.is_false("cors-allow-credentials")).then_some(true),
        max_age: Some(format!(
            "{}s",
            notes.number("cors-max-age")?.unwrap_or(CORS_MAX_AGE)
        )),
    };
    Ok(vec![
        PolicySpec {
            cors: Some(cors),
            ..PolicySpec::default()
        }
        .into(),
    ])
}

fn basic_auth(notes: &Notes) -> Settings {
    notes.check_satisfy()?;
    let own = format!("{}/", notes.0.spec.key.namespace());
    let secret = notes
        .get("auth-secret")
        .map(|name| name.strip_prefix(&own).unwrap_or(name));
    match (notes.get("auth-type"), secret) {
        (None, _) => Err("without auth-type there is no login now".into()),
        (Some(kind), _) if kind != "basic" => Err(format!("a policy has no {kind:?} login")),
        (_, Some(name)) if name.contains('/') => {
            Err("basicAuth takes a Secret only from its own namespace".into())
        }
        _ if notes
            .get("auth-secret-type")
            .is_some_and(|kind| kind != "auth-file") =>
        {
            Err("basicAuth takes a Secret only with htpasswd lines under the key auth".into())
        }
        (_, name) => {
            let basic_auth = Some(BasicAuthSpec {
                secret_name: name.map(String::from),
            });
            Ok(vec![
                PolicySpec {
                    basic_auth,
                    ..PolicySpec::default()
                }
                .into(),
            ])
        }
    }
}

fn forward_auth(notes: &Notes) -> Settings {
    notes.check_satisfy()?;
    let changes_question = [
        "auth-snippet",
        "auth-proxy-set-headers",
        "auth-method",
        "auth-request-redirect",
    ];
    if let Some(name) = changes_question
        .into_iter()
        .find(|name| notes.get(name).is_some_and(|value| value != "GET"))
    {
        return Err(format!(
            "{name} changes what the service is asked, and forwardAuth cannot"
        ));
    }
    let forward_auth = Some(ForwardAuthSpec {
        url: notes.get("auth-url").map(String::from),
        response_headers: notes
            .get("auth-response-headers")
            .map(items)
            .filter(|headers| !headers.is_empty()),
    });
    let note = notes.is_leaving().then(|| SpecSetting::Note("only ingress-nginx sends the service X-Original-URL and X-Original-Method; check that it does not need them".into()));
    Ok([PolicySpec {
        forward_auth,
        ..PolicySpec::default()
    }
    .into()]
    .into_iter()
    .chain(note)
    .collect())
}

fn body_size(notes: &Notes) -> Settings {
    let text = notes.get("proxy-body-size").unwrap_or_default();
    let digits = text.trim_end_matches(|c: char| !c.is_ascii_digit());
    let units = [("", ""), ("k", "Ki"), ("m", "Mi"), ("g", "Gi")];
    let unit = units
        .into_iter()
        .find(|(unit, _)| text[digits.len()..].eq_ignore_ascii_case(unit));
    match (digits.parse::<u64>(), unit) {
        (Ok(0), Some(_)) if notes.is_leaving() => Ok(Vec::new()),
        (Ok(0), Some(_)) => {
            Err("it lifts ingress-nginx's own limit, and maxBodySize always sets one".into())
        }
        (Ok(number), Some((_, unit))) => {
            let max_body_size = Some(format!("{number}{unit}").into());
            Ok(vec![
                PolicySpec {
                    max_body_size,
                    ..PolicySpec::default()
                }
                .into(),
            ])
        }
        _ => Err(format!(
            "ingress-nginx does not apply the size {text:?}; if it is meant, write it in maxBodySize"
        )),
    }
}

/// `timeout` sets both. The one for sending only limits a pause in the request's body, so it can follow the other.
fn timeout(notes: &Notes) -> Settings {
    let seconds = notes
        .number("proxy-read-timeout")?
        .or(notes.0.spec.timeout_seconds)
        .unwrap_or(TIMEOUT);
    match notes.number("proxy-send-timeout")? {
        Some(send) if send != seconds => Err(format!(
            "timeout is one time, and these are {seconds}s and {send}s"
        )),
        _ => Ok(vec![SpecSetting::Timeout { seconds }]),
    }
}

fn redirect_to_https(notes: &Notes) -> Settings {
    match (
        notes.0.spec.tls.is_some(),
        notes.is_true("force-ssl-redirect"),
    ) {
        (true, is_forced) => Ok(vec![SpecSetting::RedirectToHttps(
            is_forced || !notes.is_false("ssl-redirect"),
        )]),
        (false, true) => {
            Err("tls.redirect needs tls.enabled, and here TLS ends before the proxy".into())
        }
        (false, false) if notes.is_leaving() => Ok(Vec::new()),
        (false, false) => Err("tls.redirect needs tls.enabled".into()),
    }
}

fn redirect_from(notes: &Notes) -> Settings {
    let spec = notes.0.spec;
    let domain = spec.host.as_str();
    match domain.strip_prefix("www.") {
        _ if !notes.is_true("from-to-www-redirect") => Ok(Vec::new()),
        _ if !spec.aliases.is_empty() => {
            Err("it redirects to each alias too, and redirectFrom only to domain".into())
        }
        Some(bare) => Ok(vec![SpecSetting::RedirectFrom(bare.into())]),
        None => Ok(vec![SpecSetting::RedirectFrom(format!("www.{domain}"))]),
    }
}

/// One that only repeats the operator's own is not needed.
fn rewrite(notes: &Notes) -> Settings {
    let spec = notes.0.spec;
    let ours = spec
        .routes
        .first()
        .filter(|route| route.index.is_none())
        .and_then(|route| route.target.as_ref());
    if spec.rewrite
        && ours.map(|target| format!("{target}/$1")).as_deref() == notes.get("rewrite-target")
    {
        return Ok(Vec::new());
    }
    Err("it is a rewrite of your own; say it with function, path and async, if it can be".into())
}

/// A rewrite makes regexes of the paths anyway.
fn use_regex(notes: &Notes) -> Settings {
    let spec = notes.0.spec;
    if !notes.is_true("use-regex")
        || (spec.rewrite && spec.routes.iter().all(|route| route.target.is_some()))
    {
        return Ok(Vec::new());
    }
    Err("no field does the same; write the path as a plain prefix, if it can be".into())
}

/// The variants that do what a FunctionIngress with these annotations does, or why none do.
pub fn as_variants(spec: &ValidSpec) -> Result<Vec<Value>, String> {
    // ingress-nginx takes an empty value for none, and Helm's templates leave many.
    let get = |name: &str| {
        spec.annotations
            .get(&format!("{DOMAIN}/canary-{name}"))
            .map(|value| value.trim())
            .filter(|it| !it.is_empty())
    };
    let [route @ Route { target: None, .. }] = &spec.routes[..] else {
        return Err("only a canary with one route and bypassGateway can become a variant".into());
    };
    if !(spec.parents.is_empty()
        && spec.redirect_from.is_empty()
        && route.policy.is_empty()
        && route.variants.is_empty())
    {
        return Err(
            "its parentRefs, redirectFrom, policy or variants would be lost in a variant; remove those first".into()
        );
    }
    if let Some(name) = ["by-cookie", "by-header-pattern", "weight-total"]
        .into_iter()
        .find(|name| get(name).is_some_and(|value| (*name, value) != ("weight-total", "100")))
    {
        return Err(format!("no variant does what canary-{name} does"));
    }
    let weight = get("weight")
        .map(|text| {
            text.parse::<u8>()
                .map_err(|_| format!("{text:?} is not a weight"))
        })
        .transpose()?;
    let variant = |field: &str, when| json!({"function": route.backend.service, "port": route.backend.port, field: when});
    let by_header = |name: &str, value: &str| variant("headers", json!({name: value}));
    match (get("by-header"), get("by-header-value"), weight.unwrap_or(0)) {
        (None, _, weight) => Ok(vec![variant("weight", json!(weight))]),
        (Some(name), value, 0) => Ok(vec![by_header(name, value.unwrap_or("always"))]),
        (Some(name), Some(value), weight) => Ok(vec![by_header(name, value), variant("weight", json!(weight))]),
        (Some(_), None, _) => Err("a header that says `never` exempts a request from the weight, and no variant can; set canary-by-header-value: always to do without that".into()),
    }
}
