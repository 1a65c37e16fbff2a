//! The type of an object's labels and annotations.

use std::collections::BTreeMap;

use super::Text;

/// Labels or annotations.
pub type Labels = BTreeMap<String, Text>;
