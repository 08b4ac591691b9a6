import json
import os
import time

import pytest
from chat_server import completion, descriptions
from harness import Project

from osmo.inheritance.values import DRAFT_MARK

KEY = "sk-not-for-printing"
FILES = {
    "seeds/payments.csv": "payment_id,payer,cents\n1,row-value,987654\n",
    "seeds/schema.yml": """
        seeds:
          - name: payments
            columns:
              - {name: payment_id, description: Identifies a payment.}
    """,
    "models/staged.sql": """
        select payment_id, payer as payer_name, cents / 100 as net_amount,
            payer = '{{ env_var("FAVOURITE_PAYER", "") }}' as is_favourite
        from {{ ref('payments') }}
    """,
    "models/counted.sql": "select payer_name, count(payment_id) as payment_count from {{ ref('staged') }} group by 1",
    "models/report.sql": "select payer_name, payment_count * 2 as doubled from {{ ref('counted') }}",
    "models/summary.sql": "select sum(doubled) / 2 as payment_count from {{ ref('report') }}",
    "models/schema.yml": """
        models:
          - name: staged
            description: One row per payment.
          - name: counted
          - name: report
          - name: summary
    """,
}
FAVOURITE = {"FAVOURITE_PAYER": "environment-value"}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("synthesize"), FILES)
    project.refactor("--dry-run", env=FAVOURITE)
    return project


@pytest.fixture
def project(parsed, tmp_path):
    return parsed.copy(tmp_path / "project")


@pytest.fixture
def environment(server, installed):
    return server.environment | FAVOURITE | {"PYTHONPATH": installed["synthesize"], "OPENAI_API_KEY": KEY}


@pytest.fixture
def synthesize(project, environment):
    def run(*flags, status=0, **variables):
        return project.refactor("--synthesize", *flags, env=environment | variables, status=status)

    return run


@pytest.fixture
def failure(project, synthesize):
    def message(**variables):
        before = project.schemas()
        done = synthesize(status=2, **variables)
        assert project.schemas() == before
        assert KEY not in done.said
        assert done.err.splitlines()[-1].startswith("Error: The plugin 'synthesize' failed")
        return done.err

    return message


def test_blank_origins_are_drafted_once_and_flow_downstream(project, server, synthesize):
    synthesize()
    nodes = [request.question["node"] for request in server.requests]
    assert nodes == ["payments", "staged", "counted", "report", "summary"]
    assert list(server.asked()) == [
        "payments.payer",
        "payments.cents",
        "staged.net_amount",
        "staged.is_favourite",
        "counted.payment_count",
        "report.doubled",
        "summary.payment_count",
    ]
    assert project.description("staged.payment_id") == "Identifies a payment."
    assert project.description("report.payer_name") == f"About payments payer. {DRAFT_MARK}"

    server.requests.clear()
    synthesize("--check")
    assert not server.requests

    project.replace("seeds/schema.yml", f"About payments payer. {DRAFT_MARK}", "Who paid.")
    synthesize()
    assert project.description("report.payer_name") == "Who paid."


def test_sql_and_upstream_text_are_sent_but_no_data(project, server, environment):
    project.dbt("seed", env=environment)
    project.refactor_online("--synthesize", env=environment)
    staged, asked = server.requests[1].question, server.asked()
    assert (staged["description"], staged["sql"]) == ("One row per payment.", project.text("models/staged.sql").strip())
    assert asked["payments.cents"]["data_type"].lower() == "integer"
    assert "/ 100" in asked["staged.net_amount"]["expression"]
    assert asked["staged.net_amount"]["inputs"] == {"payments.cents": f"About payments cents. {DRAFT_MARK}"}
    assert asked["counted.payment_count"]["inputs"] == {"staged.payment_id": "Identifies a payment."}
    sent = "".join(request.text for request in server.requests)
    assert not [value for value in ("row-value", "987654", "environment-value", KEY) if value in sent]


def test_a_selection_leaves_a_column_to_its_origin(server, synthesize):
    synthesize("report")
    assert list(server.asked()) == ["report.doubled"]


def test_the_first_column_that_can_be_written_is_the_origin(project, server, synthesize):
    project.replace("seeds/schema.yml", "    columns:", "    meta: {osmo: {skip-add-columns: true}}\n    columns:")
    synthesize()
    assert project.description("report.payer_name") == f"About staged payer_name. {DRAFT_MARK}"
    server.requests.clear()
    synthesize("--check")
    assert not server.requests


def test_versions_share_a_draft(project, server, synthesize):
    project.write(
        {
            "models/rates_v1.sql": "select 1 as rate",
            "models/rates_v2.sql": "select 1 as rate, 2 as fee",
            "models/rates.yml": "models:\n  - name: rates\n    versions:\n      - v: 1\n      - v: 2\n",
        }
    )
    synthesize()
    assert [name for name in server.asked() if name.startswith("rates")] == ["rates.v1.rate", "rates.v2.fee"]


def test_jinja_in_an_answer_stays_text(project, server, synthesize):
    texts = {"payer": "As {{ env_var('HOME') }} {# has #} it.", "cents": "{% endraw %}{{ 1 / 0 }}"}
    server.reply = lambda question: completion(json.dumps(descriptions(question) | texts))
    synthesize()
    nodes = project.manifest()["nodes"]
    assert nodes["model.shop.report"]["columns"]["payer_name"]["description"] == f"{texts['payer']} {DRAFT_MARK}"
    assert nodes["seed.shop.payments"]["columns"]["cents"]["description"] == f"{texts['cents']} {DRAFT_MARK}"


def test_an_untidy_answer_gives_only_what_was_asked(project, server, synthesize):
    answer = json.dumps({"PAYER": "Who\npaid.", "cents": None, "payment_id": "Not asked."})
    server.reply = lambda question: completion(f"Here you are:\n```json\n{answer}\n```")
    synthesize("payments")
    assert {name: column.get("description") for name, column in project.columns("payments").items()} == {
        "payment_id": "Identifies a payment.",
        "payer": f"Who paid. {DRAFT_MARK}",
        "cents": None,
    }


def test_a_wide_node_is_split_and_its_sql_capped(project, server, synthesize):
    columns = ", ".join(f"1000 + 2000 + {number} as c{number}" for number in range(50))
    project.write({"models/summary.sql": f"select {columns} from {{{{ ref('report') }}}}"})
    synthesize("summary", OSMOSIS_LLM_MAX_SQL_CHARS="6")
    questions = [request.question for request in server.requests]
    assert [(question["sql"], len(question["columns"])) for question in questions] == [("select", 40), ("select", 10)]
    assert max(len(column["expression"]) for column in server.asked().values()) == 6
    assert project.description("summary.c49") == f"About summary c49. {DRAFT_MARK}"


@pytest.mark.parametrize(
    ("provider", "variables", "key", "model"),
    [
        ("openai", {"OPENAI_MODEL": "small"}, KEY, "small"),
        ("lm-studio", {}, "lm-studio", "local-model"),
        ("ollama", {}, "ollama", "llama2:latest"),
        ("google-gemini", {"GOOGLE_GEMINI_API_KEY": "own"}, "own", "gemini-flash-latest"),
        ("anthropic", {"ANTHROPIC_API_KEY": "own"}, "own", "claude-haiku-5-5"),
    ],
)
def test_each_provider_reads_its_own_variables(server, synthesize, provider, variables, key, model):
    synthesize("report", LLM_PROVIDER=provider, **variables)
    [request] = server.requests
    assert request.path == f"/{provider.replace('-', '_')}/chat/completions"
    assert (request.headers["Authorization"], request.model) == (f"Bearer {key}", model)


@pytest.mark.parametrize(
    ("provider", "header", "value"),
    [("azure-openai", "api-key", "own"), ("azure-openai-ad", "Authorization", "Bearer for-api://docs/.default")],
)
def test_azure(server, synthesize, environment, tmp_path, provider, header, value):
    # The real library would look for a login on the network.
    identity = "DefaultAzureCredential = object\nget_bearer_token_provider = lambda _, scope: lambda: f'for-{scope}'"
    Project(tmp_path / "site").write({"azure/__init__.py": "", "azure/identity.py": identity})
    synthesize(
        "report",
        PYTHONPATH=os.pathsep.join([str(tmp_path / "site"), environment["PYTHONPATH"]]),
        LLM_PROVIDER=provider,
        AZURE_OPENAI_API_KEY="own",
        AZURE_OPENAI_AD_TOKEN_SCOPE="api://docs",
        AZURE_OPENAI_DEPLOYMENT_NAME="docs",
        AZURE_OPENAI_API_VERSION="",
    )
    [request] = server.requests
    assert request.path == "/azure_openai/openai/deployments/docs/chat/completions?api-version=2025-01-01-preview"
    assert request.headers[header] == value
    assert KEY not in str(request.headers)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"OPENAI_API_KEY": ""}, "OPENAI_API_KEY is not set"),
        ({"OPENAI_API_KEY": f"{KEY}\nmore"}, "OPENAI_API_KEY holds a line break"),
        ({"OPENAI_BASE_URL": f"http://127.0.0.1:{KEY}"}, "OPENAI_BASE_URL must be an http"),
        ({"LLM_PROVIDER": "olama"}, "LLM_PROVIDER must be one of openai, "),
        ({"OSMOSIS_LLM_MAX_SQL_CHARS": "-1"}, "OSMOSIS_LLM_MAX_SQL_CHARS must be a whole number"),
    ],
)
def test_a_wrong_setting_is_named(server, failure, variables, message):
    assert message in failure(**variables)
    assert not server.requests


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, json.dumps({"error": {"message": f"Wrong key: {KEY}"}})), "HTTP 401; check OPENAI_API_KEY"),
        ((500, KEY), "HTTP 500"),
        ((200, "<html>Log in</html>"), "did not answer with a chat completion"),
        (completion("I would rather not."), "the answer for staged is not a JSON object"),
        (completion('{"net_amount": ["a list"]}'), "the answer for staged is not a JSON object"),
    ],
)
def test_a_server_that_fails_midway_leaves_nothing_written(server, failure, reply, message):
    working = server.reply
    server.reply = lambda question: reply if question["node"] == "staged" else working(question)
    assert message in failure()


def test_a_silent_server_times_out(server, failure):
    server.reply = lambda question: time.sleep(2) or completion("{}")
    assert "did not answer in 1 s" in failure(OSMO_LLM_TIMEOUT="1")


def test_a_server_that_hangs_up(server, failure):
    server.verify_request = lambda request, address: False
    assert "the server at OPENAI_BASE_URL cannot be reached" in failure()


def test_without_the_plugin_the_flag_says_what_to_install(synthesize):
    assert "--synthesize needs a provider" in synthesize(status=2, PYTHONPATH="").err


def test_an_ordinary_run_does_not_import_the_client(project, server, environment):
    imports = project.refactor(env=environment | {"PYTHONVERBOSE": "1"}).err
    assert "import 'osmo_synthesize'" in imports
    assert "import 'openai'" not in imports
    assert not server.requests


def test_a_draft_never_stands_in_the_way_of_an_authors_text(project, synthesize):
    union = "select cents from {{ ref('staged') }} union all select cents from {{ ref('payments') }}"
    project.write({"models/summary.sql": union})
    columns = "  - name: report\n    columns:\n      - {name: payer_name, description: Mine.}\n"
    project.replace("models/schema.yml", "  - name: report\n", columns)
    project.replace("models/staged.sql", "payment_id,", "payment_id, payment_id as cents,")
    synthesize("-F")
    assert project.description("payments.cents").endswith(DRAFT_MARK)
    assert project.description("summary.cents") == "Identifies a payment."
    assert project.description("report.payer_name") == "Mine."
