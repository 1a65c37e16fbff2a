//! The API leaves out a list or a string that is empty, whereas the operator's model keeps it. These convert the two.

pub fn write_list<T, U>(list: Vec<T>, write_item: impl FnMut(T) -> U) -> Option<Vec<U>> {
    if list.is_empty() {
        return None;
    }
    Some(list.into_iter().map(write_item).collect())
}

pub fn read_list<T, U>(list: Option<Vec<T>>, read_item: impl FnMut(T) -> U) -> Vec<U> {
    let items = list.unwrap_or_default();
    items.into_iter().map(read_item).collect()
}

pub fn write_string(text: String) -> Option<String> {
    if text.is_empty() { None } else { Some(text) }
}
