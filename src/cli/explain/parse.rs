//! Reads the parts of a request from the command line.

use std::net::IpAddr;

use crate::served::Request;
use crate::values::Host;

/// Reads a URL as people paste it.
pub fn parse_url(typed: &str) -> Result<Request, String> {
    let url = typed.trim().split('#').next().unwrap_or_default();
    let (scheme, rest) = match url.split_once("://") {
        Some((scheme, rest)) if !scheme.contains(['/', '?']) => (scheme, rest),
        _ => ("http", url),
    };
    let is_https = match scheme.to_ascii_lowercase().as_str() {
        "http" | "ws" => false,
        "https" | "wss" => true,
        _ => {
            return Err(format!(
                "it starts with {scheme}://; give an http or https URL"
            ));
        }
    };
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (authority, path) = match rest.find('/') {
        Some(slash) => rest.split_at(slash),
        None => (rest, "/"),
    };
    let host = authority.rsplit('@').next().unwrap_or_default();
    Ok(Request {
        query: query.into(),
        ..Request::get(is_https, &host_name(host)?, path)
    })
}

/// Reads a host, and drops its port, which proxies do not route by.
pub fn host_name(typed: &str) -> Result<String, String> {
    let host = match typed.rsplit_once(':') {
        Some((host, port)) if port.parse::<u16>().is_ok() => host,
        _ => typed,
    };
    if host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() {
        return Ok(host.into());
    }
    if host.trim().is_empty() {
        return Err(
            "it has no host; give a whole URL, such as https://api.example.com/users".into(),
        );
    }
    match Host::parse(host) {
        Ok(host) => Ok(host.as_str().into()),
        Err(error) => Err(error.to_string()),
    }
}

pub fn method(typed: &str) -> Result<String, String> {
    match http::Method::try_from(typed.trim().to_ascii_uppercase().as_str()) {
        Ok(method) => Ok(method.to_string()),
        Err(_) => Err("give a method, such as POST".into()),
    }
}

pub fn header(typed: &str) -> Result<(String, String), String> {
    match typed.split_once(':') {
        Some((name, value)) if http::HeaderName::try_from(name.trim()).is_ok() => {
            Ok((name.trim().into(), value.trim().into()))
        }
        _ => Err("write it as 'NAME: VALUE'".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_read_as_people_paste_it() {
        let read = |typed| {
            parse_url(typed)
                .map(|url| format!("{} {} {} {}", url.scheme(), url.host, url.path, url.query))
        };
        for (typed, expected) in [
            ("a.test", "http a.test / "),
            (
                " HTTPS://me:pw@A.Test.:8443/X?q=1#top\n",
                "https a.test /X q=1",
            ),
            (
                "a.test?next=http://b.test/c",
                "http a.test / next=http://b.test/c",
            ),
            (
                "wss://bücher.test/a/../b",
                "https xn--bcher-kva.test /a/../b ",
            ),
            ("http://[::1]:80/x", "http [::1] /x "),
        ] {
            assert_eq!(read(typed).as_deref(), Ok(expected));
        }
        for (typed, cause) in [
            ("/users", "no host"),
            ("ftp://a.test", "http or https"),
            ("a b.test", "is a list"),
        ] {
            assert!(
                read(typed).is_err_and(|error| error.contains(cause)),
                "{typed}"
            );
        }
    }
}
