//! Results go to stdout and messages to stderr. Colour is stripped unless it is going to a terminal that wants it.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use clap::builder::styling::{AnsiColor, Style};
use serde_json::{Value, json};

pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const BOLD: Style = Style::new().bold();

/// A cell that is longer than this does not widen its column any further.
const MAX_COLUMN_WIDTH: usize = 60;

/// How a command prints objects.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Yaml,
    Json,
}

/// How a command prints what it has found out.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Layout {
    #[default]
    Text,
    Json,
}

/// Prints to stdout. A broken pipe is no error: a reader that has gone, such as `head`, has had all that it wants.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn yaml(object: &Value) -> anyhow::Result<String> {
    // Folded lines would be hard to read in a diff.
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    Ok(serde_saphyr::to_string_with_options(object, options)?)
}

/// Prints objects as YAML documents, or as one JSON `List`.
pub fn objects(objects: &[Value], format: Format) -> anyhow::Result<()> {
    match format {
        Format::Yaml => {
            let mut documents = Vec::new();
            for object in objects {
                documents.push(yaml(object)?);
            }
            print(&documents.join("---\n"))
        }
        Format::Json => {
            let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
            print(&format!("{list:#}\n"))
        }
    }
}

pub fn json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    print(&format!("{:#}\n", serde_json::to_value(value)?))
}

/// Prints rows in columns, as kubectl does. A last column that is empty is left out.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> anyhow::Result<()> {
    let mut rows = Vec::from_iter(rows);
    let is_last_column_empty = rows
        .iter()
        .all(|row| row.last().is_none_or(String::is_empty));
    rows.insert(0, headings.map(String::from));
    let mut widths = column_widths(&rows);
    if is_last_column_empty {
        widths.pop();
    }
    let mut text = String::new();
    for row in &rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths) {
            line += &format!("{cell:width$}   ");
        }
        text += line.trim_end();
        text.push('\n');
    }
    print(&text)
}

fn column_widths<const N: usize>(rows: &[[String; N]]) -> Vec<usize> {
    let mut widths = vec![0; N];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().min(MAX_COLUMN_WIDTH).max(*width);
        }
    }
    widths
}

/// Prints a line to stderr.
pub fn note(message: impl Display) {
    // There is nowhere left to report a failure to write to stderr.
    let _ = writeln!(anstream::stderr(), "{message}");
}

pub fn warning(message: impl Display) {
    note(format_args!("{YELLOW}warning:{YELLOW:#} {message}"));
}

pub fn error(message: impl Display) {
    note(format_args!("{RED}error:{RED:#} {message}"));
}
