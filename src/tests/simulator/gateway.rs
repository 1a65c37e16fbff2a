//! The Gateway's controller, which answers each HTTPRoute and each policy in its status.

use serde_json::{Value, json};

use super::reluctance::is_policy;
use super::server::Server;
use crate::api::{Kind, Object, Status};
use crate::kube::{encode, versions};

/// Answers every HTTPRoute and policy, and says whether any answer was new.
pub fn answer_all(server: &mut Server) -> bool {
    let mut answered = Vec::new();
    for object in server.objects() {
        let Some(status) = answer(object, server) else {
            continue;
        };
        let status = Status::Reported(serde_json::from_value(status).unwrap());
        if status != object.status {
            answered.push(Object {
                status,
                ..object.clone()
            });
        }
    }
    let has_news = !answered.is_empty();
    for object in answered {
        server.store(object);
    }
    has_news
}

/// The status that the Gateway gives an object, if it gives one.
fn answer(object: &Object, server: &Server) -> Option<Value> {
    if object.kind != Kind::HttpRoute && !is_policy(object) {
        return None;
    }
    let status = if server.reluctance.refuses(object) {
        "False"
    } else {
        "True"
    };
    let conditions = json!([{"type": "Accepted", "status": status, "observedGeneration": object.meta.generation}]);
    if let Some(route) = object.http_route() {
        let of_parent = |parent| json!({"parentRef": parent, "conditions": conditions});
        return Some(json!({"parents": Vec::from_iter(route.parent_refs.iter().map(of_parent))}));
    }
    // A policy is answered only while its route exists.
    let manifest = encode(object, versions(object.kind)[0]);
    let route = manifest["spec"]["targetRefs"][0]["name"].as_str()?;
    server.get(Kind::HttpRoute, &object.key.sibling(route))?;
    Some(json!({"ancestors": [{"conditions": conditions}]}))
}
