import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";
import type { IconName } from "./icons";

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function NotFound({ name }: { name: string }) {
  return (
    <Empty icon="search" title="Nothing here">
      This site has no <code>{name}</code>. It may have been renamed, or belong to another version. Press <kbd>/</kbd>{" "}
      to search.
    </Empty>
  );
}
