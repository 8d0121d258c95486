//! Java's syntax tree as a script.

use tree_sitter::Node;

use super::{Call, DEEPEST, Expr, Function, Mark, Statement, Type, Variable, nested, reference, unescaped};
use crate::source::jvm::{child, children, lines, written};
use crate::source::summary::simple_name;

pub fn read(root: Node<'_>, text: &str, types: &mut Vec<Type>) {
    let reader = Reader { text, depth: 0 };
    types[0].marks = child(root, "package_declaration").map(|it| reader.marks_among(it)).unwrap_or_default();
    children(root).into_iter().for_each(|node| reader.declaration(node, "", types));
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    text: &'a str,
    depth: usize,
}

fn line(node: Node<'_>) -> u32 {
    *lines(node.child_by_field_name("name").unwrap_or(node)).start()
}

fn declarators(node: Node<'_>) -> Vec<Node<'_>> {
    node.children_by_field_name("declarator", &mut node.walk()).collect()
}

impl Reader<'_> {
    fn deeper(self) -> Option<Self> {
        (self.depth < DEEPEST).then_some(Self { depth: self.depth + 1, ..self })
    }

    fn word(self, node: Node<'_>, field: &str) -> String {
        node.child_by_field_name(field).map_or("", |it| written(it, self.text)).to_owned()
    }

    fn declaration(self, node: Node<'_>, outer: &str, types: &mut Vec<Type>) {
        let is_type = node.kind().ends_with("_declaration")
            && !["method", "constructor", "compact"].iter().any(|it| node.kind().starts_with(it));
        let (Some(body), Some(inside)) = (node.child_by_field_name("body").filter(|_| is_type), self.deeper()) else {
            return;
        };
        let mut declared =
            Type { name: nested(outer, &self.word(node, "name")), marks: self.marks(node), ..Type::default() };
        for part in children(body) {
            match part.kind() {
                "field_declaration" | "constant_declaration" => {
                    declared.fields.extend(declarators(part).into_iter().map(|it| Variable {
                        name: self.word(it, "name"),
                        marks: self.marks(part),
                        value: it.child_by_field_name("value").map(|value| self.expression(value)),
                        line: line(it),
                    }));
                }
                "method_declaration" => declared.functions.push(self.function(part)),
                "static_initializer" | "block" => declared.initializers.extend(self.statements(part)),
                "constructor_declaration" => match self.function(part) {
                    Function { parameters, body, .. } if parameters.is_empty() => declared.initializers.extend(body),
                    Function { body, .. } => declared.initializers.push(Statement::Maybe(body)),
                },
                _ => inside.declaration(part, &declared.name, types),
            }
        }
        types.push(declared);
    }

    fn function(self, node: Node<'_>) -> Function {
        let parameters = node.child_by_field_name("parameters").map(children).unwrap_or_default();
        Function {
            name: self.word(node, "name"),
            marks: self.marks(node),
            line: line(node),
            is_variadic: parameters.last().is_some_and(|it| it.kind() == "spread_parameter"),
            parameters: parameters
                .into_iter()
                .map(|it| self.word(child(it, "variable_declarator").unwrap_or(it), "name"))
                .collect(),
            body: self.part(node, "body"),
        }
    }

    fn marks(self, node: Node<'_>) -> Vec<Mark> {
        child(node, "modifiers").map(|it| self.marks_among(it)).unwrap_or_default()
    }

    fn marks_among(self, node: Node<'_>) -> Vec<Mark> {
        let argument = |it: Node<'_>| match it.child_by_field_name("key") {
            Some(_) => (self.word(it, "key"), self.operand(it, "value")),
            None => ("value".to_owned(), self.expression(it)),
        };
        let mark = |it: Node<'_>| Mark {
            name: simple_name(&self.word(it, "name")).to_owned(),
            arguments: it
                .child_by_field_name("arguments")
                .map(children)
                .unwrap_or_default()
                .into_iter()
                .map(argument)
                .collect(),
            line: line(it),
        };
        children(node).into_iter().filter(|it| it.kind().ends_with("annotation")).map(mark).collect()
    }

    fn part(self, node: Node<'_>, field: &str) -> Vec<Statement> {
        node.child_by_field_name(field).map(|it| self.statements(it)).unwrap_or_default()
    }

    fn inner(self, node: Node<'_>) -> Vec<Statement> {
        children(node).into_iter().flat_map(|it| self.statements(it)).collect()
    }

    fn statements(self, node: Node<'_>) -> Vec<Statement> {
        let Some(this) = self.deeper() else { return vec![Statement::Leave] };
        vec![match node.kind() {
            "block" | "constructor_body" | "static_initializer" | "expression_statement" => return this.inner(node),
            "synchronized_statement" => return this.part(node, "body"),
            "local_variable_declaration" => {
                return declarators(node)
                    .into_iter()
                    .map(|it| Statement::Let(self.word(it, "name"), this.operand(it, "value")))
                    .collect();
            }
            "assignment_expression" => {
                let value = if self.word(node, "operator") == "=" {
                    this.operand(node, "right")
                } else {
                    Expr::Other(this.part(node, "right"))
                };
                Statement::Set(self.word(node, "left").trim_start_matches("this.").to_owned(), value)
            }
            "return_statement" => Statement::Return(node.named_child(0).map_or(Expr::Null, |_| this.first(node))),
            "enhanced_for_statement" => {
                Statement::Each(self.word(node, "name"), this.operand(node, "value"), this.part(node, "body"))
            }
            "if_statement" => Statement::If(
                this.operand(node, "condition"),
                this.part(node, "consequence"),
                this.part(node, "alternative"),
            ),
            "continue_statement" if node.named_child_count() == 0 => Statement::Skip,
            "break_statement" | "continue_statement" => Statement::Leave,
            "throw_statement" => return vec![Statement::Maybe(this.inner(node)), Statement::Leave],
            "for_statement" if let Some(index) = self.index_over_elements(node) => {
                let each = Statement::Each(index, Expr::Other(Vec::new()), this.part(node, "body"));
                Statement::Maybe(
                    [this.part(node, "init"), this.part(node, "condition"), vec![each]].into_iter().flatten().collect(),
                )
            }
            "method_invocation" | "object_creation_expression" | "lambda_expression" => {
                Statement::Do(this.expression(node), *lines(node).start())
            }
            kind if kind.ends_with("_declaration") => return Vec::new(),
            _ => Statement::Maybe(this.inner(node)),
        }]
    }

    /// `i`, in `for (int i = 0; i < all.size(); i++)`.
    fn index_over_elements(self, node: Node<'_>) -> Option<String> {
        let is_bounded = [".size()", ".length"].iter().any(|end| self.word(node, "condition").ends_with(end));
        Some(self.word(node, "update").strip_suffix("++")?.to_owned()).filter(|_| is_bounded)
    }

    fn first(self, node: Node<'_>) -> Expr {
        children(node).first().map_or(Expr::Other(Vec::new()), |it| self.expression(*it))
    }

    fn operand(self, node: Node<'_>, field: &str) -> Expr {
        node.child_by_field_name(field).map_or(Expr::Other(Vec::new()), |it| self.expression(it))
    }

    fn call(self, node: Node<'_>, name: String) -> Call {
        let arguments = node.child_by_field_name("arguments").map(children).unwrap_or_default();
        let on = node.child_by_field_name("object").map(|it| Box::new(self.expression(it)));
        Call { on, name, arguments: arguments.into_iter().map(|it| self.expression(it)).collect(), line: line(node) }
    }

    fn expression(self, node: Node<'_>) -> Expr {
        let (text, Some(this)) = (written(node, self.text), self.deeper()) else { return Expr::Other(Vec::new()) };
        let operand = |field| Box::new(this.operand(node, field));
        match node.kind() {
            "string_literal" => self.text(node).map_or(Expr::Other(Vec::new()), Expr::Text),
            "true" | "false" => Expr::Bool(text == "true"),
            "null_literal" => Expr::Null,
            "identifier" | "this" | "type_identifier" => Expr::Name(text.to_owned()),
            "field_access" => Expr::Field(operand("object"), self.word(node, "field")),
            "class_literal" => Expr::Class(
                text.trim_end_matches("class").split_whitespace().collect::<String>().trim_end_matches('.').to_owned(),
            ),
            "method_invocation" => Expr::Call(this.call(node, self.word(node, "name"))),
            "object_creation_expression" if child(node, "class_body").is_some() => Expr::Custom,
            "object_creation_expression" => {
                Expr::New(this.call(node, self.word(node, "type").split('<').next().unwrap_or_default().to_owned()))
            }
            "array_initializer" | "element_value_array_initializer" => {
                Expr::List(children(node).into_iter().map(|it| this.expression(it)).collect())
            }
            "array_creation_expression" | "cast_expression" => this.operand(node, "value"),
            "parenthesized_expression" => this.first(node),
            "binary_expression" => Expr::Binary(self.word(node, "operator"), operand("left"), operand("right")),
            "unary_expression" if text.starts_with('!') => Expr::Not(operand("operand")),
            "lambda_expression" => this.lambda(node),
            "method_reference" => {
                reference(Some(this.first(node)), text.rsplit("::").next().unwrap_or_default().trim(), line(node))
            }
            _ => Expr::Other(this.inner(node)),
        }
    }

    fn lambda(self, node: Node<'_>) -> Expr {
        let listed = node
            .child_by_field_name("parameters")
            .map(|it| if it.kind() == "identifier" { vec![it] } else { children(it) });
        let names = listed
            .unwrap_or_default()
            .into_iter()
            .map(|it| written(it.child_by_field_name("name").unwrap_or(it), self.text).to_owned());
        let has_block =
            node.child_by_field_name("body").is_some_and(|it| ["block", "assignment_expression"].contains(&it.kind()));
        Expr::Lambda(
            names.collect(),
            if has_block { self.part(node, "body") } else { vec![Statement::Return(self.operand(node, "body"))] },
        )
    }

    /// A text block comes on one line, which suits the reasons that it is used for.
    fn text(self, literal: Node<'_>) -> Option<String> {
        let piece = |part: Node<'_>| match (part.kind(), written(part, self.text)) {
            ("escape_sequence", escape) => unescaped(escape).map(String::from),
            ("multiline_string_fragment", text) => Some(text.split_whitespace().collect::<Vec<_>>().join(" ")),
            (_, text) => Some(text.to_owned()),
        };
        children(literal).into_iter().map(piece).collect()
    }
}
