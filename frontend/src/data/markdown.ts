import markdownIt from "markdown-it";

/** Most texts have none of these, and need no parser. */
export const MARKUP = /[\n\\`*[<&#|~]|(^|\W)_|:\/\/|^[-+>\d]/;

export function parser(html: boolean) {
  const markdown = markdownIt({ html, linkify: true });
  markdown.linkify.set({ fuzzyLink: false });
  // The page's policy forbids style attributes, by which a table's cells would be aligned.
  markdown.core.ruler.push("align", ({ tokens }) => {
    for (const token of tokens) {
      const style = token.attrGet("style");
      if (style) token.attrs = [["align", String(style).replace("text-align:", "")]];
    }
  });
  return markdown;
}

const reader = parser(false);

/** The words of a Markdown text, on one line. */
export function plain(text: string): string {
  if (!MARKUP.test(text)) return text;
  const blocks = reader
    .parse(text, {})
    .map(({ children, content }) =>
      children ? children.map((part) => (part.type.endsWith("break") ? " " : part.content)).join("") : content,
    );
  return blocks
    .join(" ")
    .replace(/(\s|<br ?\/?>)+/g, " ")
    .trim();
}

export function excerpt(text: string, length = 160): string {
  const words = plain(text);
  return words.length > length ? `${words.slice(0, length - 1).trimEnd()}…` : words;
}
