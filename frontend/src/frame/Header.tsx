import { shell, site } from "../data/site";
import { Icon, IconButton } from "../ui/Icon";
import { toggleTheme } from "./theme";

export function Header({ onMenu, onSearch }: { onMenu: () => void; onSearch: () => void }) {
  return (
    <header class="header">
      <div class="brand">
        <IconButton icon="menu" label="Menu" onClick={onMenu} />
        <a href="#/overview">{site.title}</a>
      </div>
      <button type="button" class="search-box" aria-label="Search" onClick={onSearch}>
        <Icon name="search" />
        <span>Search models, columns and text</span>
        <kbd>/</kbd>
      </button>
      <div class="row">
        <Versions />
        <IconButton icon="theme" label="Switch between light and dark" onClick={toggleTheme} />
      </div>
    </header>
  );
}

function Versions() {
  const version = shell.dataset.version;
  if (!version) return null;
  const open = (label: string) => location.assign(`../${encodeURIComponent(label)}/index.html${location.hash}`);
  return (
    <select class="field" aria-label="Version" value={version} onChange={(event) => open(event.currentTarget.value)}>
      {(self.osmoVersions ?? [version]).map((label) => (
        <option key={label}>{label}</option>
      ))}
    </select>
  );
}
