const KEY = "osmo-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let chosen = remembered(() => localStorage.getItem(KEY));

/** A browser may refuse storage, above all from file://. */
function remembered<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

export function applyTheme(): void {
  document.documentElement.dataset.theme = chosen ?? (prefersDark.matches ? "dark" : "light");
  dispatchEvent(new Event("themechange"));
}

export function toggleTheme(): void {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  chosen = theme;
  remembered(() => localStorage.setItem(KEY, theme));
  applyTheme();
}

prefersDark.addEventListener("change", applyTheme);
