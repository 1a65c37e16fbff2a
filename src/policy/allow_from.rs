//! `allowFrom`: the addresses that may call.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::Serialize;

use super::Guarding;
use super::setting::{FieldInfo, GuardKind, Parse, PolicyError, Setting};
use super::syntax::{self, Url};

pub const ABOUT: FieldInfo = FieldInfo {
    path: "spec.policy.allowFrom",
    guard: Some(GuardKind::Addresses),
    calls_out: false,
};

const MAX_ADDRESSES: usize = 1000;

/// CIDR ranges. There is at least one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AllowFrom(pub Vec<String>);

#[derive(Debug, thiserror::Error)]
#[error("is not an IP address or a CIDR range; write it as 192.0.2.7 or 10.0.0.0/8")]
struct NotARange;

/// A range that is written as one address in it. Its `/3` may have been meant as `/32`.
#[derive(Debug, thiserror::Error)]
#[error("policy.allowFrom: {0} lets in all of {whole}; write that, or leave the /{length} out", whole = .0.trunc(), length = .0.prefix_len())]
pub struct WideRange(IpNet);

impl Parse for AllowFrom {
    type Typed = Vec<String>;

    fn parse(typed: &Vec<String>) -> Result<Self, PolicyError> {
        Ok(Self(syntax::list(typed, MAX_ADDRESSES, range)?))
    }
}

impl Setting for AllowFrom {
    fn summary(&self) -> String {
        self.0.join(",")
    }

    fn url_called(&self) -> Option<&Url> {
        None
    }
}

impl AllowFrom {
    /// Whether a list of ranges, with commas or spaces between them, keeps anyone out. One that has every IPv4 address is
    /// no guard to count on, but it does refuse IPv6 clients.
    pub fn guards(ranges: &str) -> Guarding {
        let ranges = ranges
            .split([',', ' ', '\n'])
            .filter_map(|item| item.parse::<IpNet>().ok());
        let whole = Vec::from_iter(ranges.filter(|range| range.prefix_len() == 0));
        if !whole.iter().any(|range| range.addr().is_ipv4()) {
            Guarding::Yes
        } else if whole.iter().any(|range| range.addr().is_ipv6()) {
            Guarding::No
        } else {
            Guarding::Maybe
        }
    }
}

fn range(typed: &str) -> Result<String, NotARange> {
    let (address, length) = match typed.split_once('/') {
        Some((address, length)) => (address, Some(length)),
        None => (typed, None),
    };
    let address: IpAddr = address
        .trim_matches(['[', ']'])
        .parse()
        .map_err(|_| NotARange)?;
    let range = match length {
        Some(length) => {
            IpNet::new(address, length.parse().map_err(|_| NotARange)?).map_err(|_| NotARange)?
        }
        None => address.into(),
    };
    Ok(range.trunc().to_string())
}

pub fn wide_ranges(typed: &[String]) -> Vec<WideRange> {
    let ranges = typed
        .iter()
        .filter_map(|item| item.trim().parse::<IpNet>().ok());
    ranges
        .filter(|range| range.trunc() != *range)
        .map(WideRange)
        .collect()
}
