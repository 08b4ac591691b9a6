import subprocess
import sys

import pytest
import yaml

from osmo.errors import OsmoError
from osmo.yaml_edit import reading
from osmo.yaml_edit.document import Document
from osmo.yaml_edit.reading import load

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))
PLACES = """\
\ufeffmodels:
  # 🙂
  - &first
    name: a
    description: >
      Two
      lines.

  - <<: *first
    name: stale
    name: b
    tags: [x,
      team:finance]
"""


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# nothing\n",
        "\ufeffa: 1\na: 2\n",
        "a: [yes, No, on, 12:30, 010, 08, 1e3, 1.10, 1_000, 0x1F, ~, '', 2024-01-31, y, 'yes', .inf]\nb:\n",
        "=: 1\n~: 2\non: 3\n",
        "a: &x {b: !!str 1}\nc: {<<: *x, d: !!binary aGk=}\n",
    ],
)
def test_reads_as_pyyaml_does(text):
    assert repr(load(text, "f.yml")) == repr(yaml.safe_load(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: c: d\n", "2: mapping values are not allowed"),
        ("a: 'open\nb: 1\n", "3: while scanning a quoted scalar from line 1"),
        ("a: 1\nb: \x07\n", "2: this line has a character"),
        ("a: 1\nb: 2024-13-01\n", "2: a value does not fit its type"),
        ("a: =\n", "1: could not determine a constructor"),
        ("a: !!python/name:os.getcwd\n", "1: could not determine a constructor"),
        ("a: 1\n---\nb: 2\n", "2: expected a single document"),
        ("a: *missing\n", "1: found undefined alias"),
        ("a: &x [*x]\n", "1: the alias *x is inside its own anchor"),
        pytest.param("- " * 200_000, "1: values are nested", id="deep"),
        pytest.param(CHAIN, "100: values are nested", id="deep by aliases"),
        pytest.param(BOMB, "18: aliases expand", id="bomb"),
    ],
)
def test_refuses_in_one_line(text, message):
    with pytest.raises(OsmoError) as refusal:
        load(text, "f.yml")
    assert str(refusal.value).startswith(f"f.yml:{message}")
    assert "\n" not in str(refusal.value)


def test_refuses_an_oversized_text():
    with pytest.raises(OsmoError, match="Split it"):
        load("#" * (reading.MAX_CHARACTERS + 1), "f.yml")


def test_reading_does_not_import_ruamel():
    code = "import sys, osmo.yaml_edit.reading; assert not any('ruamel' in name for name in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("location", "span"),
    [
        ((), (1, 13)),
        (("models", 0), (3, 7)),
        (("models", 0, "columns", 2), (3, 7)),
        (("models", 1, "description"), (5, 7)),
        (("models", 1, "name"), (11, 11)),
        (("models", 1, "tags", 1), (13, 13)),
    ],
)
def test_places(location, span):
    document = Document(PLACES, "f.yml")
    assert (document.line(location), document.span(location)) == (span[0], span)


def test_an_empty_document_has_a_first_line():
    assert Document("", "f.yml").line(("models",)) == 1
