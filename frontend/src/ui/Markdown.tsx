import DOMPurify from "dompurify";
import markdownIt from "markdown-it";
import { useLayoutEffect, useRef } from "preact/hooks";

const TAGS =
  "a b blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img kbd li ol p pre s span strong sub summary sup table tbody td th thead tr ul";
const ATTRIBUTES = ["href", "title", "alt", "align", "start", "colspan", "rowspan"];
const MARKUP = /[\n\\`*[<&#|~]|(^|\W)_|:\/\/|^[-+>\d]/;
const DBT_DOCS_LINK = /#!\/\w+\/(\w+\.[^#?]+)/;

function parser(html: boolean) {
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

const parsers = { plain: parser(false), html: parser(true) };

function rendered(text: string, allowsHtml: boolean): DocumentFragment | string {
  // A table's cell has no other way to break a line.
  const html = parsers[allowsHtml ? "html" : "plain"].render(text).replace(/&lt;br ?\/?&gt;(?![^<]*<\/code>)/g, "<br>");
  const fragment = DOMPurify.sanitize(html, {
    ALLOWED_TAGS: TAGS.split(" "),
    ALLOWED_ATTR: ATTRIBUTES,
    ALLOW_DATA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  });
  if (!fragment) return text;
  for (const image of fragment.querySelectorAll("img")) {
    const caption = Object.assign(document.createElement("span"), { className: "image", textContent: image.alt });
    image.replaceWith(image.alt ? caption : "");
  }
  fragment.querySelectorAll("a").forEach(redirect);
  return fragment;
}

/** A link to dbt's own docs leads to the same page here. One to a file of the repository would lead nowhere. */
function redirect(link: HTMLAnchorElement): void {
  const target = link.getAttribute("href") ?? "";
  const node = DBT_DOCS_LINK.exec(target)?.[1];
  if (/^(https?|mailto):/i.test(target)) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  else if (node) link.setAttribute("href", `#/node/${node}`);
  else if (!target.startsWith("#/")) link.removeAttribute("href");
}

/** In a description, HTML stays text, as `array<string>` must. A README may use its harmless elements. */
export function Markdown({ text, allowsHtml = false }: { text: string; allowsHtml?: boolean }) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    holder.current?.replaceChildren(MARKUP.test(text) ? rendered(text, allowsHtml) : text);
  }, [text, allowsHtml]);
  return <div class="prose" ref={holder} />;
}
