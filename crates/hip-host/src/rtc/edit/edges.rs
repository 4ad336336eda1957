//! Finds the edges that a kernel such as a stencil tests its global x against.
//!
//! A compiler can split a loop at one such test and vectorise the rest, but not at several. A kernel
//! that has several gets a second loop, for the threads that are clear of them all. That loop runs the
//! kernel's own code, tests included, so a wrong guess here costs time and never changes a result.

use super::functions::{Function, param_names};
use super::tokens::Tokens;

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
/// The tokens around a whole comparison.
const AROUND: [&str; 8] = ["(", ")", "&&", "||", "?", ":", "=", ";"];

/// The threads with `x > low` and `x + plus < limit - minus`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(in crate::rtc) struct Inside {
    /// Which parameter is the limit.
    pub(in crate::rtc) param: usize,
    pub(in crate::rtc) low: u8,
    pub(in crate::rtc) plus: u8,
    pub(in crate::rtc) minus: u8,
}

pub(super) fn find(tokens: &Tokens<'_>, kernel: &Function<'_>) -> Option<Inside> {
    let body = tokens.inside(kernel.body);
    let x = body.clone().find(|&at| is_global_x(tokens, at)).map(|at| tokens.text(at))?;
    let params = param_names(tokens, kernel);
    let number = |at| tokens.text(at).parse::<u8>().ok();
    // A token, the small number that `sign` may join to it, and the index after both.
    let with_offset = |at: usize, sign| match number(at + 2) {
        Some(offset) if tokens.text(at + 1) == sign => (offset, at + 3),
        _ => (0, at + 1),
    };

    let mut inside = Inside::default();
    let mut limit = None;
    let mut tests = 0;
    for at in body.filter(|&at| tokens.text(at) == x && AROUND.contains(&tokens.previous(at))) {
        let (plus, after_plus) = with_offset(at, "+");
        let (less, after_less) = with_offset(at, "-");
        let comparison = after_plus.max(after_less);
        let other = comparison + 1;
        let (minus, end) = with_offset(other, "-");
        if !COMPARISONS.contains(&tokens.text(comparison)) || !AROUND.contains(&tokens.text(end)) {
            continue;
        }
        if let Some(low) = number(other) {
            inside.low = inside.low.max(low.saturating_add(less));
            tests += 1;
        } else if let Some(param) = params.iter().position(|name| *name == tokens.text(other))
            && *limit.get_or_insert(param) == param
        {
            inside.plus = inside.plus.max(plus);
            inside.minus = inside.minus.max(minus);
            tests += 1;
        }
    }
    limit.filter(|_| tests > 1).map(|param| Inside { param, ..inside })
}

/// Whether this is the `x` of `x = blockIdx.x * blockDim.x + threadIdx.x`, in any order.
fn is_global_x(tokens: &Tokens<'_>, at: usize) -> bool {
    let value = at + 2..at + 13;
    let has = |name| value.clone().any(|at| tokens.text(at) == name && tokens.text(at + 2) == "x");
    tokens.text(at + 1) == "="
        && [",", ";"].contains(&tokens.text(value.end))
        && ["blockIdx", "blockDim", "threadIdx"].into_iter().all(has)
}
