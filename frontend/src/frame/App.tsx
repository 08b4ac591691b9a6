import type { ComponentType } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useRef, useState } from "preact/hooks";
import { byId, labelOf, site } from "../data/site";
import { Browse } from "../pages/Browse";
import { NodePage } from "../pages/node/NodePage";
import type { Route } from "../routes";
import { useRoute } from "../routes";
import { Palette } from "../search/Palette";
import { NotFound } from "../ui/Empty";
import { Failure } from "../ui/Loading";
import { Header } from "./Header";
import { Sidebar } from "./Sidebar";
import { useScrolling } from "./scrolling";
import { SECTIONS } from "./sections";

function pageOf(route: Route): { title: string; View: ComponentType<{ route: Route }> } {
  const [first = ""] = route.parts;
  // dbt's own docs have the kind of node where this site has `node`.
  if (route.page === "node" || (route.page !== "dag" && byId.has(first)))
    return { title: labelOf(first), View: NodePage };
  if (route.page === "browse") return { title: route.parts.at(-1) ?? "Browse", View: Browse };
  return SECTIONS.find((section) => section.page === route.page) ?? { title: "Not found", View: Unknown };
}

function Unknown({ route }: { route: Route }) {
  return <NotFound name={route.page} />;
}

function Guarded({ route }: { route: Route }) {
  const [error] = useErrorBoundary();
  const { View } = pageOf(route);
  return error ? <Failure error={error} /> : <View route={route} />;
}

export function App() {
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  // The sidebar starts shown on a wide screen, and hidden on a narrow one, where it covers the page.
  const [isMenuToggled, setMenuToggled] = useState(false);
  const uncover = () => matchMedia("(max-width: 900px)").matches && setMenuToggled(false);
  const [searches, setSearches] = useState(false);
  const place = [route.page, ...route.parts].join("/");

  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const isTyping = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select");
      if (event.key === "Escape") uncover();
      if (event.ctrlKey || event.metaKey ? event.key === "k" : event.key === "/" && !isTyping) {
        event.preventDefault();
        setSearches(true);
      }
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  useEffect(() => void uncover(), [route]);
  useScrolling(main, route, place);
  useLayoutEffect(() => {
    document.title = `${pageOf(route).title} · ${site.title}`;
    main.current?.focus({ preventScroll: true });
  }, [place]);

  return (
    <div class="frame" data-menu={isMenuToggled}>
      <button type="button" class="button skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <Header onMenu={() => setMenuToggled(!isMenuToggled)} onSearch={() => setSearches(true)} />
      <Sidebar route={route} />
      <main ref={main} tabIndex={-1}>
        <Guarded key={place} route={route} />
      </main>
      {searches && <Palette onClose={() => setSearches(false)} />}
    </div>
  );
}
