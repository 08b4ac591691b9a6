from pathlib import Path

from settings_table import with_table


def test_the_settings_page_is_current():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    assert page == with_table(page), "Run: python tests/settings/settings_table.py docs/settings.md"
