"""Invented tables and columns, and the sources that a generated project starts from."""

import random
from dataclasses import dataclass

KEY, TEXT, NUMBER = "integer", "varchar", "double"
_SYSTEMS = ("shop", "billing", "support", "warehouse", "crm")
_ENTITIES = ("customer", "order", "product", "invoice", "ticket", "shipment", "store", "supplier", "campaign", "refund")
_OPTIONAL_FIELDS = (
    ("name", TEXT, "The display name of the {}."),
    ("email", TEXT, "The contact address given for the {}."),
    ("phone", TEXT, "The number to call about the {}."),
    ("country", TEXT, "Where the {} is registered, as an ISO code."),
    ("channel", TEXT, "The sales channel that brought in the {}."),
    ("created_at", "timestamp", "When the {} was first recorded."),
    ("updated_at", "timestamp", "The last time that anyone changed the {}."),
    ("due_on", "date", "The day by which the {} needs attention."),
    ("is_deleted", "boolean", "Whether the {} was removed upstream."),
    ("score", NUMBER, "A rating of the {}, from 0 to 100."),
    ("discount", NUMBER, "The reduction granted on the {}."),
)
_CORE_FIELDS = (
    ("id", KEY, "Identifies the {}."),
    ("status", TEXT, "The stage that the {} has reached."),
    ("amount", NUMBER, "The value of the {} in cents."),
)


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    description: str = ""
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Relation:
    """A source table or a model. Its first three columns are a key, a text and a number."""

    name: str
    entity: str
    columns: tuple[Column, ...]
    # Empty for a source table.
    sql: str = ""

    @property
    def reference(self) -> str:
        return f"{{{{ ref('{self.name}') }}}}" if self.sql else f"{{{{ source('raw', '{self.name}') }}}}"


def source_table(number: int, chance: random.Random) -> Relation:
    system, entity = chance.choice(_SYSTEMS), chance.choice(_ENTITIES)
    fields = (*_CORE_FIELDS, *chance.sample(_OPTIONAL_FIELDS, chance.randint(4, 10)))
    columns = tuple(
        Column(name, type_, text.format(f"{system} {entity}"), ("pii",) if name in ("email", "phone") else ())
        for name, type_, text in fields
    )
    return Relation(f"{system}_{entity}_{number}", entity, columns)
