//! The syntax tree. It holds only what is needed to follow a script.

use std::cell::OnceCell;
use std::rc::Rc;

use super::is_name;

#[derive(Default)]
pub struct Script {
    /// After a syntax error, the lines before it: bash runs those.
    pub list: List,
    pub is_whole: bool,
}

pub type List = Vec<Chain>;

/// Pipelines joined by `&&` and `||`.
pub struct Chain {
    pub first: Pipeline,
    pub rest: Vec<(When, Pipeline)>,
    pub in_background: bool,
}

/// How the command before must have ended for the next to run.
#[derive(Clone, Copy)]
pub enum When {
    Succeeded,
    Failed,
}

pub struct Pipeline {
    pub commands: Vec<Command>,
    pub is_negated: bool,
}

pub struct Command {
    pub form: Form,
    pub redirects: Vec<Redirect>,
}

pub enum Form {
    /// `[[ … ]]` is one too, with its operators as words, and `((…))` is a `let`.
    Simple(Vec<Word>),
    Function {
        name: Word,
        body: Rc<Command>,
    },
    Compound(Compound),
}

pub enum Compound {
    Group(List),
    Subshell(List),
    /// Each condition with its body. The condition of an `else` is empty.
    If(Vec<(List, List)>),
    Case {
        subject: Word,
        branches: Vec<Branch>,
    },
    /// Also `select`. Without `words` it goes over the arguments, and `for ((…))` goes over one unknown word.
    For {
        variable: String,
        words: Option<Vec<Word>>,
        body: List,
    },
    /// Also `until`.
    While {
        condition: List,
        goes_on: When,
        body: List,
    },
}

pub struct Branch {
    pub patterns: Vec<Word>,
    pub body: List,
    pub falls_through: bool,
}

pub struct Redirect {
    pub descriptor: u16,
    pub target: Target,
}

pub enum Target {
    File(Access, Word),
    HereString(Word),
    /// Filled in at the end of the line.
    Heredoc(Rc<OnceCell<Vec<Piece>>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    ReadAndWrite,
    Write,
    /// `>|`
    Clobber,
    Append,
    /// `<&`
    CopyInput,
    /// `>&`, which writes a file unless its word is a descriptor.
    CopyOutput,
}

pub struct Word {
    pub pieces: Vec<Piece>,
    /// The word as written, if it holds an unquoted glob character.
    pub glob: Option<String>,
}

#[derive(Clone)]
pub enum Piece {
    /// Unquoted text. Each `{`, `,` and `}` is a piece of its own.
    Bare(Rc<str>),
    Quoted(Rc<str>),
    Expansion {
        of: Rc<Expansion>,
        quoted: bool,
    },
    /// The elements of `name=(…)`.
    Array(Rc<[Word]>),
}

pub enum Expansion {
    /// `$name`, or `${name…}` with an operator such as `:-` and its operand.
    Parameter {
        name: String,
        operator: &'static str,
        operand: Vec<Piece>,
    },
    Command(Script),
    /// `<(…)` or `>(…)`.
    Process(Script),
    /// Arithmetic, or a parameter expansion that is not followed. It may hold substitutions.
    Opaque(Vec<Piece>),
}

impl Word {
    pub fn of(piece: Piece) -> Self {
        Self { pieces: vec![piece], glob: None }
    }

    /// For `NAME=…` and `NAME+=…`, the text before the `=`.
    pub fn assigns(&self) -> Option<&str> {
        let Some(Piece::Bare(text)) = self.pieces.first() else { return None };
        let (target, _) = text.split_once('=')?;
        let name = target.trim_end_matches('+').split('[').next()?;
        is_name(name).then_some(target)
    }

    pub fn bare(&self) -> Option<&str> {
        match &self.pieces[..] {
            [Piece::Bare(text)] => Some(text),
            _ => None,
        }
    }
}

impl Expansion {
    pub fn into_piece(self, quoted: bool) -> Piece {
        Piece::Expansion { of: Rc::new(self), quoted }
    }
}
