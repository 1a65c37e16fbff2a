//! The regexes that a path may be: those that both PCRE and Go compile, and read alike. A regex that nginx refuses
//! stops it from reloading, for everyone.

use regex_syntax::ast::parse::Parser;
use regex_syntax::ast::{
    AssertionKind, Ast, ClassBracketed, ClassSet, ClassSetItem, Flag, Flags, FlagsItemKind,
    GroupKind, Literal, LiteralKind, Repetition, RepetitionKind, RepetitionRange,
};

/// Go's limit on a count, and on the product of counts within counts.
const MAX_COUNT: u32 = 1000;
/// How long a regex may be with each count written out. PCRE compiles it that way, into at most 64 KiB.
const MAX_SIZE: usize = 8192;

/// Why a regex cannot be a path.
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
    let tree = match Parser::new().parse(regex) {
        Ok(tree) => tree,
        Err(error) => {
            let cause = error.kind().to_string();
            return Err(RegexError::Syntax { cause });
        }
    };
    if checked_size(&tree, regex, MAX_COUNT)? > MAX_SIZE {
        return Err(RegexError::TooLarge);
    }
    Ok(())
}

/// Checks a node of `regex`, and estimates its size with each count written out. `max_count` is what the repetitions
/// around the node have left of [`MAX_COUNT`].
fn checked_size(node: &Ast, regex: &str, max_count: u32) -> Result<usize, RegexError> {
    match node {
        Ast::Empty(_) | Ast::Dot(_) | Ast::ClassPerl(_) => Ok(1),
        Ast::Literal(literal) => {
            check_literal(literal)?;
            Ok(1)
        }
        Ast::Flags(set) => {
            check_flags(&set.flags)?;
            Ok(1)
        }
        Ast::Assertion(assertion) => match assertion.kind {
            AssertionKind::StartLine | AssertionKind::EndLine | AssertionKind::WordBoundary => {
                Ok(1)
            }
            _ => Err(RegexError::OddEscape),
        },
        Ast::ClassUnicode(_) => Err(RegexError::OddEscape),
        Ast::ClassBracketed(class) => {
            check_brackets(class, regex)?;
            Ok(8)
        }
        Ast::Repetition(repetition) => size_of_repetition(repetition, regex, max_count),
        Ast::Group(group) => {
            match &group.kind {
                GroupKind::CaptureIndex(_) => {}
                GroupKind::NonCapturing(flags) => check_flags(flags)?,
                GroupKind::CaptureName { .. } => return Err(RegexError::NamedGroup),
            }
            Ok(checked_size(&group.ast, regex, max_count)? + 4)
        }
        Ast::Alternation(alternation) => size_of_all(&alternation.asts, regex, max_count),
        Ast::Concat(concat) => size_of_all(&concat.asts, regex, max_count),
    }
}

fn size_of_all(nodes: &[Ast], regex: &str, max_count: u32) -> Result<usize, RegexError> {
    let mut size = 0;
    for node in nodes {
        size += checked_size(node, regex, max_count)?;
    }
    Ok(size)
}

fn size_of_repetition(
    repetition: &Repetition,
    regex: &str,
    max_count: u32,
) -> Result<usize, RegexError> {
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
        _ => Ok(checked_size(&repetition.ast, regex, max_count / count)? * count as usize),
    }
}

fn check_brackets(class: &ClassBracketed, regex: &str) -> Result<(), RegexError> {
    let text = &regex.as_bytes()[class.span.start.offset..class.span.end.offset];
    // PCRE refuses `[:digit:]` and `[.a.]` outside brackets.
    if let [_, first @ (b':' | b'.' | b'='), .., last, _] = text
        && first == last
    {
        return Err(RegexError::OddClass);
    }
    match &class.kind {
        ClassSet::Item(item) => check_class_item(item),
        ClassSet::BinaryOp(_) => Err(RegexError::OddClass),
    }
}

/// Allows a character as it is, or escaped punctuation. A double backslash is refused: nginx's configuration halves it.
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
    for item in &flags.items {
        if item.kind != FlagsItemKind::Flag(Flag::CaseInsensitive) {
            return Err(RegexError::OddFlag);
        }
    }
    Ok(())
}

fn check_class_item(item: &ClassSetItem) -> Result<(), RegexError> {
    match item {
        ClassSetItem::Literal(literal) => check_literal(literal),
        // nginx matches bytes, and those of a range beyond ASCII can be out of order.
        ClassSetItem::Range(range) if range.end.c.is_ascii() => {
            check_literal(&range.start)?;
            check_literal(&range.end)
        }
        ClassSetItem::Ascii(_) | ClassSetItem::Perl(_) => Ok(()),
        ClassSetItem::Union(union) => {
            for item in &union.items {
                check_class_item(item)?;
            }
            Ok(())
        }
        _ => Err(RegexError::OddClass),
    }
}
