//! One call to the API server.

use std::sync::Arc;

use super::effect::Effect;
use crate::api::{Id, Kind, Object};

/// A write is a create if there is no `old`, a delete if there is no `new`, and otherwise an update.
pub struct Write {
    pub id: Id,
    pub old: Option<Arc<Object>>,
    pub new: Option<Arc<Object>>,
    /// The routes work without this write, so its failure holds nothing up.
    pub is_optional: bool,
    /// `new` is only `old` with some rules left out, on the way to what is wanted.
    pub is_partial: bool,
    /// What `new` does to requests. It is empty for a delete, and for a write that is not ordered.
    pub(super) effect: Arc<Effect>,
}

impl Write {
    /// Makes a create, or an update if there is an `old`.
    pub(super) fn put(old: Option<Arc<Object>>, new: Arc<Object>, effect: Arc<Effect>) -> Self {
        Self {
            id: new.id(),
            old,
            new: Some(new),
            is_optional: false,
            is_partial: false,
            effect,
        }
    }

    /// Makes a create or an update that does not keep to the rules of order, and so needs no effect.
    pub(super) fn unordered(old: Option<&Object>, new: Object) -> Self {
        Self::put(old.cloned().map(Arc::new), new.into(), Arc::default())
    }

    /// Makes a delete. Its effect is empty, since the object does nothing afterwards.
    pub(super) fn delete(old: impl Into<Arc<Object>>) -> Self {
        let old = old.into();
        Self {
            id: old.id(),
            old: Some(old),
            new: None,
            is_optional: false,
            is_partial: false,
            effect: Arc::default(),
        }
    }

    pub fn kind(&self) -> Kind {
        self.id.0
    }

    pub fn is_delete(&self) -> bool {
        self.new.is_none()
    }
}

/// One step of a plan.
pub enum Step {
    Write(Box<Write>),
    /// Nothing more is written until the proxy has had time to see what was.
    Pause,
}

impl Step {
    /// The step's write, or `None` for a pause.
    pub(super) fn as_write(&self) -> Option<&Write> {
        match self {
            Self::Write(write) => Some(write),
            Self::Pause => None,
        }
    }
}
