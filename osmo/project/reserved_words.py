"""The words that each warehouse accepts as a column or table name only in quotes."""

from functools import cache

_EVERYWHERE = (
    "and as case create distinct else from group having in into not null on or order select then union when where with"
)
_POSTGRES = (
    "all analyse analyze any array asc asymmetric both cast check collate column constraint default deferrable desc "
    "do end except false fetch for foreign initially intersect lateral leading limit offset only placing primary "
    "references returning some symmetric table to trailing true unique using variadic window authorization binary "
    "collation concurrently cross freeze full ilike inner is isnull join left like natural notnull outer overlaps "
    "right similar tablesample verbose"
)
_SESSION_VALUES = (
    "current_catalog current_date current_role current_schema current_time current_timestamp current_user localtime "
    "localtimestamp"
)
_TRINO = (
    f"{_SESSION_VALUES} alter between by cast constraint cross cube current_path deallocate delete describe drop end "
    "escape except execute exists extract false for full grouping inner insert intersect is join json_array "
    "json_exists json_object json_query json_table json_value left like listagg natural normalize outer prepare "
    "recursive right rollup skip table trim true uescape unnest using values"
)
_TSQL = (
    "add all alter any asc authorization backup begin between break browse bulk by cascade check checkpoint close "
    "clustered coalesce collate column commit compute constraint contains continue convert cross current current_date "
    "current_time current_timestamp current_user cursor database deallocate declare default delete deny desc "
    "distributed double drop end escape except exec execute exists exit external fetch file fillfactor for foreign "
    "full function goto grant holdlock identity if index inner insert intersect is join key kill left like lineno "
    "merge national nocheck nonclustered nullif of off offsets open option outer over percent pivot plan primary "
    "print proc procedure public read references replication restore restrict return revert revoke right rollback "
    "rowcount rule save schema session_user set shutdown some statistics system_user table tablesample to top tran "
    "transaction trigger truncate unique unpivot update use user values varying view waitfor while"
)
_BY_ADAPTER = {
    "athena": _TRINO,
    "bigquery": (
        "all any array asc assert_rows_modified at between by cast collate contains cross cube current default define "
        "desc end enum escape except exclude exists extract false fetch following for full grouping groups hash if "
        "ignore inner intersect interval is join lateral left like limit lookup merge natural new no nulls of outer "
        "over partition preceding proto qualify range recursive respect right rollup rows set some struct "
        "tablesample to treat true unbounded unnest using window within"
    ),
    "duckdb": (
        f"{_POSTGRES} anti asof at by describe glob lambda pivot pivot_longer pivot_wider positional qualify semi show "
        "summarize unpack unpivot"
    ),
    "fabric": _TSQL,
    "postgres": f"{_POSTGRES} {_SESSION_VALUES} grant session_user system_user user",
    "redshift": (
        f"{_POSTGRES} {_SESSION_VALUES} allowoverwrite az64 backup between bytedict bzip2 credentials current_user_id "
        "defrag delta delta32k disable enable encode encrypt encryption explicit grant gzip identity ignore interval "
        "language lun luns lzo lzop minus new nulls off offline oid old open parallel partition percent permissions "
        "pivot raw readratio recover rejectlog resort respect restore session_user snapshot sysdate system tag tdes "
        "timestamp top unnest unpivot user wallet without"
    ),
    "snowflake": (
        "all alter any between by cast check column connect constraint cross current current_date current_time "
        "current_timestamp current_user delete drop exists false following for full grant ilike increment inner "
        "insert intersect is join lateral left like localtime localtimestamp minus natural of qualify regexp revoke "
        "right rlike row rows sample set some start table tablesample to trigger true try_cast unique update using "
        "values whenever"
    ),
    "sqlserver": _TSQL,
    "synapse": _TSQL,
    "trino": _TRINO,
}


def is_reserved(name: str, adapter: str) -> bool:
    return name.lower() in _reserved(adapter)


@cache
def _reserved(adapter: str) -> frozenset[str]:
    return frozenset(f"{_EVERYWHERE} {_BY_ADAPTER.get(adapter, '')}".split())
