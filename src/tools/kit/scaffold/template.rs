//! Templates. `{{name}}` is a value. The lines between `{{#name}}` and `{{/name}}` are written once for each of that
//! name's rows, which is never or once for a condition. Any other braces are text.

use std::collections::BTreeMap;

pub type Row = Vec<(&'static str, String)>;

#[derive(Clone, Default)]
pub struct Values {
    values: BTreeMap<&'static str, String>,
    sections: BTreeMap<&'static str, Vec<Row>>,
}

impl Values {
    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.values.insert(name, value.to_owned());
        self
    }

    pub fn when(self, name: &'static str, holds: bool) -> Self {
        self.each(name, holds.then(Row::new))
    }

    pub fn each(mut self, name: &'static str, rows: impl IntoIterator<Item = Row>) -> Self {
        self.sections.insert(name, rows.into_iter().collect());
        self
    }

    /// With LF, however the template was checked out.
    pub fn fill(&self, template: &str) -> String {
        let (mut text, mut lines) = (String::new(), template.lines());
        while let Some(line) = lines.next() {
            let name = line.strip_prefix("{{#").and_then(|rest| rest.strip_suffix("}}"));
            let Some((name, rows)) = name.and_then(|name| self.sections.get_key_value(name)) else {
                let put =
                    |line: String, (name, value): (&&str, &String)| line.replace(&format!("{{{{{name}}}}}"), value);
                text += &(self.values.iter().fold(line.to_owned(), put) + "\n");
                continue;
            };
            let end = format!("{{{{/{name}}}}}");
            let body: String = lines.by_ref().take_while(|line| *line != end).flat_map(|line| [line, "\n"]).collect();
            for row in rows {
                text += &row.iter().fold(self.clone(), |values, (name, value)| values.with(name, value)).fill(&body);
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sections_repeat_and_nest_and_other_braces_stay() {
        let rows = ["a", "b"].map(|id| vec![("id", id.to_owned())]);
        let values = Values::default().with("name", "shop").when("yes", true).when("no", false).each("modules", rows);
        let template =
            "{{#yes}}\r\n{{#modules}}\n{{name}}-{{id}}\n{{/modules}}\n{{/yes}}\n{{#no}}\nx\n{{/no}}\n${{ vars.X }}\n";
        assert_eq!(values.fill(template), "shop-a\nshop-b\n${{ vars.X }}\n");
    }
}
