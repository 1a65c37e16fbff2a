//! Valid specs with long and odd values, to find what a proxy refuses. Each has to be served or be `Unsupported`, and the
//! proxy has to go on following changes.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::table::Template;

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz0123456789";
const STRANGER: &str = "198.51.100.7";

pub fn case(seed: u64) -> anyhow::Result<Template> {
    let rng = &mut Rng::with_seed(seed);
    let (host, path, function) = (host(rng), path(rng), word(rng, 63, "-"));
    let policy = policy(rng);
    let mut spec = json!({"domain": host, "function": function, "path": path, "policy": policy});
    if one_in(4, rng) {
        spec["pathType"] = json!("Exact");
    }
    if one_in(4, rng) {
        spec["timeout"] = pick(rng, &[json!("10s"), json!("1h"), json!("24h")]);
    }
    if one_in(4, rng) {
        spec["aliases"] = list(rng, 15, self::host).into();
    }
    if one_in(8, rng) {
        spec["redirectFrom"] = list(rng, 15, |rng| format!("old.{}", self::host(rng))).into();
    }
    if one_in(8, rng) {
        let value = word(rng, 256, " !#%&()*+,-./:;<=>?@[]^_{|}~");
        spec["variants"] = json!([{"function": "other", "headers": {word(rng, 256, "-"): value}}]);
    }

    let is_stranger = policy["allowFrom"]
        .as_array()
        .is_some_and(|all| all.contains(&json!(STRANGER)));
    let has_login = !policy["basicAuth"].is_null() || !policy["forwardAuth"].is_null();
    let served = json!([
        format!("gateway /function/{function}"),
        format!("gateway /function/{function}/")
    ]);
    let credentials = json!({"authorization": "Basic YTpzZWNyZXQ=", "cookie": "session=nameless"});
    let mut requests = vec![json!({
        "host": host, "path": path, "headers": credentials, "expect": if is_stranger { json!(403) } else { served },
    })];
    if has_login {
        requests.push(json!({"host": host, "path": path, "expect": [401, 403]}));
    }
    Template::new(json!({
        "name": format!("random-{seed}"),
        "topic": "limits",
        "about": "A valid spec with long and odd values",
        "optional": true,
        "steps": [{"apply": [{"name": name(seed, rng), "spec": spec}], "requests": requests}],
    }))
}

fn policy(rng: &mut Rng) -> Value {
    let mut policy = json!({});
    if one_in(3, rng) {
        let mut ranges = list(rng, 999, range);
        ranges.push(pick(rng, &["${client}", STRANGER]).into());
        policy["allowFrom"] = ranges.into();
    }
    if one_in(3, rng) {
        let period = pick(rng, &["perSecond", "perMinute"]);
        let [rate, burst] = [(); 2].map(|()| pick(rng, &[999, 65_536, 999_999, 1_000_000]));
        policy["rateLimit"] = json!({period: rate, "burst": burst});
    }
    if one_in(3, rng) {
        policy["cors"] = cors(rng);
    }
    if one_in(4, rng) {
        policy["basicAuth"] = json!({"secretName": "users"});
    } else if one_in(2, rng) {
        let marks = pick(rng, &["", "-._~/:,", "?&=", "+@"]);
        policy["forwardAuth"] =
            json!({"url": format!("${{login}}/check/{}", word(rng, 900, marks))});
        if rng.bool() {
            policy["forwardAuth"]["responseHeaders"] = list(rng, 64, header).into();
        }
    }
    if one_in(4, rng) {
        policy["maxBodySize"] = json!(pick(
            rng,
            &["1", "1.5Ki", "2Gi", "4294967295", "4Gi", "1Ti"]
        ));
    }
    policy
}

fn cors(rng: &mut Rng) -> Value {
    let origin = |rng: &mut Rng| {
        let port = pick(rng, &["", "", ":1", ":65535"]);
        format!(
            "{}://{}.example{port}",
            pick(rng, &["http", "https"]),
            labels(rng, 240)
        )
    };
    let mut cors = json!({
        "origins": list(rng, 64, origin),
        "maxAge": pick(rng, &["0s", "1s", "10m", "8760h"]),
        "credentials": rng.bool(),
    });
    for field in ["headers", "exposeHeaders"] {
        if rng.bool() {
            cors[field] = list(rng, 64, header).into();
        }
    }
    if rng.bool() {
        cors["methods"] = json!(["CONNECT", "TRACE", "OPTIONS"]);
    }
    cors
}

fn header(rng: &mut Rng) -> String {
    const USUAL: [&str; 10] = [
        "Host",
        "Connection",
        "Content-Length",
        "Transfer-Encoding",
        "Authorization",
        "Upgrade",
        "X-Forwarded-Proto",
        "X-Envoy-Internal",
        "_",
        "9",
    ];
    match rng.u8(..20) {
        0 => pick(rng, &USUAL).into(),
        1 => word(rng, 1024, "-_"),
        _ => format!("X-{}", word(rng, 44, "-_")),
    }
}

/// None of these has a client's address in it.
fn range(rng: &mut Rng) -> String {
    match rng.u8(..4) {
        0 => format!("203.0.113.{}/{}", rng.u8(..), rng.u8(24..=32)),
        1 => format!("::ffff:203.0.113.{}", rng.u8(..)),
        _ => format!("2001:db8:{:x}::/{}", rng.u16(..), rng.u8(32..=128)),
    }
}

fn name(seed: u64, rng: &mut Rng) -> String {
    format!("{seed}-{}", labels(rng, 230))
}

fn host(rng: &mut Rng) -> String {
    format!("{}.${{host}}", labels(rng, 200))
}

fn path(rng: &mut Rng) -> String {
    let marks = pick(rng, &["", "-_", ".", "-._~:@="]);
    let segments = length(rng, 64);
    let longest = (pick(rng, &[64, 1000, 1000, 4090]) / segments).max(2) - 1;
    (0..segments)
        .map(|_| format!("/{}", word(rng, longest, marks)))
        .collect()
}

/// A DNS name of at most about this many characters.
fn labels(rng: &mut Rng, longest: usize) -> String {
    let count = length(rng, 4);
    let all: Vec<_> = (0..count)
        .map(|_| word(rng, (longest / count - 1).min(63), "-"))
        .collect();
    // Two dashes in a row would be taken for an international name.
    all.join(".").replace("--", "-x")
}

/// It starts and ends with a letter or a digit.
fn word(rng: &mut Rng, longest: usize, marks: &str) -> String {
    let length = length(rng, longest);
    let mut text = String::new();
    for position in 0..length {
        let is_inside = position > 0 && position + 1 < length;
        let choices = if is_inside && !marks.is_empty() && one_in(4, rng) {
            marks
        } else {
            LETTERS
        };
        text.extend(rng.choice(choices.bytes()).map(char::from));
    }
    text
}

/// With no item twice.
fn list(rng: &mut Rng, most: usize, mut item: impl FnMut(&mut Rng) -> String) -> Vec<String> {
    let mut items = Vec::new();
    for _ in 0..length(rng, most) {
        let next = item(rng);
        if !items.contains(&next) {
            items.push(next);
        }
    }
    items
}

/// Often short, and often the very limit.
fn length(rng: &mut Rng, longest: usize) -> usize {
    match rng.u8(..4) {
        0 => longest,
        1 => rng.usize(1..=longest),
        _ => rng.usize(1..=longest.min(6)),
    }
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

fn one_in(count: u8, rng: &mut Rng) -> bool {
    rng.u8(..count) == 0
}
