//! How each ingress controller is told to match and rewrite. A new one is a file and a row in [`DIALECTS`].

mod class;
pub mod f5;
mod haproxy_ingress;
mod haproxy_tech;
pub mod nginx;
mod skipper;
mod traefik;
pub mod traefik1;
mod unknown;

pub use class::Class;

use super::access;
use crate::model::{Host, Labels, Mount, PathType, Route, Site, annotation};
use crate::object::Object;
use crate::world::{Claim, Seat, View};

pub struct Dialect {
    /// Stored in records, so it never changes.
    pub name: &'static str,
    /// An IngressClass's `spec.controller` is one of these, or starts with one and a slash.
    controllers: &'static [&'static str],
    /// The class that means this controller where no IngressClass says.
    class: Option<&'static str>,
    /// The annotations with which a user can rewrite the path. `None` where it could be any.
    rewrite_keys: Option<&'static [&'static str]>,
    /// Whether a route needs an Ingress for each host.
    pub splits_hosts: fn(&Job) -> bool,
    /// Fills in the draft, or says why the controller cannot serve the route safely.
    write: fn(&Job, &mut Draft) -> Result<(), String>,
}

static DIALECTS: [&Dialect; 7] = [
    &nginx::DIALECT,
    &traefik::DIALECT,
    &traefik1::DIALECT,
    &f5::DIALECT,
    &haproxy_tech::DIALECT,
    &haproxy_ingress::DIALECT,
    &skipper::DIALECT,
];

/// One route on some of its hosts.
pub struct Job<'a> {
    pub site: &'a Site,
    pub route: &'a Route,
    pub class: &'a Class,
    pub view: &'a View<'a>,
    pub hosts: &'a [&'a Host],
    pub ingress_name: String,
}

#[derive(Clone, Copy)]
enum Rewrite<'a> {
    /// The route bypasses the gateway.
    None,
    /// The user's annotations see to it.
    Theirs,
    /// To this prefix.
    Ours(&'a str),
}

type Paths = Vec<(String, PathType)>;

/// The controller's part of an Ingress.
#[derive(Default)]
pub struct Draft {
    pub paths: Paths,
    /// How many rules with no paths come first.
    pub empty_rules: usize,
    /// Starts as the user's.
    pub annotations: Labels,
    pub middlewares: Vec<Object>,
    pub warnings: Vec<String>,
}

pub fn draft(job: &Job) -> Result<Draft, String> {
    let mut draft = Draft { annotations: job.site.annotations.clone(), ..Draft::default() };
    // An annotation that names a function is meant for the top-level route. On another it would send requests
    // to the wrong function, so there ours takes its place. One that does more than rewrite cannot be dropped.
    if job.route.index.is_some() && job.site.rewrite {
        for key in job.user_rewrites() {
            if access::controls_access(key) {
                return Err(job.shared_rewrite(&format!("the annotation {key}")));
            }
            draft.annotations.remove(key);
        }
    }
    if !job.site.rewrite
        && job.route.target.is_some()
        && job.site.annotations.keys().all(|key| key == annotation::CLASS)
    {
        draft.warnings.push(
            "rewrite is false, and there is no annotation to rewrite with, so the whole gateway may be published"
                .into(),
        );
    }
    if let Some(why) = &job.class.in_doubt {
        return Err(format!("the controller of class {} is not known yet, as {why}", job.class.name));
    }
    (job.class.dialect.write)(job, &mut draft)?;
    Ok(draft)
}

impl<'a> Job<'a> {
    fn user_rewrites(&self) -> impl Iterator<Item = &'a String> {
        let (keys, annotations) = (self.class.dialect.rewrite_keys, &self.site.annotations);
        // A snippet or a filter can name a function for other reasons, such as to ask it for permission.
        let does_rewrite = move |key: &str| {
            let verbs = ["rewrite ", "set-path", "replace-path", "setPath(", "modPath("];
            !access::controls_access(key) || verbs.iter().any(|verb| annotations[key].contains(verb))
        };
        access::rewrites(annotations)
            .filter(move |key| keys.is_none_or(|keys| keys.contains(&key.as_str()) && does_rewrite(key)))
    }

    fn rewrite(&self) -> Rewrite<'a> {
        match &self.route.target {
            None => Rewrite::None,
            Some(_) if !self.site.rewrite => Rewrite::Theirs,
            Some(_) if self.route.index.is_none() && self.user_rewrites().next().is_some() => Rewrite::Theirs,
            Some(target) => Rewrite::Ours(target),
        }
    }

    fn shared_rewrite(&self, what: &str) -> String {
        format!(
            "{what} rewrites every route's path alike; give this route a FunctionIngress of its own, or set rewrite: false"
        )
    }

    /// The path as openfaas/ingress-operator writes it, for those whose annotations rely on that.
    fn as_typed(&self) -> Paths {
        let path_type = self.route.path_type.unwrap_or(PathType::ImplementationSpecific);
        let default =
            if self.route.target.is_some() && path_type == PathType::ImplementationSpecific { "/(.*)" } else { "/" };
        vec![(self.route.path.as_deref().unwrap_or(default).into(), path_type)]
    }

    /// The same for a controller that takes no regexes, to which `/a/(.*)` would be six literal characters.
    fn as_typed_plain(&self) -> Paths {
        let mut paths = self.as_typed();
        if self.route.is_legacy() || self.route.path.is_none() {
            paths.iter_mut().for_each(|(path, _)| *path = self.route.mount.path().into());
        }
        paths
    }

    /// The mount, for a controller whose Prefix matches whole segments.
    fn native(&self) -> Result<Paths, String> {
        match &self.route.mount {
            Mount::Regex(path) => {
                Err(format!("class {} takes no regex paths; write {path:?} as a plain prefix", self.class.name))
            }
            Mount::Exact(path) => Ok(vec![(path.clone(), PathType::Exact)]),
            prefix => Ok(vec![(prefix.path().into(), PathType::Prefix)]),
        }
    }

    /// The mount, for a controller whose Prefix matches any text: `/a` alone would also get `/ab`.
    fn segments(&self) -> Result<Paths, String> {
        let Mount::Prefix(path) = &self.route.mount else { return self.native() };
        let bare = !path.is_empty() && !self.is_mounted(&Mount::Exact(path.clone()));
        let bare = bare.then(|| (path.clone(), PathType::Exact));
        Ok(bare.into_iter().chain([(format!("{path}/"), PathType::Prefix)]).collect())
    }

    /// Whether any FunctionIngress has this mount on one of the hosts.
    fn is_mounted(&self, mount: &Mount) -> bool {
        self.site.routes.iter().any(|route| route.mount == *mount)
            || self.others_claim(|entrance, host| {
                Claim::Serves(Seat::new(entrance, &host, mount, self.class.dialect.name))
            })
    }

    fn others_claim(&self, claim: impl Fn(String, String) -> Claim) -> bool {
        let mut claims = self.hosts.iter().map(|host| claim(self.class.name.clone(), host.as_str().into()));
        claims.any(|claim| self.view.others(&claim).next().is_some())
    }

    /// The longest mount that would get this route's requests if it were not there.
    fn mount_above(&self) -> Option<&'a str> {
        self.route.mount.ancestors().into_iter().rfind(|&path| self.is_mounted(&Mount::Prefix(path.into())))
    }

    /// A bypass route's paths: as typed, unless a mount above it could hide it.
    fn bypass(&self, exposed: fn(&Self) -> Result<Paths, String>) -> Result<Paths, String> {
        if self.mount_above().is_some() { exposed(self) } else { Ok(self.as_typed_plain()) }
    }

    /// Warns of a regex that does not leave the rest of the path in `$1`, as `/a/*` and `/a(/|$)(.*)` do not.
    fn check_capture(&self, draft: &mut Draft) {
        if let Mount::Regex(regex) = &self.route.mount
            && regex.matches('(').count() != 1 + regex.matches("(?").count() + regex.matches("\\(").count()
        {
            draft.warnings.push(format!("{regex:?} is taken for a regex, and the function gets only its first group; a plain prefix passes on the whole rest"));
        }
    }

    /// Warns of `spec.timeout` or `spec.tls.redirect`, for which the controller has no setting.
    fn cannot_set(&self, field: &str, draft: &mut Draft) {
        let class = &self.class.name;
        draft
            .warnings
            .push(format!("{field} is not applied, because class {class} has no setting for it on an Ingress"));
    }
}

impl Draft {
    /// Sets an annotation, unless the user did.
    fn suggest(&mut self, domain: &str, name: &str, value: impl ToString) {
        self.annotations.entry(format!("{domain}/{name}")).or_insert_with(|| value.to_string());
    }

    /// Sets the annotation that rewrites. One of the user's own here names no function, or it would have been
    /// taken for their rewrite, so letting it win would publish the gateway.
    fn require(&mut self, domain: &str, name: &str, value: String) -> Result<(), String> {
        match self.annotations.insert(format!("{domain}/{name}"), value) {
            Some(_) => Err(format!(
                "{domain}/{name} would replace the rewrite to the function; remove it, or set rewrite: false"
            )),
            None => Ok(()),
        }
    }
}
