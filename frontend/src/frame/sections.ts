import type { ComponentType } from "preact";
import { site } from "../data/site";
import { GraphPage } from "../graph/GraphPage";
import { Erd } from "../pages/Erd";
import { Health } from "../pages/Health";
import { LastRun } from "../pages/LastRun";
import { Overview } from "../pages/Overview";
import { Sensitive } from "../pages/Sensitive";
import { Untraced } from "../pages/Untraced";
import type { Route } from "../routes";
import type { IconName } from "../ui/icons";

interface Section {
  page: string;
  title: string;
  icon: IconName;
  View: ComponentType<{ route: Route }>;
  count?: () => number;
}

export const SECTIONS: Section[] = [
  { page: "overview", title: "Overview", icon: "overview", View: Overview },
  { page: "dag", title: "Graph", icon: "graph", View: GraphPage },
  { page: "erd", title: "Relationships", icon: "erd", View: Erd },
  { page: "sensitive", title: "Sensitive data", icon: "shield", View: Sensitive, count: () => site.sensitivePlaces },
  { page: "health", title: "Health", icon: "health", View: Health, count: () => site.figures.findings },
  {
    page: "run",
    title: "Last run",
    icon: "check",
    View: LastRun,
    count: () => (site.results.error ?? 0) + (site.results.failing ?? 0),
  },
  { page: "untraced", title: "Untraced models", icon: "warning", View: Untraced, count: () => site.untraced.length },
];
