//! Small values as people type them: names, hosts and times. Every other module can use these.

pub mod duration;
mod host;
mod names;

pub use host::{Host, HostError, HostFault, HostSpecificity};
pub use names::{
    NameError, collapse, derived_name, dns_label, dns_name, is_derived_from, is_label,
    is_plain_word,
};

/// A field's text, unless it is blank. Go clients write `""` for a field that is not set.
pub fn given(field: &Option<String>) -> Option<&str> {
    let text = field.as_deref()?.trim();
    if text.is_empty() { None } else { Some(text) }
}
