"""Each place and spelling of a setting, and which of them wins."""

from itertools import combinations

import pytest
import yaml

from osmo.errors import OsmoError
from osmo.files import FileTree
from osmo.progress import Progress
from osmo.settings.declarations import Settings, declarations
from osmo.settings.layers import column_settings, node_settings, project_settings

# The strongest first.
PLACES = [
    "column osmo",
    "column meta",
    "node osmo",
    "node meta",
    "config",
    "config meta",
    "flag",
    "osmo.yml",
    "dbt-osmosis.yml",
    "vars dbt-osmosis",
    "vars dbt_osmosis",
    "vars",
]
SPELLINGS = [
    lambda value: {"dbt-osmosis-skip-inheritance-for-meta-keys": value},
    lambda value: {"dbt_osmosis_skip_inheritance_for_meta_keys": value},
    lambda value: {"skip-inheritance-for-meta-keys": value},
    lambda value: {"skip_inheritance_for_meta_keys": value},
    lambda value: {"dbt-osmosis-options": {"skip_inheritance_for_meta_keys": value}},
    lambda value: {"dbt_osmosis_options": {"skip-inheritance-for-meta-keys": value}},
]


def resolved(root, given, progress=None):
    """A column's settings, from what each place gives."""

    def at(place):
        return given.get(place, {})

    progress = progress or Progress()
    for file in ("osmo.yml", "dbt-osmosis.yml"):
        (root / file).write_text(yaml.safe_dump(at(file)))
    variables = at("vars") | {key: at(f"vars {key}") for key in ("dbt-osmosis", "dbt_osmosis")}
    project = project_settings(FileTree(root), variables, at("flag"), progress.notice)
    metas = [at("config meta"), at("node meta") | {"osmo": at("node osmo")}]
    node = node_settings(project, at("config"), metas, "orders", progress.notice)
    return column_settings(node, at("column meta") | {"osmo": at("column osmo")}, "orders.id", progress.notice)


def test_the_nearer_place_wins(tmp_path):
    for pair in combinations(PLACES, 2):
        given = {place: {"dbt_osmosis_prefix" if place == "config" else "prefix": (place,)} for place in pair}
        assert resolved(tmp_path, given).prefix == pair[:1]


@pytest.mark.parametrize("place", ["column meta", "node meta", "config meta", "dbt-osmosis.yml", "vars dbt-osmosis"])
def test_the_earlier_spelling_wins(tmp_path, place):
    for first, spelling in enumerate(SPELLINGS):
        keys = {key: value for later in SPELLINGS[first + 1 :] for key, value in later("later").items()}
        assert resolved(tmp_path, {place: keys | spelling("first")}).skip_inheritance_for_meta_keys == ("first",)


def test_every_switch_of_dbt_osmosis_is_read_and_can_be_turned_off_again(tmp_path):
    switches = [one for one in declarations().values() if one.about.osmosis and one.default is False]
    on = {"vars": {one.name: True for one in switches}}
    off = {"config": {"dbt-osmosis-options": {one.key: False for one in switches}}}
    assert {getattr(resolved(tmp_path, on), one.name) for one in switches} == {True}
    assert resolved(tmp_path, on | off) == Settings()


@pytest.mark.parametrize(
    "given",
    [
        {"config": {"prefix": "a_"}},
        {"vars": {"sources": ["a"], "formatter": "rm", "glossary": True}},
        {"node meta": {"sort_by": "created_at", "prefix": {"a": 1}}},
        {"column meta": {"sort-by": "alphabetical", "origin": "crm"}},
    ],
)
def test_other_peoples_keys_are_left_alone(tmp_path, given):
    progress = Progress()
    assert resolved(tmp_path, given, progress) == Settings()
    assert not progress.notices


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"osmo.yml": {"glosary": True}}, "osmo.yml: 'glosary' is not a setting. Did you mean 'glossary'?"),
        ({"column osmo": {"drop-tag": "pii"}}, "orders.id: 'drop-tag' is not a setting. Did you mean 'drop-tags'?"),
        ({"node osmo": {"glossary": True}}, "'glossary' cannot be set on a node. Set it in osmo.yml."),
        ({"node meta": {"sort_by": "alphabetic"}}, "Use one of: database, alphabetical"),
        ({"osmo.yml": {"prune": "perhaps"}}, "'perhaps' is not a valid value for 'prune'"),
        ({"osmo.yml": {"column-ignore-patterns": ["("]}}, "is not a valid value for 'column-ignore-patterns'"),
        ({"osmo.yml": ["glossary"]}, "must be a mapping"),
    ],
)
def test_a_faulty_setting_is_an_error(tmp_path, given, message):
    with pytest.raises(OsmoError) as error:
        resolved(tmp_path, given)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"vars dbt-osmosis": {"skip-add-tag": True}}, "Did you mean 'skip-add-tags'?"),
        ({"config": {"dbt-osmosis-option": {}}}, "Did you mean 'dbt-osmosis-options'?"),
        ({"column meta": {"dbt_osmosis_prefx": "a_"}}, "Did you mean 'dbt_osmosis_prefix'?"),
        ({"dbt-osmosis.yml": {"glossary": True}}, "Set it in osmo.yml"),
    ],
)
def test_what_dbt_osmosis_would_ignore_gets_a_notice(tmp_path, given, message):
    progress = Progress()
    resolved(tmp_path, given, progress)
    assert message in "".join(progress.notices)
