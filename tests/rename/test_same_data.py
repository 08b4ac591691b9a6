"""Rename columns in generated projects, and compare what DuckDB builds before and after."""

import random

import duckdb
import jinja2
import pytest
from memory import Memory

# Few names, so that they often meet in a join or a union.
NAMES = ["tax", "fee", "net", "qty"]
MACROS = "{% macro plus(x, y) %}({{ x }} + {{ y }}){% endmacro %}"


def generate(pick):
    """Return the SQL of some models, parents first. Each has `id` and at least one other column."""
    columns, models = {}, {}
    for name in ("a", "b"):
        columns[name] = pick.sample(NAMES, 3)
        rows = (", ".join(f"{pick.randrange(4)} as {one}" for one in columns[name]) for _ in range(4))
        models[name] = " union all ".join(f"select {n} as id, {row}" for n, row in enumerate(rows))
    for number in range(6):
        first, second = pick.choices(list(columns), k=2)
        models[f"m{number}"], columns[f"m{number}"] = query(pick, first, second, columns[first], columns[second])
    return models, columns


def query(pick, first, second, own, others):
    one, two = (f"{{{{ ref('{name}') }}}}" for name in (first, second))
    x, y, z = pick.choice(own), pick.choice(others), pick.choice(NAMES)
    shared = [name for name in own if name in others] or ["id"]
    rest = [name for name in own if name != x]
    forms = [
        (f"select * from {one} where {x} >= 0", own),
        (f"with s as (select id, {', '.join(own)} from {one}) select * from s order by {x}", own),
        (f"select id, cast({x} as bigint) as {z} from {one}", [z]),
        (f"select id, sum({x}) as {z} from {one} group by id having min({x}) >= 0", [z]),
        (f"select l.id, l.{x} from {one} as l join {two} as r on l.{x} <= r.{y} + 1 and l.id = r.id", [x]),
        (f"select l.id, r.{y} from {one} as l left join {two} as r using ({shared[0]})", [y]),
        (f"select id, r.{y} from {one} as l join {two} as r using ({', '.join({'id': 0, shared[0]: 0})})", [y]),
        (f"select id, {x} from {one} union all select id, {y} from {two}", [x]),
        (f"select id, {x} from {one} union all by name select {y}, id from {two}", list({x: 0, y: 0})),
        (f"select id, {x} from {one} as o where exists (select 1 from {two} where {y} = o.{x})", [x]),
        (f"select l.id, {{{{ plus('l.{x}', 'r.{y}') }}}} as {z} from {one} l, {two} r where l.id = r.id", [z]),
        (f"select id, {x} from {one} {{% if var('some', true) %}}where {x} > 0{{% endif %}}", [x]),
        (
            f"{{% if var('some', true) %}}select id, {x} from {one}"
            f"{{% else %}}select id, {y} as {x} from {two}{{% endif %}}",
            [x],
        ),
        (f"select id, rank() over (order by {x}) as {z} from {one} qualify {z} < 4", [z]),
        *[(f"select * exclude ({x}) from {one}", rest)] * bool(rest),
    ]
    return pick.choice(forms)


def build(files, some):
    """Render with plain Jinja, so that nothing here depends on osmo."""
    tables, names = {}, {"ref": lambda name: name, "var": lambda name, default: some}
    with duckdb.connect() as database:
        for path, code in files.items():
            if path.startswith("models/"):
                name, sql = (
                    path.removeprefix("models/").removesuffix(".sql"),
                    jinja2.Template(MACROS + code).render(names),
                )
                answer = database.execute(f"create table {name} as {sql}; select * from {name}")
                tables[name] = [column[0] for column in answer.description], sorted(answer.fetchall(), key=repr)
    return tables


@pytest.mark.parametrize("seed", range(40))
def test_only_the_name_differs(seed):
    pick = random.Random(seed)
    models, columns = generate(pick)
    project = Memory({f"models/{name}.sql": sql for name, sql in models.items()} | {"macros/plus.sql": MACROS})
    before = [build(project.files, some) for some in (True, False)]
    model = pick.choice(list(models)[:4])
    old, new = pick.choice(columns[model]), "vat"
    if seed % 3 == 0:
        new = pick.choice([name for name in NAMES if name not in columns[model]] or [new])
    planned = project.rename(f"{model}.{old}", new)
    # Only a name that other columns have too may be refused.
    assert new != "vat" or not planned.obstacles
    renamed = () if planned.obstacles else planned.renamed
    for some, tables in zip((True, False), before, strict=True):
        assert build(project.files, some) == {
            name: ([new if one == old and name in renamed else one for one in names], rows)
            for name, (names, rows) in tables.items()
        }
