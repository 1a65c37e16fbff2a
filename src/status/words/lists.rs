//! Lists in a sentence.

/// The most items that [`some_of`] names.
const MAX_NAMED: usize = 4;

/// Names every item, with commas between them.
pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    join(items, ", ")
}

/// Names the first few items, and says how many more there are.
pub fn some_of(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    let mut items = items.into_iter();
    let named = join(items.by_ref().take(MAX_NAMED), separator);
    match items.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

fn join(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    let texts: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    texts.join(separator)
}
