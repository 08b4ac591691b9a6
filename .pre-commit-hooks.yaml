# `always_run`, because pre-commit passes no deleted files and would skip a commit that only deletes a model.
- id: osmo
  name: osmo
  description: Bring the schema YAML of all that a commit affects in step with the SQL.
  entry: osmo hook
  language: python
  files: \.(sql|py|ya?ml|md|csv|json|j2|jinja2?)$
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: osmo-check
  name: osmo (check only)
  description: Fail with a diff if the schema YAML of what a commit affects is out of step. Writes nothing.
  entry: osmo hook --check
  language: python
  files: \.(sql|py|ya?ml|md|csv|json|j2|jinja2?)$
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
