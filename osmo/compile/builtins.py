"""The names in dbt's Jinja context that are the same for every node."""

import datetime
import hashlib
import itertools
import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn
from zoneinfo import ZoneInfo

import yaml
from jinja2.defaults import DEFAULT_NAMESPACE

from osmo.compile.macros import Return
from osmo.compile.objects import Refused, Stub

# dbt's context also has these names, which osmo does not implement. Any other name is undefined in dbt too.
_ONLY_IN_DBT = (
    "adapter_macro column compiled_code context_macro_stack dbt_metadata_envs debug defer_relation diff_of_two_dicts "
    "function invocation_args_dict invocation_id load_agate_table metric post_hooks pre_hooks selected_resources sql "
    "sql_now store_raw_result store_result submit_python_job thread_id try_or_compiler_error validation write "
    "otel_span_id otel_trace_id"
)
_DATETIME = {name: getattr(datetime, name) for name in ("date", "datetime", "time", "timedelta", "tzinfo")}
_MODULES = {
    "datetime": _DATETIME,
    "re": {name: getattr(re, name) for name in re.__all__},
    "itertools": {name: value for name, value in vars(itertools).items() if not name.startswith("_")},
    "pytz": Stub(timezone=ZoneInfo, utc=datetime.timezone.utc, UTC=datetime.timezone.utc),
}


def constant(value: object) -> Callable[..., object]:
    return lambda *args, **options: value


def raiser(error: type[Exception]) -> Callable[..., NoReturn]:
    def fail(*args: object, **options: object) -> NoReturn:
        raise error(*args, *options.values())

    return fail


def _or_default(convert: Callable[..., Any], failure: type[Exception]) -> Callable[..., Any]:
    def converted(value: object, default: object = None, **options: object) -> Any:
        try:
            return convert(value, **options)
        except failure:
            return default

    return converted


def flags(command: str) -> Stub:
    return Stub(FULL_REFRESH=False, WHICH=command, STORE_FAILURES=False, EMPTY=False)


BUILTINS = {
    **DEFAULT_NAMESPACE,
    **dict.fromkeys(_ONLY_IN_DBT.split(), Stub()),
    # dbt's own macro takes precedence and gives the same result, but a manifest may lack it.
    "is_incremental": constant(False),
    # No query is ever run.
    "load_result": constant(None),
    "modules": _MODULES,
    "exceptions": Stub(warn=constant(""), raise_compiler_error=raiser(Refused)),
    "return": raiser(Return),
    "log": constant(""),
    "print": constant(""),
    "fromjson": _or_default(json.loads, ValueError),
    "tojson": _or_default(json.dumps, ValueError),
    "fromyaml": _or_default(yaml.safe_load, yaml.YAMLError),
    "toyaml": _or_default(partial(yaml.safe_dump, sort_keys=False), yaml.YAMLError),
    "set": _or_default(set, TypeError),
    "set_strict": set,
    "zip": zip,
    "zip_strict": zip,
    "local_md5": lambda value: hashlib.md5(value.encode(), usedforsecurity=False).hexdigest(),
}
