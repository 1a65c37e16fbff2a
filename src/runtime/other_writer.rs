//! Checks a plan for a fight before it is written, and asks the API server who the other writer is.

use super::Controller;
use super::apis::Apis;
use super::fights::SeriousFight;
use super::state::WorkKind;
use crate::api::Key;
use crate::plan::Plan;

impl Controller {
    /// The fight, if another writer keeps undoing what this owner's plans write.
    pub(super) async fn find_fight(
        &self,
        work: WorkKind,
        owner: &Key,
        plan: &Plan,
        apis: &Apis,
    ) -> Option<SeriousFight> {
        let mut fight = {
            let mut state = self.state.lock();
            let fights = state.fights(work);
            fights.note_plan(owner, plan, apis);
            fights.most_serious(owner)?
        };
        let is_undone = plan.writes().any(|write| write.id == fight.id);
        if is_undone
            && fight.writer.is_none()
            && let Some(field) = fight.field.last()
            && let Ok(api) = apis.of(fight.id.0)
        {
            fight.writer = api.writer_of(&fight.key, field).await;
            self.state
                .lock()
                .fights(work)
                .name_writer(owner, &fight.id, fight.writer.clone());
        }
        Some(fight)
    }
}
