//! Carries out a plan, against whatever takes the writes.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Id, Object};
use crate::cluster::{Ending, Interruption};
use crate::plan::{Plan, Progress, Start, Step, Withdrawal, Write};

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

/// How far a plan has been carried out.
pub enum Applied<E> {
    /// Every step was taken. This has the error of an optional write, if one failed.
    Done(Option<E>),
    /// The next plan carries on, after the pause.
    Paused,
    /// The rest of the plan is out of date, and a new one is due.
    Interrupted,
    /// A write failed. This has the first error.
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
struct WritesMade<'a> {
    /// Each object that has been created or updated and that may be written again, as it is stored.
    stored: BTreeMap<&'a Id, Object>,
    /// The objects that are now as they should be, or gone.
    finished: BTreeSet<&'a Id>,
}

/// Takes a plan's steps, and then withdraws whatever they have left without a guard or a grant.
pub async fn apply<W: Writer>(plan: &Plan, writer: &mut W) -> Applied<W::Error> {
    let mut made = WritesMade::default();
    let applied = take_steps(plan, writer, &mut made).await;

    let planned = BTreeSet::from_iter(plan.writes().map(|write| &write.id));
    let mut first_error = None;
    for withdrawal in &plan.withdrawals {
        if writer.interruption() == Some(Interruption::Grants) && withdrawal.is_revocation {
            return Applied::Interrupted;
        }
        let is_mended = withdrawal
            .mended_by
            .iter()
            .all(|id| made.finished.contains(id));
        if can_wait(withdrawal, &applied, &planned, writer) || is_mended {
            continue;
        }
        if let Err(error) = withdraw(withdrawal, writer, &made).await {
            first_error = first_error.or(Some(error));
        }
    }
    match (applied, first_error) {
        (Applied::Failed(error), _) | (_, Some(error)) => Applied::Failed(error),
        (applied, None) => applied,
    }
}

/// Whether a withdrawal can be left to the next pass, which may well mend the route. `planned` has the objects that the
/// steps are for, whether or not they got that far.
fn can_wait<W: Writer>(
    withdrawal: &Withdrawal,
    applied: &Applied<W::Error>,
    planned: &BTreeSet<&Id>,
    writer: &W,
) -> bool {
    match applied {
        Applied::Failed(error) => !writer.is_lasting(error),
        // A team could keep a pass interrupted or paused for ever, by editing its spec.
        _ if withdrawal.is_revocation => false,
        Applied::Interrupted => true,
        Applied::Paused => withdrawal.mended_by.iter().all(|id| planned.contains(id)),
        Applied::Done(_) => false,
    }
}

/// Takes down what still lacks a guard or a grant, with the first of its attempts that is not refused.
async fn withdraw<W: Writer>(
    withdrawal: &Withdrawal,
    writer: &mut W,
    made: &WritesMade<'_>,
) -> Result<(), W::Error> {
    let mut result = Ok(());
    for write in &withdrawal.attempts {
        match make(write, made.stored.get(&write.id), writer).await {
            Ok(_) => return Ok(()),
            Err(error) if writer.is_lasting(&error) => result = Err(error),
            Err(error) => return Err(error),
        }
    }
    result
}

/// Makes one write, and gives the object as it is stored afterwards. `stored` is how an earlier write has left it.
async fn make<W: Writer>(
    write: &Write,
    stored: Option<&Object>,
    writer: &mut W,
) -> Result<Option<Object>, W::Error> {
    let old = stored.or(write.old.as_deref());
    if let Some(new) = &write.new {
        return writer.put(old, new).await.map(Some);
    }
    if let Some(old) = old {
        writer.delete(old).await?;
    }
    Ok(None)
}

/// Takes the steps in order. One route that is refused does not hold up the others, as far as they are safe without it.
async fn take_steps<'a, W: Writer>(
    plan: &'a Plan,
    writer: &mut W,
    made: &mut WritesMade<'a>,
) -> Applied<W::Error> {
    let mut first_refusal = None;
    let mut optional_error = None;
    let mut recheck = Recheck::new(&plan.start);
    let written_twice = plan.written_twice();
    for step in &plan.steps {
        let write = match step {
            Step::Pause if writer.pause_has_elapsed() => continue,
            Step::Pause => return first_refusal.map_or(Applied::Paused, Applied::Failed),
            Step::Write(write) => write,
        };
        if writer.interruption().is_some() {
            return Applied::Interrupted;
        }
        if first_refusal.is_some() && !recheck.allows(write) {
            continue;
        }
        match make(write, made.stored.get(&write.id), writer).await {
            Ok(stored) => {
                if let Some(object) = stored
                    && written_twice.contains(&write.id)
                {
                    made.stored.insert(&write.id, object);
                }
                if !write.is_partial {
                    made.finished.insert(&write.id);
                }
                recheck.note(write);
            }
            Err(error) if write.is_optional => optional_error = Some(error),
            Err(error) if W::is_refusal(&error) => first_refusal = first_refusal.or(Some(error)),
            Err(error) => return Applied::Failed(first_refusal.unwrap_or(error)),
        }
    }
    match first_refusal {
        Some(error) => Applied::Failed(error),
        None => Applied::Done(optional_error),
    }
}

/// Asks the planner again about each write that comes after a refusal. Until a refusal every step is known to be safe,
/// so the planner's tables are built only at the first question.
struct Recheck<'a> {
    start: &'a Start,
    progress: Option<Progress>,
    /// The writes that have been made, and that `progress` has not been told of yet.
    unnoted: Vec<&'a Write>,
}

impl<'a> Recheck<'a> {
    fn new(start: &'a Start) -> Self {
        Self {
            start,
            progress: None,
            unnoted: Vec::new(),
        }
    }

    fn note(&mut self, write: &'a Write) {
        self.unnoted.push(write);
    }

    fn allows(&mut self, write: &Write) -> bool {
        let progress = self
            .progress
            .get_or_insert_with(|| self.start.after_refusal());
        for made in self.unnoted.drain(..) {
            progress.note(made);
        }
        progress.allows(write)
    }
}
