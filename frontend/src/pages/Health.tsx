import { useEffect, useRef } from "preact/hooks";
import { groupBy, sum } from "../data/collections";
import type { Verdict } from "../data/shapes";
import { loadPart, site } from "../data/site";
import { capitalized, counted, number, spaced } from "../data/words";
import { amended, href, type Route } from "../routes";
import { useFirst } from "../ui/controls";
import { Empty } from "../ui/Empty";
import { Icon } from "../ui/Icon";
import { Loading } from "../ui/Loading";
import { Markdown } from "../ui/Markdown";
import { ColumnLink, FileLink, Notice } from "../ui/marks";
import { PageHead } from "../ui/PageHead";
import { Tile } from "../ui/Tile";

const SEVERITIES = ["error", "warning", "advice"];

/** The share of what a rule looked at in which it found nothing. */
function passed({ checked, findings }: Verdict): number {
  return Math.max(0, 1 - new Set(findings.map(([node, column]) => `${node} ${column}`)).size / checked);
}

export function Health({ route }: { route: Route }) {
  return (
    <div class="page">
      <PageHead
        title="Health"
        lead={
          <>
            <code>osmo check</code> says: {site.figures.totals} A score is the mean share that passes each rule of its
            group.
          </>
        }
      />
      <Loading load={() => loadPart("health")}>{(verdicts) => <Report route={route} verdicts={verdicts} />}</Loading>
    </div>
  );
}

function Report({ route, verdicts }: { route: Route; verdicts: Verdict[] }) {
  const chosen = route.query.get("group");
  const shown = verdicts.filter((verdict) => !chosen || verdict.group === chosen);
  const failed = shown.filter((verdict) => verdict.findings.length);
  failed.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const clean = shown.filter((verdict) => verdict.checked && !verdict.findings.length);
  const applied = verdicts.filter((verdict) => verdict.checked);
  const asked = route.query.get("rule");
  const groups = groupBy(applied, (verdict) => verdict.group);
  return (
    <>
      <div class="tiles small">
        {[...groups].map(([group, rules]) => (
          <Tile
            key={group}
            label={capitalized(group)}
            part={sum(rules, passed)}
            whole={rules.length}
            note={counted(
              sum(rules, (rule) => rule.findings.length),
              "finding",
            )}
            href={href(["health"], { group: group === chosen ? "" : group })}
            isCurrent={group === chosen}
          />
        ))}
      </div>
      {asked && !verdicts.some(({ rule, findings }) => rule === asked && findings.length) && (
        <Notice>
          The rule <code>{asked}</code> {applied.some(({ rule }) => rule === asked) ? "found nothing" : "was not run"}.
        </Notice>
      )}
      <div class="card">
        {failed.map((verdict) => (
          <Rule key={verdict.rule} route={route} verdict={verdict} />
        ))}
        {!failed.length && <Empty icon="check" title="Nothing was found" />}
      </div>
      {clean.length > 0 && (
        <section>
          <h2>{counted(clean.length, "rule")} with no findings</h2>
          <div class="row">
            {clean.map(({ rule, reason }) => (
              <span key={rule} class="badge" title={reason}>
                <Icon name="check" /> {rule}
              </span>
            ))}
          </div>
        </section>
      )}
    </>
  );
}

function Rule({ route, verdict }: { route: Route; verdict: Verdict }) {
  const isOpen = route.query.get("rule") === verdict.rule;
  const [findings, more] = useFirst(verdict.findings, 30, verdict.rule);
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isOpen && !route.visit.scroll) element.current?.scrollIntoView({ block: "start" });
  }, [isOpen]);
  return (
    <div class="rule" ref={element}>
      <a href={amended(route, { rule: isOpen ? "" : verdict.rule })} aria-expanded={isOpen}>
        <Icon name="chevron" />
        <div>
          <b>{capitalized(spaced(verdict.rule))}</b>
          <Markdown text={verdict.reason} />
          {verdict.ignored && (
            <small class="muted">This project has other conventions, so these count as one finding.</small>
          )}
        </div>
        <span class="badge" data-status={verdict.severity}>
          {verdict.severity}
        </span>
        <span class="figure">{number(verdict.findings.length)}</span>
      </a>
      {isOpen && (
        <ul>
          {findings.map(([node, column, message, place], at) => (
            <li key={at}>
              {node && <ColumnLink node={node} column={column} />} {message} {place && <FileLink place={place} />}
            </li>
          ))}
          {more && <li>{more}</li>}
        </ul>
      )}
    </div>
  );
}
