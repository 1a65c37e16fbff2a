//! Carries out a plan, against whatever takes the writes.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Id, Object};
use crate::cluster::Ending;
use crate::plan::{Plan, Step, Write};

/// A real API server, or a cluster in memory.
pub trait Writer {
    type Error;

    /// Creates an object, or updates `old`, and gives it as it is stored.
    async fn put(&mut self, old: Option<&Object>, new: &Object) -> Result<Object, Self::Error>;
    async fn delete(&mut self, old: &Object) -> Result<(), Self::Error>;
    /// Whether the server understood and said no, so that other writes may still work.
    fn is_refusal(error: &Self::Error) -> bool;
    /// Whether trying again at once is unlikely to help.
    fn is_lasting(&self, error: &Self::Error) -> bool {
        Self::is_refusal(error)
    }
    /// Whether the proxy has had time to see this FunctionIngress's last write.
    fn pause_has_elapsed(&mut self) -> bool;
    /// Whether the grant or the guards that the plan was made for have changed since.
    fn is_interrupted(&self) -> bool {
        false
    }
}

pub enum Applied<E> {
    /// With the error of an optional write, if one failed.
    Done(Option<E>),
    /// The next plan carries on, after the pause.
    Paused,
    /// The rest of the plan is out of date, and a new one is due.
    Interrupted,
    /// With the first error.
    Failed(E),
}

impl<E> Applied<E> {
    pub fn ending(&self) -> Ending {
        match self {
            Self::Done(_) | Self::Interrupted => Ending::Done,
            Self::Paused => Ending::Paused,
            Self::Failed(_) => Ending::Failed,
        }
    }
}

/// What the steps have done so far.
#[derive(Default)]
struct Done<'a> {
    /// Each object that they have created or updated and that may be written again, as it is stored.
    stored: BTreeMap<&'a Id, Object>,
    /// Those that are now as they should be, or gone.
    finished: BTreeSet<&'a Id>,
}

pub async fn apply<W: Writer>(plan: &Plan, writer: &mut W) -> Applied<W::Error> {
    let mut done = Done::default();
    let applied = take_steps(plan, writer, &mut done).await;
    match &applied {
        Applied::Paused => {
            // Only what a later step will mend may wait for the pause.
            done.finished.extend(plan.writes().map(|write| &write.id));
            withdraw(plan, writer, &done)
                .await
                .map_or(applied, Applied::Failed)
        }
        Applied::Interrupted => applied,
        Applied::Failed(error) if !writer.is_lasting(error) => applied,
        Applied::Failed(_) => {
            withdraw(plan, writer, &done).await;
            applied
        }
        Applied::Done(_) => withdraw(plan, writer, &done)
            .await
            .map_or(applied, Applied::Failed),
    }
}

/// Takes down what still lacks a guard or a grant. Gives the first error.
async fn withdraw<W: Writer>(plan: &Plan, writer: &mut W, done: &Done<'_>) -> Option<W::Error> {
    let mut first_error = None;
    for withdrawal in plan
        .withdrawals
        .iter()
        .filter(|it| !it.mended_by.iter().all(|id| done.finished.contains(id)))
    {
        let mut error = None;
        for write in &withdrawal.ways {
            error = make(write, done.stored.get(&write.id), writer).await.err();
            if !error.as_ref().is_some_and(|error| writer.is_lasting(error)) {
                break;
            }
        }
        first_error = first_error.or(error);
    }
    first_error
}

/// `stored` is the object as an earlier write has left it.
async fn make<W: Writer>(
    write: &Write,
    stored: Option<&Object>,
    writer: &mut W,
) -> Result<Option<Object>, W::Error> {
    match (stored.or(write.old.as_deref()), &write.new) {
        (old, Some(new)) => writer.put(old, new).await.map(Some),
        (Some(old), None) => writer.delete(old).await.map(|()| None),
        (None, None) => Ok(None),
    }
}

/// One route that is refused does not hold up the others, as far as they are safe without it.
async fn take_steps<'a, W: Writer>(
    plan: &'a Plan,
    writer: &mut W,
    done: &mut Done<'a>,
) -> Applied<W::Error> {
    let (mut refusal, mut skipped) = (None, None);
    // Only needed after a refusal: until then every step is known to be safe.
    let mut progress = None;
    let (mut unnoted, written_twice) = (Vec::new(), plan.written_twice());
    for step in &plan.steps {
        let write = match step {
            Step::Pause if writer.pause_has_elapsed() => continue,
            Step::Pause => return refusal.map_or(Applied::Paused, Applied::Failed),
            Step::Write(write) => write,
        };
        if writer.is_interrupted() {
            return Applied::Interrupted;
        }
        if refusal.is_some() {
            let progress = progress.get_or_insert_with(|| plan.start.after_refusal());
            unnoted.drain(..).for_each(|write| progress.note(write));
            if !progress.allows(write) {
                continue;
            }
        }
        match make(write, done.stored.get(&write.id), writer).await {
            Ok(stored) => {
                done.stored.extend(
                    stored
                        .filter(|_| written_twice.contains(&write.id))
                        .map(|object| (&write.id, object)),
                );
                done.finished
                    .extend((!write.is_partial).then_some(&write.id));
                unnoted.push(&**write);
            }
            Err(error) if write.is_optional => skipped = Some(error),
            Err(error) if !W::is_refusal(&error) => {
                return Applied::Failed(refusal.unwrap_or(error));
            }
            Err(error) => _ = refusal.get_or_insert(error),
        }
    }
    refusal.map_or(Applied::Done(skipped), Applied::Failed)
}
