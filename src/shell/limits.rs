//! How much a command may ask of us. `docs/shell.md` states each limit.

use super::TooComplex;

pub type Limited<T> = Result<T, TooComplex>;

pub const BYTES: TooComplex = TooComplex { limit: 8 << 20, unit: "bytes" };
pub const TOKENS: TooComplex = TooComplex { limit: 200_000, unit: "words and operators" };
pub const NESTING: TooComplex = TooComplex { limit: 32, unit: "levels of nesting" };
pub const BRACE_WORDS: TooComplex = TooComplex { limit: 100_000, unit: "words from one brace expansion" };
const STEPS: TooComplex = TooComplex { limit: 1_000_000, unit: "steps of analysis" };
const TEXT: TooComplex = TooComplex { limit: 64 << 20, unit: "bytes of expanded text" };

/// Past this many steps, a loop is read once more, with its variable unknown, and left.
const UNROLLED_STEPS: usize = 20_000;

impl TooComplex {
    pub(super) fn check(self, amount: usize) -> Limited<()> {
        if amount > self.limit { Err(self) } else { Ok(()) }
    }
}

/// The work done so far, which bounds time and memory whatever loops and functions multiply.
#[derive(Default)]
pub struct Budget {
    steps: usize,
    text: usize,
}

impl Budget {
    pub fn steps(&mut self, count: usize) -> Limited<()> {
        self.steps += count;
        STEPS.check(self.steps)
    }

    pub fn text(&mut self, bytes: usize) -> Limited<()> {
        self.text += bytes;
        TEXT.check(self.text)
    }

    pub fn may_unroll(&self) -> bool {
        self.steps < UNROLLED_STEPS && self.text < TEXT.limit / 4
    }
}
