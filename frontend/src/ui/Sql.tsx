import highlighter from "highlight.js/lib/core";
import python from "highlight.js/lib/languages/python";
import sql from "highlight.js/lib/languages/sql";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const LONGEST_HIGHLIGHTED = 200_000;
const JINJA = [
  { scope: "comment", begin: /\{#/, end: /#\}/ },
  { scope: "template-tag", begin: /\{[{%]/, end: /[%}]\}/ },
];

highlighter.registerLanguage("python", python);
highlighter.registerLanguage("sql", (api) => {
  const language = sql(api);
  return { ...language, illegal: undefined, contains: [...JINJA, ...(language.contains ?? [])] };
});

export function Sql({ code, language = "sql" }: { code: string; language?: string }) {
  const holder = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (!holder.current) return;
    // The highlighter escapes all that it is given.
    if (code.length > LONGEST_HIGHLIGHTED) holder.current.textContent = code;
    else holder.current.innerHTML = highlighter.highlight(code, { language }).value;
  }, [code, language]);
  return <code class="sql" ref={holder} />;
}

export function Listing({ code, language }: { code: string; language: string }) {
  const [copied, setCopied] = useState("");
  const text = code.replace(/^\s*\n/, "").trimEnd();
  const numbers = text.split("\n").map((_, line) => line + 1);
  return (
    <div class="card listing">
      {navigator.clipboard && (
        <button
          type="button"
          class="button"
          onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}
        >
          {copied === text ? "Copied" : "Copy"}
        </button>
      )}
      <pre class="line-numbers" aria-hidden="true">
        {numbers.join("\n")}
      </pre>
      <pre>
        <Sql code={text} language={language} />
      </pre>
    </div>
  );
}
