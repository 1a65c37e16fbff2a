//! Damages real objects at random, and gives them to everything that reads outside data.
//!
//! The objects are the examples, and what the operator writes for them. Nothing may panic, hang or
//! lose an object, and a FunctionIngress in another namespace has to stay as it was. `hack/fuzz`
//! runs more seeds, and `FUZZ_SEEDS=7..8 cargo test --lib fuzz` runs one again.

use std::ops::Range;

use fastrand::Rng;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, key, yaml};
use crate::api::json::text;
use crate::api::{Key, Kind, Object, Spec, bounded, split};
use crate::cluster::Cluster;
use crate::kube::{ServedApis, decode, encode, versions};
use crate::model::{Reason, Settings, record};
use crate::pipeline::{self, in_memory};
use crate::served::{Entrance, Listed, Request};
use crate::{proxy, status};

const QUICK_SEEDS: Range<u64> = 0..300;
/// The FunctionIngress in another namespace, which is never damaged.
const BYSTANDER: &str = "apart/bystander";

/// The files in `examples/` whose objects are damaged.
const EXAMPLES: [&str; 12] = [
    "api",
    "browser",
    "bypass",
    "canary/users",
    "every-function/set",
    "gateway-api",
    "leave-nginx",
    "oauth2-proxy",
    "password",
    "teams/platform",
    "tls",
    "traefik",
];

/// Other people's objects that routes lean on, and FunctionIngresses that use them.
const SURROUNDINGS: &str = r#"
- {kind: IngressClass, metadata: {name: nginx}, spec: {controller: k8s.io/ingress-nginx}}
- {kind: IngressClass, metadata: {name: traefik}, spec: {controller: traefik.io/ingress-controller}}
- {kind: GatewayClass, metadata: {name: envoy}, spec: {controllerName: gateway.envoyproxy.io/gatewayclass-controller}}
- kind: Gateway
  metadata: {name: edge, namespace: infra}
  spec:
    gatewayClassName: envoy
    allowedListeners: {namespaces: {from: All}}
    listeners: [{name: http, port: 80, protocol: HTTP, allowedRoutes: {namespaces: {from: All}}}]
  status: {addresses: [{value: 192.0.2.1}]}
- kind: Service
  metadata: {name: env, namespace: openfaas-fn, annotations: {expose: "true"}}
  spec: {selector: {faas_function: env}, ports: [{name: http, port: 8080}]}
- {kind: Middleware, metadata: {name: chain}, spec: {chain: {middlewares: [{name: strip}]}}}
- {kind: Middleware, metadata: {name: strip}, spec: {replacePathRegex: {regex: "^/(.*)", replacement: /function/f/$1}}}
- kind: FunctionIngress
  metadata: {name: chained, annotations: {traefik.ingress.kubernetes.io/router.middlewares: openfaas-chain@kubernetescrd}}
  spec: {domain: chained.test, function: f, ingressType: traefik, policy: {allowFrom: [10.0.0.0/8]}}
- kind: FunctionIngress
  metadata: {name: attached}
  spec:
    domain: attached.test
    parentRefs: [{name: edge, namespace: infra}]
    tls: {enabled: true, issuerRef: {name: ca}}
    routes: [{path: /a, function: f, policy: {basicAuth: {secretName: s}, rateLimit: {perSecond: 1}}}]
- kind: Ingress
  metadata:
    name: incumbents
    annotations:
      com.openfaas.spec: '{"metadata": {"name": "incumbents"}, "spec": {"domain": "old.test", "function": "f", "path": "/a/(.*)"}}'
      nginx.ingress.kubernetes.io/rewrite-target: /function/f/$1
  spec: {rules: [{host: old.test, http: {paths: [{path: /a/(.*), backend: {service: {name: gateway, port: {number: 8080}}}}]}}]}
- {kind: FunctionIngress, metadata: {name: incumbents}, spec: {domain: old.test, function: f, path: /a/(.*)}}
- kind: Ingress
  metadata: {name: theirs}
  spec: {rules: [{host: api.example.com, http: {paths: [{path: /shop, pathType: Prefix, backend: {service: {name: shop, port: {number: 80}}}}]}}]}
"#;

/// Returns the seeds that `FUZZ_SEEDS` names, or else the quick ones.
fn seeds() -> Range<u64> {
    let Ok(typed) = std::env::var("FUZZ_SEEDS") else {
        return QUICK_SEEDS;
    };
    let (from, to) = typed
        .split_once("..")
        .expect("write FUZZ_SEEDS as FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

/// Returns the manifests of the surroundings and the examples.
fn given_manifests() -> Vec<Value> {
    let mut given: Vec<Value> = serde_json::from_value(yaml(SURROUNDINGS)).unwrap();
    for name in EXAMPLES {
        let path = format!("{}/examples/{name}.yaml", env!("CARGO_MANIFEST_DIR"));
        given.extend(
            serde_saphyr::from_multiple::<Value>(&std::fs::read_to_string(path).unwrap()).unwrap(),
        );
    }
    given
}

/// Returns a cluster in which the operator has settled, and the manifest of each object in it but the bystander's.
fn settled_cluster() -> (FakeCluster, Vec<(Kind, Value)>) {
    let mut fake = FakeCluster::with_teams(ServedApis::assumed(34));

    let mut manifests = Vec::new();
    for mut manifest in given_manifests() {
        let Some(kind) = proxy::kinds()
            .iter()
            .copied()
            .find(|kind| manifest["kind"] == kind.name())
        else {
            continue;
        };
        let metadata = &mut manifest["metadata"];
        if kind.is_namespaced() && metadata["namespace"].is_null() {
            metadata["namespace"] = json!("openfaas");
        }
        let name = format!(
            "{}/{}",
            text(&metadata["namespace"]),
            text(&metadata["name"])
        );
        fake.insert(kind, &name, manifest.clone());
        manifests.push((kind, manifest));
    }
    fake.grant("apart", "namespaces: [apart], domains: [bystander.test]");
    fake.apply(BYSTANDER, "{domain: bystander.test, function: f}");
    fake.assert_ready(BYSTANDER);

    in_memory::settle_as_accepted(&mut fake.cluster, &fake.settings);
    for object in all_objects(&fake.cluster) {
        if record::Record::of(&object).is_some() && object.key.namespace() != "apart" {
            manifests.push((object.kind, encode(&object, versions(object.kind)[0])));
        }
    }
    (fake, manifests)
}

fn all_objects(cluster: &Cluster) -> Vec<Object> {
    proxy::kinds()
        .iter()
        .copied()
        .flat_map(|kind| cluster.all(kind))
        .collect()
}

/// Makes text from pieces that parsers treat specially. Now and then it is very long.
fn odd_text(rng: &mut Rng) -> String {
    const PIECES: [&str; 24] = [
        "",
        " ",
        "/",
        "//",
        "..",
        "*",
        "*.",
        "(",
        "(.*)",
        "[",
        "$1",
        "{function}",
        "%",
        "\\",
        "\n",
        "\0",
        "é",
        "İ",
        "\u{1f600}",
        "@kubernetescrd",
        ",",
        "-",
        "99999999999999999999",
        "$serde_json::private::RawValue",
    ];
    let mut odd = String::new();
    for _ in 0..rng.usize(1..4) {
        odd += PIECES[rng.usize(..PIECES.len())];
    }
    if rng.u8(..12) == 0 {
        odd.repeat(rng.usize(..3000))
    } else {
        odd
    }
}

/// Makes a JSON value of any type, which may be extreme in size or depth.
fn odd_value(rng: &mut Rng) -> Value {
    match rng.u8(..12) {
        0 => Value::Null,
        1 => json!(rng.bool()),
        2 => {
            let numbers = [
                json!(0),
                json!(-1),
                json!(i64::MIN),
                json!(u64::MAX),
                json!(1e300),
            ];
            numbers[rng.usize(..numbers.len())].clone()
        }
        3 => json!([]),
        4 => json!({}),
        5 => json!([odd_value(rng), odd_value(rng)]),
        6 => json!({odd_text(rng): odd_value(rng)}),
        7 => nested_arrays(rng.usize(50..200)),
        8 => json!(vec![json!({"": 0}); rng.usize(9000..11_000)]),
        _ => json!(odd_text(rng)),
    }
}

/// Returns a number inside this many arrays.
fn nested_arrays(depth: usize) -> Value {
    let mut nested = json!(1);
    for _ in 0..depth {
        nested = Value::Array(vec![nested]);
    }
    nested
}

/// Changes one place in `value`. Text that holds JSON, as a record does, is changed within.
fn damage(value: &mut Value, rng: &mut Rng) {
    let goes_deeper = rng.u8(..8) != 0;
    match value {
        Value::Object(fields) if goes_deeper && !fields.is_empty() => {
            let index = rng.usize(..fields.len());
            damage(fields.values_mut().nth(index).unwrap(), rng);
        }
        Value::Object(fields) if rng.bool() => {
            fields.insert(odd_text(rng), odd_value(rng));
        }
        Value::Array(items) if !items.is_empty() && rng.u8(..4) != 0 => {
            let index = rng.usize(..items.len());
            if goes_deeper {
                damage(&mut items[index], rng);
            } else if items[index].to_string().len() < 1000 {
                items.extend(vec![items[index].clone(); rng.usize(1..300)]);
            }
        }
        Value::String(text) if goes_deeper => match serde_json::from_str::<Value>(text) {
            Ok(mut inner) if inner.is_object() => {
                damage(&mut inner, rng);
                *text = inner.to_string();
            }
            _ => text.insert_str(
                text.floor_char_boundary(rng.usize(..=text.len())),
                &odd_text(rng),
            ),
        },
        _ => *value = odd_value(rng),
    }
}

/// Damages only what an API server could store: annotations stay text, and the name stays as it is.
fn damage_manifest(manifest: &mut Value, rng: &mut Rng) {
    let annotation_count = manifest["metadata"]["annotations"]
        .as_object()
        .map_or(0, |all| all.len());
    match rng.u8(..10) {
        0 => {
            manifest["status"] = yaml(
                "{conditions: [{type: Ready, status: 'True', reason: Reconciled}], parents: [{}]}",
            );
            damage(&mut manifest["status"], rng);
        }
        1..5 if annotation_count > 0 => {
            let all = manifest["metadata"]["annotations"].as_object_mut().unwrap();
            let value = all.values_mut().nth(rng.usize(..annotation_count)).unwrap();
            damage(value, rng);
            if !value.is_string() {
                *value = json!(value.to_string());
            }
        }
        _ => damage(&mut manifest["spec"], rng),
    }
}

/// Does what `routes` and `explain` do.
fn follow_requests(cluster: &Cluster) {
    let objects = all_objects(cluster);
    let around = Listed::new(&objects, &[]);
    for entrance in Entrance::all(
        &Vec::from_iter(&objects),
        proxy::profiles(),
        cluster.capabilities(),
    ) {
        let served = entrance.served(None, &around);
        for (host, entry) in served.table.entries(None, &around).into_iter().take(50) {
            served.journeys(&entry, &Request::get(true, host.as_str(), &entry.sample()));
        }
    }
}

/// Runs the operator and works out each status. An unreadable FunctionIngress has to be reported as invalid.
fn settle_with_statuses(cluster: &mut Cluster, settings: &Settings) {
    for (name, report) in in_memory::settle(cluster, settings) {
        let object = cluster.get(Kind::FunctionIngress, &name).unwrap();
        let owned = cluster.owned_by(&name);
        status::settle(
            &object,
            &report,
            &owned,
            cluster.capabilities(),
            Timestamp::UNIX_EPOCH,
        );
        if object.unreadable.is_some() {
            assert_eq!(report.reason(), Reason::InvalidSpec);
        }
    }
}

#[test]
fn no_damaged_object_stops_the_operator_or_touches_another_namespace() {
    let (fake, manifests) = settled_cluster();
    let bystanders = fake.cluster.owned_by(&key(BYSTANDER));
    let mut unreadable = 0;
    for seed in seeds() {
        // The test's output is shown only if it fails, and this is then its last line.
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let mut cluster = fake.cluster.clone();
        let mut is_shared_damaged = false;
        for _ in 0..rng.usize(1..4) {
            let (kind, mut manifest) = manifests[rng.usize(..manifests.len())].clone();
            for _ in 0..rng.usize(1..4) {
                damage_manifest(&mut manifest, &mut rng);
            }
            let object = decode(kind, versions(kind)[0], &manifest.to_string()).unwrap();
            let name = object.key.clone();
            let why_unreadable = object.unreadable.clone();
            if why_unreadable.is_some() {
                unreadable += 1;
            }
            is_shared_damaged |= !kind.is_namespaced();
            cluster.put(object, 0);
            assert_eq!(cluster.get(kind, &name).unwrap().unreadable, why_unreadable);
        }

        follow_requests(&cluster);
        settle_with_statuses(&mut cluster, &fake.settings);
        // A class or a grant is the administrator's, and bears on everyone.
        if !is_shared_damaged {
            assert_eq!(cluster.owned_by(&key(BYSTANDER)), bystanders);
        }
    }
    assert!(
        unreadable > 0 || seeds() != QUICK_SEEDS,
        "no seed made an object unreadable"
    );
}

/// Replaces a few bytes of JSON text with one character, which most often has a meaning in JSON.
fn damage_syntax(json: &mut String, rng: &mut Rng) {
    const MARKS: [&str; 11] = ["\"", "{", "}", "[", "]", ",", ":", " ", "\\", "é", "1"];
    let start = json.floor_char_boundary(rng.usize(..json.len()));
    let end = json.ceil_char_boundary(start + rng.usize(..3));
    json.replace_range(start..end, MARKS[rng.usize(..MARKS.len())]);
}

#[test]
fn damaged_text_is_read_as_serde_json_reads_it_or_is_refused() {
    let (_, manifests) = settled_cluster();
    for seed in seeds() {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let (kind, manifest) = &manifests[rng.usize(..manifests.len())];
        let mut json = manifest.to_string();
        for _ in 0..rng.usize(..3) {
            damage_syntax(&mut json, &mut rng);
        }

        let whole = serde_json::from_str::<Value>(&json).ok();
        assert_eq!(bounded::parse(&json).ok(), whole);

        let decoded = decode(*kind, versions(*kind)[0], &json);
        if let Some(whole) = whole {
            let [spec] = split::fields(&json, ["spec"]).unwrap();
            assert_eq!(serde_json::from_str::<Value>(spec).unwrap(), whole["spec"]);
            if let Ok(object) = decoded {
                assert_eq!(object.key.name(), text(&whole["metadata"]["name"]));
            }
        }
    }
}

#[test]
fn an_object_that_the_cache_cannot_unpack_is_unreadable_and_not_absent() {
    // MessagePack is written to any depth, and read to 1,024 levels.
    let on_large_stack = std::thread::Builder::new().stack_size(64 << 20);
    let test = on_large_stack.spawn(|| {
        let spec = nested_arrays(1100);
        let mut cluster = pipeline::empty_cluster();
        let name = Key::new("a", "b");
        cluster.put(
            Object::new(
                Kind::FunctionIngress,
                name.clone(),
                Spec::FunctionIngress(spec),
            ),
            0,
        );
        let stored = cluster
            .get(Kind::FunctionIngress, &name)
            .expect("it counts as absent");
        assert!(stored.why_unreadable().unwrap().contains("cannot keep it"));
    });
    test.unwrap().join().unwrap();
}
