//! Looks for input that costs more than its size, among shapes that are made at random.
//!
//! `explain -f` runs the operator's own passes with no server. A shape's cost is its time for each byte that is read or
//! written, as a multiple of that for plain objects. `BENCH_SEEDS=FROM..TO` chooses the shapes, and lists each.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::harness::*;
use crate::{Subject, row};

/// What there can be many of, and how many: the limit, where there is one.
const AXES: [(&str, usize); 16] = [
    ("objects", 250),
    ("routes", 100),
    ("aliases", 15),
    ("redirects", 15),
    ("parents", 32),
    ("listeners", 63),
    ("variants", 8),
    ("headers", 8),
    ("segments", 60),
    ("addresses", 1000),
    ("origins", 64),
    ("annotations", 2000),
    ("labels", 2000),
    ("middlewares", 100),
    ("others' Ingresses", 400),
    ("others' paths", 200),
];
const ON_GATEWAYS: [&str; 4] = ["parents", "listeners", "variants", "headers"];
const TRAITS: [&str; 7] = [
    "one host",
    "nested",
    "tls",
    "one secret",
    "bypass",
    "own policies",
    "edited",
];
const PROXIES: [(&str, &str); 7] = [
    ("IngressClass", "k8s.io/ingress-nginx"),
    ("IngressClass", "traefik.io/ingress-controller"),
    ("IngressClass", "nginx.org/ingress-controller"),
    ("IngressClass", "haproxy.org/ingress-controller"),
    ("GatewayClass", "traefik.io/gateway-controller"),
    (
        "GatewayClass",
        "gateway.envoyproxy.io/gatewayclass-controller",
    ),
    ("GatewayClass", "konghq.com/kic-gateway-controller"),
];
/// The product of a shape's sizes is cut down to this, so that its output stays in bounds.
const MOST: usize = 50_000;
/// A shorter run is mostly the start of the process.
const SHORTEST_SECONDS: f64 = 0.05;

#[derive(Debug)]
struct Shape {
    proxy: (&'static str, &'static str),
    sizes: BTreeMap<&'static str, usize>,
    traits: Vec<&'static str>,
}

struct Cost {
    seconds: f64,
    peak_mib: f64,
    /// That go in and come out.
    bytes: usize,
    refusal: Option<String>,
}

fn many(count: usize, make: impl Fn(usize) -> Value) -> Value {
    (0..count).map(make).collect()
}

fn manifest(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

impl Shape {
    fn random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (mut sizes, mut room) = (BTreeMap::new(), MOST);
        let proxy = rng.choice(PROXIES).unwrap();
        let apply = AXES
            .into_iter()
            .skip(2)
            .filter(|(axis, _)| proxy.0 == "GatewayClass" || !ON_GATEWAYS.contains(axis));
        // One of the first two multiplies the others.
        for (axis, most) in [AXES[rng.usize(..2)]]
            .into_iter()
            .chain(rng.choose_multiple(apply, 3))
        {
            room /= *sizes.entry(axis).or_insert(most.min(room).max(1));
        }
        let traits = TRAITS.into_iter().filter(|_| rng.bool()).collect();
        Self {
            proxy,
            sizes,
            traits,
        }
    }

    fn size(&self, axis: &str) -> usize {
        self.sizes.get(axis).copied().unwrap_or_default()
    }

    fn is(&self, name: &str) -> bool {
        self.traits.contains(&name)
    }

    fn policy(&self, number: usize) -> Value {
        let range = |n| json!(format!("10.{}.{}.{}/32", number % 250, n / 250, n % 250));
        let origins = many(self.size("origins"), |n| {
            json!(format!("https://o{n}.example.test"))
        });
        let fields = [
            (self.size("addresses") > 0)
                .then(|| ("allowFrom", many(self.size("addresses"), range))),
            (self.size("origins") > 0).then(|| ("cors", json!({"origins": origins}))),
        ];
        json!(
            fields
                .iter()
                .any(Option::is_some)
                .then(|| Value::from_iter(fields.into_iter().flatten()))
        )
    }

    fn route(&self, object: usize, number: usize, version: u8) -> Value {
        let depth = if self.is("nested") {
            number % 60
        } else {
            self.size("segments")
        };
        let last = if self.is("nested") && number < 60 {
            String::new()
        } else {
            format!("/r{number}")
        };
        let variant = |n| {
            let headers =
                (0..self.size("headers").max(1)).map(|at| (format!("h{at}"), format!("v{n}")));
            json!({"function": format!("v{n}-{number}"), "headers": Value::from_iter(headers)})
        };
        json!({
            "path": format!("/o{object}{}{last}", "/s".repeat(depth)),
            "function": format!("f{number}-{version}"),
            "bypassGateway": self.is("bypass"),
            "variants": many(self.size("variants").max(self.size("headers").min(1)), variant),
            "policy": self.is("own policies").then(|| self.policy(number)),
        })
    }

    fn function_ingress(&self, number: usize, version: u8) -> Value {
        let host = format!(
            "h{}.example.test",
            if self.is("one host") { 0 } else { number }
        );
        let hosts = |axis: &str| {
            many(self.size(axis), |n| {
                json!(format!("{axis}{n}-{version}.{host}"))
            })
        };
        let secret = self.is("one secret").then_some("shared");
        let is_gateway = self.proxy.0 == "GatewayClass";
        let spec = json!({
            "domain": host, "aliases": hosts("aliases"), "redirectFrom": hosts("redirects"),
            "ingressType": (!is_gateway).then_some("proxy"),
            "parentRefs": is_gateway.then(|| many(self.size("parents").max(1), |n| json!({"name": format!("g{n}")}))),
            "routes": many(self.size("routes").max(1), |route| self.route(number, route, version)),
            "tls": self.is("tls").then(|| json!({"enabled": true, "secretName": secret, "issuerRef": {"name": "ca"}})),
            "policy": self.policy(0),
        });
        let mut object = manifest(
            "openfaas.com/v1",
            "FunctionIngress",
            &format!("o{number:04}"),
            spec,
        );
        for axis in ["annotations", "labels"] {
            object["metadata"][axis] = (0..self.size(axis))
                .map(|n| (format!("example.test/k{n}"), "value"))
                .collect();
        }
        if self.size("middlewares") > 0 && self.proxy == PROXIES[1] {
            let list = Vec::from_iter(
                (0..self.size("middlewares")).map(|n| format!("openfaas-m{n}@kubernetescrd")),
            );
            object["metadata"]["annotations"]["traefik.ingress.kubernetes.io/router.middlewares"] =
                json!(list.join(","));
        }
        object
    }

    /// What the FunctionIngresses find in the cluster.
    fn surroundings(&self) -> Vec<Value> {
        const GATEWAY_API: &str = "gateway.networking.k8s.io/v1";
        let mut all = vec![match self.proxy {
            ("GatewayClass", name) => manifest(
                GATEWAY_API,
                "GatewayClass",
                "proxy",
                json!({"controllerName": name}),
            ),
            (kind, name) => manifest(
                "networking.k8s.io/v1",
                kind,
                "proxy",
                json!({"controller": name}),
            ),
        }];
        let listener = |n| json!({"name": format!("l{n}"), "protocol": "HTTP", "port": 80 + n});
        let gateway = json!({
            "gatewayClassName": "proxy", "listeners": many(self.size("listeners") + 1, listener),
            "allowedListeners": {"namespaces": {"from": "All"}},
        });
        let gateways = 0..self.size("parents").max(1);
        all.extend(
            gateways.map(|n| manifest(GATEWAY_API, "Gateway", &format!("g{n}"), gateway.clone())),
        );
        let middleware = |n| {
            manifest(
                "traefik.io/v1alpha1",
                "Middleware",
                &format!("m{n}"),
                json!({"compress": {}}),
            )
        };
        all.extend((0..self.size("middlewares")).map(middleware));
        let ingress = |number| {
            let backend = json!({"service": {"name": "other", "port": {"number": 80}}});
            let path = |n| json!({"path": format!("/o0/x{number}/{n}"), "pathType": "Prefix", "backend": backend});
            let rule = json!({"host": "h0.example.test", "http": {"paths": many(self.size("others' paths").max(1), path)}});
            let spec = json!({"ingressClassName": "proxy", "rules": [rule]});
            manifest(
                "networking.k8s.io/v1",
                "Ingress",
                &format!("other-{number}"),
                spec,
            )
        };
        all.extend(
            (0..self
                .size("others' Ingresses")
                .max(self.size("others' paths").min(1)))
                .map(ingress),
        );
        all
    }

    fn cost(&self, subject: &Subject) -> Cost {
        let input = |version, existing: &[Value]| {
            let objects = (0..self.size("objects").max(1))
                .map(|number| self.function_ingress(number, version));
            json!([self.surroundings(), existing.to_vec(), objects.collect()].concat()).to_string()
        };
        let render = |version| {
            Output::of(
                isolated(&subject.binary).args(["render", "-f", "-", "-o", "json"]),
                input(version, &[]),
            )
        };
        let list =
            |output: &Output| serde_json::from_str::<Value>(&output.stdout).unwrap_or_default();
        let (output, earlier) = (
            render(2),
            if self.is("edited") {
                list(&render(1))
            } else {
                Value::Null
            },
        );
        let (input, file) = (
            input(2, items(&earlier["items"])),
            tempfile::NamedTempFile::new().unwrap(),
        );
        std::fs::write(&file, &input).unwrap();

        // Unlike `render`, this plans with the routes that are in its input.
        let mut explain = isolated(&subject.binary);
        explain
            .args(["explain", "http://nothing.invalid", "-f"])
            .arg(file.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let (started, mut child, mut peak_mib) = (Instant::now(), explain.spawn().unwrap(), 0.0);
        while child.try_wait().unwrap().is_none() {
            peak_mib = peak_mib_of(child.id()).unwrap_or(peak_mib);
            std::thread::sleep(Duration::from_millis(1));
        }
        let codes = [output.code, child.wait().unwrap().code().unwrap_or(-1)];
        assert!(
            codes.iter().all(|code| (0..=1).contains(code)),
            "{codes:?} for {self:?}"
        );
        let refusal = output.stderr.lines().find(|line| line.starts_with("error"));
        Cost {
            seconds: started.elapsed().as_secs_f64(),
            peak_mib,
            bytes: input.len() + list(&output).to_string().len(),
            refusal: refusal.map(|line| line.chars().take(200).collect()),
        }
    }
}

pub fn search(subject: &Subject) {
    let chosen = std::env::var("BENCH_SEEDS").ok();
    let (from, to) = chosen
        .as_deref()
        .unwrap_or("0..100")
        .split_once("..")
        .expect("BENCH_SEEDS is FROM..TO");
    let plain = Shape {
        proxy: PROXIES[0],
        sizes: [("objects", 2000)].into(),
        traits: Vec::new(),
    }
    .cost(subject);
    assert_eq!(plain.refusal, None);
    let times = |cost: &Cost| match cost.seconds {
        ..SHORTEST_SECONDS => 0.0,
        seconds => (seconds / cost.bytes as f64) / (plain.seconds / plain.bytes as f64),
    };
    let measure = |seed| {
        let shape = Shape::random(seed);
        let cost @ Cost {
            seconds,
            peak_mib,
            bytes,
            ..
        } = shape.cost(subject);
        let line = format!(
            "{:.1} times: {seconds:.2} s and {peak_mib:.0} MiB for {} KB, seed {seed}, {shape:?}",
            times(&cost),
            bytes / 1000
        );
        chosen
            .iter()
            .for_each(|_| eprintln!("{line} {}", cost.refusal.as_deref().unwrap_or_default()));
        (cost, line, shape.size("objects") == 0)
    };
    let all = Vec::from_iter((from.parse().unwrap()..to.parse().unwrap()).map(measure));
    let (over, refused) = (
        all.iter().filter(|it| times(&it.0) > 5.0),
        all.iter().filter(|it| it.0.refusal.is_some()),
    );
    let counts = format!(
        "{} of {}; {} were refused",
        over.count(),
        all.len(),
        refused.count()
    );
    row(
        "Random shapes that cost over 5 times as much for each byte",
        &counts,
        "",
    );
    let worst = |title, of_one: bool, by: &dyn Fn(&Cost) -> f64| {
        let worst = all
            .iter()
            .filter(|it| it.2 || !of_one)
            .max_by(|a, b| by(&a.0).total_cmp(&by(&b.0)));
        worst.iter().for_each(|it| row(title, &it.1, ""));
    };
    worst("The costliest for each byte", false, &times);
    worst("The slowest single FunctionIngress", true, &|cost| {
        cost.seconds
    });
    worst("The largest single FunctionIngress", true, &|cost| {
        cost.peak_mib
    });
}
