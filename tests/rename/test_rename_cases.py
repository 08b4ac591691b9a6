"""Each case is a small project. `<<old|new>>` marks an edit, in a file's text or its path; no other byte may change."""

import re
from pathlib import Path

import pytest
import yaml
from memory import Memory

from osmo.errors import OsmoError

EDIT = re.compile(r"<<([^|\n]*)\|(.*?)>>", re.DOTALL)
BASE = {
    "stg": "select 1 as id, 2 as <<tax|vat>>",
    "rates": "select 1 as id, 3 as tax",
}
CASES = {
    f"{path.stem}: {name}": case
    for path in sorted((Path(__file__).parent / "cases").glob("*.yml"))
    for name, case in yaml.safe_load(path.read_text(encoding="utf-8")).items()
}


def files_of(case, side):
    """A bare name is a model, and `@name` is a `ref` to one. A case that is refused changes nothing."""
    side = 1 if "refused" in case or "error" in case else side
    base = BASE if case.get("rename", "stg.tax vat") == "stg.tax vat" else {}
    files = {name if "." in name else f"models/{name}.sql": text for name, text in (base | case["files"]).items()}

    def written(text):
        return re.sub(r"(?<![\w'])@(\w+)", r"{{ ref('\1') }}", EDIT.sub(lambda edit: edit[side], text))

    return {written(name): written(text) for name, text in files.items()}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(case, line_end):
    before, after = ({k: v.replace("\n", line_end) for k, v in files_of(case, side).items()} for side in (1, 2))
    project = Memory({name: text.encode() for name, text in before.items()}, adapter=case.get("adapter", "duckdb"))
    arguments = case.get("rename", "stg.tax vat").split()
    if "error" in case:
        with pytest.raises(OsmoError, match=case["error"]):
            project.rename(*arguments)
        return
    planned = project.rename(*arguments, unions=case.get("unions", False))
    said = "\n".join(f"{one.file.rpartition('shop/')[2]}:{one.line}: {one.message}" for one in planned.obstacles)
    assert case["refused"] in said if "refused" in case else not said, said
    assert {name: text for name, text in project.files.items() if name in after or "/" in name} == after
    assert [stop.name for stop in planned.stops] == case.get("stops", [stop.name for stop in planned.stops if said])
    assert said or project.breaks() == []
