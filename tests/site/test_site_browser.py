"""Reading the site in a browser: search, keys, links, themes and hostile text."""

import shutil
from pathlib import Path
from urllib.parse import quote

import pytest
import site_projects
from harness import Project
from playwright.sync_api import expect
from site_projects import ENV, HOSTILE, build_oddities

MESH = Path(__file__).parents[2] / "sample_projects/mesh"


@pytest.fixture(scope="module")
def mesh(top):
    leftovers = shutil.ignore_patterns("target", "logs", "*.duckdb*", ".osmo_cache")
    Project(shutil.copytree(MESH, top / "mesh", ignore=leftovers)).osmo("docs", "build", "--out", "site")
    return (top / "mesh/site/index.html").as_uri()


@pytest.fixture(scope="module")
def bakery(top):
    site_projects.bakery(top / "bakery").osmo("docs", "build", "--out", "site", env=ENV)
    return (top / "bakery/site/index.html").as_uri()


@pytest.fixture(scope="module")
def odd(top):
    project = site_projects.oddities(top / "odd")
    for label in ("v1", "v2"):
        build_oddities(project, "--version-label", label, "--title", f"{label} {HOSTILE}")
    return (top / "odd/site/v1/index.html").as_uri()


def edges(page):
    """The drawing's edges, as a screen reader has them."""
    return page.locator("canvas")


def test_search_leads_to_a_column_by_keyboard(page, mesh):
    page.goto(mesh)
    expect(page.locator("h1")).to_have_text("core, finance, marketing")
    page.keyboard.press("/")
    for query, found in [
        ("billing acc", "billing_accounts"),
        ("invioces", "invoices"),
        ("50 euros", "contacts.segment"),
    ]:
        page.get_by_role("combobox", name="Search").fill(query)
        expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text(found)
    page.get_by_role("combobox", name="Search").fill("contacts.c")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("contacts")
    expect(page.locator(".column[data-open=true] .column-name")).to_contain_text("contact_address")


@pytest.mark.one_browser
def test_a_columns_trail_crosses_two_seams_under_a_sub_path(page, mesh, server):
    page.goto(f"{server}/mesh/site/#/node/model.marketing.ad_audience")
    page.get_by_role("link", name="address_hash").click()
    expect(page.locator(".snippet")).to_have_text("MD5(contact_address)")
    expect(page.locator(".trail .column-link").last).to_have_text("raw_customers.email")
    expect(page.locator(".trail .seam")).to_have_text(["across projects"] * 2)
    page.get_by_role("link", name="Follow it in the graph").click()
    expect(edges(page)).to_contain_text("dim_customers.email → core.customers.email The same value")
    expect(edges(page)).to_contain_text("contacts.contact_address → ad_audience.address_hash A new value")


@pytest.mark.one_browser
def test_a_column_names_the_origin_of_its_text(page, mesh):
    page.goto(f"{mesh}#/node/model.marketing.contacts")
    expect(page.get_by_role("region", name="contact_address")).to_contain_text(
        "Inherited from raw_customers.email core"
    )


@pytest.mark.one_browser
def test_a_sensitive_tag_is_followed_to_an_exposure(page, mesh):
    page.goto(f"{mesh}#/sensitive/pii")
    expect(page.get_by_role("row", name="ad_audience")).to_contain_text("address_hash")
    expect(page.locator("main").get_by_role("link", name="spring_campaign")).to_be_visible()


def test_the_graph_grows_by_keyboard_and_its_link_keeps_that(page, mesh):
    page.goto(f"{mesh}#/dag?select=invoices,resource_type:model")
    expect(page.locator(".tally")).to_have_text("1 node, 0 edges")
    page.locator("canvas").press("ArrowRight")
    page.keyboard.press("[")
    expect(page.locator(".tally")).to_have_text("2 nodes, 1 edge")
    page.reload()
    page.get_by_label("Columns", exact=True).click()
    expect(edges(page)).to_contain_text("core.fct_orders.order_total → invoices.vat")
    for key in ("ArrowRight", "ArrowLeft", "Enter"):
        page.locator("canvas").press(key)
    expect(page.locator("h1")).to_have_text("core.fct_orders")


def test_the_graph_takes_selectors_clicks_and_saves_an_image(page, mesh):
    page.goto(f"{mesh}#/dag")
    for selector, said in [
        ("+fct_orders", "2 nodes"),
        ("project:core --exclude raw_*", "3 nodes"),
        ("project:core --exclude raw_* --exclude dim_customers", "2 nodes"),
        ("x:y", "not known"),
    ]:
        page.get_by_label("Selector").fill(selector)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text(said)
    page.goto(f"{mesh}#/dag?select=contacts")
    expect(page.locator(".tally")).to_contain_text("1 node")
    page.locator("canvas").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("The customers that campaigns may write to.")
    page.locator("canvas").click()
    page.get_by_role("button", name="+1 upstream").click()
    expect(edges(page)).to_contain_text("finance.billing_accounts → contacts")
    # Firefox saves the file too, but does not tell Playwright.
    if page.context.browser.browser_type.name == "chromium":
        with page.expect_download() as saving:
            page.get_by_label("Save as an image").click()
        assert saving.value.path().read_bytes().startswith(b"\x89PNG")


NOTE_TEXTS = """
const write = CanvasRenderingContext2D.prototype.fillText;
window.painted = new Map();
CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
  const { a, e } = this.getTransform();
  painted.set(text, { right: a * (x + this.measureText(text).width) + e, scale: a });
  write.call(this, text, x, y);
};
"""


def painted(page):
    """Each text on a canvas, with where it last ended and how large it was."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate("Object.fromEntries(painted)")


def test_names_are_whole_and_an_image_has_its_title_and_legend(page, mesh):
    page.add_init_script(NOTE_TEXTS)
    page.goto(f"{mesh}#/dag?select=%2Bcontacts&inferred=1&columns=1")
    page.get_by_label("Save as an image").click()
    texts = painted(page)
    assert {"raw_customers", "Lineage of +contacts", "Derived"} <= texts.keys()
    assert [text for text in texts if "…" in text] == []


def test_the_chosen_node_stays_clear_of_its_panel_and_keys_pan(page, mesh):
    page.add_init_script(NOTE_TEXTS)
    page.goto(f"{mesh}#/dag?select=%2Bad_audience&inferred=1")
    for _ in range(9):
        page.locator("canvas").press("ArrowRight")
    panel = page.get_by_label("The chosen node")
    expect(panel).to_contain_text("ad_audience")
    right = painted(page)["ad_audience"]["right"]
    assert 0 < right < panel.bounding_box()["x"] - page.locator("canvas").bounding_box()["x"]
    page.keyboard.press("Shift+ArrowRight")
    assert painted(page)["ad_audience"]["right"] == pytest.approx(right - 120)


@pytest.mark.parametrize("route", ["dag?all=1", "sensitive/pii", "overview"])
def test_a_diagram_opens_at_reading_size_on_a_phone(page, mesh, route):
    page.add_init_script(NOTE_TEXTS)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{mesh}#/{route}")
    expect(page.locator("canvas")).to_be_visible()
    assert min(text["scale"] for text in painted(page).values()) > 0.6


@pytest.mark.one_browser
def test_edges_say_how_they_are_known(page, mesh, odd, bakery):
    page.goto(f"{mesh}#/dag?all=1")
    expect(edges(page)).to_contain_text("dim_customers → core.customers Inferred")
    page.goto(f"{odd}#/dag?all=1")
    expect(edges(page)).to_contain_text("base → reader Declared by a ref to another project")
    page.goto(f"{bakery}#/dag?node=model.bakery.orders&columns=1")
    expect(edges(page)).to_contain_text("raw.sales.cents → orders Only steers")
    page.get_by_label("Filter use").click()
    expect(edges(page)).not_to_contain_text("Only steers")


@pytest.mark.one_browser
def test_the_erd_comes_from_tests_and_constraints(page, bakery):
    page.goto(f"{bakery}#/erd")
    expect(edges(page)).to_contain_text("orders.customer_id → customers.customer_id One to at most one Checked by")
    expect(edges(page)).to_contain_text("refunds.order_id → orders.order_id Many to at most one Declared as")
    page.goto(f"{bakery}#/erd?select=refunds")
    expect(page.locator(".tally")).to_have_text("2 tables, 1 relationship")


@pytest.mark.parametrize(
    ("route", "said"),
    [
        ("overview", "Fresh daily."),
        ("health?rule=undocumented-model", "orders has no description"),
        ("run", "unique_orders_customer_id"),
        ("sensitive", "customers"),
        ("dag?node=model.bakery.orders&column=order_id", "refunds"),
        ("untraced", "Every model was traced"),
        ("browse/database/warehouse/raw", "raw.people"),
        ("node/model.bakery.orders?tab=tests", "fail: 1 row"),
        ("node/model.bakery.orders?tab=code&compiled=1", '"warehouse"."raw"."sales"'),
        ("node/model.bakery.by_var?tab=code&compiled=1", "reads the environment"),
        ("node/macro.bakery.region", "endmacro"),
        ("node/exposure.bakery.till", "Sales"),
        ("node/%gone", "Nothing here"),
    ],
)
@pytest.mark.one_browser
def test_each_page_fits_a_narrow_screen(page, bakery, route, said):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{bakery}#/{route}")
    expect(page.locator("main")).to_contain_text(said)
    assert page.locator("main").evaluate("main => main.scrollWidth <= innerWidth")


def test_hostile_text_stays_text(page, odd, bakery):
    node = f"node/{quote(f'model.down.{HOSTILE}', safe='')}"
    routes = [f"{node}?column={quote(HOSTILE)}", f"{node}?tab=code", f"{node}?tab=details", "browse/folder", "untraced"]
    for address in [*(f"{odd}#/{route}" for route in routes), bakery]:
        page.goto("about:blank")
        page.goto(address)
        expect(page.locator("main")).to_contain_text("Fresh" if address == bakery else "<script>window.attacked=1")
        expect(page.locator(".loading")).to_have_count(0)
        expect(page.locator("#app :is(img, script, [onerror], [href^=javascript])")).to_have_count(0)


def test_the_version_switcher_keeps_the_page(page, odd):
    page.goto(odd.replace("/v1/index.html", "/index.html#/node/model.up.base"))
    expect(page.get_by_label("Version")).to_have_value("v2")
    page.get_by_label("Version").select_option("v1")
    expect(page.locator(".brand")).to_contain_text("v1")
    expect(page.locator("h1")).to_have_text("base")


def test_the_theme_is_remembered(page, mesh, server):
    page.goto(f"{server}/mesh/site/")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_one_file_opens_on_the_graph(page, top, odd):
    Project(top / "odd").osmo("graph", "export", "--manifest", "down/manifest.json", "--out", top)
    page.goto((top / "graph.html").as_uri())
    expect(edges(page)).to_contain_text("base → reader")
    page.locator("canvas").press("Enter")
    expect(page.locator(".column-name")).to_contain_text("id")
