//! What each proxy's folder implements. Only `profile` and `spell` have no default.

use serde_json::Value;

use super::build::{Output, PackedRoute};
use super::input::{Draft, Input, SharedHosts};
use super::migration::{AnnotationGroup, Migration};
use super::rewrite_types::RewriteOrder;
use crate::api::{Key, Labels, Object, ServiceSpec, Text};
use crate::cluster::Cluster;
use crate::model::{
    Cause, NoServiceToCopy, Obstacle, PathRule, Report, RewriteFlaw, ValidSpec, WantedObject,
};
use crate::resolve::{Class, OnClass, OnGateways, Resolved};
use crate::served::Profile;

/// An ingress controller, or a Gateway implementation.
pub trait Proxy: Sync {
    /// What the proxy can express, which annotations it reads, and how it compares paths.
    fn profile(&self) -> &'static Profile;

    /// Fills in the draft for one route, or says why the proxy cannot serve that route safely.
    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle>;

    /// The objects that the route's policy needs. They are made once for all its hosts.
    fn policy_objects(&self, _: &Input) -> Result<Vec<Object>, Obstacle> {
        Ok(Vec::new())
    }

    /// Adds the route's policy, which has only fields that the profile declares. This comes after [`Self::spell`].
    fn spell_policy(&self, _: &Input, _: &mut Draft) -> Result<(), Obstacle> {
        Ok(())
    }

    /// The names of the HTTPRoutes that have to stay as they are until others have replaced them, for the sake of
    /// their policies.
    fn routes_to_replace(&self, _: &[PackedRoute], _: &Resolved) -> Vec<String> {
        Vec::new()
    }

    /// Gives the policies that attach to an HTTPRoute. This may close the route until the Gateway has accepted them.
    fn attach_policies(&self, _: &mut PackedRoute, _: &OnGateways, _: &mut Output) -> Vec<Object> {
        Vec::new()
    }

    /// Refuses a finished Ingress that would make the proxy refuse its configuration, or skip the Ingress.
    fn check_ingress(&self, _: &Object) -> Result<(), Obstacle> {
        Ok(())
    }

    /// Fills in the draft for the hosts in `redirectFrom`, on an ingress controller that declares it.
    fn spell_redirect(&self, _: &Input, _: &mut Draft) -> Result<(), Obstacle> {
        Err(Obstacle::NoRedirectFrom {
            proxy: self.profile().title,
        })
    }

    /// A second Ingress beside the route's own, which serves its variants.
    fn spell_variants(
        &self,
        _own: &WantedObject,
        _: &Input,
        _: &mut Draft,
    ) -> Result<WantedObject, Obstacle> {
        Err(Obstacle::NoVariants {
            proxy: self.profile().title,
        })
    }

    /// A Service like the gateway's, and the filter on it that turns a rewritten path into one for `target`.
    fn spell_share(
        &self,
        _target: &str,
        _: &Resolved,
        _: &Result<ServiceSpec, NoServiceToCopy>,
    ) -> Result<(Object, Object), Obstacle> {
        Err(Obstacle::NoShareThroughGateway {
            proxy: self.profile().title,
        })
    }

    /// What `migrate` makes of the user's annotations for this proxy.
    fn migrate(&self, _: &Migration) -> Vec<AnnotationGroup> {
        Vec::new()
    }

    /// The variants that `migrate` makes of annotations that take a share of another FunctionIngress's requests, on a
    /// proxy that has such annotations.
    fn as_variants(&self, _: &ValidSpec) -> Option<Result<Vec<Value>, String>> {
        None
    }

    /// Whether the top-level route's Ingress can have the FunctionIngress's own name.
    fn takes_name(&self, _: &str) -> bool {
        true
    }

    /// Whether a route needs an Ingress for each of its hosts.
    fn splits_hosts(&self, _: &Input) -> bool {
        false
    }

    /// Why these annotations of the user's would make the proxy skip our rewrite.
    fn check_annotations(&self, _: &Labels) -> Result<(), Obstacle> {
        Ok(())
    }

    /// The user's annotations that change the path.
    fn rewrites<'a>(&self, annotations: &'a Labels, _: &Class) -> Vec<(&'a String, &'a Text)> {
        self.profile().rewrites(annotations).collect()
    }

    /// What an annotation that changes the path does to it. In a message, an error goes after the annotation's key.
    fn read_rewrite(
        &self,
        _key: &str,
        _value: &str,
        _: &Input,
    ) -> Result<(RewriteOrder, Vec<PathRule>), RewriteFlaw> {
        Err(RewriteFlaw::Unknown)
    }

    /// For a proxy that gives each host to one Ingress: which hosts are shared, and which of those this FunctionIngress
    /// holds.
    fn share_hosts(&self, _: &OnClass, _: &Resolved, _: &mut Report) -> SharedHosts {
        SharedHosts::default()
    }

    /// The password files in which a mistake would stop the proxy, for `doctor` to check.
    fn password_files(&self, _: &Cluster) -> Vec<PasswordFile> {
        Vec::new()
    }

    /// Whether the proxy reads `spec.tls` on this Ingress.
    fn reads_tls_on(&self, _: &Object) -> bool {
        true
    }
}

/// A key of a Secret that holds passwords, and the check for what would stop the proxy.
pub struct PasswordFile {
    pub secret: Key,
    pub key: &'static str,
    pub check: fn(&str) -> Result<(), Cause>,
}
