//! The reports and recordings in `tests/conformance`, held against today's code with no server.

mod cases;
mod manual;
mod predictions;
mod replay;
#[allow(dead_code, reason = "the rest is for hack/conformance")]
#[path = "../../../hack/lib/conformance/report.rs"]
mod report;
mod runs;
#[allow(dead_code, reason = "the rest is for hack/conformance")]
#[path = "../../../hack/lib/conformance/table.rs"]
mod table;
