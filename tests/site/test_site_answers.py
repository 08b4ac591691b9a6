"""The site gives the answers of the command line, of `dbt ls` and of run_results.json."""

import json
import re
import shlex
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode

import msgspec
import pytest
import yaml
from harness import BIN
from market import market
from playwright.sync_api import expect

import osmo
from osmo.graph.selection import Selection

CASES = Path(__file__).with_name("cases")
SELECTORS = yaml.safe_load((CASES / "selectors.yml").read_text())
TRAILS = yaml.safe_load((CASES / "trails.yml").read_text())
SECTIONS = {
    "Values flow into": "models",
    "Used in a condition, count or window of": "steered",
    "Used in a filter, join, grouping or ordering of": "filters",
    "Downstream of those models": "past_filters",
    "Untraceable models that may read it": "untraced",
    "Tests": "tests",
    "Exposures and other consumers": "consumers",
    "Incremental models, which may need a full refresh": "incremental",
}
# One process lists them all, since dbt takes seconds to start.
DBT_LS = """
import json, sys
from dbt.cli.main import dbtRunner
flags = ["--quiet", "--log-level", "none", "--target-path", "listed"]
dbt = dbtRunner(manifest=dbtRunner().invoke(["parse", *flags]).result)
lists = [dbt.invoke(["ls", *flags, "--output", "json", *words]).result for words in json.load(sys.stdin)]
print(json.dumps([[json.loads(line)["unique_id"] for line in lines] for lines in lists]))
"""


@pytest.fixture(scope="module")
def project(top):
    project = market(top / "market")
    project.osmo("docs", "build", "--out", "site")
    return project


@pytest.fixture(scope="module")
def workspace(project):
    with osmo.open(project.root) as workspace:
        yield workspace


@pytest.fixture
def visit(page, project):
    def visit(route, site="site", **query):
        page.goto("about:blank")
        page.goto(f"{(project.root / site / 'index.html').as_uri()}#/{route}?{urlencode(query)}")
        expect(page.locator("main :is(.page, canvas, .empty)").first).to_be_visible()
        expect(page.locator(".loading")).to_have_count(0)
        return page.locator("main")

    return visit


def drawn(main):
    return sorted(main.locator("canvas [aria-label=Nodes] b").all_text_contents())


def label(unique_id):
    return unique_id.split(".", 2)[2]


def arguments(selector):
    words = shlex.split(selector)
    return words if words[0].startswith("-") else ["--select", *words]


def test_dbt_gives_what_the_selector_cases_say(project):
    asked = json.dumps([arguments(case["select"]) for case in SELECTORS]).encode()
    listed = json.loads(project.run(BIN / "python", "-c", DBT_LS, stdin=asked).out.splitlines()[-1])
    for case, ids in zip(SELECTORS, listed, strict=True):
        assert sorted(label(one) for one in ids if not one.startswith("test.")) == sorted(case.get("nodes", [])), case


def test_the_commands_give_what_the_selector_cases_say(workspace):
    projects = workspace._projects()
    # The commands leave the other methods to dbt itself.
    for case in (one for one in SELECTORS if not re.search(r"@|(?<!tag)(?<!source)(?<!path):", one["select"])):
        include, _, exclude = " ".join(arguments(case["select"])[1:]).partition(" --exclude ")
        selection = Selection((include,), (exclude,) if exclude else ())
        expected = {*case.get("nodes", ()), *case.get("osmo", ())} - {"pensions", "ranking"}
        if expected:
            assert set(map(label, projects.select(selection))) == expected, case
        else:
            with pytest.raises(osmo.OsmoError):
                projects.select(selection)


def test_the_site_gives_what_the_selector_cases_say(visit):
    for case in SELECTORS:
        main = visit("dag", select=case["select"])
        assert drawn(main) == sorted(case.get("nodes", [])), case
        assert case.get("error", "") in main.text_content(), case


def test_inferred_edges_are_followed_when_asked(page, visit):
    main = visit("dag", select="orders+")
    page.get_by_label("Follow inferred edges").click()
    expect(main.locator(".tally")).to_contain_text("4 nodes")
    assert "by_hand" in drawn(main)


def by_command(workspace, subject):
    impact, tests = msgspec.to_builtins(workspace.impact(subject)), workspace._projects().dag.consumers
    names = {key: sorted(one["name"] for one in impact[key]) for key in SECTIONS.values()}
    names["tests"] = sorted(tests[one["id"]].name for one in impact["tests"])
    return {key: found for key, found in names.items() if found}


def by_site(main):
    sections = main.locator(".impact section").evaluate_all(
        "all => all.map((one) => [one.ariaLabel, [...one.querySelectorAll('li > div')].map((n) => n.textContent)])"
    )
    return {SECTIONS[title]: sorted(name.strip() for name in names) for title, names in sections}


@pytest.mark.parametrize("subject", TRAILS)
def test_both_sides_give_what_the_trail_cases_say(visit, workspace, subject):
    start = workspace.lineage(subject).subject
    assert by_command(workspace, subject) == TRAILS[subject]
    assert by_site(visit("dag", node=start.node, column=start.column)) == TRAILS[subject]


@pytest.mark.one_browser
def test_every_trail_lists_and_draws_what_the_commands_give(visit, workspace, project):
    documents = (json.loads(path.read_bytes()) for path in sorted(project.root.glob("site/api/v1/nodes/*")))
    columns = [(one["id"], f"{one['label']}.{c['name']}", c["name"]) for one in documents for c in one["columns"]]
    assert len(columns) > 40
    for node, subject, column in columns:
        main, impact = visit("dag", node=node, column=column), by_command(workspace, subject)
        assert by_site(main) == impact, subject
        upstream = {label(one.node) for one in workspace.lineage(subject, "upstream").upstream}
        downstream = {name for key, names in impact.items() if key != "tests" for name in names}
        assert set(drawn(main)) == {label(node), *upstream, *downstream}, subject


def test_the_figures_are_those_of_check(visit, project):
    totals, coverage = re.fullmatch(
        r"(.*\.) (\S+) of .*", project.osmo("check", status=1).out.splitlines()[-1]
    ).groups()
    promised = re.search(r"Documented: \S+ -> (\S+)", project.refactor("--dry-run").said)[1]
    tiles = visit("overview").locator(".tile")
    expect(tiles.filter(has_text="in the YAML").locator("strong")).to_have_text(coverage)
    expect(tiles.filter(has_text="with inheritance").locator("strong")).to_have_text(promised)
    expect(visit("health").locator(".lead")).to_contain_text(totals)


def test_the_results_are_those_of_the_run(page, visit, project):
    run = json.loads(project.text("target/run_results.json"))
    counts = Counter(one["status"] for one in run["results"] if not one["unique_id"].startswith("exposure"))
    main = visit("overview")
    expect(main.locator(".run .badge")).to_have_text(
        [
            f"{counts['error']} errors",
            f"{counts['fail']} tests failing",
            f"{counts['skipped']} skipped",
            "2 tests not run",
            f"{counts['pass'] + counts['success']} passed",
        ]
    )
    assert main.locator("time").get_attribute("datetime") == run["metadata"]["generated_at"]
    page.get_by_role("link", name="2 tests failing").click()
    expect(main.locator("td:first-child")).to_have_text(["all_in_graz", "always_fails"])
    page.get_by_role("link", name="2 errors").click()
    expect(main.get_by_role("row", name="misspelt")).to_contain_text("no_such_function does not exist")
    # The warehouse's message quotes the value that it could not cast.
    expect(main.get_by_role("row", name="broken")).to_contain_text("dbt's log has the message")


def outcomes(main):
    rows = main.locator("tr:has([data-heading=Tests] .badge)").evaluate_all(
        "rows => rows.map((row) => [row.querySelector('a').textContent, row.querySelector('.badge')])"
        ".map(([name, badge]) => [name, [badge.dataset.status, badge.textContent]])"
    )
    return {name: tuple(badge) for name, badge in rows}


def test_a_node_passes_only_if_all_its_tests_did(visit):
    found = outcomes(visit("browse/folder/models"))
    assert found["customers"] == ("pass", "3 tests passed")
    assert found["seniors"] == ("partial", "1 of 2 tests ran")
    assert found["cities"] == ("fail", "1 of 2 tests failing")
    assert found["broken"] == ("error", "build failed")
    assert found["after_broken"] == ("skipped", "build skipped")


@pytest.fixture(scope="module")
def edited(project):
    """Sites of a copy whose SQL has changed since the run, before and after dbt overwrites that run's manifest."""
    copy = project.copy(project.root.parent / "edited")
    copy.replace("models/marts/customers.sql", "1960", "1970")
    copy.osmo("docs", "build", "--out", project.root / "with-manifest")
    copy.dbt("parse")
    copy.osmo("docs", "build", "--out", project.root / "without-manifest")


@pytest.mark.parametrize("site", ["with-manifest", "without-manifest"])
def test_a_node_that_has_changed_since_does_not_pass(visit, edited, site):
    found = outcomes(visit("browse/folder/models", site))
    assert found["customers"] == ("stale", "may have changed since the run")
    assert found["order_lines"][0] == "pass"


def test_sensitive_data_that_cannot_be_traced_is_a_warning(visit):
    main = visit("sensitive/pii")
    expect(main.get_by_role("note")).to_contain_text("cannot tell where this data goes in 1 model")
    expect(main.get_by_role("row", name="scores").first).to_contain_text(re.compile("customers.email.*ranking.*ranked"))
    assert {"scores", "ranked", "ranking"} <= set(drawn(main))


def test_each_sensitive_tag_has_its_own_page(visit):
    expect(visit("sensitive/PHI").locator("tbody tr")).to_have_text([re.compile("senior_count.*the whole table")])
    main = visit("sensitive/secret")
    expect(main.locator(".empty")).to_contain_text("secret")
    expect(main.locator("tr")).to_have_count(0)


@pytest.mark.parametrize(
    ("selector", "said"),
    [
        ("source:raw.sales", "raw.sales.buyer → stg_people.person_id Many to at most one"),
        ("offers", "offers.person_id → customers.person_id Many to one"),
        ("offers", "offers person_id (FK · INTEGER)"),
        ("orders", "orders.order_id → order_lines.order_id One to many, since it refers to only part of a key"),
        ("orders", "order_lines.order_id → orders.order_id Many to at most one"),
        ("line_notes", "line_notes order_id (FK 1/2 · INTEGER), line (FK 2/2 · INTEGER)"),
        ("line_notes", "order_lines order_id (UK 1/2 · INTEGER), line (UK 2/2 · INTEGER)"),
    ],
)
def test_the_erd_has_the_true_keys(visit, selector, said):
    expect(visit("erd", select=selector).locator("canvas")).to_contain_text(said)


@pytest.mark.parametrize("subject", ["order_lines.cents", "customers.born_in", "offers.person_id", "customers.email"])
def test_a_column_names_the_lines_that_explain_does(visit, project, subject):
    model, column = subject.split(".")
    done, main = (
        project.osmo("explain", subject, "--format", "json", status=None),
        visit(f"node/model.market.{model}", column=column),
    )
    if done.returncode:
        expect(main.get_by_role("note")).to_contain_text(f"has no column {column}")
        return
    places, links = json.loads(done.out)["edit"], main.locator(".column-detail a.file")
    assert places and links.all_text_contents() == places
    expected = [f"https://github.com/acme/market/blob/main/{place.replace(':', '#L')}" for place in places]
    assert links.evaluate_all("links => links.map((link) => link.href)") == expected


def test_a_type_keeps_its_letters(visit):
    expect(visit("node/model.market.orders")).to_contain_text("ENUM('New', 'Paid')")
    expect(visit("node/model.market.broken")).to_contain_text("neither the catalog nor the YAML")


@pytest.mark.parametrize(
    ("query", "heading", "first"),
    [
        ("orders.cents", "Columns (2)", "orders.cents"),
        ("buyer paid", "Descriptions (5)", "raw.sales.centsWhat the buyer paid, in cents."),
        ("lines buyer paid", "Descriptions (1)", "order_lines.cents"),
        ("postal", "Tagged columns (3)", "address.zip"),
        ("graz", "Tests (1)", "all_in_graz"),
    ],
)
def test_search_finds_every_holder(page, visit, query, heading, first):
    visit("overview")
    page.keyboard.press("/")
    page.get_by_role("combobox", name="Search").fill(query)
    expect(page.locator("#hits h2").first).to_contain_text(heading)
    expect(page.locator("#hit-0")).to_contain_text(first)


def test_search_shows_the_rest_on_request(page, visit):
    visit("overview")
    page.keyboard.press("/")
    page.get_by_role("combobox", name="Search").fill("_id")
    expect(page.locator("#hits")).to_contain_text("Columns (")
    total = int(re.search(r"\d+", page.locator("#hits h2").first.text_content())[0])
    page.locator("#hits .more").first.click()
    expect(page.locator("#hits a:has(.icon-column)")).to_have_count(total)


def test_the_worst_folder_can_be_found_and_back_returns_to_the_same_view(page, visit):
    page.set_viewport_size({"width": 1280, "height": 400})
    main = visit("browse/folder/models")
    main.get_by_role("button", name="With inheritance").first.click()
    expect(main.locator("td[data-heading=Folder]").first).to_have_text("science")
    page.get_by_label("Show", exact=True).select_option("untested")
    page.get_by_label("Filter by name or description").fill("r")
    link = main.locator("td[data-heading=Name] a").last
    link.scroll_into_view_if_needed()
    name, top = link.text_content(), main.evaluate("main => main.scrollTop")
    link.click()
    expect(page.locator("h1")).to_have_text(name)
    page.evaluate("history.back()")
    expect(page.get_by_label("Filter by name or description")).to_have_value("r")
    expect(link).to_be_in_viewport()
    assert main.evaluate("main => main.scrollTop") == pytest.approx(top, abs=2) != 0


def test_a_link_to_a_rule_scrolls_to_it_and_one_to_what_is_gone_says_so(page, visit):
    page.set_viewport_size({"width": 1280, "height": 400})
    expect(visit("health", rule="no-source-freshness").locator("[aria-expanded=true]")).to_be_in_viewport()
    expect(visit("dag", node="model.market.gone")).to_contain_text("This site has no model.market.gone")
    expect(visit("dag", node="model.market.orders", column="gone")).to_contain_text("orders has no column gone")
