//! The regexes that a path may be: those that both PCRE and Go compile, and read alike. One that nginx refuses stops it
//! from reloading, for everyone.

use regex_syntax::ast::parse::Parser;
use regex_syntax::ast::{
    AssertionKind, Ast, ClassSet, ClassSetItem, Flag, Flags, FlagsItemKind, GroupKind, Literal,
    LiteralKind, RepetitionKind, RepetitionRange,
};

/// Go's limit on a count, and on the product of counts within counts.
const MAX_COUNT: u32 = 1000;
/// How long it may be with each count written out. PCRE compiles it that way, into at most 64 KiB.
const MAX_SIZE: usize = 8192;

/// Why a regex is not one of those.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RegexError {
    #[error("its counts make it too large")]
    TooLarge,
    #[error("a repetition is repeated; a plain prefix already matches everything below it")]
    RepeatedRepetition,
    #[error("an anchor is repeated")]
    RepeatedAnchor,
    #[error("it counts to more than 1000")]
    CountTooHigh,
    #[error("a group has a name")]
    NamedGroup,
    #[error("the only flag is (?i)")]
    OddFlag,
    #[error("a backslash can stand only before punctuation, or in \\d, \\w, \\s and \\b")]
    OddEscape,
    #[error("brackets can hold only characters and ranges")]
    OddClass,
    #[error("{cause}")]
    Syntax { cause: String },
}

pub fn check(regex: &str) -> Result<(), RegexError> {
    let tree = Parser::new()
        .parse(regex)
        .map_err(|error| RegexError::Syntax {
            cause: error.kind().to_string(),
        })?;
    if size(&tree, regex, MAX_COUNT)? > MAX_SIZE {
        return Err(RegexError::TooLarge);
    }
    Ok(())
}

fn size(node: &Ast, regex: &str, max_count: u32) -> Result<usize, RegexError> {
    let sum = |all: &[Ast]| all.iter().map(|node| size(node, regex, max_count)).sum();
    match node {
        Ast::Empty(_) | Ast::Dot(_) | Ast::ClassPerl(_) => Ok(1),
        Ast::Literal(literal) => check_literal(literal).map(|()| 1),
        Ast::Flags(set) => check_flags(&set.flags).map(|()| 1),
        Ast::Assertion(assertion) => match assertion.kind {
            AssertionKind::StartLine | AssertionKind::EndLine | AssertionKind::WordBoundary => {
                Ok(1)
            }
            _ => Err(RegexError::OddEscape),
        },
        Ast::ClassUnicode(_) => Err(RegexError::OddEscape),
        Ast::ClassBracketed(class) => {
            match (
                &class.kind,
                &regex.as_bytes()[class.span.start.offset..class.span.end.offset],
            ) {
                // PCRE refuses `[:digit:]` and `[.a.]` outside brackets.
                (_, [_, first @ (b':' | b'.' | b'='), .., last, _]) if first == last => {
                    Err(RegexError::OddClass)
                }
                (ClassSet::Item(item), _) => check_class(item).map(|()| 8),
                (ClassSet::BinaryOp(_), _) => Err(RegexError::OddClass),
            }
        }
        Ast::Repetition(repetition) => {
            let count = match repetition.op.kind {
                RepetitionKind::Range(
                    RepetitionRange::Exactly(count)
                    | RepetitionRange::AtLeast(count)
                    | RepetitionRange::Bounded(_, count),
                ) => count.max(1),
                _ => 1,
            };
            match *repetition.ast {
                Ast::Repetition(_) => Err(RegexError::RepeatedRepetition),
                Ast::Assertion(_) => Err(RegexError::RepeatedAnchor),
                _ if count > max_count => Err(RegexError::CountTooHigh),
                _ => Ok(size(&repetition.ast, regex, max_count / count)? * count as usize),
            }
        }
        Ast::Group(group) => {
            match &group.kind {
                GroupKind::CaptureIndex(_) => {}
                GroupKind::NonCapturing(flags) => check_flags(flags)?,
                GroupKind::CaptureName { .. } => return Err(RegexError::NamedGroup),
            }
            Ok(size(&group.ast, regex, max_count)? + 4)
        }
        Ast::Alternation(all) => sum(&all.asts),
        Ast::Concat(all) => sum(&all.asts),
    }
}

/// nginx's configuration halves a double backslash.
fn check_literal(literal: &Literal) -> Result<(), RegexError> {
    match literal.kind {
        LiteralKind::Verbatim | LiteralKind::Meta | LiteralKind::Superfluous
            if literal.c != '\\' =>
        {
            Ok(())
        }
        _ => Err(RegexError::OddEscape),
    }
}

fn check_flags(flags: &Flags) -> Result<(), RegexError> {
    let is_usual = flags
        .items
        .iter()
        .all(|item| item.kind == FlagsItemKind::Flag(Flag::CaseInsensitive));
    if is_usual {
        Ok(())
    } else {
        Err(RegexError::OddFlag)
    }
}

fn check_class(item: &ClassSetItem) -> Result<(), RegexError> {
    match item {
        ClassSetItem::Literal(literal) => check_literal(literal),
        // nginx matches bytes, and those of a range beyond ASCII can be out of order.
        ClassSetItem::Range(range) if range.end.c.is_ascii() => {
            check_literal(&range.start).and(check_literal(&range.end))
        }
        ClassSetItem::Ascii(_) | ClassSetItem::Perl(_) => Ok(()),
        ClassSetItem::Union(all) => all.items.iter().try_for_each(check_class),
        _ => Err(RegexError::OddClass),
    }
}
