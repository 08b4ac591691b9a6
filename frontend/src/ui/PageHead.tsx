import type { ComponentChildren } from "preact";

export function PageHead({
  title,
  lead,
  children,
}: {
  title: string;
  lead?: ComponentChildren;
  children?: ComponentChildren;
}) {
  return (
    <header class="page-head">
      <div>
        <h1>{title}</h1>
        {lead && <p class="lead">{lead}</p>}
      </div>
      {children}
    </header>
  );
}

export function Crumbs({ crumbs }: { crumbs: [label: string, href: string][] }) {
  return (
    <nav class="crumbs" aria-label="Breadcrumbs">
      {crumbs.map(([label, target]) => (
        <a key={target} href={target}>
          {label}
        </a>
      ))}
    </nav>
  );
}
