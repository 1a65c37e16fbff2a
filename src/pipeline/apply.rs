//! Carries out a plan, against whatever takes the writes.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Id, Object};
use crate::cluster::{Ending, Interruption};
use crate::plan::{Plan, Step, Withdrawal, Write};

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
    /// What has changed since the plan was made, if that makes it out of date.
    fn interruption(&self) -> Option<Interruption> {
        None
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
    let to_be_written = BTreeSet::from_iter(plan.writes().map(|write| &write.id));
    let mut first_error = None;
    for withdrawal in &plan.withdrawals {
        if writer.interruption() == Some(Interruption::Grants) && withdrawal.is_revocation {
            return Applied::Interrupted;
        }
        let is_mended = |id| done.finished.contains(id);
        let can_wait = match &applied {
            Applied::Failed(error) if !writer.is_lasting(error) => true,
            // A team could keep a pass interrupted or paused for ever, by editing its spec.
            _ if withdrawal.is_revocation => false,
            Applied::Interrupted => true,
            Applied::Paused => withdrawal
                .mended_by
                .iter()
                .all(|id| to_be_written.contains(id)),
            Applied::Done(_) | Applied::Failed(_) => false,
        };
        if !can_wait && !withdrawal.mended_by.iter().all(is_mended) {
            let error = withdraw(withdrawal, writer, &done).await.err();
            first_error = first_error.or(error);
        }
    }
    match (applied, first_error) {
        (Applied::Failed(error), _) | (_, Some(error)) => Applied::Failed(error),
        (applied, None) => applied,
    }
}

/// Takes down what still lacks a guard or a grant, in the first of its ways that is not refused.
async fn withdraw<W: Writer>(
    withdrawal: &Withdrawal,
    writer: &mut W,
    done: &Done<'_>,
) -> Result<(), W::Error> {
    let mut result = Ok(());
    for write in &withdrawal.ways {
        result = make(write, done.stored.get(&write.id), writer)
            .await
            .map(drop);
        if !result.as_ref().is_err_and(|error| writer.is_lasting(error)) {
            break;
        }
    }
    result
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
        if writer.interruption().is_some() {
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
