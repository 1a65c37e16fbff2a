//! Real requests, through a real Traefik, to stand-in back ends.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::*;

#[path = "../../../hack/lib/gateway.rs"]
mod stand_in;

#[derive(Debug, Default)]
pub struct Answer {
    /// 0 if nothing answered.
    pub status: u16,
    pub location: String,
    pub body: String,
    head: String,
}

/// Any request.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub method: &'a str,
    pub path: &'a str,
    pub headers: &'a [&'a str],
    pub body_size: usize,
    /// The client's address.
    pub from: &'a str,
}

impl Call<'_> {
    pub const GET: Self = Self {
        method: "GET",
        path: "/x",
        headers: &[],
        body_size: 0,
        from: "127.0.0.1",
    };

    pub fn send(self, proxy: &Traefik, host: &str) -> Answer {
        let Self {
            method,
            path,
            headers,
            body_size,
            from,
        } = self;
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind(format!("{from}:0").parse().unwrap()).unwrap();
        let stream = RUNTIME.block_on(async {
            socket
                .connect(([127, 0, 0, 1], proxy.http).into())
                .await?
                .into_std()
        });
        let headers: String = headers
            .iter()
            .map(|header| format!("{header}\r\n"))
            .collect();
        let mut response = String::new();
        let _ = stream.and_then(|mut stream| {
            stream.set_nonblocking(false)?;
            let head = format!(
                "{method} {path} HTTP/1.0\r\nHost: {host}\r\n{headers}Content-Length: {body_size}"
            );
            stream.write_all(format!("{head}\r\n\r\n{}", "a".repeat(body_size)).as_bytes())?;
            stream.read_to_string(&mut response)
        });
        Answer::parse(&response)
    }
}

impl Answer {
    /// Its value with no spaces, or nothing.
    pub fn header(&self, name: &str) -> String {
        let mut all = self.head.lines().filter_map(|line| line.split_once(':'));
        all.find(|(found, _)| found.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.replace(' ', ""))
            .unwrap_or_default()
    }

    fn parse(response: &str) -> Self {
        let (head, body) = response.split_once("\r\n\r\n").unwrap_or_default();
        let location = head
            .lines()
            .find_map(|line| line.strip_prefix("Location: "))
            .unwrap_or_default()
            .into();
        Self {
            status: head
                .get(9..12)
                .and_then(|code| code.parse().ok())
                .unwrap_or(0),
            location,
            body: body.into(),
            head: head.into(),
        }
    }

    /// What the back end said, or else the status.
    pub fn brief(self) -> String {
        if self.status == 200 {
            self.body
        } else {
            self.status.to_string()
        }
    }
}

fn request(host: &str, path: &str) -> String {
    format!("GET {path} HTTP/1.0\r\nHost: {host}\r\n\r\n")
}

/// Sends the path exactly as given, which HTTP libraries do not.
pub fn get(port: u16, host: &str, path: &str) -> Answer {
    let mut response = String::new();
    let _ = TcpStream::connect(("127.0.0.1", port)).and_then(|mut stream| {
        stream.write_all(request(host, path).as_bytes())?;
        stream.read_to_string(&mut response)
    });
    Answer::parse(&response)
}

pub struct Traefik {
    _process: Process,
    pub http: u16,
    pub https: u16,
    authority: std::path::PathBuf,
}

impl Traefik {
    pub fn get(&self, host: &str, path: &str) -> String {
        get(self.http, host, path).brief()
    }

    /// Fails unless the certificate is the cluster's, and is for this host.
    pub fn get_https(&self, host: &str, path: &str) -> String {
        let mut client = tool("openssl");
        client.args([
            "s_client",
            "-quiet",
            "-verify_return_error",
            "-servername",
            host,
            "-verify_hostname",
            host,
        ]);
        client
            .arg("-CAfile")
            .arg(&self.authority)
            .args(["-connect", &format!("127.0.0.1:{}", self.https)]);
        Answer::parse(&Output::of(&mut client, request(host, path)).stdout).brief()
    }
}

impl Cluster {
    pub fn traefik(&self, version: &str, providers: &[&str]) -> Traefik {
        let (http, https) = (free_port(), free_port());
        let entry_points = [
            &format!("--entryPoints.web.address=127.0.0.1:{http}"),
            &format!("--entryPoints.websecure.address=127.0.0.1:{https}"),
            "--entryPoints.websecure.http.tls",
        ];
        let process = self.serve(
            "traefik",
            &[&[version], &entry_points[..], providers].concat(),
        );
        Traefik {
            _process: process,
            http,
            https,
            authority: self.file("ca.crt"),
        }
    }

    /// Traefik with its Ingress and CRD providers.
    pub fn traefik_for_ingress(&self, version: &str) -> Traefik {
        self.traefik(
            version,
            &[
                "--providers.kubernetesingress.allowExternalNameServices",
                "--providers.kubernetescrd",
            ],
        )
    }

    /// A Service whose port 8080 answers `NAME got PATH`, on a loopback address of its own.
    pub fn backend(&self, name: &'static str) {
        let [high, low] = free_port().to_be_bytes();
        let address = format!("127.{high}.{low}.1");
        Self::listen(name, &address);
        self.service(name, &address);
    }

    pub fn listen(name: &'static str, address: &str) {
        let listener = TcpListener::bind((address, 8080)).unwrap();
        std::thread::spawn(move || stand_in::serve(&listener, name));
    }

    /// A secret with a certificate for `*.example.test`.
    pub fn certificate(&self, name: &str) {
        let [crt, key] =
            ["tls.crt", "tls.key"].map(|file| std::fs::read_to_string(self.file(file)).unwrap());
        self.set(
            "Secret",
            name,
            &json!({"type": "kubernetes.io/tls", "stringData": {"tls.crt": crt, "tls.key": key}})
                .to_string(),
        );
    }
}

/// Sends requests from before `act` starts until after it ends, and gives the distinct answers.
pub fn under_load(
    send: impl Fn() -> String + Sync,
    act: impl FnOnce(),
) -> std::collections::BTreeSet<String> {
    const MOST: usize = 50_000;
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }
    let (stopped, sent) = (AtomicBool::new(false), AtomicUsize::new(0));
    std::thread::scope(|scope| {
        let stop = Stop(&stopped);
        let load = scope.spawn(|| {
            let requests = (0..MOST)
                .take_while(|_| !stopped.load(Relaxed))
                .map(|_| send());
            requests
                .inspect(|_| _ = sent.fetch_add(1, Relaxed))
                .inspect(|_| std::thread::sleep(Duration::from_millis(2)))
                .collect()
        });
        until(|| sent.load(Relaxed), |&count| count > 0);
        act();
        let so_far = sent.load(Relaxed);
        until(|| sent.load(Relaxed), |&count| count > so_far + 50);
        drop(stop);
        load.join().unwrap()
    })
}
