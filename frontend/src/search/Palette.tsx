import { Fragment } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { loadPart } from "../data/site";
import { go, nodeHref } from "../routes";
import { Icon } from "../ui/Icon";
import { useLoaded } from "../ui/Loading";
import { ProjectMark } from "../ui/marks";
import { type Hit, Search, termsOf } from "./search";

let search: Search | undefined;

async function openSearch(): Promise<Search> {
  search ??= new Search(await loadPart("search"));
  return search;
}

export function Palette({ onClose }: { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [query, setQuery] = useState("");
  const [chosen, setChosen] = useState(0);
  const { value: ready = search, error } = useLoaded("", openSearch);
  // Nodes can be found while the columns are still on their way.
  const hits = useMemo(() => (ready ?? new Search({ columns: [], texts: [] })).find(query), [ready, query]);
  const close = () => dialog.current?.close();

  useLayoutEffect(() => dialog.current?.showModal(), []);
  useLayoutEffect(() => document.getElementById(`hit-${chosen}`)?.scrollIntoView({ block: "nearest" }), [chosen]);

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const hit = hits[chosen];
    if (step && hits.length) setChosen((chosen + step + hits.length) % hits.length);
    else if (event.key === "Enter" && hit) {
      close();
      go(nodeHref(hit.node.id, hit.column));
    } else return;
    event.preventDefault();
  }

  const hint = !query.trim()
    ? "Type a name, model.column, a tag, or words from a description."
    : ready
      ? "Nothing matches."
      : "Loading…";
  return (
    <dialog
      ref={dialog}
      class="palette"
      aria-label="Search"
      onClose={onClose}
      onKeyDown={onKeyDown}
      onClick={(event) => event.target === dialog.current && close()}
    >
      <label>
        <Icon name="search" />
        <input
          role="combobox"
          aria-label="Search"
          aria-expanded={hits.length > 0}
          aria-controls="hits"
          aria-activedescendant={`hit-${chosen}`}
          placeholder="Search models, columns and text"
          spellcheck={false}
          autocomplete="off"
          onInput={(event) => {
            setQuery(event.currentTarget.value);
            setChosen(0);
          }}
        />
        <kbd>Esc</kbd>
      </label>
      <div id="hits" role="listbox" aria-label="Results" aria-busy={!ready}>
        {hits.map((hit, at) => (
          <Fragment key={`${hit.section} ${at}`}>
            {hit.section !== hits[at - 1]?.section && <h2>{hit.section}</h2>}
            <a
              id={`hit-${at}`}
              role="option"
              aria-selected={at === chosen}
              href={nodeHref(hit.node.id, hit.column)}
              tabIndex={-1}
              onClick={close}
              onPointerMove={() => setChosen(at)}
            >
              <Result hit={hit} terms={termsOf(query)} />
            </a>
          </Fragment>
        ))}
      </div>
      {(!hits.length || Boolean(error)) && <p class="muted">{error ? String(error) : hint}</p>}
    </dialog>
  );
}

function Result({ hit, terms }: { hit: Hit; terms: string[] }) {
  return (
    <>
      <Icon name={hit.section === "Text" ? "text" : hit.column ? "column" : hit.node.kind} />
      <span class="hit">
        <span>{marked([hit.node.label, hit.column].filter(Boolean).join("."), terms)}</span>
        {hit.excerpt && <small>{marked(hit.excerpt, terms)}</small>}
      </span>
      <ProjectMark node={hit.node} />
    </>
  );
}

function marked(text: string, terms: string[]) {
  const pattern = new RegExp(`(${terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  return text.split(pattern).map((part, at) => (at % 2 ? <mark key={at}>{part}</mark> : part));
}
