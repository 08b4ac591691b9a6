# The hooks set `always_run` because pre-commit passes no deleted files and would skip a commit that only deletes a model.
# They set `verbose` because a commit that breaks something passes, and pre-commit would hide that message.
- id: osmo
  name: osmo
  description: Update the schema files of the models that a commit affects, so that they match the SQL.
  entry: osmo hook
  language: python
  files: \.(sql|py|ya?ml|md|csv|json|j2|jinja2?)$
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: osmo-check
  name: osmo (check only)
  description: Fail with a diff if the schema files that a commit affects are out of date. No file is written.
  entry: osmo hook --check
  language: python
  files: \.(sql|py|ya?ml|md|csv|json|j2|jinja2?)$
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
