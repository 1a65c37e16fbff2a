//! HAProxy Technologies' controller. Its Prefix matches whole segments of the raw path.

use super::{Dialect, Draft, Job, Rewrite};
use crate::model::escape;

const DOMAIN: &str = "haproxy.org";

pub static DIALECT: Dialect = Dialect {
    name: "haproxy",
    controllers: &["haproxy.org/ingress-controller"],
    class: None,
    rewrite_keys: Some(&[
        "haproxy.org/path-rewrite",
        "haproxy.com/path-rewrite",
        "ingress.kubernetes.io/path-rewrite",
        "haproxy.org/backend-config-snippet",
    ]),
    splits_hosts: |_| false,
    write,
};

fn write(job: &Job, draft: &mut Draft) -> Result<(), String> {
    draft.paths = match job.rewrite() {
        Rewrite::Ours(target) => {
            let mount = escape(job.route.mount.path().trim_end_matches('/'));
            let rule =
                if mount.is_empty() { format!("(.*) {target}\\1") } else { format!("^({mount})?(/.*)?$ {target}\\2") };
            draft.require(DOMAIN, "path-rewrite", rule)?;
            job.native()?
        }
        Rewrite::None | Rewrite::Theirs => job.as_typed_plain(),
    };
    if let Some(seconds) = job.site.timeout_seconds {
        // A timeout is the back end's, so the route needs one of its own, and those cannot have dots in the name.
        if job.ingress_name.contains('.') {
            draft
                .warnings
                .push("spec.timeout is not applied: HAProxy needs a FunctionIngress with no dot in its name".into());
        } else {
            draft.suggest(DOMAIN, "standalone-backend", true);
            draft.suggest(DOMAIN, "timeout-server", format!("{seconds}s"));
        }
    }
    if let Some(redirect) = job.site.redirect() {
        draft.suggest(DOMAIN, "ssl-redirect", redirect);
        if redirect {
            // The default is the container's port, 8443.
            draft.suggest(DOMAIN, "ssl-redirect-port", 443);
        }
    }
    Ok(())
}
