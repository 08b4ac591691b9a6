"""Run action.yml's own scripts against a stand-in for GitHub's API."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from harness import posix_only

pytestmark = posix_only
ACTION = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())
BOT = {"login": "github-actions[bot]", "type": "Bot"}


class Api(BaseHTTPRequestHandler):
    def answer(self):
        server, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        status, headers, reply = 404, {}, {}
        if self.headers["Authorization"] != "Bearer secret":
            status = 401
        elif url.path == "/user":
            status, reply = (403, {}) if server.author is BOT else (200, server.author)
        elif self.command == "GET" and url.path == "/repos/a/b/issues/7/comments":
            page, size = (int(parse_qs(url.query)[key][0]) for key in ("page", "per_page"))
            status, reply = 200, server.comments[(page - 1) * size : page * size]
        elif server.refusals:
            status, headers, reply = server.refusals.pop(0)
        elif self.command == "POST" and url.path == "/repos/a/b/issues/7/comments":
            server.comments.append({"id": len(server.comments), "user": server.author, **body})
            status = 201
        elif self.command == "PATCH" and (found := re.fullmatch(r"/repos/a/b/issues/comments/(\d+)", url.path)):
            server.comments[int(found[1])].update(body)
            status = 200
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture
def api():
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        server.comments, server.author, server.refusals = [], BOT, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def step(core, api, tmp_path):
    core.run("git", "update-ref", "refs/remotes/origin/main", "main")
    core.replace("models/staged.sql", "city,", "")
    (tmp_path / "event.json").write_text('{"pull_request": {"number": 7}}')
    runner = {
        "GITHUB_API_URL": f"http://127.0.0.1:{api.server_port}",
        "GITHUB_REPOSITORY": "a/b",
        "GITHUB_BASE_REF": "main",
        "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
        "RUNNER_TEMP": str(tmp_path),
        "no_proxy": "127.0.0.1",
    }

    def run(name, status=0, **given):
        inputs = {key: about["default"] for key, about in ACTION["inputs"].items()}
        inputs |= {"project-dir": "core", "token": "secret", **given}
        (found,) = (one for one in ACTION["runs"]["steps"] if one.get("run", "").endswith(f"main()' {name}\n"))
        named = {key: re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", value) for key, value in found["env"].items()}
        env = {key: inputs[match[1]] if match else "python" for key, match in named.items()}
        return core.run("bash", "-ec", found["run"], env=runner | env, cwd="..", status=status)

    return run


def test_no_script_holds_an_expression_and_only_one_has_the_token():
    steps = ACTION["runs"]["steps"]
    assert not any("${{" in one.get("run", "") for one in steps)
    assert [one.get("run", "").split()[-1] for one in steps if "token" in str(one.get("env"))] == ["comment"]


@pytest.mark.parametrize("author", [BOT, {"login": "ann", "type": "User"}])
def test_one_comment_is_kept_up_to_date(core, api, step, tmp_path, author):
    stranger = {"login": "eve", "type": "User"}
    api.author = author
    api.comments += [{"id": number, "user": stranger, "body": "Looks fine."} for number in range(200)]
    step("report")
    step("comment")
    first = api.comments[200]["body"]
    assert first.partition("\n")[2] == (tmp_path / "summary.md").read_text()
    assert "`staged.city` | removed" in first
    api.comments[3]["body"] = first
    core.replace("models/staged.sql", "email,", "email, city,")
    step("report")
    step("comment")
    assert len(api.comments) == 201 and api.comments[3]["body"] == first
    assert "No model or column differs from `origin/main`" in api.comments[200]["body"]


LIMIT = {"message": "API rate limit exceeded."}
FOR_HOURS = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "99999999999"}


@pytest.mark.parametrize(
    ("refusals", "said"),
    [
        ([(403, {}, {"message": "Resource not accessible"})], "403 (Resource not accessible). A fork's token"),
        ([(403, FOR_HOURS, LIMIT)], "403 (API rate limit exceeded.). See the job summary"),
        ([(422, {}, {"message": "Validation Failed"})], "422 (Validation Failed). See the job summary"),
        ([(502, {"retry-after": "0"}, [])] * 3, "502. See the job summary"),
    ],
)
def test_a_comment_that_cannot_be_written_does_not_fail_the_job(api, step, refusals, said):
    api.refusals += refusals
    step("report")
    assert step("comment").out.startswith(f"::warning title=osmo::No comment was written: GitHub answered {said}")


def test_a_short_rate_limit_or_outage_is_waited_out(api, step):
    api.refusals += [(403, {"retry-after": "0"}, LIMIT), (503, {}, {})]
    step("report")
    assert not step("comment").out
    assert len(api.comments) == 1


def test_no_file_of_the_checkout_is_taken_for_a_module(core, step):
    core.write({f"../{name}": "raise SystemExit(7)" for name in ("osmo/__init__.py", "click.py")})
    step("report")


def test_a_push_gets_no_comment(api, step, tmp_path):
    (tmp_path / "event.json").write_text("{}")
    step("report")
    step("comment")
    assert not api.comments


def test_check_annotates_and_fails_on_new_errors(step):
    assert "::error file=core/models/cities.sql,line=1,title=missing-input::" in step("check", status=1).out
    step("check", **{"check-args": "--fail-on never"})


def test_inputs_reach_no_shell(core, api, step):
    assert "git cannot find '$(touch made)'" in step("report", status=2, base="$(touch made)").err
    step("report", status=2, args="; touch made")
    step("comment")
    assert not (core.root.parent / "made").exists() and not api.comments
