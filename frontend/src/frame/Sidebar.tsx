import { useMemo, useState } from "preact/hooks";
import { GROUPINGS, type Group, type Grouping, isGrouping, sortedByLabel, treeOf } from "../data/groups";
import { byId, type Node, nodes } from "../data/site";
import { capitalized, number } from "../data/words";
import { href, nodeHref, type Route } from "../routes";
import { useFirst } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { SECTIONS } from "./sections";

const MOST_SHOWN = 100;
const SMALL_SITE = 24;

export function Sidebar({ route }: { route: Route }) {
  const [by, setBy] = useState<Grouping>("folder");
  const tree = treeOf(by);
  return (
    <aside class="sidebar">
      <nav aria-label="Sections">
        {SECTIONS.map(({ page, title, icon, count }) => (
          <a key={page} class="item" href={href([page])} aria-current={route.page === page && "page"}>
            <Icon name={icon} />
            <span>{title}</span>
            {count?.() ? <small>{number(count())}</small> : null}
          </a>
        ))}
      </nav>
      <div class="browse-by">
        <a href={href(["browse", by])}>Browse by</a>
        <select
          aria-label="Browse by"
          value={by}
          onChange={({ currentTarget: { value } }) => isGrouping(value) && setBy(value)}
        >
          {Object.keys(GROUPINGS).map((name) => (
            <option key={name} value={name}>
              {capitalized(name)}
            </option>
          ))}
        </select>
      </div>
      <nav class="tree" aria-label="Nodes">
        <Branches key={by} by={by} group={tree} current={byId.get(route.parts[0] ?? "")} />
        {!tree.all.length && <p class="muted">No node has a {by}.</p>}
      </nav>
    </aside>
  );
}

interface Props {
  by: Grouping;
  group: Group;
  current?: Node;
}

function Branches({ by, group, current }: Props) {
  const sorted = useMemo(() => sortedByLabel(group.members), [group]);
  const [members, moreMembers] = useFirst(sorted, MOST_SHOWN);
  const [groups, moreGroups] = useFirst(group.groups, MOST_SHOWN);
  if (current && sorted.includes(current) && !members.includes(current)) members.push(current);
  return (
    <ul>
      {groups.map((inner) => (
        <Branch key={inner.name} by={by} group={inner} current={current} />
      ))}
      {moreGroups && <li>{moreGroups}</li>}
      {members.map((node) => (
        <li key={node.id}>
          <a
            class="item"
            href={nodeHref(node.id)}
            title={node.label}
            aria-current={node === current && "page"}
            ref={node === current ? reveal : undefined}
          >
            <Icon name={node.kind} />
            <span>{node.label}</span>
          </a>
        </li>
      ))}
      {moreMembers && <li>{moreMembers}</li>}
    </ul>
  );
}

function reveal(link: HTMLElement | null): void {
  link?.scrollIntoView({ block: "nearest" });
}

function startsOpen({ path, groups, all }: Group): boolean {
  const holdsOwnModels = all.some((node) => node.kind === "model" && node.pack === node.project);
  return nodes.length <= SMALL_SITE || (path.length === 1 && groups.length > 0 && holdsOwnModels);
}

function Branch({ by, group, current }: Props) {
  const holdsCurrent = current !== undefined && group.all.includes(current);
  const [choice, setChoice] = useState<{ isOpen: boolean; at?: Node }>();
  // A branch that was closed opens again when the reader goes to another of its nodes.
  const isChosen = choice && (choice.at === current || !holdsCurrent);
  const isOpen = isChosen ? choice.isOpen : holdsCurrent || startsOpen(group);
  return (
    <li>
      <div class="item branch">
        <button
          type="button"
          aria-expanded={isOpen}
          title={group.name}
          onClick={() => setChoice({ isOpen: !isOpen, at: current })}
        >
          <Icon name="chevron" />
          <span>{group.name}</span>
        </button>
        <a href={href(["browse", by, ...group.path])} aria-label={`List ${group.name}`} title="List them all">
          <small>{number(group.all.length)}</small>
        </a>
      </div>
      {isOpen && <Branches by={by} group={group} current={current} />}
    </li>
  );
}
