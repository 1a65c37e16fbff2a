//! The order in which the schedule starts work, and what it makes wait.

use std::time::{Duration, Instant};

use super::{NextRun, Priority, Run, Schedule, Slots, Task, WakeReason};
use crate::api::Key;
use crate::cluster::Sizes;

const SECOND: Duration = Duration::from_secs(1);

/// A schedule with its slots, and a clock that the test moves.
struct Bench {
    schedule: Schedule,
    slots: Slots,
    now: Instant,
    added: i64,
}

fn key(name: &str) -> Key {
    let (namespace, name) = name.split_once('/').unwrap();
    Key::new(namespace, name)
}

impl Bench {
    fn new(concurrency: usize) -> Self {
        Self {
            schedule: Schedule::default(),
            slots: Slots::new(concurrency),
            now: Instant::now(),
            added: 0,
        }
    }

    /// Adds FunctionIngresses that are due, each younger than the one before.
    fn add(&mut self, names: &[&str]) {
        for name in names {
            self.added += 1;
            self.schedule.add(&key(name), self.added);
            self.schedule.wake(&key(name), WakeReason::Edit);
        }
    }

    fn add_many(&mut self, namespace: &str, count: usize) {
        for number in 0..count {
            self.add(&[&format!("{namespace}/{number}")]);
        }
    }

    fn start(&mut self) -> Option<Run> {
        self.schedule.advance(self.now);
        self.schedule.start(&mut self.slots, &Sizes::default())
    }

    /// Starts all that there is room for, and ends none.
    fn fill(&mut self) -> Vec<Run> {
        std::iter::from_fn(|| self.start()).collect()
    }

    fn finish(&mut self, run: Run, next: NextRun) {
        self.schedule.finish(run, next, &mut self.slots, self.now);
    }

    /// Runs all that is due, one at a time, and gives their names in order.
    fn run_all(&mut self, next: NextRun) -> Vec<String> {
        let mut names = Vec::new();
        while let Some(run) = self.start() {
            names.push(run.subject.key().to_string());
            self.finish(run, next);
        }
        names
    }

    fn is_idle(&mut self) -> bool {
        self.start().is_none()
    }
}

#[test]
fn namespaces_take_turns_and_each_gives_its_oldest_first() {
    let mut bench = Bench::new(1);
    bench.add(&["a/z", "a/y", "a/x", "b/z", "b/y", "c/z"]);
    assert_eq!(
        bench.run_all(NextRun::OnChange),
        ["a/z", "b/z", "c/z", "a/y", "b/y", "a/x"]
    );
}

#[test]
fn guards_go_first_then_the_ends_of_pauses_then_edits_and_then_retries() {
    let mut bench = Bench::new(1);
    bench.add(&["a/failed"]);
    bench.run_all(NextRun::Backoff);
    bench.add(&["a/edited", "a/paused", "a/guarded"]);
    for next in [NextRun::OnChange, NextRun::Pause(SECOND), NextRun::OnChange] {
        let run = bench.start().unwrap();
        bench.finish(run, next);
    }

    bench.now += SECOND;
    bench.schedule.wake(&key("a/edited"), WakeReason::Edit);
    bench
        .schedule
        .wake(&key("a/guarded"), WakeReason::GuardChange);
    assert_eq!(
        bench.run_all(NextRun::OnChange),
        ["a/guarded", "a/paused", "a/edited", "a/failed"]
    );
}

#[test]
fn the_pass_that_sees_its_own_writes_does_not_wait_for_younger_work_that_is_as_pressing() {
    let mut bench = Bench::new(1);
    let names = ["a/first", "a/second", "a/third"];
    bench.add(&names);
    for name in names {
        bench.schedule.raise(&key(name), Priority::Soon);
    }

    let run = bench.start().unwrap();
    bench
        .schedule
        .wake(&key("a/first"), WakeReason::OwnObjectChange);
    bench.finish(run, NextRun::OnChange);
    assert_eq!(bench.run_all(NextRun::OnChange), names);
}

#[test]
fn passes_and_tasks_wait_in_the_same_queue() {
    let mut bench = Bench::new(1);
    bench
        .schedule
        .wake(Task::Set(key("a/set")), WakeReason::Change);
    bench.add(&["a/route"]);
    bench
        .schedule
        .wake(Task::Orphans(key("a/gone")), WakeReason::Change);
    assert_eq!(bench.schedule.depth(), 3);
    assert_eq!(
        bench.run_all(NextRun::OnChange),
        ["a/gone", "a/route", "a/set"]
    );
    assert!(
        !bench.schedule.has_task(&Task::Set(key("a/set"))),
        "a task that reads nothing is forgotten"
    );
}

#[test]
fn a_namespace_whose_runs_never_end_leaves_room_for_another_and_for_its_own_guards() {
    let mut bench = Bench::new(16);
    bench.add_many("hangs", 64);
    assert_eq!(bench.fill().len(), 16);
    assert_eq!(bench.schedule.depth(), 48);

    bench.add_many("other", 64);
    let others = bench.fill();
    assert_eq!(others.len(), 8);
    assert!(
        others
            .iter()
            .all(|run| run.subject.key().namespace() == "other")
    );

    bench
        .schedule
        .wake(&key("hangs/63"), WakeReason::GuardChange);
    assert_eq!(bench.start().unwrap().subject.key(), &key("hangs/63"));
}

#[test]
fn however_many_namespaces_hang_a_guard_gets_a_slot_and_the_total_is_bounded() {
    let mut bench = Bench::new(16);
    let mut running = 0;
    for number in 0..100 {
        bench.add_many(&format!("hangs-{number}"), 20);
        running += bench.fill().len();
    }
    bench.add(&["other/guarded"]);
    bench
        .schedule
        .wake(&key("other/guarded"), WakeReason::GuardChange);
    assert_eq!(bench.start().unwrap().subject.key(), &key("other/guarded"));
    assert!(running <= 3 * 16, "{running}");
}

#[test]
fn retries_take_half_of_the_slots_but_another_namespace_still_gets_one() {
    let mut bench = Bench::new(16);
    bench.add_many("fails", 64);
    bench.run_all(NextRun::Backoff);
    assert_eq!(bench.schedule.depth(), 0);
    bench.now += SECOND;
    assert_eq!(bench.fill().len(), 8);

    bench.add(&["other/unlucky"]);
    bench.run_all(NextRun::Backoff);
    bench.now += SECOND;
    assert_eq!(bench.run_all(NextRun::OnChange), ["other/unlucky"]);
}

#[test]
fn a_change_during_a_run_gives_one_more_run_and_never_two_at_once() {
    let mut bench = Bench::new(16);
    bench.add(&["a/x"]);
    let run = bench.start().unwrap();
    for reason in [
        WakeReason::Change,
        WakeReason::Edit,
        WakeReason::OwnObjectChange,
    ] {
        bench.schedule.wake(&key("a/x"), reason);
    }
    assert!(bench.is_idle() && bench.schedule.interruption(&key("a/x")).is_none());
    bench.finish(run, NextRun::OnChange);
    assert_eq!(bench.run_all(NextRun::OnChange), ["a/x"]);
}

#[test]
fn a_change_of_guards_or_grants_interrupts_a_run_and_so_does_a_deletion() {
    for reason in [
        Some(WakeReason::GuardChange),
        Some(WakeReason::GrantChange),
        None,
    ] {
        let mut bench = Bench::new(1);
        bench.add(&["a/x"]);
        let run = bench.start().unwrap();
        match reason {
            Some(reason) => bench.schedule.wake(&key("a/x"), reason),
            None => bench.schedule.remove(&key("a/x")),
        }
        assert!(bench.schedule.interruption(&key("a/x")).is_some());
        bench.finish(run, NextRun::StillOnChange);
        assert_eq!(
            bench.run_all(NextRun::OnChange).len(),
            usize::from(reason.is_some())
        );
    }
}

#[test]
fn a_rest_holds_back_an_edit_but_not_a_guard() {
    let mut bench = Bench::new(1);
    bench.add(&["a/edited", "a/guarded"]);
    bench.run_all(NextRun::Rest(SECOND));
    bench.schedule.wake(&key("a/edited"), WakeReason::Edit);
    bench
        .schedule
        .wake(&key("a/guarded"), WakeReason::GuardChange);
    assert_eq!(bench.run_all(NextRun::OnChange), ["a/guarded"]);
    bench.now += SECOND;
    assert_eq!(bench.run_all(NextRun::OnChange), ["a/edited"]);
}

#[test]
fn a_guard_stays_urgent_over_a_pause_and_not_after_it_is_written() {
    let mut bench = Bench::new(1);
    bench.add(&["a/older", "a/guarded"]);
    bench.run_all(NextRun::OnChange);
    bench
        .schedule
        .wake(&key("a/guarded"), WakeReason::GuardChange);
    bench.run_all(NextRun::Pause(SECOND));

    bench.now += SECOND;
    bench.schedule.wake(&key("a/older"), WakeReason::Edit);
    bench.schedule.raise(&key("a/older"), Priority::Soon);
    assert_eq!(bench.run_all(NextRun::OnChange), ["a/guarded", "a/older"]);
    bench.schedule.wake_all();
    assert_eq!(bench.run_all(NextRun::OnChange), ["a/older", "a/guarded"]);
}

#[test]
fn a_pass_that_a_guard_waits_for_is_urgent_too() {
    let mut bench = Bench::new(1);
    bench.add(&["a/older", "a/neighbour", "a/guarded"]);
    bench
        .schedule
        .wake(&key("a/guarded"), WakeReason::GuardChange);
    let run = bench.start().unwrap();
    bench
        .schedule
        .note_wait(&key("a/guarded"), &key("a/neighbour"));
    bench.finish(run, NextRun::StillOnChange);
    assert_eq!(bench.run_all(NextRun::OnChange), ["a/neighbour", "a/older"]);
}

#[test]
fn a_pass_that_a_guard_waits_for_is_urgent_for_its_next_run_even_if_it_is_running_now() {
    let mut bench = Bench::new(16);
    bench.add(&["a/older", "a/neighbour", "a/guarded"]);
    let mut runs = bench.fill();
    bench.schedule.note_urgent(&key("a/guarded"));
    bench
        .schedule
        .note_wait(&key("a/guarded"), &key("a/neighbour"));
    for name in ["a/older", "a/neighbour"] {
        bench.schedule.wake(&key(name), WakeReason::Change);
        bench.finish(runs.remove(0), NextRun::OnChange);
    }
    assert_eq!(bench.run_all(NextRun::OnChange), ["a/neighbour", "a/older"]);
}

#[test]
fn a_namespace_that_always_has_urgent_work_does_not_starve_the_others() {
    let mut bench = Bench::new(1);
    bench.add(&["busy/guarded", "other/route"]);
    let mut started = Vec::new();
    for _ in 0..8 {
        bench
            .schedule
            .wake(&key("busy/guarded"), WakeReason::GuardChange);
        let run = bench.start().unwrap();
        started.push(run.subject.key().clone());
        bench.finish(run, NextRun::OnChange);
    }
    assert!(started.contains(&key("other/route")), "{started:?}");
}
