//! Java and Kotlin in one small syntax, enough to follow the code that states a team's rules.

mod java;
mod kotlin;

use super::Language;
use super::jvm::parse;

/// The stack is finite.
const DEEPEST: usize = 400;

#[derive(Default)]
pub struct Script {
    /// The first has no name, and holds what Kotlin declares at the top level and the annotations of a package.
    pub types: Vec<Type>,
}

#[derive(Default)]
pub struct Type {
    /// `Outer.Inner`.
    pub name: String,
    pub marks: Vec<Mark>,
    pub fields: Vec<Variable>,
    pub functions: Vec<Function>,
    pub initializers: Vec<Statement>,
}

/// An annotation.
pub struct Mark {
    /// Without its package.
    pub name: String,
    /// One without a name is under `value`.
    pub arguments: Vec<(String, Expr)>,
    pub line: u32,
}

pub struct Variable {
    pub name: String,
    pub marks: Vec<Mark>,
    pub value: Option<Expr>,
    pub line: u32,
}

pub struct Function {
    pub name: String,
    pub marks: Vec<Mark>,
    /// That of a Kotlin extension starts with `this`.
    pub parameters: Vec<String>,
    pub is_variadic: bool,
    /// Of its name.
    pub line: u32,
    pub body: Vec<Statement>,
}

pub enum Statement {
    Let(String, Expr),
    Set(String, Expr),
    Do(Expr, u32),
    Return(Expr),
    Each(String, Expr, Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// It may run, in part or several times, or have its failure caught.
    Maybe(Vec<Statement>),
    /// `break` or `throw`.
    Leave,
    /// `continue`.
    Skip,
}

pub enum Expr {
    Text(String),
    Bool(bool),
    Null,
    Name(String),
    Field(Box<Expr>, String),
    Class(String),
    Call(Call),
    New(Call),
    List(Vec<Expr>),
    /// Kotlin's `*list`.
    Spread(Box<Expr>),
    /// `+`, `==` or `!=`, or a logical one.
    Binary(String, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    Lambda(Vec<String>, Vec<Statement>),
    /// A class of its own, which we do not follow.
    Custom,
    Other(Vec<Statement>),
}

pub struct Call {
    pub on: Option<Box<Expr>>,
    pub name: String,
    pub arguments: Vec<Expr>,
    pub line: u32,
}

impl Script {
    pub fn read(path: &str, text: &str) -> Self {
        let language = Language::of(path).unwrap_or(Language::Java);
        let mut script = Self { types: vec![Type::default()] };
        if let Ok(tree) = parse(text, language) {
            let read = if language == Language::Kotlin { kotlin::read } else { java::read };
            read(tree.root_node(), text, &mut script.types);
        }
        script
    }

    pub fn get(&self, name: &str) -> Option<&Type> {
        self.types.iter().find(|declared| declared.name == name)
    }
}

impl Mark {
    pub fn argument(&self, key: &str) -> Option<&Expr> {
        self.arguments.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }
}

/// `receiver::name`, as the lambda that it stands for. Whether the receiver is a type, only its value tells.
fn reference(receiver: Option<Expr>, name: &str, line: u32) -> Expr {
    let call =
        Call { on: receiver.map(Box::new), name: name.to_owned(), arguments: vec![Expr::Name("it".into())], line };
    Expr::Lambda(Vec::new(), vec![Statement::Return(Expr::Call(call))])
}

/// The text of an escape such as `\n`. `None` for one by number.
fn unescaped(escape: &str) -> Option<char> {
    match escape.chars().nth(1)? {
        'n' => Some('\n'),
        't' => Some('\t'),
        plain => Some(plain).filter(|it| !it.is_alphanumeric()),
    }
}

fn nested(outer: &str, name: &str) -> String {
    if outer.is_empty() { name.to_owned() } else { format!("{outer}.{name}") }
}
