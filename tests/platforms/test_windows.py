"""Windows's own Python, dbt and DuckDB, under Wine. There is no git for it here."""

import os
import subprocess
from pathlib import Path

import pytest
import shop
from environments import installed
from harness import Project

pytestmark = pytest.mark.parametrize("platform", ["windows"], indirect=True)


class OnWindows(Project):
    """dbt's launcher is on another drive than its Python and the project, as pipx may leave it."""

    def dbt(self, *arguments, **options):
        return self.run("wine", r"D:\bin\dbt.exe", *arguments, **options)

    def osmo(self, *arguments, **options):
        return self.run("wine", installed("windows") / "python.exe", "-m", "osmo", *arguments, **options)


@pytest.fixture(scope="module")
def env(platform, tmp_path_factory):
    home, folder = installed("windows"), tmp_path_factory.mktemp("wine")
    env = platform.env | {"WINEPREFIX": str(folder / "prefix"), "WINEDEBUG": "-all"}
    env |= {"WINEPATH": f"D:/bin;Z:{home}/Library/bin", "PYTHONPATH": f"Z:{Path(__file__).parents[2]}"}

    def wine(*command):
        subprocess.run(["wine", *command], env=os.environ | env, input=b"", capture_output=True, check=True)

    wine("winecfg", "-v", "win10")
    (folder / "drive/bin").mkdir(parents=True)
    (folder / "prefix/dosdevices/d:").symlink_to(folder / "drive")
    launcher = "from distlib.scripts import ScriptMaker; ScriptMaker(None, 'D:/bin').make('dbt = dbt.cli.main:cli')"
    wine(home / "python.exe", "-c", launcher)
    return env


def test_build_refactor_build(platform, env, tmp_path):
    shop.build_refactor_build(OnWindows.create(tmp_path, shop.files(), repository=False), platform.name, env)


def test_names_paths_and_commands(platform, env, tmp_path):
    files = {
        "models/名前.sql": "select 1 as id",
        "models/Schema.yml": "models: [{name: 名前}]",
        "osmo.yml": f"path: schema.yml\nformatter: Z:{installed('windows')}/python.exe -c pass".replace("/", "\\"),
    }
    project = OnWindows.create(tmp_path, files, repository=False)
    assert "formatter" not in project.refactor(env=env).err
    assert project.find("名前") == ("models/Schema.yml", {"name": "名前", "columns": [{"name": "id"}]})
    elsewhere = {"cwd": Path(env["WINEPREFIX"], "dosdevices/d:"), "env": env}
    assert "名前.id" in project.osmo("check", "--verbose", "--project-dir", f"Z:{tmp_path}", **elsewhere).out
