//! The report that `doctor` prints, which each check adds to.

use std::fmt::Display;

use clap::builder::styling::Style;

use crate::cli::output::{BOLD, GREEN, RED, YELLOW};

#[derive(Default)]
pub struct Findings {
    pub text: String,
    /// How many of the lines in `text` are problems.
    pub problems: usize,
}

impl Findings {
    pub fn section(&mut self, title: impl Display) {
        let gap = if self.text.is_empty() { "" } else { "\n" };
        self.text += &format!("{gap}{BOLD}{title}{BOLD:#}\n");
    }

    fn line(&mut self, style: Style, label: &str, finding: impl Display) {
        self.text += &format!("  {style}{label:7}{style:#}  {finding}\n");
    }

    pub fn ok(&mut self, finding: impl Display) {
        self.line(GREEN, "ok", finding);
    }

    pub fn note(&mut self, finding: impl Display) {
        self.line(YELLOW, "note", finding);
    }

    pub fn problem(&mut self, cause_and_fix: impl Display) {
        self.problems += 1;
        self.line(RED, "problem", cause_and_fix);
    }
}
