import DOMPurify from "dompurify";
import { useLayoutEffect, useRef } from "preact/hooks";
import { MARKUP, parser } from "../data/markdown";

const TAGS =
  "a b blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img kbd li ol p pre s span strong sub summary sup table tbody td th thead tr ul";
const ATTRIBUTES = ["href", "title", "alt", "align", "start", "colspan", "rowspan"];
const DBT_DOCS_LINK = /#!\/\w+\/(\w+\.[^#?]+)/;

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
