//! `allowFrom`: the addresses that may call.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::Serialize;

use super::error::PolicyError;
use super::setting::{FieldInfo, GuardKind, Guarding, Parse, Setting};
use super::syntax::{self, Url};

pub const ABOUT: FieldInfo = FieldInfo {
    path: "spec.policy.allowFrom",
    guard: Some(GuardKind::Addresses {
        guards: AllowFrom::guards,
    }),
    calls_out: false,
};

const MAX_ADDRESSES: usize = 1000;

/// The CIDR ranges that may call. There is at least one.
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
        Ok(Self(syntax::list(typed, MAX_ADDRESSES, parse_range)?))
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
    /// Whether a list of ranges, with commas or spaces between them, keeps anyone out. A list that has every IPv4
    /// address is no guard to count on, but it does refuse IPv6 clients.
    pub fn guards(ranges: &str) -> Guarding {
        let mut has_all_ipv4 = false;
        let mut has_all_ipv6 = false;
        for item in ranges.split([',', ' ', '\n']) {
            match item.parse::<IpNet>() {
                Ok(IpNet::V4(range)) if range.prefix_len() == 0 => has_all_ipv4 = true,
                Ok(IpNet::V6(range)) if range.prefix_len() == 0 => has_all_ipv6 = true,
                _ => {}
            }
        }
        if !has_all_ipv4 {
            Guarding::Yes
        } else if has_all_ipv6 {
            Guarding::No
        } else {
            Guarding::Maybe
        }
    }
}

/// Gives an address or a range as a CIDR range that starts at its first address.
fn parse_range(typed: &str) -> Result<String, NotARange> {
    let range = read_range(typed).ok_or(NotARange)?;
    Ok(range.trunc().to_string())
}

fn read_range(typed: &str) -> Option<IpNet> {
    match typed.split_once('/') {
        Some((address, length)) => IpNet::new(read_address(address)?, length.parse().ok()?).ok(),
        None => read_address(typed).map(IpNet::from),
    }
}

fn read_address(typed: &str) -> Option<IpAddr> {
    typed.trim_matches(['[', ']']).parse().ok()
}

/// The ranges that are written with an address other than their first.
pub fn wide_ranges(typed: &[String]) -> Vec<WideRange> {
    let mut wide = Vec::new();
    for item in typed {
        if let Ok(range) = item.trim().parse::<IpNet>()
            && range.trunc() != range
        {
            wide.push(WideRange(range));
        }
    }
    wide
}
