//! The ranges of `allowFrom`, written so that HAProxy lets in no more than they say.

use std::net::Ipv4Addr;

use ipnet::Ipv6Net;

use crate::policy::AllowFrom;

/// HAProxy holds an IPv4 client against an IPv6 range as `::ffff:a.b.c.d`, which is in this range.
const MAPPED_IPV4: Ipv6Net = Ipv6Net::new_assert(Ipv4Addr::UNSPECIFIED.to_ipv6_mapped(), 96);

/// Writes the allowed ranges for HAProxy. A range such as `::/0` would let every IPv4 client in, so it is written as
/// all of its parts but the one that stands for IPv4.
pub fn source_ranges(allowed: &AllowFrom) -> Vec<String> {
    let has_all_of_ipv4 = allowed.0.iter().any(|range| range == "0.0.0.0/0");
    let mut ranges = Vec::new();
    for text in &allowed.0 {
        match text.parse::<Ipv6Net>() {
            Ok(range)
                if range.contains(&MAPPED_IPV4) && range != MAPPED_IPV4 && !has_all_of_ipv4 =>
            {
                ranges.extend(without_mapped_ipv4(range));
            }
            _ => ranges.push(text.clone()),
        }
    }
    ranges
}

/// Widens [`MAPPED_IPV4`] one bit at a time until it is `range`, and collects the half that each step adds.
fn without_mapped_ipv4(range: Ipv6Net) -> Vec<String> {
    let mut parts = Vec::new();
    let mut inner = MAPPED_IPV4;
    while inner != range
        && let Some(outer) = inner.supernet()
        && let Ok(halves) = outer.subnets(inner.prefix_len())
    {
        for half in halves {
            if half != inner {
                parts.push(half.to_string());
            }
        }
        inner = outer;
    }
    parts
}
