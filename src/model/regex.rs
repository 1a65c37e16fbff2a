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

pub fn check(regex: &str) -> Result<(), String> {
    let tree = Parser::new()
        .parse(regex)
        .map_err(|error| error.kind().to_string())?;
    if size(&tree, regex, MAX_COUNT)? > MAX_SIZE {
        return Err("its counts make it too large".into());
    }
    Ok(())
}

fn size(node: &Ast, regex: &str, max_count: u32) -> Result<usize, &'static str> {
    let sum = |all: &[Ast]| all.iter().map(|node| size(node, regex, max_count)).sum();
    match node {
        Ast::Empty(_) | Ast::Dot(_) | Ast::ClassPerl(_) => Ok(1),
        Ast::Literal(literal) => check_literal(literal).map(|()| 1),
        Ast::Flags(set) => check_flags(&set.flags).map(|()| 1),
        Ast::Assertion(assertion) => match assertion.kind {
            AssertionKind::StartLine | AssertionKind::EndLine | AssertionKind::WordBoundary => {
                Ok(1)
            }
            _ => Err(ODD_ESCAPE),
        },
        Ast::ClassUnicode(_) => Err(ODD_ESCAPE),
        Ast::ClassBracketed(class) => {
            match (
                &class.kind,
                &regex.as_bytes()[class.span.start.offset..class.span.end.offset],
            ) {
                // PCRE refuses `[:digit:]` and `[.a.]` outside brackets.
                (_, [_, first @ (b':' | b'.' | b'='), .., last, _]) if first == last => {
                    Err(ODD_CLASS)
                }
                (ClassSet::Item(item), _) => check_class(item).map(|()| 8),
                (ClassSet::BinaryOp(_), _) => Err(ODD_CLASS),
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
                Ast::Repetition(_) => Err(
                    "a repetition is repeated; a plain prefix already matches everything below it",
                ),
                Ast::Assertion(_) => Err("an anchor is repeated"),
                _ if count > max_count => Err("it counts to more than 1000"),
                _ => Ok(size(&repetition.ast, regex, max_count / count)? * count as usize),
            }
        }
        Ast::Group(group) => {
            match &group.kind {
                GroupKind::CaptureIndex(_) => {}
                GroupKind::NonCapturing(flags) => check_flags(flags)?,
                GroupKind::CaptureName { .. } => return Err("a group has a name"),
            }
            Ok(size(&group.ast, regex, max_count)? + 4)
        }
        Ast::Alternation(all) => sum(&all.asts),
        Ast::Concat(all) => sum(&all.asts),
    }
}

const ODD_ESCAPE: &str = r"a backslash can stand only before punctuation, or in \d, \w, \s and \b";
const ODD_CLASS: &str = "brackets can hold only characters and ranges";

/// nginx's configuration halves a double backslash.
fn check_literal(literal: &Literal) -> Result<(), &'static str> {
    match literal.kind {
        LiteralKind::Verbatim | LiteralKind::Meta | LiteralKind::Superfluous
            if literal.c != '\\' =>
        {
            Ok(())
        }
        _ => Err(ODD_ESCAPE),
    }
}

fn check_flags(flags: &Flags) -> Result<(), &'static str> {
    let is_usual = flags
        .items
        .iter()
        .all(|item| item.kind == FlagsItemKind::Flag(Flag::CaseInsensitive));
    if is_usual {
        Ok(())
    } else {
        Err("the only flag is (?i)")
    }
}

fn check_class(item: &ClassSetItem) -> Result<(), &'static str> {
    match item {
        ClassSetItem::Literal(literal) => check_literal(literal),
        // nginx matches bytes, and those of a range beyond ASCII can be out of order.
        ClassSetItem::Range(range) if range.end.c.is_ascii() => {
            check_literal(&range.start).and(check_literal(&range.end))
        }
        ClassSetItem::Ascii(_) | ClassSetItem::Perl(_) => Ok(()),
        ClassSetItem::Union(all) => all.items.iter().try_for_each(check_class),
        _ => Err(ODD_CLASS),
    }
}
