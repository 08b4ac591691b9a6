import pytest
import yaml
from artifacts import ref
from memory import Memory

from osmo.project.doc_blocks import blocks_in

SQL = {
    "models/staging/web.sql": "select 1 as amount, 2 as alone, 3 as note",
    "models/marts/orders.sql": f"select amount, note from {ref('web')}",
    "models/marts/refunds.sql": f"select amount as refunded from {ref('web')}",
}
SCHEMA = """
    models:
      - name: web
        columns:
          - name: amount
            description: >
              Paid: in cents,
              100% net.
          - {name: alone, description: Stays here.}
"""
PASTED = "models: [{name: orders, columns: [{name: amount, description: 'Paid: in cents, 100% net.'}]}]"
CALL = '{{ doc("web__amount") }}'


def shop(**more):
    return Memory(SQL | {"models/staging/_web.yml": SCHEMA, "models/marts/_marts.yml": PASTED} | more)


def test_a_shared_text_is_stored_once_and_pasted_copies_are_folded_in():
    project = shop()
    summary = project.refactor(doc_blocks=True)
    assert blocks_in(project.text("models/staging/_docs.md")) == {"web__amount": "Paid: in cents, 100% net."}
    assert {project.description(name) for name in ("web.amount", "orders.amount", "refunds.refunded")} == {CALL}
    assert project.description("web.alone") == "Stays here."
    assert "doc() calls: 2 descriptions" in summary and "Replaced" not in summary
    assert project.is_settled(doc_blocks=True) and project.is_settled()


def test_copies_follow_an_origin_that_stops_calling_the_block():
    project = shop()
    project.refactor(doc_blocks=True)
    project.write({"models/staging/_web.yml": "models: [{name: web, columns: [{name: amount, description: Gross.}]}]"})
    project.refactor()
    assert project.description("refunds.refunded") == "Gross."


def test_a_block_with_that_text_is_reused():
    project = shop(**{"models/all.md": "{% docs paid %}\nPaid: in cents, 100% net.\n{% enddocs %}"})
    project.refactor(doc_blocks=True)
    assert (
        project.description("orders.amount") == '{{ doc("paid") }}' and "models/staging/_docs.md" not in project.files
    )


def test_a_name_never_collides_and_the_file_keeps_its_bytes():
    old = b"{% docs web__amount %}Another.{% enddocs %}\r\n# Notes"
    project = shop(**{"models/staging/_docs.md": old})
    project.refactor(doc_blocks=True)
    text = project.text("models/staging/_docs.md")
    assert text.startswith(old.decode() + "\r\n\r\n{% docs web__amount_2 %}\r\n")
    assert project.description("web.amount") == '{{ doc("web__amount_2") }}'


@pytest.mark.parametrize("text", ["In {{ var('unit') }}.", "{% raw %}{% enddocs %}{% endraw %}"])
def test_a_text_that_a_block_could_change_stays(text):
    project = shop(
        **{"models/staging/_web.yml": f'models: [{{name: web, columns: [{{name: note, description: "{text}"}}]}}]'}
    )
    project.refactor(doc_blocks=True)
    assert project.description("orders.note") == text


def test_the_dictionary_calls_a_block_that_exists_and_describes_models():
    rows = "column,model,description\nnote,web,{{ doc('remark') }}\nalone,web,{{ doc('gone') }}\n"
    rows += ",refunds,Money paid back.\n"
    project = Memory(SQL | {"words.csv": rows, "models/all.md": "{% docs remark %}A remark.{% enddocs %}"})
    project.refactor(dictionary="words.csv")
    assert project.description("orders.note") == "{{ doc('remark') }}"
    assert project.description("web.alone").startswith("{% raw %}")
    assert project.find("refunds")[1]["description"] == "Money paid back."
    assert project.is_settled(dictionary="words.csv")


@pytest.mark.parametrize("texts", [("Paid in\ncents.", "Paid in cents.\n"), ("Paid in cents.\n", "Paid in\ncents.")])
def test_a_copy_goes_with_the_input_whose_lines_break_as_its_own_do(texts):
    described = zip(("web", "store", "sales"), (*texts, "Paid in cents."), strict=True)
    entries = [{"name": name, "columns": [{"name": "amount", "description": text}]} for name, text in described]
    project = Memory(
        {
            "models/web.sql": "select 1 as amount",
            "models/store.sql": "select 2 as amount",
            "models/sales.sql": f"select amount from {ref('web')} union all select amount from {ref('store')}",
            "models/_schema.yml": yaml.safe_dump({"models": entries}),
        }
    )
    project.refactor(doc_blocks=True)
    assert list(blocks_in(project.text("models/_docs.md")).values()) == ["Paid in cents."]
    assert "doc(" in project.description("sales.amount") and project.is_settled(doc_blocks=True)
