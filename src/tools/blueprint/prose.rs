//! The lists of sentences in a blueprint. Nerviz reads them by lines, so its files hold items that are
//! not YAML, such as one that opens with a quoted phrase.

/// `text` with the top-level block list `key` blanked out, so that other lines keep their numbers, and its items.
pub fn cut(text: &str, key: &str) -> (String, Vec<String>) {
    let mut rest = String::new();
    let mut items: Vec<String> = Vec::new();
    let mut inside = false;
    for line in text.lines() {
        let content = line.trim();
        let is_blank = content.is_empty() || content.starts_with('#');
        if opens_block(line, key) {
            inside = true;
        } else if !is_blank && !line.starts_with([' ', '\t', '-']) {
            inside = false;
        } else if inside && !is_blank {
            match (content.strip_prefix("- "), items.last_mut()) {
                (None, Some(item)) => *item += &format!("\n {content}"),
                (item, _) => items.push(item.unwrap_or(content).to_owned()),
            }
        }
        rest.extend([if inside { "" } else { line }, "\n"]);
    }
    (rest, items.into_iter().map(sentence).collect())
}

fn opens_block(line: &str, key: &str) -> bool {
    let value = line.strip_prefix(key).and_then(|rest| rest.strip_prefix(':')).map(str::trim);
    value.is_some_and(|value| value.is_empty() || value.starts_with('#'))
}

fn sentence(item: String) -> String {
    let as_yaml = serde_saphyr::from_str::<[String; 1]>(&format!("- {item}\n"));
    as_yaml.map_or(item, |[text]| text).split_whitespace().collect::<Vec<_>>().join(" ")
}
