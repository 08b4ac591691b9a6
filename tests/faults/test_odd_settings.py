import pytest
from artifacts import Parsed


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({".dbtignore": "!\n"}, ".dbtignore: "),
        ({"osmo.yml": "projects: ['~no_such_user/shop']"}, "~no_such_user/shop is not a dbt project"),
        ({"osmo.yml": 'path: "a\\0b"'}, "cannot hold a null character"),
        (
            {"osmo.yml": "dictionary: words.json", "words.json": '[{"column": "a", "description": "\\ud83d"}]'},
            "words.json:1: a \\u escape gives only half of a character",
        ),
    ],
)
def test_an_unusable_value_is_told_in_one_line(tmp_path, files, message):
    project = Parsed.of(tmp_path, {"models/orders.sql": "select 1 as a"} | files)
    (error,) = [line for line in project.refactor(status=2).err.splitlines() if line.startswith("Error")]
    assert message in error
    assert project.schemas() == {}
