//! Runs one case: each step's writes, then the wait for the operator and the proxy, then its requests.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Context;
use futures::future::join_all;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::api::{self, items, named, text};
use crate::gateways;
use crate::judge::Asked;
use crate::report::{Line, Outcome};
use crate::stage::{Entrance, Stage};
use crate::table::{self, Case, Step};

/// A proxy can read some kinds later than others, so a wrong answer is asked for again, for this share of the patience.
const RETRY_SHARE: u32 = 6;
const PAUSE_BETWEEN_STEADY_REQUESTS: Duration = Duration::from_millis(5);

pub struct Run<'a> {
    case: &'a Case,
    stage: &'a Stage<'a>,
    /// The case's FunctionIngresses that exist.
    function_ingresses: Vec<Value>,
    /// Its other objects.
    objects: Vec<Value>,
    pub lines: Vec<Line>,
    faults: Vec<String>,
    /// What the operator has said that it cannot do.
    unsupported: Vec<String>,
    /// What does not fail the case, and is worth knowing: the proxy's own faults, and answers that were right only later.
    tolerated: Vec<String>,
}

impl<'a> Run<'a> {
    pub async fn of(case: &'a Case, stage: &'a Stage<'a>) -> Self {
        let mut run = Self {
            case,
            stage,
            function_ingresses: Vec::new(),
            objects: Vec::new(),
            lines: vec![Line::Case(case.name.clone())],
            faults: Vec::new(),
            unsupported: Vec::new(),
            tolerated: Vec::new(),
        };
        if let Err(error) = run.take_steps().await {
            run.faults.push(format!("{error:#}"));
        }
        run
    }

    pub fn outcome(&self) -> (Outcome, &[String]) {
        if !self.faults.is_empty() {
            (Outcome::Failed, &self.faults)
        } else if !self.unsupported.is_empty() {
            (Outcome::Unsupported, &self.unsupported)
        } else {
            (Outcome::Passed, &self.tolerated)
        }
    }

    /// Deletes what the case has made, and gives the objects that the cluster has yet to collect.
    pub async fn remove(&self) -> anyhow::Result<Vec<Value>> {
        let written = self.written().await?;
        for object in self.function_ingresses.iter().chain(&self.objects) {
            self.stage.api.delete(object).await?;
        }
        Ok(written)
    }

    async fn take_steps(&mut self) -> anyhow::Result<()> {
        let (case, stage) = (self.case, self.stage);
        let mut own_entrance = None;
        if let Some(spec) = &case.gateway {
            let gateway = gateways::manifest(&case.name, spec, stage);
            self.put_object(gateway.clone()).await?;
            own_entrance = Some(gateways::entrance(&gateway, stage).await?);
        }
        let entrance = own_entrance.as_ref().unwrap_or(&stage.entrance);
        for (number, step) in (1..).zip(&case.steps) {
            self.take_step_under_requests(step, entrance).await?;
            if case.steps.len() > 1 {
                for fault in &mut self.faults {
                    *fault = format!("step {number}: {fault}");
                }
            }
            if self.outcome().0 != Outcome::Passed {
                break;
            }
        }
        Ok(())
    }

    async fn take_step_under_requests(
        &mut self,
        step: &Step,
        entrance: &Entrance,
    ) -> anyhow::Result<()> {
        if !step.meanwhile.is_empty() {
            // After a reload, nginx's old workers still take some connections, and may not know the last step's routes.
            entrance.barrier.pass(self.stage, entrance).await?;
        }
        let mut steady = Asked::all(&step.meanwhile, &self.stage.host_of(&self.case.name));
        let stop = CancellationToken::new();
        let asking = join_all(
            steady
                .iter_mut()
                .map(|asked| ask_steadily(asked, entrance, &stop)),
        );
        let stepping = async {
            let _stop_at_the_end = stop.drop_guard_ref();
            self.take_step(step, entrance).await
        };
        tokio::join!(asking, stepping).1?;
        for mut asked in steady {
            self.tolerated
                .extend(asked.set_aside_own_faults(&self.stage.proxy.controller));
            if let Some(fault) = self.fault_in(&asked) {
                self.faults.push(format!("meanwhile, {fault}"));
            }
        }
        Ok(())
    }

    async fn take_step(&mut self, step: &Step, entrance: &Entrance) -> anyhow::Result<()> {
        for object in &step.objects {
            self.put_object(object.clone()).await?;
        }
        for function_ingress in &step.apply {
            self.apply(function_ingress, entrance).await?;
        }
        for name in &step.delete {
            self.delete(name).await?;
        }
        entrance.barrier.pass(self.stage, entrance).await?;

        if !self.unsupported.is_empty() {
            // Nearly any answer will do now, so none would be asked for again. The recording needs the settled ones.
            entrance.barrier.pass(self.stage, entrance).await?;
        }

        let mut all = Asked::all(&step.requests, &self.stage.host_of(&self.case.name));
        let mut warning = self.excusing_warning(Duration::ZERO).await?;
        if warning.is_some() {
            all.retain(|asked| !asked.request.needs_setting);
        }
        self.ask_until_right(&mut all, entrance).await?;
        if warning.is_none() && all.iter().any(|asked| self.fault_in(asked).is_some()) {
            // A busy operator sends its Events late.
            warning = self.excusing_warning(self.stage.options.patience).await?;
            all.retain(|asked| warning.is_none() || !asked.request.needs_setting);
        }
        self.lines.push(Line::Written(self.written().await?));
        for asked in all {
            self.faults.extend(self.fault_in(&asked));
            let mut recorded = Vec::new();
            for answer in asked.answers {
                if !recorded.contains(&answer) {
                    recorded.push(answer.clone());
                    self.lines.push(Line::Exchange(asked.sent.clone(), answer));
                }
            }
        }
        self.unsupported.extend(warning);
        Ok(())
    }

    /// All have to be right in one round. A case that counts answers gets only one, since asking uses up its rate.
    async fn ask_until_right(
        &mut self,
        all: &mut [Asked<'_>],
        entrance: &Entrance,
    ) -> anyhow::Result<()> {
        let counts = self.case.alone && all.iter().any(|asked| asked.request.burst.is_some());
        let mut patience = self.stage.options.patience / RETRY_SHARE;
        if counts {
            entrance.barrier.pass(self.stage, entrance).await?;
            patience = Duration::ZERO;
        }
        let mut leaks = BTreeSet::new();
        let round = async || {
            for asked in all.iter_mut() {
                asked.answers.clear();
                for _ in 0..asked.request.burst.as_ref().map_or(1, |burst| burst.times) {
                    asked.answers.push(entrance.client.send(&asked.sent).await);
                }
                if asked.has_leaked() {
                    leaks.insert(format!(
                        "{}: got to a back end before it was first refused",
                        asked.sent
                    ));
                }
            }
            Ok(all
                .iter()
                .all(|asked| self.fault_in(asked).is_none())
                .then_some(()))
        };
        api::until(patience, round).await?;
        self.tolerated.extend(leaks);
        Ok(())
    }

    fn fault_in(&self, asked: &Asked) -> Option<String> {
        if self.unsupported.is_empty() {
            asked.fault(&self.stage.proxy.controller)
        } else {
            asked.fault_if_unsupported(&self.stage.proxy.controller)
        }
    }

    async fn put_object(&mut self, mut object: Value) -> anyhow::Result<()> {
        if object["kind"] != "DomainGrant" && object["metadata"]["namespace"].is_null() {
            object["metadata"]["namespace"] = json!(self.stage.options.namespace);
        }
        if object["type"] == "kubernetes.io/tls" {
            let host = self.stage.host_of(&self.case.name);
            let made = rcgen::generate_simple_self_signed([format!("*.{host}"), host])?;
            object["stringData"] =
                json!({"tls.crt": made.cert.pem(), "tls.key": made.signing_key.serialize_pem()});
        }
        let stored = self.stage.put(object).await?;
        self.lines
            .push(Line::Applied(api::for_recording(stored.clone())));
        self.objects.push(stored);
        Ok(())
    }

    /// Waits for the status too, so that the next FunctionIngress always finds this one's objects.
    async fn apply(
        &mut self,
        wanted: &table::FunctionIngress,
        entrance: &Entrance,
    ) -> anyhow::Result<()> {
        let name = wanted.name.as_ref().unwrap_or(&self.case.name);
        let mut object = self.stage.function_ingress(name);
        if let Some(namespace) = &wanted.namespace {
            object["metadata"]["namespace"] = json!(namespace);
        }
        object["metadata"]["annotations"] = json!(wanted.annotations);
        object["spec"] = wanted.spec.clone();
        let (field, value) = &entrance.field;
        if object["spec"][field].is_null() {
            object["spec"][field] = value.clone();
        }
        let stored = self.stage.put(object).await?;
        self.lines
            .push(Line::Applied(api::for_recording(stored.clone())));
        self.function_ingresses
            .retain(|other| other["metadata"]["uid"] != stored["metadata"]["uid"]);
        self.function_ingresses.push(stored.clone());

        let is_expected = |reason: &str| match &wanted.reason[..] {
            [] => reason == "Reconciled",
            reasons => reasons.iter().any(|expected| expected == reason),
        };
        let mut ready = Value::Null;
        let has_settled = async || {
            let now = self.stage.api.get(&stored).await?.unwrap_or_default();
            if now["status"]["observedGeneration"] != stored["metadata"]["generation"] {
                return Ok(None);
            }
            ready = now["status"]["conditions"][0].clone();
            let reason = text(&ready["reason"]);
            Ok(
                (is_expected(reason) || ["Unsupported", "InvalidSpec"].contains(&reason))
                    .then_some(()),
            )
        };
        api::until(self.stage.options.patience, has_settled).await?;
        let (reason, message) = (text(&ready["reason"]), text(&ready["message"]));
        let is_refused_by_silence = reason == "NotAccepted"
            && self
                .case
                .unless_not_accepted
                .as_ref()
                .is_some_and(|words| message.contains(words));
        if self.case.optional && (reason == "Unsupported" || is_refused_by_silence) {
            self.unsupported.push(message.into());
        } else if ready.is_null() {
            self.faults.push(format!("{name} got no status"));
        } else if !is_expected(reason) {
            self.faults.push(format!("{name} is {reason}: {message}"));
        }
        Ok(())
    }

    async fn delete(&mut self, name: &str) -> anyhow::Result<()> {
        let position = self
            .function_ingresses
            .iter()
            .position(|object| object["metadata"]["name"] == name);
        let object = self
            .function_ingresses
            .remove(position.context("it deletes what it has not applied")?);
        let written = self.written_for(&object).await?;
        self.stage.api.delete(&object).await?;
        self.lines.push(Line::Deleted {
            namespace: text(&object["metadata"]["namespace"]).into(),
            name: name.into(),
        });
        self.stage.await_collection(&written).await
    }

    /// The operator's Warning that the setting is not applied, where the case allows that.
    async fn excusing_warning(&self, patience: Duration) -> anyhow::Result<Option<String>> {
        let Some(words) = &self.case.unless_warned else {
            return Ok(None);
        };
        let look = async || {
            for object in &self.function_ingresses {
                let kind = named("v1", "Event", text(&object["metadata"]["namespace"]), "");
                let about = format!("involvedObject.uid={}", text(&object["metadata"]["uid"]));
                for event in self.stage.api.list(&kind, &about).await? {
                    if text(&event["message"]).contains(words) {
                        return Ok(Some(text(&event["message"]).into()));
                    }
                }
            }
            Ok(None)
        };
        api::until(patience, look).await
    }

    async fn written(&self) -> anyhow::Result<Vec<Value>> {
        let mut all = Vec::new();
        for function_ingress in &self.function_ingresses {
            all.extend(self.written_for(function_ingress).await?);
        }
        Ok(all)
    }

    /// The objects that the status lists.
    async fn written_for(&self, function_ingress: &Value) -> anyhow::Result<Vec<Value>> {
        let stored = self
            .stage
            .api
            .get(function_ingress)
            .await?
            .unwrap_or_default();
        let namespace = text(&function_ingress["metadata"]["namespace"]);
        let mut all = Vec::new();
        for listed in items(&stored["status"]["resources"]) {
            let [api_version, kind, name] =
                ["apiVersion", "kind", "name"].map(|field| text(&listed[field]));
            let found = self
                .stage
                .api
                .get(&named(api_version, kind, namespace, name))
                .await?;
            all.extend(found.map(api::for_recording));
        }
        Ok(all)
    }
}

/// Keeps each distinct answer.
async fn ask_steadily(asked: &mut Asked<'_>, entrance: &Entrance, stop: &CancellationToken) {
    while !stop.is_cancelled() {
        let answer = entrance.client.send(&asked.sent).await;
        if !asked.answers.contains(&answer) {
            asked.answers.push(answer);
        }
        tokio::time::sleep(PAUSE_BETWEEN_STEADY_REQUESTS).await;
    }
}
