import { Fragment } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { plain } from "../data/markdown";
import { loadPart } from "../data/site";
import { number } from "../data/words";
import { go } from "../routes";
import { Icon } from "../ui/Icon";
import { useLoaded } from "../ui/Loading";
import { ProjectMark } from "../ui/marks";
import { type Hit, Search, type Section, termsOf } from "./search";

/** With no hit, it stands for the rest of its section. */
interface Option {
  section: Section;
  hit?: Hit;
}

const FIRST_HITS = 7;
const MORE_HITS = 50;
const EXCERPT_LEAD = 32;

let search: Search | undefined;

async function openSearch(): Promise<Search> {
  search ??= new Search(...(await Promise.all([loadPart("search"), loadPart("run")])));
  return search;
}

export function Palette({ onClose }: { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [query, setQuery] = useState("");
  const [chosen, setChosen] = useState(0);
  const [limits, setLimits] = useState<Record<string, number>>({});
  const { value: ready = search, error } = useLoaded("", openSearch);
  // Nodes can be found while the columns are still on their way.
  const sections = useMemo(() => (ready ?? new Search()).find(query), [ready, query]);
  const limitOf = ({ title }: Section) => limits[title] ?? FIRST_HITS;
  const options = useMemo(
    () =>
      sections.flatMap((section): Option[] => [
        ...section.first(limitOf(section)).map((hit) => ({ section, hit })),
        ...(section.total > limitOf(section) ? [{ section }] : []),
      ]),
    [sections, limits],
  );
  const close = () => dialog.current?.close();

  useLayoutEffect(() => dialog.current?.showModal(), []);
  useLayoutEffect(() => document.getElementById(`hit-${chosen}`)?.scrollIntoView({ block: "nearest" }), [chosen]);

  function take({ section, hit }: Option) {
    if (hit) close();
    else setLimits({ ...limits, [section.title]: limitOf(section) + MORE_HITS });
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const option = options[chosen];
    if (step && options.length) setChosen((chosen + step + options.length) % options.length);
    else if (event.key === "Enter" && option) {
      take(option);
      if (option.hit) go(option.hit.href);
    } else return;
    event.preventDefault();
  }

  const hint = !query.trim()
    ? "Type a name, model.column, a tag, a test, or words from a description."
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
          aria-expanded={options.length > 0}
          aria-controls="hits"
          aria-activedescendant={`hit-${chosen}`}
          placeholder="Search models, columns and text"
          spellcheck={false}
          autocomplete="off"
          onInput={(event) => {
            setQuery(event.currentTarget.value);
            setChosen(0);
            setLimits({});
          }}
        />
        <kbd>Esc</kbd>
      </label>
      <div id="hits" role="listbox" aria-label="Results" aria-busy={!ready}>
        {options.map((option, at) => {
          const { section, hit } = option;
          const shared = {
            id: `hit-${at}`,
            role: "option",
            "aria-selected": at === chosen,
            tabIndex: -1,
            onClick: () => take(option),
            onPointerMove: () => setChosen(at),
          } as const;
          return (
            <Fragment key={`${section.title} ${at}`}>
              {section !== options[at - 1]?.section && (
                <h2>
                  {section.title} ({number(section.total)})
                </h2>
              )}
              {hit ? (
                <a {...shared} href={hit.href}>
                  <Result hit={hit} terms={termsOf(query)} />
                </a>
              ) : (
                <button {...shared} type="button" class="more" onMouseDown={(event) => event.preventDefault()}>
                  {number(section.total - limitOf(section))} more
                </button>
              )}
            </Fragment>
          );
        })}
      </div>
      {(!options.length || Boolean(error)) && <p class="muted">{error ? String(error) : hint}</p>}
    </dialog>
  );
}

function Result({ hit, terms }: { hit: Hit; terms: string[] }) {
  const words = useMemo(() => plain(hit.text ?? ""), [hit.text]);
  const found = terms.map((term) => words.toLowerCase().indexOf(term)).find((at) => at >= 0) ?? 0;
  const start = found > EXCERPT_LEAD ? Math.min(found, words.indexOf(" ", found - EXCERPT_LEAD) + 1 || found) : 0;
  return (
    <>
      <Icon name={hit.icon} />
      <span class="hit">
        <span>{marked(hit.title, terms)}</span>
        {words && <small>{marked((start ? "…" : "") + words.slice(start, start + 160), terms)}</small>}
      </span>
      <ProjectMark node={hit.node} />
    </>
  );
}

function marked(text: string, terms: string[]) {
  const pattern = new RegExp(`(${terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  return text.split(pattern).map((part, at) => (at % 2 ? <mark key={at}>{part}</mark> : part));
}
