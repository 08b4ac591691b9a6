"""Take `cust_id` and `customer_id` for the same name."""

from osmo.knowledge.names import Names
from osmo.plugins import hookimpl
from osmo.project.spelling import words

# A wrong match copies a wrong text, so none here has a second common meaning, as `desc`, `no`, `prod` and `st` do.
FULL_WORDS = {
    "acct": "account",
    "addr": "address",
    "amt": "amount",
    "avg": "average",
    "bal": "balance",
    "cnt": "count",
    "cust": "customer",
    "dept": "department",
    "dt": "date",
    "flg": "flag",
    "msg": "message",
    "nbr": "number",
    "pct": "percent",
    "pmt": "payment",
    "qty": "quantity",
    "txn": "transaction",
    "yr": "year",
}


@hookimpl
def osmo_match(name: str, names: Names) -> list[str]:
    return names.alike(name, _spelt_out)


def _spelt_out(name: str) -> str | tuple[str, ...]:
    # `words` drops the marks that set `amt %`, `cust.id` and `_dt` apart from `amt`, `cust_id` and `dt`.
    if not name.isidentifier() or name.startswith("_"):
        return name
    return tuple(FULL_WORDS.get(word, word) for word in words(name))
