//! Kotlin's syntax tree as a script.

use tree_sitter::Node;

use super::{Call, DEEPEST, Expr, Function, Mark, Statement, Type, Variable, nested, reference, unescaped};
use crate::source::jvm::{child, children, lines, written};
use crate::source::summary::simple_name;

pub fn read(root: Node<'_>, text: &str, types: &mut Vec<Type>) {
    types[0] = Reader { text, depth: 0 }.members(root, Type::default(), types);
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    text: &'a str,
    depth: usize,
}

fn line(node: Node<'_>) -> u32 {
    *lines(node).start()
}

/// The child after the first `sign`.
fn after<'t>(node: Node<'t>, sign: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).skip_while(|it| it.kind() != sign).find(|it| it.is_named() && !it.is_extra())
}

fn other() -> Expr {
    Expr::Other(Vec::new())
}

impl Reader<'_> {
    fn deeper(self) -> Option<Self> {
        (self.depth < DEEPEST).then_some(Self { depth: self.depth + 1, ..self })
    }

    fn word(self, node: Node<'_>, kind: &str) -> String {
        child(node, kind).map_or("", |it| written(it, self.text).trim_matches('`')).to_owned()
    }

    fn variable_name(self, node: Node<'_>) -> String {
        child(node, "variable_declaration").map(|it| self.word(it, "simple_identifier")).unwrap_or_default()
    }

    fn members(self, body: Node<'_>, mut declared: Type, types: &mut Vec<Type>) -> Type {
        let mut stray = Vec::new();
        for part in children(body) {
            let mut marks = std::mem::take(&mut stray);
            marks.extend(child(part, "modifiers").map(|it| self.marks(it)).unwrap_or_default());
            match part.kind() {
                "property_declaration" => {
                    let line = line(child(part, "variable_declaration").unwrap_or(part));
                    declared.fields.push(Variable {
                        name: self.variable_name(part),
                        marks,
                        value: self.initial(part),
                        line,
                    });
                }
                "function_declaration" => declared.functions.push(self.function(part, marks)),
                "anonymous_initializer" => declared.initializers.extend(self.inner(part)),
                "class_declaration" | "object_declaration" | "companion_object" => {
                    let name = if part.kind() == "companion_object" {
                        "Companion".into()
                    } else {
                        self.word(part, "type_identifier")
                    };
                    let inner = Type { name: nested(&declared.name, &name), marks, ..Type::default() };
                    let inner = match child(part, "class_body").zip(self.deeper()) {
                        Some((body, this)) => this.members(body, inner, types),
                        None => inner,
                    };
                    types.push(inner);
                }
                // The grammar takes some annotations of a class for an expression.
                "prefix_expression" => stray = marks.into_iter().chain(self.stray_marks(part)).collect(),
                _ => {}
            }
        }
        declared
    }

    fn stray_marks(self, mut node: Node<'_>) -> Vec<Mark> {
        let mut marks = Vec::new();
        while node.kind() == "prefix_expression" {
            marks.extend(self.marks(node));
            let Some(last) = children(node).pop() else { break };
            node = last;
        }
        // What stood in the last one's brackets.
        if let Some((mark, inside)) = marks.last_mut().zip(children(node).first()) {
            mark.arguments.push(match inside.kind() {
                "assignment" => (
                    written(*inside, self.text).split('=').next().unwrap_or_default().trim().into(),
                    self.last(*inside),
                ),
                _ => ("value".into(), self.expression(*inside)),
            });
        }
        marks
    }

    fn initial(self, property: Node<'_>) -> Option<Expr> {
        let lazy = child(property, "property_delegate").map(|it| self.last(it));
        lazy.or_else(|| Some(self.expression(after(property, "=")?)))
    }

    fn function(self, node: Node<'_>, marks: Vec<Mark>) -> Function {
        let list = child(node, "function_value_parameters");
        let named = list.map(children).unwrap_or_default().into_iter().filter(|it| it.kind() == "parameter");
        let receiver = node.child_by_field_name("receiver").map(|_| "this".to_owned());
        let body = child(node, "function_body").map(|body| match after(body, "=") {
            Some(value) => vec![Statement::Return(self.expression(value))],
            None => self.inner(body),
        });
        Function {
            name: self.word(node, "simple_identifier"),
            marks,
            parameters: receiver.into_iter().chain(named.map(|it| self.word(it, "simple_identifier"))).collect(),
            line: line(child(node, "simple_identifier").unwrap_or(node)),
            is_variadic: list.is_some_and(|it| written(it, self.text).contains("vararg ")),
            body: body.unwrap_or_default(),
        }
    }

    fn marks(self, node: Node<'_>) -> Vec<Mark> {
        let argument = |it: Node<'_>| {
            (after(it, "=").map_or("value".into(), |_| self.word(it, "simple_identifier")), self.last(it))
        };
        let mark = |annotation: Node<'_>| {
            let call = child(annotation, "constructor_invocation").unwrap_or(annotation);
            let arguments =
                child(call, "value_arguments").map(children).unwrap_or_default().into_iter().map(argument).collect();
            Mark { name: simple_name(&self.word(call, "user_type")).to_owned(), arguments, line: line(annotation) }
        };
        children(node).into_iter().filter(|it| it.kind() == "annotation").map(mark).collect()
    }

    fn inner(self, node: Node<'_>) -> Vec<Statement> {
        children(node).into_iter().flat_map(|it| self.statements(it)).collect()
    }

    fn statements(self, node: Node<'_>) -> Vec<Statement> {
        let (text, Some(this)) = (written(node, self.text), self.deeper()) else { return vec![Statement::Leave] };
        let part = |field| node.child_by_field_name(field).map(|it| this.statements(it)).unwrap_or_default();
        vec![match node.kind() {
            "statements" | "control_structure_body" => return this.inner(node),
            "property_declaration" => {
                Statement::Let(self.variable_name(node), this.initial(node).unwrap_or_else(other))
            }
            "assignment" => {
                let name = self.word(node, "directly_assignable_expression").trim_start_matches("this.").to_owned();
                Statement::Set(
                    name,
                    after(node, "=").map_or_else(
                        || Expr::Other(vec![Statement::Do(this.last(node), line(node))]),
                        |it| this.expression(it),
                    ),
                )
            }
            "jump_expression" if text.starts_with("return") && !text.starts_with("return@") => {
                Statement::Return(this.last(node))
            }
            "jump_expression" if text == "continue" => Statement::Skip,
            "jump_expression" if text.starts_with("throw") => {
                return vec![Statement::Maybe(this.inner(node)), Statement::Leave];
            }
            "jump_expression" => Statement::Leave,
            "for_statement" => {
                let body = child(node, "control_structure_body").map(|it| this.inner(it)).unwrap_or_default();
                Statement::Each(
                    self.variable_name(node),
                    after(node, "in").map_or_else(other, |it| this.expression(it)),
                    body,
                )
            }
            "if_expression" => {
                let condition = node.child_by_field_name("condition").map_or_else(other, |it| this.expression(it));
                Statement::If(condition, part("consequence"), part("alternative"))
            }
            "function_declaration" | "class_declaration" => return Vec::new(),
            _ => Statement::Do(this.expression(node), line(node)),
        }]
    }

    fn last(self, node: Node<'_>) -> Expr {
        children(node).pop().map_or_else(other, |it| self.expression(it))
    }

    fn expression(self, node: Node<'_>) -> Expr {
        let (text, parts, Some(this)) = (written(node, self.text), children(node), self.deeper()) else {
            return other();
        };
        let boxed = |part: Node<'_>| Box::new(this.expression(part));
        match (node.kind(), &parts[..]) {
            ("string_literal", _) => this.text(&parts),
            ("boolean_literal", _) => Expr::Bool(text == "true"),
            ("null_literal", _) => Expr::Null,
            ("simple_identifier" | "interpolated_identifier" | "this_expression" | "type_identifier", _) => {
                Expr::Name(text.trim_matches('`').to_owned())
            }
            ("navigation_expression" | "callable_reference", _) if text.ends_with("::class") => {
                Expr::Class(text.trim_end_matches("::class").to_owned())
            }
            ("navigation_expression", [owner, suffix]) if written(*suffix, self.text).starts_with("::") => {
                reference(Some(this.expression(*owner)), &self.word(*suffix, "simple_identifier"), line(node))
            }
            ("navigation_expression", [owner, suffix]) => {
                Expr::Field(boxed(*owner), self.word(*suffix, "simple_identifier"))
            }
            ("callable_reference", _) => reference(
                child(node, "type_identifier").map(|it| this.expression(it)),
                &self.word(node, "simple_identifier"),
                line(node),
            ),
            ("call_expression", [callee, suffix]) => this.call(*callee, *suffix),
            ("infix_expression", [left, name, right]) => {
                let name = written(*name, self.text).to_owned();
                Expr::Call(Call {
                    on: Some(boxed(*left)),
                    name,
                    arguments: vec![this.expression(*right)],
                    line: line(node),
                })
            }
            ("collection_literal", _) => Expr::List(parts.iter().map(|it| this.expression(*it)).collect()),
            ("spread_expression", [list]) => Expr::Spread(boxed(*list)),
            ("parenthesized_expression" | "interpolated_expression" | "annotated_lambda", [.., inner])
            | ("as_expression", [inner, _]) => this.expression(*inner),
            ("postfix_expression", [inner]) if text.ends_with("!!") => this.expression(*inner),
            ("prefix_expression", [inner]) if text.starts_with('!') => Expr::Not(boxed(*inner)),
            (
                "additive_expression" | "equality_expression" | "conjunction_expression" | "disjunction_expression",
                [left, right],
            ) => {
                let operator = self.text.get(left.end_byte()..right.start_byte()).unwrap_or_default().trim();
                Expr::Binary(operator.to_owned(), boxed(*left), boxed(*right))
            }
            ("lambda_literal", _) => this.lambda(node),
            ("object_literal", _) => Expr::Custom,
            _ => Expr::Other(this.inner(node)),
        }
    }

    fn call(self, callee: Node<'_>, suffix: Node<'_>) -> Expr {
        let given = child(suffix, "value_arguments").map(children).unwrap_or_default();
        // Arguments by name may come in any order.
        let argument = |it: Node<'_>| if after(it, "=").is_some() && given.len() > 1 { other() } else { self.last(it) };
        let mut arguments: Vec<Expr> = given.iter().copied().map(argument).collect();
        arguments.extend(child(suffix, "annotated_lambda").map(|it| self.expression(it)));
        let line = line(suffix);
        match self.expression(callee) {
            Expr::Name(name) => Expr::Call(Call { on: None, name, arguments, line }),
            Expr::Field(on, name) => Expr::Call(Call { on: Some(on), name, arguments, line }),
            // `f(a) { b }`
            Expr::Call(mut call) if given.is_empty() => {
                call.arguments.extend(arguments);
                Expr::Call(call)
            }
            _ => other(),
        }
    }

    fn lambda(self, node: Node<'_>) -> Expr {
        let listed = child(node, "lambda_parameters").map(children).unwrap_or_default();
        let mut body = child(node, "statements").map(|it| self.inner(it)).unwrap_or_default();
        if let Some(Statement::Do(value, _)) = body.pop_if(|last| matches!(last, Statement::Do(..))) {
            body.push(Statement::Return(value));
        }
        Expr::Lambda(listed.into_iter().map(|it| self.word(it, "simple_identifier")).collect(), body)
    }

    fn text(self, parts: &[Node<'_>]) -> Expr {
        let piece = |part: &Node<'_>| match (part.kind(), written(*part, self.text)) {
            ("string_content", text)
                if part.parent().is_some_and(|it| written(it, self.text).starts_with("\"\"\"")) =>
            {
                Some(Expr::Text(text.into()))
            }
            ("string_content", text) => Some(plain(text).map_or_else(other, Expr::Text)),
            (kind, _) if kind.starts_with("interpolation_") => None,
            _ => Some(self.expression(*part)),
        };
        let join = |all: Expr, next: Expr| Expr::Binary("+".into(), Box::new(all), Box::new(next));
        parts.iter().take(DEEPEST).filter_map(piece).fold(Expr::Text(String::new()), join)
    }
}

fn plain(mut text: &str) -> Option<String> {
    let mut found = String::new();
    while let Some(at) = text.find('\\') {
        found += &text[..at];
        found.push(unescaped(&text[at..])?);
        text = text.get(at + 2..)?;
    }
    Some(found + text)
}
