from memory import Memory


def test_a_few_blank_columns_are_named_and_many_are_counted():
    project = Memory({"models/orders.sql": "select 1 as a, 2 as b"})
    assert "Left blank: 2 with no text to inherit (orders.a, orders.b)" in project.refactor()
    project.write({"models/wide.sql": "select 1 as a, 2 as b, 3 as c, 4 as d"})
    assert project.refactor().endswith("Left blank: 6 with no text to inherit")


def test_a_run_that_changes_nothing_has_one_line_for_each_kind_of_note():
    project = Memory({f"models/m{number}.sql": "select (((" for number in range(7)})
    assert "  m0: SQL does not parse" in project.refactor()
    assert project.refactor().splitlines() == [
        "Nothing to change.",
        "Untraceable, so matched by name: m0, m1, m2 and 4 more",
        "Run with --verbose to list them all, or `osmo explain MODEL.COLUMN` for one.",
    ]
    assert "  m6: SQL does not parse" in project.refactor(verbose=True)
