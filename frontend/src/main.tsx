import { render } from "preact";
import { openSite, shell } from "./data/site";
import { App } from "./frame/App";
import { applyTheme } from "./frame/theme";
import { Failure } from "./ui/Loading";

applyTheme();
openSite().then(
  () => render(<App />, shell),
  (error: unknown) => render(<Failure error={error} />, shell),
);
