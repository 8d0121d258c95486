//! Lists, pipelines, simple commands, functions and redirections.

use std::rc::Rc;

use super::lexer::{Parser, require};
use super::{Access, Chain, Command, Compound, Error, Form, List, Parsed, Pipeline, Redirect, Target, When, Word};

impl Parser<'_> {
    /// Adds each line to `list` once it is known to be whole.
    pub fn whole_lines(&mut self, list: &mut List) -> Parsed<()> {
        loop {
            self.skip_lines()?;
            if self.rest.is_empty() {
                return Ok(());
            }
            let line = self.line()?;
            require(self.rest.is_empty() || self.rest.starts_with('\n'))?;
            list.extend(line);
        }
    }

    /// The commands up to whatever closes the block that holds them.
    pub fn list(&mut self) -> Parsed<List> {
        let mut list = List::new();
        loop {
            self.skip_lines()?;
            if self.at_end_of_line_or_block() {
                return Ok(list);
            }
            list.extend(self.line()?);
        }
    }

    fn line(&mut self) -> Parsed<List> {
        let mut list = List::new();
        while !self.at_end_of_line_or_block() {
            let mut chain = self.chain()?;
            chain.in_background = self.eat_operator("&");
            require(chain.in_background || self.eat_operator(";") || self.at_end_of_line_or_block())?;
            self.count()?;
            list.push(chain);
        }
        Ok(list)
    }

    fn at_end_of_line_or_block(&mut self) -> bool {
        matches!(self.peek_keyword(), "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}")
            || matches!(self.peek_operator(), "\n" | ")" | ";;" | ";&" | ";;&")
            || self.rest.is_empty()
    }

    fn chain(&mut self) -> Parsed<Chain> {
        let mut chain = Chain { first: self.pipeline()?, rest: Vec::new(), in_background: false };
        loop {
            let when = match self.peek_operator() {
                "&&" => When::Succeeded,
                "||" => When::Failed,
                _ => return Ok(chain),
            };
            self.take(2);
            self.count()?;
            self.skip_lines()?;
            chain.rest.push((when, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Parsed<Pipeline> {
        let mut pipeline = Pipeline { commands: Vec::new(), is_negated: false };
        while let keyword @ ("!" | "time") = self.peek_keyword() {
            self.take(keyword.len());
            self.count()?;
            pipeline.is_negated ^= keyword == "!";
            if keyword == "time" {
                self.eat_keyword("-p");
            }
            if matches!(self.peek_operator(), "\n" | ";") || self.rest.is_empty() {
                return Ok(pipeline);
            }
        }
        loop {
            pipeline.commands.push(self.command()?);
            if !self.eat_operator("|") && !self.eat_operator("|&") {
                return Ok(pipeline);
            }
            self.count()?;
            self.skip_lines()?;
        }
    }

    fn command(&mut self) -> Parsed<Command> {
        if self.eat_keyword("function") {
            let name = self.word()?;
            self.eat_empty_parens();
            return self.function(name);
        }
        if self.eat_keyword("coproc") {
            return self.coprocess();
        }
        require(!self.at_end_of_line_or_block())?;
        match self.compound_command()? {
            Some(command) => Ok(command),
            None => self.simple_command(),
        }
    }

    fn simple_command(&mut self) -> Parsed<Command> {
        let (mut words, mut redirects) = (Vec::new(), self.redirects()?);
        while self.at_word() {
            let word = self.word()?;
            if words.is_empty() && redirects.is_empty() && self.eat_empty_parens() {
                return self.function(word);
            }
            words.push(word);
            redirects.extend(self.redirects()?);
        }
        require(!words.is_empty() || !redirects.is_empty())?;
        Ok(Command { form: Form::Simple(words), redirects })
    }

    fn eat_empty_parens(&mut self) -> bool {
        let before = self.rest;
        let found = self.eat_operator("(") && self.eat_operator(")");
        if !found {
            self.rest = before;
        }
        found
    }

    fn function(&mut self, name: Word) -> Parsed<Command> {
        self.skip_lines()?;
        let body = self.compound_command()?.ok_or(Error::Syntax)?;
        Ok(Command { form: Form::Function { name, body: Rc::new(body) }, redirects: Vec::new() })
    }

    /// It is followed as a command in the background.
    fn coprocess(&mut self) -> Parsed<Command> {
        let before = self.rest;
        let mut command = self.compound_command()?;
        if command.is_none() {
            // Only a compound command can have a name before it.
            self.name();
            command = self.compound_command()?;
        }
        let command = match command {
            Some(command) => command,
            None => {
                self.rest = before;
                self.simple_command()?
            }
        };
        let first = Pipeline { commands: vec![command], is_negated: false };
        let group = Compound::Group(vec![Chain { first, rest: Vec::new(), in_background: true }]);
        Ok(Command { form: Form::Compound(group), redirects: Vec::new() })
    }

    pub fn redirects(&mut self) -> Parsed<Vec<Redirect>> {
        let mut redirects = Vec::new();
        loop {
            let descriptor = self.descriptor();
            let operator = self.peek_operator();
            if !operator.contains(['<', '>']) {
                return Ok(redirects);
            }
            self.take(operator.len());
            self.count()?;
            let usual = u16::from(!operator.starts_with('<'));
            redirects.push(Redirect { descriptor: descriptor.unwrap_or(usual), target: self.target(operator)? });
        }
    }

    /// The number that touches a redirection.
    fn descriptor(&mut self) -> Option<u16> {
        self.skip_blanks();
        let digits = self.rest.bytes().take(4).take_while(u8::is_ascii_digit).count();
        let after = &self.rest[digits..];
        if !after.starts_with(['<', '>']) || after[1..].starts_with('(') {
            return None;
        }
        self.take(digits).parse().ok()
    }

    fn target(&mut self, operator: &str) -> Parsed<Target> {
        let access = match operator {
            "<<" | "<<-" => return self.announce_heredoc(operator == "<<-"),
            "<<<" => return Ok(Target::HereString(self.word()?)),
            "<" => Access::Read,
            "<>" => Access::ReadAndWrite,
            "<&" => Access::CopyInput,
            ">&" => Access::CopyOutput,
            ">|" => Access::Clobber,
            ">>" | "&>>" => Access::Append,
            _ => Access::Write,
        };
        Ok(Target::File(access, self.word()?))
    }
}
