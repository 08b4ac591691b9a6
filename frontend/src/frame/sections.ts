import type { ComponentType } from "preact";
import { site } from "../data/site";
import { GraphPage } from "../graph/GraphPage";
import { Erd } from "../pages/Erd";
import { Health } from "../pages/Health";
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
  { page: "sensitive", title: "Sensitive data", icon: "shield", View: Sensitive, count: () => site.sensitiveColumns },
  { page: "health", title: "Health", icon: "health", View: Health, count: () => site.findings },
  { page: "untraced", title: "Untraced models", icon: "warning", View: Untraced, count: () => site.untraced.length },
];
