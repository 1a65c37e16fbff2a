//! Results go to stdout and messages to stderr. Colour is stripped unless it is going to a terminal that wants it.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use clap::builder::styling::{AnsiColor, Style};
use serde_json::{Value, json};

pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const BOLD: Style = Style::new().bold();

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Yaml,
    Json,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Layout {
    #[default]
    Text,
    Json,
}

/// A reader that has gone, such as `head`, has had all that it wants.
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

/// YAML documents, or one JSON `List`.
pub fn objects(objects: &[Value], format: Format) -> anyhow::Result<()> {
    print(&match format {
        Format::Yaml => objects
            .iter()
            .map(yaml)
            .collect::<Result<Vec<_>, _>>()?
            .join("---\n"),
        Format::Json => format!(
            "{:#}\n",
            json!({"apiVersion": "v1", "kind": "List", "items": objects})
        ),
    })
}

pub fn json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    print(&format!("{:#}\n", serde_json::to_value(value)?))
}

/// In columns, as kubectl has them. A last column that is empty is left out.
pub fn table<const N: usize>(
    heads: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> anyhow::Result<()> {
    let rows = Vec::from_iter([heads.map(String::from)].into_iter().chain(rows));
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or_default()
            .min(60)
    };
    let shown = N - usize::from(rows.iter().skip(1).all(|row| row[N - 1].is_empty()));
    let widths = Vec::from_iter((0..shown).map(width));
    let line = |row: &[String; N]| {
        String::from_iter(
            row.iter()
                .zip(&widths)
                .map(|(cell, width)| format!("{cell:width$}   ")),
        )
    };
    print(&String::from_iter(
        rows.iter()
            .map(|row| line(row).trim_end().to_owned() + "\n"),
    ))
}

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
