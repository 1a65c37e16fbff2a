//! Lists a collection in pages, and hands each object over as text.
//!
//! A page is in memory whole, and the API server counts it in objects and not in bytes. So a page
//! that turns out too large is dropped, and asked for again with fewer objects.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use kube::Client;
use kube::api::ListParams;
use kube::core::{ListMeta, Request};

use super::errors::{is_late, is_past_answer_limit};
use super::transport::AnswerLimit;
use crate::api::split;

/// The most objects in a page.
const PAGE_SIZE: u32 = 100;
/// The most bytes in a page, unless it has only one object.
const PAGE_BYTES: usize = 1 << 20;

/// Lists collections, and fits the size of a page to the objects that it finds.
pub struct Lister {
    client: Client,
    /// The size is kept from one list to the next, so that a list that timed out is tried with fewer objects.
    page_size: AtomicU32,
}

impl Lister {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            page_size: AtomicU32::new(PAGE_SIZE),
        }
    }

    /// Gives the JSON of each object at `url` to `each`, and returns the list's `resourceVersion`.
    pub async fn list(
        &self,
        url: &str,
        mut params: ListParams,
        mut each: impl FnMut(&str) -> kube::Result<()>,
    ) -> kube::Result<String> {
        loop {
            let text = self.fetch_page(url, &params).await?;
            let (metadata, items) = split_page(&text).map_err(kube::Error::SerdeError)?;
            for item in items {
                each(item)?;
            }
            match metadata.continue_ {
                Some(token) if !token.is_empty() => params.continue_token = Some(token),
                _ => return Ok(metadata.resource_version.unwrap_or_default()),
            }
        }
    }

    /// Fetches one page, and asks again for fewer objects for as long as the page is too large.
    async fn fetch_page(&self, url: &str, params: &ListParams) -> kube::Result<String> {
        loop {
            let size = self.page_size.load(Relaxed);
            let request = Request::new(url).list(&params.clone().limit(size));
            let mut request = request.map_err(kube::Error::BuildRequest)?;
            if size > 1 {
                request.extensions_mut().insert(AnswerLimit(PAGE_BYTES));
            }
            let error = match self.client.request_text(request).await {
                Ok(text) => {
                    if text.len() < PAGE_BYTES / 3 {
                        self.page_size.store(PAGE_SIZE.min(size * 2), Relaxed);
                    }
                    return Ok(text);
                }
                Err(error) => error,
            };
            let is_too_large = is_past_answer_limit(&error);
            if is_too_large || is_late(&error) {
                self.page_size.store((size / 4).max(1), Relaxed);
            }
            if !is_too_large {
                return Err(error);
            }
        }
    }
}

/// Splits a page into its metadata and the JSON text of each object.
fn split_page(json: &str) -> serde_json::Result<(ListMeta, Vec<&str>)> {
    let [metadata, items] = split::fields(json, ["metadata", "items"])?;
    Ok((serde_json::from_str(metadata)?, split::items(items)?))
}
