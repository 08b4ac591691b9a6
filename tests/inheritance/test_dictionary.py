"""The data dictionary, and `osmo yaml todo`, which exports one to fill in."""

import csv
import io
import json

import pytest
from artifacts import Parsed, ref
from memory import Memory

from osmo.errors import OsmoError
from osmo.inheritance.dictionary import read_rows

FILES = {
    "models/sources.yml": """
        sources:
          - name: raw
            tables:
              - name: orders
                columns: [{name: id}, {name: amount}, {name: status}, {name: note, description: By an author.}]
              - name: returns
                columns: [{name: status}]
    """,
    "models/orders.sql": f"select id as order_id, amount * 2 as amount, status, note from {ref('raw.orders')}",
    "models/again.sql": f"select * from {ref('orders')}",
    "models/coining.sql": f"select 1 as order_id from {ref('raw.returns')} cross join {ref('again')}",
    "models/both.sql": f"select status from {ref('orders')} union all select status from {ref('raw.returns')}",
    "models/past_both.sql": f"select status as state from {ref('both')}",
    "models/refusing.sql": f"select status from {ref('orders')}",
    "models/schema.yml": "models:\n  - {name: refusing, meta: {osmo: {inherit: false}}}\n",
}


@pytest.fixture
def shop():
    return Memory(FILES)


def test_the_dictionary_is_the_farthest_ancestor(shop):
    rows = 'column,model,description,tags\nnote,,Loses.,\nstatus,,Uses {{ braces }}.,"a, b"\namount,,Net.,\n'
    shop.write({"words.csv": f"{rows}id,ordrs,Lost.,\namont,orders,Lost.,\n", "osmo.yml": "dictionary: words.csv"})
    shop.refactor()
    notices = "\n".join(shop.notices)
    assert "words.csv:5: there is no model 'ordrs'. Did you mean 'orders'?" in notices
    assert "words.csv:6: orders has no column 'amont'." in notices
    assert shop.description("again.note") == "By an author."
    assert shop.description("past_both.state") == "{% raw %}Uses {{ braces }}.{% endraw %}"
    assert shop.tags("past_both.state") == {"a", "b"}
    assert shop.description("again.amount") is None
    assert shop.is_settled()


def test_copies_follow_an_edited_row_which_names_a_model_before_a_source(shop):
    shop.write({"words.csv": "column,model,description,tags\namount,orders,Doubled.,old\n"})
    shop.refactor(dictionary="words.csv")
    shop.replace("words.csv", "Doubled.,old", "Twice over.,new")
    shop.refactor(dictionary="words.csv")
    assert (shop.description("again.amount"), shop.tags("again.amount")) == ("Twice over.", {"new"})
    assert "Twice" not in shop.text("models/sources.yml")


@pytest.mark.parametrize("forget", [Memory.commit, Memory.forget_record, Memory.forget_history])
def test_without_the_dictionary_the_column_that_it_filled_is_the_origin(shop, forget):
    shop.write({"words.csv": "column,model,description,tags\nid,raw.orders,The number.,key\n"})
    shop.refactor(dictionary="words.csv")
    shop.commit()
    forget(shop)
    assert shop.is_settled()
    shop.replace("models/sources.yml", "The number.", "The key.")
    shop.replace("models/sources.yml", "[key]", "[]")
    shop.refactor()
    assert shop.description("again.order_id") == "The key."
    assert shop.tags("again.order_id") == ({"key"} if forget is Memory.forget_history else set())


def test_two_rows_for_one_column_are_an_error(shop):
    shop.write({"words.csv": "column,description\nid,One.\nID,Two.\n"})
    with pytest.raises(OsmoError, match=r"words\.csv:3: line 2 has a different text or tags"):
        shop.plan(dictionary="words.csv")


@pytest.mark.parametrize("name", ["todo.csv", "todo.json"])
def test_each_row_of_the_todo_list_fills_what_it_promised(tmp_path, name):
    shop = Parsed.of(tmp_path, FILES)
    shop.osmo("yaml", "todo", "-o", name)
    text = shop.text(name).removeprefix("\ufeff")
    rows = json.loads(text) if name.endswith("json") else list(csv.DictReader(io.StringIO(text)))
    assert (rows[0]["model"], rows[0]["column"], int(rows[0]["fills"])) == ("raw.orders", "id", 4)
    for number, row in enumerate(rows):
        row["description"] = f"Text {number}."
    filled = io.StringIO()
    writer = csv.DictWriter(filled, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    shop.write({name: json.dumps(rows) if name.endswith("json") else filled.getvalue()})
    shop.refactor("--dictionary", name)
    written = b"".join(shop.schemas().values()).decode()
    promised = [int(row["fills"]) if row["column"] else 1 for row in rows]
    assert [written.count(row["description"]) for row in rows] == promised
    assert json.loads(shop.osmo("yaml", "todo", "--format", "json").out) == []


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffcolumn,description,tags\r\nid,"Key, unique.","a,b"\r\n',
        "Our dictionary;;\n\nColumn Name;Definition;Tags\n id ;Key, unique.;a|b\n;;\n",
        "sep=\t\ntags\tDESCRIPTION\tfield\na;b\tKey, unique.\tid\n",
    ],
)
def test_files_as_spreadsheets_save_them(text):
    assert [(row.column, row.description, row.tags) for row in read_rows(text, "d.csv")] == [
        ("id", "Key, unique.", ("a", "b"))
    ]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("d.csv", "id,Key.\n", "no header row"),
        ("d.csv", "column,description\nid,Key, unique.\n", "d.csv:2: more cells than headings"),
        ("d.csv", 'column,description\nid,"Key.\n', "d.csv:2: .* Check the quotes"),
        ("d.csv", "column,description\n,Key.\n", "d.csv:2: the row has no column name"),
        ("d.json", '{"id": "Key."}', "must be a list of objects"),
        ("d.json", '[{"column": "id", "description": ["Key."]}]', "must be text"),
    ],
)
def test_a_faulty_file_is_named(file, text, message):
    with pytest.raises(OsmoError, match=message):
        read_rows(text, file)
