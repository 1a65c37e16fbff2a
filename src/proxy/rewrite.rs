//! Whether a route's path is rewritten, to what, and by whom: us or the user. Each proxy's file then spells ours.
//!
//! A route through the gateway with no rewrite publishes the whole gateway. So a user's own takes the place of ours only
//! if it sends every request to a function, and where there is doubt the route is refused until `rewrite: false`.

use super::reach::{self, Reach};
use super::{Input, Proxy, unknown};
use crate::api::{Labels, Object, Text, annotation};
use crate::model::{
    Obstacle, PathRule, Record, Report, RewriteFlaw, Route, ValidSpec, Warning, escape,
};
use crate::resolve::Class;
use crate::served::{Filter, FilterEffect, Profile, Purpose, Visibility};

/// In bytes: of an annotation that rewrites. It is read again for each route.
const MAX_TEXT: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Rewrite<'a> {
    /// The route bypasses the gateway.
    None,
    /// The user's annotations or filters see to it.
    Theirs,
    /// To this prefix, such as `/function/users`.
    Ours(&'a str),
}

/// What the user's own steps may have done to a path by the time that our rewrite sees it.
#[derive(Clone, Copy, Default)]
pub struct Earlier {
    pub may_be_done: bool,
    pub has_moved: bool,
    pub has_lost_mount: bool,
    /// They lead to the gateway's queue.
    pub may_queue: bool,
}

/// How a user's own rewrite stands to ours, as the proxy's file reads it.
#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    /// The proxy runs it in place of ours.
    Instead,
    /// The proxy runs it, and then ours.
    Before,
    /// Each of its rules takes the place of ours for the requests that it matches.
    Sometimes,
}

#[derive(Clone)]
pub struct Decision<'a> {
    pub rewrite: Rewrite<'a>,
    pub earlier: Earlier,
    /// The user's annotations that go on the route's Ingress.
    pub annotations: Labels,
    pub warnings: Vec<Warning>,
}

/// One annotation, or one list of filters, that changes the path.
struct Theirs<'a> {
    /// What messages call it.
    name: String,
    text: &'a str,
    rules: Result<(Turn, Vec<PathRule>), RewriteFlaw>,
    is_for_this_route: bool,
}

pub fn warn_of_none(spec: &ValidSpec, report: &mut Report) {
    if !spec.rewrite
        && uses_gateway(spec)
        && spec.annotations.keys().all(|key| key == annotation::CLASS)
    {
        report.warn(Warning::NothingRewrites);
    }
}

/// The user's annotations that bear on the rewrite, on one class.
pub struct Rewrites<'a> {
    proxy: &'static dyn Proxy,
    rewriting: Vec<(&'a String, &'a Text)>,
    /// Why the proxy would skip a rewrite of ours.
    flaw: Result<(), Obstacle>,
}

impl<'a> Rewrites<'a> {
    pub fn new(proxy: &'static dyn Proxy, spec: &'a ValidSpec, class: &Class) -> Self {
        Self {
            proxy,
            // No grant gives a team a rewrite of its own, so what only looks like one must not take the place of ours.
            rewriting: if spec.team.is_some() {
                Vec::new()
            } else {
                proxy.rewrites(&spec.annotations, class)
            },
            flaw: proxy.check_annotations(&spec.annotations),
        }
    }
}

/// For one Ingress, whose user lists `filters`.
pub fn decide<'a>(
    rewrites: &Rewrites,
    input: &Input<'a>,
    filters: &[Filter],
) -> Result<Decision<'a>, Obstacle> {
    let proxy = rewrites.proxy;
    let Input { spec, route, .. } = *input;
    let (annotations, warnings) = (spec.annotations.clone(), Vec::new());
    let mut decision = Decision {
        rewrite: input.rewrite,
        earlier: Earlier::default(),
        annotations,
        warnings,
    };
    // A user's rewrite is meant for the top-level route. On another it would send requests to the wrong function.
    let is_for_this_route = route.index.is_none() || !spec.rewrite;
    let mut all = Vec::new();
    for &(key, text) in &rewrites.rewriting {
        let is_script = matches!(proxy.profile().purpose_of(key), Some(Purpose::Script(_)));
        if is_for_this_route || is_script || (route.target.is_none() && !text.contains("function/"))
        {
            let too_long = || {
                Err(RewriteFlaw::TooLong {
                    kibibytes: MAX_TEXT >> 10,
                })
            };
            let rules = if text.len() > MAX_TEXT {
                too_long()
            } else {
                proxy.read_rewrite(key, text, input)
            };
            all.push(Theirs {
                name: key.clone(),
                text,
                rules,
                is_for_this_route,
            });
        } else {
            decision.annotations.remove(key);
        }
    }
    let effect = FilterEffect::of_all(filters);
    let is_for_this_route = is_for_this_route || filters.iter().any(|filter| filter.is_by_hand);
    let is_trusted = input.resolved.filters.are_trusted && !filters.is_empty();
    let changing = filters
        .iter()
        .find(|filter| is_trusted || !filter.effect.path_rules.is_empty());
    if let Some(name) = changing.map(|filter| filter.describe()) {
        all.push(Theirs {
            name,
            text: "",
            rules: Ok((Turn::Before, effect.path_rules)),
            is_for_this_route,
        });
    }

    for theirs in &all {
        theirs.check_function(route, is_trusted)?;
    }
    let Some(target) = &route.target else {
        return Ok(decision);
    };
    decision.earlier.may_be_done = effect.visibility != Visibility::Seen;
    decision.earlier.may_queue = all
        .iter()
        .flat_map(Theirs::rules)
        .any(|rule| rule.replacement.starts_with("/async-function"));
    if let Some(filter) = filters.first()
        && is_trusted
    {
        let kind = filter.kind.name();
        decision.warnings.push(
            match proxy.profile().find(Purpose::Filters, &spec.annotations) {
                Some((key, _)) => Warning::ListTrusted {
                    key: key.clone(),
                    kind,
                },
                None => Warning::ListByHandTrusted { kind },
            },
        );
    }
    if is_trusted || !spec.rewrite {
        return Ok(Decision {
            rewrite: Rewrite::Theirs,
            ..decision
        });
    }
    rewrites.flaw.clone()?;
    for theirs in &all {
        decision
            .follow(theirs, route, target)
            .map_err(|flaw| theirs.refusal(flaw, input))?;
    }
    Ok(decision)
}

impl Theirs<'_> {
    fn rules(&self) -> &[PathRule] {
        self.rules.as_ref().map_or(&[], |(_, rules)| rules)
    }

    /// Refuses a rewrite that is for another function, even with `rewrite: false`.
    fn check_function(&self, route: &Route, is_trusted: bool) -> Result<(), Obstacle> {
        let rules = self.rules();
        let texts = rules
            .iter()
            .map(|rule| &*rule.replacement)
            .chain(self.rules.is_err().then_some(self.text));
        let named: Vec<_> = texts.flat_map(reach::functions_in).collect();
        let own = route
            .target
            .as_deref()
            .and_then(|target| reach::functions_in(target).next());
        let name = &self.name;
        if !self.is_for_this_route
            && (!named.is_empty()
                || (own.is_some() && (is_trusted || rules.iter().any(reach::leads_to_functions))))
        {
            return Err(Obstacle::RewritesEveryRoute {
                name: name.to_string(),
            });
        }
        match (named.first(), own) {
            (Some(other), Some(own))
                if !named
                    .iter()
                    .any(|named| reach::is_same_function(named, own)) =>
            {
                Err(Obstacle::RewritesToAnotherFunction {
                    name: name.clone(),
                    other: (*other).into(),
                    own: own.into(),
                    is_top: route.index.is_none(),
                })
            }
            _ => Ok(()),
        }
    }

    fn refusal(&self, flaw: RewriteFlaw, input: &Input) -> Obstacle {
        let is_on = |object: &Object| {
            object
                .meta
                .annotations
                .get(&self.name)
                .is_some_and(|value| value == self.text)
        };
        Obstacle::UnsafeRewrite {
            name: self.name.clone(),
            flaw,
            is_in_force: input.resolved.own.iter().any(is_on),
        }
    }
}

impl Decision<'_> {
    fn follow(&mut self, theirs: &Theirs, route: &Route, target: &str) -> Result<(), RewriteFlaw> {
        let (turn, rules) = theirs.rules.as_ref().map_err(RewriteFlaw::clone)?;
        if *turn == Turn::Before && !theirs.is_for_this_route {
            self.earlier.has_moved = true;
            return Ok(());
        }
        // Each of a few is tried alone, and more than that are too many either way.
        let is_each_alone = *turn == Turn::Sometimes && rules.len() <= PathRule::MAX;
        let mut reached = std::collections::BTreeSet::new();
        for rules in rules.chunks(if is_each_alone { 1 } else { usize::MAX }) {
            let Reach {
                targets,
                miss,
                keeps_mount,
            } = reach::of(rules, &route.mount)?;
            match miss {
                None if *turn != Turn::Sometimes => self.rewrite = Rewrite::Theirs,
                None => {}
                // Ours finishes what theirs leaves undone.
                Some(_) if *turn == Turn::Before && targets.iter().all(|found| found == target) => {
                    let may_be_done = self.earlier.may_be_done || !targets.is_empty();
                    self.earlier = Earlier {
                        may_be_done,
                        has_moved: true,
                        has_lost_mount: !keeps_mount,
                        ..self.earlier
                    };
                }
                Some(miss) => return Err(miss),
            }
            reached.extend(targets);
        }
        let is_own = |found: &String| {
            let mut both = reach::functions_in(found).zip(reach::functions_in(target));
            both.next()
                .is_some_and(|(found, own)| reach::is_same_function(found, own))
        };
        // A rule that leaves the function's name to the request may match only paths that were not tried.
        let is_open = |rule: &PathRule| rule.replacement.contains("function/$");
        if !reached.iter().all(is_own) || rules.iter().any(is_open) {
            self.warnings.push(Warning::RewriteReachesOthers {
                name: theirs.name.to_string(),
                target: target.to_string(),
            });
        }
        Ok(())
    }
}

impl Input<'_> {
    /// Our rewrite of a plain mount, as a Go regex that matches every path.
    pub fn path_rule(&self, target: &str) -> PathRule {
        let Earlier {
            may_be_done,
            has_moved,
            has_lost_mount,
            ..
        } = self.earlier;
        let mount = self.route.mount.path().trim_end_matches('/');
        let starts = [
            may_be_done.then_some(target),
            (!has_lost_mount).then_some(mount),
        ];
        let starts = Vec::from_iter(starts.into_iter().flatten().map(as_sent_or_decoded)).join("|");
        if has_moved {
            // The path may no longer start with a slash.
            PathRule::replace(
                &format!("(?s)^(?:(?:{starts})(?:/|$))?/?(.*)$"),
                &format!("{target}/${{1}}"),
            )
        } else {
            PathRule::replace(
                &format!("(?s)^(?:{starts})?(/.*)?$"),
                &format!("{target}${{1}}"),
            )
        }
    }
}

/// A plain path as a regex. A proxy may match it against the path as it was sent, where a letter beyond ASCII is encoded.
fn as_sent_or_decoded(path: &str) -> String {
    let encoded =
        |c: char| String::from_iter(c.to_string().bytes().map(|byte| format!("%{byte:02X}")));
    escape(path)
        .chars()
        .map(|c| {
            if c.is_ascii() {
                c.into()
            } else {
                format!("(?:{c}|(?i:{}))", encoded(c))
            }
        })
        .collect()
}

/// Other people's annotations are kept, and a rewrite under another of the proxy's keys could beat ours.
pub fn check_added_by_hand(
    proxy: &Profile,
    old: &Object,
    written: &Labels,
) -> Result<(), Obstacle> {
    let added = Record::of(old).unwrap_or_default().added_by_hand(old);
    match added
        .keys()
        .find(|key| proxy.purpose_of(key) == Some(Purpose::Rewrite) && !written.contains_key(*key))
    {
        Some(key) => Err(Obstacle::RewriteByHand {
            key: key.to_string(),
            object: old.to_string(),
        }),
        None => Ok(()),
    }
}

/// On a Gateway the rewrite is always ours. This refuses a spec that has its own.
pub fn check_for_gateway(spec: &ValidSpec, proxy: &Profile) -> Result<(), Obstacle> {
    if !uses_gateway(spec) {
        return Ok(());
    }
    if let Some((key, _)) = proxy.rewrites(&spec.annotations).next() {
        return Err(Obstacle::SecondRewrite {
            key: key.to_string(),
            proxy: proxy.title,
        });
    }
    match spec
        .annotations
        .iter()
        .find(|(key, value)| unknown::is_rewrite(key, value))
    {
        Some((key, _)) => Err(Obstacle::RewriteLostOnGateway {
            key: key.to_string(),
        }),
        None if !spec.rewrite => Err(Obstacle::OwnRewriteOnGateway),
        None => Ok(()),
    }
}

fn uses_gateway(spec: &ValidSpec) -> bool {
    spec.routes.iter().any(|route| route.target.is_some())
}

/// A script that someone has added to an Ingress of ours may hold a guard, so none that we write may take its place.
pub fn check_script_by_hand(
    proxy: &Profile,
    old: &Object,
    written: &Labels,
) -> Result<(), Obstacle> {
    let Some(record) = Record::of(old) else {
        return Ok(());
    };
    for (key, value) in &record.added_by_hand(old) {
        if let Some(script @ Purpose::Script(_)) = proxy.purpose_of(key)
            && let Some((ours, text)) = proxy.find(script, written)
            && !text.contains(value.trim())
        {
            return Err(Obstacle::ScriptByHand {
                key: key.to_string(),
                object: old.to_string(),
                ours: ours.to_string(),
            });
        }
    }
    Ok(())
}
