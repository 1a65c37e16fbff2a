//! The promises about a whole host: its certificate, its redirect, and that the gateway's own pages stay hidden.

use super::certificate::CertificateValidity;
use super::promise::Promise;
use super::promise::PromiseState::{Broken, Kept, Unchecked};
use super::site::Site;
use super::{gateway_pages, redirect};

pub async fn check(site: &Site<'_>) -> Vec<Promise> {
    let mut promises = Vec::new();
    if site.address.is_https {
        promises.push(check_certificate(site).await);
    }
    if site.spec.redirect_from.contains(site.host) {
        promises.push(redirect::check_to_domain(site).await);
    } else {
        promises.push(check_gateway_hidden(site).await);
    }
    promises
}

/// Looks for the gateway's own pages at the root of the host, over both schemes.
async fn check_gateway_hidden(site: &Site<'_>) -> Promise {
    let root = [String::new()];
    let promise = gateway_pages::check_hidden(site, &root).await;
    if promise.state == Kept
        && site.address.is_https
        && let Some(address) = site.plain
    {
        // Plain HTTP may well be closed, which hides the pages too. So only a broken promise counts there.
        let over_http = gateway_pages::check_hidden(&Site { address, ..*site }, &root).await;
        if over_http.state == Broken {
            return over_http;
        }
    }
    promise
}

async fn check_certificate(site: &Site<'_>) -> Promise {
    if site.host.is_any() {
        return Unchecked.because("the certificate, as there is no host name to compare it with");
    }
    let untrusted =
        "the certificate is for this host, but no authority that is trusted here signed it";
    match site.client.certificate(site.address, &site.name()).await {
        Ok(CertificateValidity::Valid) => Kept.because("the certificate is for this host, in date and trusted"),
        Ok(CertificateValidity::OtherHost) => Broken.because(
            "the certificate is for another host; check the one in the Secret. A proxy serves its own if that \
             is missing, which `doctor` finds",
        ),
        Ok(CertificateValidity::OutOfDate) => Broken.because("the certificate has expired, or is not valid yet"),
        Ok(CertificateValidity::Untrusted) if site.client.judge.has_own_roots => Broken.because(untrusted),
        Ok(CertificateValidity::Untrusted) => {
            Unchecked.because(format!("{untrusted}; if the authority is your own, give --ca-file"))
        }
        Err(why) => Broken.because(format!("no certificate was served: {why}")),
    }
}
