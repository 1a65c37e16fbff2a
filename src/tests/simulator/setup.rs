//! The proxies and the Kubernetes version of one simulated cluster.

use super::models::{Answer, Model, Request};
use crate::api::Object;
use crate::kube::ServedApis;

pub struct Setup {
    pub classes: Vec<(&'static str, &'static Model)>,
    pub gateway: Option<&'static Model>,
    /// The minor version of Kubernetes.
    pub kubernetes: u64,
    /// Routes get methods and variants.
    pub has_variants: bool,
}

impl Setup {
    /// A cluster with one ingress class.
    pub fn class(name: &'static str, model: &'static Model) -> Self {
        Self {
            classes: vec![(name, model)],
            gateway: None,
            kubernetes: 34,
            has_variants: false,
        }
    }

    /// A cluster with one Gateway.
    pub fn gateway(model: &'static Model) -> Self {
        Self {
            classes: Vec::new(),
            gateway: Some(model),
            kubernetes: 34,
            has_variants: false,
        }
    }

    pub fn with_variants(self) -> Self {
        Self {
            has_variants: true,
            ..self
        }
    }

    pub fn models(&self) -> impl Iterator<Item = &'static Model> {
        let of_classes = self.classes.iter().map(|(_, model)| *model);
        of_classes.chain(self.gateway)
    }

    pub fn has(&self, proxy: &str) -> bool {
        self.models().any(|model| model.name == proxy)
    }

    /// The classes, and the listeners of the Gateway.
    pub fn entry_points(&self) -> Vec<&'static str> {
        let mut all = Vec::from_iter(self.classes.iter().map(|(class, _)| *class));
        if self.gateway.is_some() {
            all.extend(["http", "https"]);
        }
        all
    }

    pub fn model_at(&self, entry_point: &str) -> &'static Model {
        let class = self.classes.iter().find(|(class, _)| *class == entry_point);
        class.map(|(_, model)| *model).or(self.gateway).unwrap()
    }

    /// The APIs that the cluster serves.
    pub fn served(&self) -> ServedApis {
        let mut served = ServedApis::assumed(self.kubernetes);
        if self.has("traefik1") {
            served.kinds.retain(|(kind, _)| kind.name() != "Middleware");
        }
        served
    }

    /// Every answer that each request may get while these objects exist.
    pub fn answers(&self, objects: &[&Object], requests: &[Request]) -> Vec<Vec<Answer>> {
        let mut answers = Vec::new();
        for same_place in requests.chunk_by(|a, b| a.entry_point == b.entry_point) {
            let entry_point = same_place[0].entry_point;
            answers.extend(
                self.model_at(entry_point)
                    .serve_all(objects, entry_point, same_place),
            );
        }
        answers
    }
}
