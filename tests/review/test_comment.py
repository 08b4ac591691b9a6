import json

import yaml
from markdown_it import MarkdownIt

HOSTILE = f"@everyone #1 </details><img src=x> | \\| `a` [b](https://example.com)\n```\n{'`' * 300}\n# @everyone $(id)"


def report(project, form, *arguments):
    return project.refactor("--dry-run", "--format", form, *arguments).out


def outside_code(markdown):
    """The text and HTML that GitHub would search for mentions, links and tags."""
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown)
    tokens = (token for block in blocks for token in block.children or [block])
    return " ".join(token.content for token in tokens if token.type not in ("code_inline", "fence"))


def test_the_comment_tells_what_the_branch_does(core):
    core.replace("models/staged.sql", "city,", "phone,")
    before = core.schemas()
    text = report(core, "markdown", "--base", "main")
    assert core.schemas() == before
    assert "2 changes against `main`" in text and "**Broken: 1 model.**" in text
    assert "| `staged.city` | removed | **Breaks** `cities`<br>Also changes in `customers` |" in text
    assert "| `pii` | `people.phone` | `staged.phone`, `customers.phone`" in text
    assert "**Public:** `customers`" in text
    assert "| `people.phone` | `What to dial.` | `staged.phone`, `customers.phone` |" in text
    assert "```diff\ndiff --git a/core/models/" in text

    facts = json.loads(report(core, "json", "--base", "main"))
    base, now, refactored = (facts["coverage"][when]["documented"] for when in ("base", "now", "refactored"))
    assert (base - now, refactored - now) == (2, 2)
    assert {one["origin"] for one in facts["inherited"]} == {"people.phone"}
    assert [one["column"] for one in facts["branch"]["changes"]] == ["city", "phone"]
    core.run("git", "apply", "--check", stdin="".join(one["diff"] for one in facts["files"]).encode(), cwd="..")

    core.refactor()
    settled = report(core, "markdown", "--base", "main")
    assert "The YAML is up to date." in settled
    # The other project's source is left, since only this one was written.
    assert "3 columns not yet tagged" in text and "1 column not yet tagged" in settled


def test_with_no_base_and_nothing_to_do_it_is_short_each_time(core):
    texts = {report(core, "markdown"), report(core, "markdown")}
    assert [len(text.splitlines()) for text in texts] == [4]


def test_a_selection_narrows_the_yaml_and_not_the_changes(core):
    core.replace("models/staged.sql", "city,", "phone,")
    facts = json.loads(report(core, "json", "--base", "main", "staged"))
    assert [one["model"] for one in facts["inherited"]] == ["staged"]
    assert facts["branch"]["changes"][0]["breaks"]


def test_names_and_texts_stay_text(core):
    core.replace("seeds/seeds.yml", "Where mail goes.", json.dumps(HOSTILE))
    core.replace("models/staged.sql", "next_age", '"@everyone | `<img src=x>"')
    text = report(core, "markdown", "--base", "main")
    assert text.count("@everyone") > 3 and "`" * 80 not in text
    shown = outside_code(text)
    assert not any(mark in shown for mark in ("@", "#1", "<img", "example.com", "$("))
    assert shown.count("</details>") == shown.count("<details>") == 2


def test_it_fits_whatever_the_size(core):
    names = [f"{'长' * 120}{number}" for number in range(400)]
    core.write({"models/legacy.sql": "select " + ", ".join(f'{n} as "{name}"' for n, name in enumerate(names))})
    core.write({"models/cities.sql": "select * from {{ ref('legacy') }}"})
    columns = [{"name": name, "description": f"{name} 😀" * 3, "config": {"tags": ["pii"]}} for name in names]
    path, _ = core.find("legacy")
    data = yaml.safe_load(core.text(path))
    next(model for model in data["models"] if model["name"] == "legacy")["columns"] = columns
    core.write({path: yaml.safe_dump(data, allow_unicode=True)})
    text = report(core, "markdown", "--base", "main")
    assert 50_000 < len(text.encode()) <= 65_000
    assert "The rest does not fit" in outside_code(text) and text.endswith("</details>\n")


def test_flags_that_need_each_other(core):
    assert "needs --dry-run" in core.refactor("--format", "markdown", status=2).err
    assert "but not both" in core.osmo("impact", status=2).err
