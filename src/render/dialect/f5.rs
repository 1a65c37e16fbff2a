//! F5 NGINX Ingress Controller. Its prefixes match any text, and `rewrites` replaces the text that matched.
//!
//! It gives each host to one Ingress. To share one, every route becomes a minion, and one FunctionIngress owns
//! a master, which has the TLS and no paths.

use super::{Dialect, Draft, Job, Rewrite};
use crate::model::{Host, Labels, Mount, Site, derived_name};
use crate::object::Object;
use crate::world::{Claim, View};

const DOMAIN: &str = "nginx.org";
const MERGEABLE: &str = "nginx.org/mergeable-ingress-type";

pub static DIALECT: Dialect = Dialect {
    name: "f5",
    controllers: &["nginx.org/ingress-controller"],
    class: None,
    rewrite_keys: Some(&[
        "nginx.org/rewrites",
        "nginx.org/rewrite-target",
        "nginx.org/location-snippets",
        "nginx.org/server-snippets",
    ]),
    splits_hosts: |job| job.hosts.iter().any(|host| is_shared(job.site, &job.class.name, host, job.view)),
    write,
};

fn write(job: &Job, draft: &mut Draft) -> Result<(), String> {
    if job.site.host.is_any() {
        return Err("F5 NGINX needs a host name; set domain".into());
    }
    if let Mount::Exact(path) = &job.route.mount
        && path.strip_suffix('/').is_some_and(|bare| job.is_mounted(&Mount::Prefix(bare.into())))
    {
        return Err(format!("F5 NGINX cannot tell an Exact {path} from a Prefix of it on one host; keep one"));
    }
    draft.paths = match job.rewrite() {
        Rewrite::Ours(target) => {
            if draft.annotations.contains_key("nginx.org/path-regex") {
                return Err(
                    "nginx refuses a rewrite under nginx.org/path-regex; remove it, or set rewrite: false".into()
                );
            }
            draft.require(
                DOMAIN,
                "rewrites",
                format!("serviceName={} rewrite={target}/", job.route.backend.service),
            )?;
            job.segments()?
        }
        Rewrite::None if job.route.path_type.is_some() => job.bypass(Job::segments)?,
        Rewrite::None | Rewrite::Theirs => job.as_typed_plain(),
    };
    if let Some(seconds) = job.site.timeout_seconds {
        draft.suggest(DOMAIN, "proxy-read-timeout", format!("{seconds}s"));
        draft.suggest(DOMAIN, "proxy-send-timeout", format!("{seconds}s"));
    }
    if (DIALECT.splits_hosts)(job) {
        draft.suggest(DOMAIN, "mergeable-ingress-type", "minion");
    } else {
        redirect(job.site, draft);
    }
    Ok(())
}

/// The annotation was renamed in 5.4.
fn redirect(site: &Site, draft: &mut Draft) {
    if let Some(redirect) = site.redirect() {
        draft.suggest(DOMAIN, "ssl-redirect", redirect);
        draft.suggest("ingress.kubernetes.io", "ssl-redirect", redirect);
    }
}

/// A user who sets the mergeable type has a master of their own.
fn is_shared(site: &Site, class: &str, host: &Host, view: &View) -> bool {
    let claim = Claim::Shares(class.into(), host.as_str().into());
    !site.annotations.contains_key(MERGEABLE) && (site.routes.len() > 1 || view.others(&claim).next().is_some())
}

pub struct Master {
    pub name: String,
    pub host: String,
    pub annotations: Labels,
    /// Asking for the certificate beats only having TLS, which beats having none.
    pub rank: u8,
}

/// The masters that are this site's to own. One stays with its owner until someone with more TLS comes.
pub fn masters(site: &Site, class: &str, view: &View, asks: bool) -> Vec<Master> {
    let rank = 1 + u8::from(site.tls.is_some()) + u8::from(asks);
    let own_rank = rank.to_string();
    let is_ours = |host: &Host| {
        let claim = Claim::Masters(class.into(), host.as_str().into());
        let beats = |(rank, other): (&str, _)| {
            *own_rank > *rank || (own_rank == rank && view.holds(&claim) && view.is_older_than(other))
        };
        view.others(&claim).all(beats)
    };
    let master = |host: &Host| {
        // Minions inherit `location-snippets` and limits, and they are not all this site's.
        let mut draft = Draft { annotations: site.annotations.clone(), ..Draft::default() };
        let inherited = ["location-snippets", "rewrite", "limit-req", "timeout", "basic-auth", "jwt"];
        draft.annotations.retain(|key, _| !inherited.iter().any(|word| key.contains(word)));
        draft.suggest(DOMAIN, "mergeable-ingress-type", "master");
        redirect(site, &mut draft);
        let name = derived_name(site.key.name(), &[site.key.namespace(), "master", host.as_str()]);
        Master { name, host: host.as_str().into(), annotations: draft.annotations, rank }
    };
    site.hosts().filter(|host| is_shared(site, class, host, view) && is_ours(host)).map(master).collect()
}

pub fn is_minion(object: &Object) -> bool {
    object.meta.annotations.get(MERGEABLE).is_some_and(|role| role == "minion")
}
