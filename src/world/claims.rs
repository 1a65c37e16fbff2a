//! What one FunctionIngress's objects mean for the others. Claims are read off objects that exist, not off
//! specs, so a route that is still served after a bad edit still holds its path.

use crate::capabilities::Kind;
use crate::model::{Mount, annotation};
use crate::object::{Key, Object, items, text};
use crate::record::Record;
use crate::render::dialect::{f5, nginx};

/// One path on one host of one ingress class or Gateway.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Seat {
    /// The class, or the Gateway's `namespace/name`.
    pub entrance: String,
    pub host: String,
    pub mount: Mount,
}

impl Seat {
    pub fn new(entrance: String, host: &str, mount: &Mount, dialect: &str) -> Self {
        let mut mount = mount.clone();
        if let Mount::Prefix(path) | Mount::Exact(path) = &mut mount
            && dialect == nginx::DIALECT.name
        {
            // nginx matches paths without regard to case.
            path.make_ascii_lowercase();
        }
        Self { entrance, host: host.into(), mount }
    }
}

/// A holder makes each claim with a detail, which is empty unless said otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    /// Serves the seat. The detail is the Gateway's listener, if only one is meant.
    Serves(Seat),
    /// Asks for the certificate in this secret.
    Asks(Key),
    /// Needs the certificate in this secret to cover the host that is the detail.
    Covers(Key),
    /// Has an ingress-nginx rewrite on this class and host.
    Rewrites(String, String),
    /// Has a regex of the user's own on this ingress-nginx class and host.
    MatchesByRegex(String, String),
    /// Has a path on this F5 NGINX class and host.
    Shares(String, String),
    /// Has the F5 NGINX master of this class and host. The detail is its rank.
    Masters(String, String),
}

impl Claim {
    pub fn only_presence_matters(&self) -> bool {
        matches!(self, Self::Rewrites(..) | Self::MatchesByRegex(..) | Self::Shares(..))
    }
}

pub fn made_by(object: &Object) -> Vec<(Claim, String)> {
    let record = Record::of(object).unwrap_or_default();
    let annotations = &object.meta.annotations;
    // The incumbent records no dialect, and rewrites only for nginx.
    let dialect =
        record.dialect.as_deref().unwrap_or(if nginx::uses_regexes(annotations) && object.kind == Kind::Ingress {
            nginx::DIALECT.name
        } else {
            ""
        });
    let mut claims = Vec::new();
    let mut entrances = Vec::new();
    let mut hosts = Vec::new();

    if let Some(ingress) = object.ingress() {
        let class = object.class().unwrap_or_default().to_owned();
        hosts.extend(ingress.rules.iter().filter(|rule| rule.is_route()).map(|rule| rule.host.as_str()));
        for &host in &hosts {
            let (class, host) = (class.clone(), host.to_owned());
            if let Some(rank) = record.master {
                claims.push((Claim::Masters(class, host), rank.to_string()));
            } else if dialect == f5::DIALECT.name {
                claims.push((Claim::Shares(class, host), String::new()));
            } else if nginx::uses_regexes(annotations) {
                if record.mounts.iter().any(|mount| matches!(mount, Mount::Regex(_))) {
                    claims.push((Claim::MatchesByRegex(class.clone(), host.clone()), String::new()));
                }
                claims.push((Claim::Rewrites(class, host), String::new()));
            }
        }
        if !nginx::is_canary(dialect, annotations) {
            entrances.push((class, ""));
        }
    } else if object.kind == Kind::HttpRoute {
        let spec = object.json();
        hosts.extend(items(&spec["hostnames"]).iter().map(text));
        if hosts.is_empty() {
            hosts.push("");
        }
        entrances.extend(record.parents.iter().map(|(gateway, section)| (gateway.clone(), section.as_str())));
    } else if object.kind == Kind::Certificate {
        claims.push((Claim::Asks(object.key.clone()), String::new()));
    }

    for (entrance, section) in entrances {
        for (&host, mount) in hosts.iter().flat_map(|host| record.mounts.iter().map(move |mount| (host, mount))) {
            let seat = Seat::new(entrance.clone(), host, mount, dialect);
            claims.push((Claim::Serves(seat), section.into()));
        }
    }
    if let Some(secret) = record.secret.as_ref().map(|name| object.key.sibling(name)) {
        claims.extend(
            hosts.iter().filter(|host| !host.is_empty()).map(|&host| (Claim::Covers(secret.clone()), host.into())),
        );
        if object.kind == Kind::Ingress && annotation::asks_for_certificate(annotations) {
            claims.push((Claim::Asks(secret), String::new()));
        }
    }
    claims
}
