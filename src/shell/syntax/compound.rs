//! Groups, conditions and loops.

use super::lexer::{Parser, require};
use super::{Branch, Command, Compound, Form, List, Parsed, Piece, When, Word};

fn bare(text: &str) -> Word {
    Word::of(Piece::Bare(text.into()))
}

impl Parser<'_> {
    /// `None`, with nothing read, if none starts here.
    pub fn compound_command(&mut self) -> Parsed<Option<Command>> {
        let opener = if self.peek_operator() == "(" { "(" } else { self.peek_keyword() };
        let form = match opener {
            "(" if self.at_arithmetic() => Form::Simple(vec![bare("let"), self.arithmetic_word()?]),
            "[[" => Form::Simple(self.test()?),
            "(" | "{" | "if" | "case" | "for" | "select" | "while" | "until" => {
                self.take(opener.len());
                Form::Compound(self.nested(|parser| parser.compound(opener))?)
            }
            _ => return Ok(None),
        };
        Ok(Some(Command { form, redirects: self.redirects()? }))
    }

    fn compound(&mut self, opener: &str) -> Parsed<Compound> {
        match opener {
            "(" => Ok(Compound::Subshell(self.body(")")?)),
            "{" => Ok(Compound::Group(self.body("}")?)),
            "if" => self.if_clause(),
            "case" => self.case_clause(),
            "for" | "select" => self.for_clause(),
            _ => {
                let goes_on = if opener == "while" { When::Succeeded } else { When::Failed };
                Ok(Compound::While { condition: self.body("do")?, goes_on, body: self.body("done")? })
            }
        }
    }

    /// At least one command, and then `closer`.
    fn body(&mut self, closer: &str) -> Parsed<List> {
        let list = self.list()?;
        let is_closed = self.eat_keyword(closer) || self.eat_operator(closer);
        require(is_closed && !list.is_empty())?;
        Ok(list)
    }

    fn if_clause(&mut self) -> Parsed<Compound> {
        let mut branches = Vec::new();
        loop {
            let (condition, body) = (self.body("then")?, self.list()?);
            require(!body.is_empty())?;
            branches.push((condition, body));
            if !self.eat_keyword("elif") {
                break;
            }
        }
        if self.eat_keyword("else") {
            branches.push((List::new(), self.body("fi")?));
        } else {
            require(self.eat_keyword("fi"))?;
        }
        Ok(Compound::If(branches))
    }

    fn case_clause(&mut self) -> Parsed<Compound> {
        let subject = self.word()?;
        self.skip_lines()?;
        require(self.eat_keyword("in"))?;
        let mut branches = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(Compound::Case { subject, branches });
            }
            branches.push(self.branch()?);
        }
    }

    fn branch(&mut self) -> Parsed<Branch> {
        self.eat_operator("(");
        let mut patterns = vec![self.word()?];
        while self.eat_operator("|") {
            patterns.push(self.word()?);
        }
        require(self.eat_operator(")"))?;
        let body = self.list()?;
        let falls_through = self.eat_operator(";&") || self.eat_operator(";;&");
        require(falls_through || self.eat_operator(";;") || self.peek_keyword() == "esac")?;
        Ok(Branch { patterns, body, falls_through })
    }

    fn for_clause(&mut self) -> Parsed<Compound> {
        let variable = self.name().to_owned();
        let words = if variable.is_empty() {
            require(self.at_arithmetic())?;
            Some(vec![self.arithmetic_word()?])
        } else {
            self.words_after_in()?
        };
        self.eat_operator(";");
        self.skip_lines()?;
        let body = if self.eat_keyword("{") {
            self.body("}")?
        } else {
            require(self.eat_keyword("do"))?;
            self.body("done")?
        };
        Ok(Compound::For { variable, words, body })
    }

    fn words_after_in(&mut self) -> Parsed<Option<Vec<Word>>> {
        self.skip_lines()?;
        if !self.eat_keyword("in") {
            return Ok(None);
        }
        let mut words = Vec::new();
        while self.at_word() {
            words.push(self.word()?);
        }
        Ok(Some(words))
    }

    /// `[[ … ]]`, in which operators are words.
    fn test(&mut self) -> Parsed<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.skip_lines()?;
            let (operator, is_last) = (self.peek_operator(), self.peek_keyword() == "]]");
            if operator.is_empty() {
                words.push(self.word()?);
            } else {
                self.count()?;
                words.push(bare(self.take(operator.len())));
                // In a regular expression such as `(#|a)` it starts no comment.
                self.eat("#");
            }
            if is_last {
                return Ok(words);
            }
        }
    }

    fn arithmetic_word(&mut self) -> Parsed<Word> {
        Ok(Word::of(self.arithmetic()?.into_piece(true)))
    }
}
