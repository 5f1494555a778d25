//! The named parts of a file: symbols from tree-sitter, and headings from comrak.

use comrak::nodes::NodeValue;
use tree_sitter::{Node, Parser};

use super::document::{Document, Span};

pub const LANGUAGES: &str = "Rust, Python, JavaScript, TypeScript, Go and Markdown";
/// Parsing a larger file would take more memory than a hook should.
const LARGEST: usize = 2 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Rust,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Markdown,
}

pub struct Item {
    /// The names of what encloses it, then its own.
    pub path: Vec<String>,
    pub span: Span,
}

impl Syntax {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "rs" => Self::Rust,
            "py" | "pyi" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "go" => Self::Go,
            "md" | "markdown" | "mdx" => Self::Markdown,
            _ => return None,
        })
    }

    /// Splits a name as it was typed into its parts.
    pub fn parts(self, name: &str) -> Vec<String> {
        if self == Self::Markdown {
            return name.replace("%20", " ").split('/').map(slug).collect();
        }
        name.replace("::", ".")
            .split(['.', '#'])
            .map(|part| part.trim_matches(['(', ')', '*', ' ']).to_owned())
            .filter(|part| !part.is_empty())
            .collect()
    }

    pub fn name(self, item: &Item) -> String {
        item.path.join(if self == Self::Markdown { "/" } else { "." })
    }
}

/// A heading as forges spell it in a link.
pub fn slug(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
    kept.flat_map(char::to_lowercase).map(|c| if c == ' ' { '-' } else { c }).collect()
}

pub fn read(document: &Document) -> Vec<Item> {
    let language: tree_sitter::Language = match document.syntax().filter(|_| document.text.len() <= LARGEST) {
        None => return Vec::new(),
        Some(Syntax::Markdown) => return headings(document),
        Some(Syntax::Rust) => tree_sitter_rust::LANGUAGE.into(),
        Some(Syntax::Python) => tree_sitter_python::LANGUAGE.into(),
        Some(Syntax::JavaScript) => tree_sitter_javascript::LANGUAGE.into(),
        Some(Syntax::TypeScript) => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        Some(Syntax::Tsx) => tree_sitter_typescript::LANGUAGE_TSX.into(),
        Some(Syntax::Go) => tree_sitter_go::LANGUAGE.into(),
    };
    let mut parser = Parser::new();
    let tree = parser.set_language(&language).ok().and_then(|()| parser.parse(&document.text, None));
    tree.map(|tree| symbols(document, tree.root_node())).unwrap_or_default()
}

fn symbols(document: &Document, root: Node<'_>) -> Vec<Item> {
    let mut items = Vec::new();
    // A stack, because code can nest deeper than recursion allows.
    let mut stack = vec![(root, std::rc::Rc::new(Vec::<String>::new()), false)];
    while let Some((node, mut scope, in_body)) = stack.pop() {
        if let Some((names, is_symbol)) = declared(node, &document.text, in_body).filter(|_| scope.len() < 32) {
            scope = std::rc::Rc::new([&scope[..], &names].concat());
            let (start, end) = (node.start_position(), node.end_position());
            let span = document.span(start.row + 1, end.row + usize::from(end.column > 0));
            items.extend(
                (is_symbol && !span.is_empty()).then(|| Item { path: scope.to_vec(), span: grown(document, span) }),
            );
        }
        let in_body = in_body || ["function", "method", "lambda"].iter().any(|word| node.kind().contains(word));
        let children: Vec<Node<'_>> = node.named_children(&mut node.walk()).collect();
        stack.extend(children.into_iter().rev().map(|child| (child, scope.clone(), in_body)));
    }
    items
}

/// The names that a node adds to the scope, and whether the node can be cited by them.
fn declared(node: Node<'_>, text: &str, in_body: bool) -> Option<(Vec<String>, bool)> {
    let field = |name: &str| node.child_by_field_name(name);
    let spelled = |node: Node<'_>| text[node.byte_range()].to_owned();
    // `&mut a::Queue<T>`, `(q *Queue[T])` and the like go by `Queue`.
    let bare = |node: Node<'_>| {
        let plain = text[node.byte_range()].split(['<', '[']).find(|part| part.contains(char::is_alphanumeric))?;
        plain.rsplit(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty()).map(str::to_owned)
    };
    let holds_code = |value: Option<Node<'_>>| {
        value.is_some_and(|value| value.kind().contains("function") || value.kind() == "class")
    };
    let own = match node.kind() {
        "impl_item" => {
            return Some(([field("type"), field("trait")].into_iter().flatten().filter_map(bare).collect(), false));
        }
        "method_declaration" => return Some((vec![bare(field("receiver")?)?, spelled(field("name")?)], true)),
        "function_item"
        | "function_signature_item"
        | "struct_item"
        | "enum_item"
        | "union_item"
        | "trait_item"
        | "mod_item"
        | "const_item"
        | "static_item"
        | "type_item"
        | "macro_definition"
        | "function_definition"
        | "class_definition"
        | "function_declaration"
        | "generator_function_declaration"
        | "class_declaration"
        | "abstract_class_declaration"
        | "method_definition"
        | "interface_declaration"
        | "type_alias_declaration"
        | "enum_declaration"
        | "internal_module"
        | "type_spec"
        | "type_alias" => field("name")?,
        "const_spec" | "var_spec" | "variable_declarator" | "public_field_definition"
            if !in_body || holds_code(field("value")) =>
        {
            field("name")?
        }
        "field_definition" => field("property")?,
        "pair" if holds_code(field("value")) => field("key")?,
        "assignment" if !in_body => field("left").filter(|left| left.kind() == "identifier")?,
        "assignment_expression" if holds_code(field("right")) => {
            return Some((
                spelled(field("left")?).split('.').filter(|part| *part != "prototype").map(str::to_owned).collect(),
                true,
            ));
        }
        _ => return None,
    };
    let name = spelled(own).trim_matches(['#', '"', '\'']).to_owned();
    name.chars().all(|c| c.is_alphanumeric() || "_$".contains(c)).then(|| (vec![name], true))
}

/// A symbol's lines, with the decorators above them and the deeper lines below.
///
/// No grammar has a say in this, so it tells whether text that was found again has been extended,
/// whichever grammar first marked it out.
pub fn grown(document: &Document, mut span: Span) -> Span {
    let depth = document.indent(span.start);
    let is_comment = |at: usize| {
        let line = document.line(at).trim_ascii_start();
        line.starts_with("//")
            || (line.starts_with('#') && !line.starts_with("#[") && document.syntax() == Some(Syntax::Python))
    };
    for at in span.end..document.all().end {
        if document.indent(at) > depth {
            span.end = at + 1;
        } else if !is_comment(at) {
            break;
        }
    }
    for at in (0..span.start).rev() {
        let (line, indent) = (document.line(at).trim_ascii_start(), document.indent(at));
        // In TypeScript, `@Input() name: string;` is a member of its own.
        if indent == depth && (line.starts_with('@') || line.starts_with("#[")) && !line.ends_with([';', '}']) {
            span.start = at;
        } else if !(is_comment(at)
            || indent > depth
            || (indent == depth && line.starts_with([')', ']', '}']) && line.ends_with([')', ']'])))
        {
            break;
        }
    }
    span
}

fn headings(document: &Document) -> Vec<Item> {
    let mut options = comrak::Options::default();
    options.extension.front_matter_delimiter =
        ["---", "+++"].into_iter().find(|mark| document.text.starts_with(mark)).map(str::to_owned);
    let arena = comrak::Arena::new();
    let mut items: Vec<Item> = Vec::new();
    let mut open: Vec<(u8, usize)> = Vec::new();
    for node in comrak::parse_document(&arena, &document.text, &options).children() {
        let data = node.data.borrow();
        let NodeValue::Heading(heading) = &data.value else { continue };
        let words = node.descendants().filter_map(|part| match &part.data.borrow().value {
            NodeValue::Text(text) => Some(text.to_string()),
            NodeValue::Code(code) => Some(code.literal.clone()),
            _ => None,
        });
        let span = document.span(data.sourcepos.start.line, usize::MAX);
        while let Some((_, closed)) = open.pop_if(|(level, _)| *level >= heading.level) {
            items[closed].span.end = span.start;
        }
        let mut path = open.last().map(|(_, parent)| items[*parent].path.clone()).unwrap_or_default();
        path.push(slug(&words.collect::<String>()));
        open.push((heading.level, items.len()));
        items.push(Item { path, span });
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(path: &str, text: &str) -> Vec<String> {
        let document = Document::new(path, text.as_bytes());
        let describe =
            |item: &Item| format!("{} {:?}", document.syntax().unwrap().name(item), document.numbers(&item.span));
        document.outline().iter().map(describe).collect()
    }

    #[test]
    fn each_language_names_its_methods() {
        let rust = "struct Q;\nimpl<T> fmt::Debug for &Q<T> {\n    /// Doc.\n    #[inline]\n    fn fmt() {\n    }\n}\n";
        assert_eq!(outline("a.rs", rust), ["Q (1, 1)", "Q.Debug.fmt (4, 6)"]);
        let python = "N = 1\nclass Q:\n    @retry(\n        3,\n    )\n    def claim(self):\n        x = 1\n# odd\n        return x\n\n# Next.\ndef f(): pass\n";
        assert_eq!(outline("a.py", python), ["N (1, 1)", "Q (2, 9)", "Q.claim (3, 9)", "f (12, 12)"]);
        let script = "export const f = () =>\n  1;\nclass Q {\n  claim() {\n    const x = 1;\n  }\n}\nQ.prototype.old = function () {};\n";
        for path in ["a.js", "a.ts", "a.tsx"] {
            assert_eq!(outline(path, script), ["f (1, 2)", "Q (3, 7)", "Q.claim (4, 6)", "Q.old (8, 8)"]);
        }
        assert_eq!(
            outline("a.go", "package a\ntype Q struct{}\nfunc (q *Q[T]) Claim() {\n\tvar x int\n}\n"),
            ["Q (2, 2)", "Q.Claim (3, 5)"]
        );
    }

    #[test]
    fn a_section_runs_to_the_next_heading_of_its_level() {
        let text = "---\na: b\n---\nTop\n===\n## The `x` rule!\n```\n# no\n```\n### Deep\n## Next\n";
        assert_eq!(
            outline("a.md", text),
            ["top (4, 11)", "top/the-x-rule (6, 10)", "top/the-x-rule/deep (10, 10)", "top/next (11, 11)"]
        );
    }
}
