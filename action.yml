name: osmo
description: Tell a pull request what it changes in a dbt project's columns, docs and sensitive data.
branding:
  icon: git-pull-request
  color: blue

inputs:
  project-dir:
    description: The dbt project's folder. Each folder gets a comment of its own.
    default: ""
  base:
    description: The ref to compare with. By default, the pull request's target branch.
    default: ""
  args:
    description: More options for both osmo commands, such as --profiles-dir or --search-root.
    default: ""
  refactor-args:
    description: More options for the report, such as --check to fail when the YAML is out of date.
    default: ""
  check-args:
    description: More options for osmo check, such as --fail-on warning.
    default: ""
  check:
    description: Run osmo check, annotate its new findings, and fail on new errors.
    default: "true"
  comment:
    description: Keep the report in a comment, besides the job summary.
    default: "true"
  online:
    description: Ask the warehouse for columns and types.
    default: "false"
  install:
    description: Install osmo in an environment of its own. With false, the python on the PATH must have it.
    default: "true"
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: install
      if: inputs.install == 'true'
      shell: bash
      run: |
        python -P -m venv "$RUNNER_TEMP/osmo"
        interpreter="$RUNNER_TEMP/osmo/bin/python"
        [ -e "$interpreter" ] || interpreter="$RUNNER_TEMP/osmo/Scripts/python.exe"
        "$interpreter" -P -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "python=$interpreter" >> "$GITHUB_OUTPUT"

    - shell: bash
      run: '"$OSMO_PYTHON" -P -m osmo.cli.action report'
      env:
        OSMO_PYTHON: ${{ steps.install.outputs.python || 'python' }}
        OSMO_PROJECT_DIR: ${{ inputs.project-dir }}
        OSMO_BASE: ${{ inputs.base }}
        OSMO_ONLINE: ${{ inputs.online }}
        OSMO_ARGS: ${{ inputs.args }}
        OSMO_REFACTOR_ARGS: ${{ inputs.refactor-args }}

    # Only this step has the token, so that no model's Jinja can read it.
    - if: ${{ !cancelled() && inputs.comment == 'true' }}
      shell: bash
      run: '"$OSMO_PYTHON" -P -m osmo.cli.action comment'
      env:
        OSMO_PYTHON: ${{ steps.install.outputs.python || 'python' }}
        OSMO_PROJECT_DIR: ${{ inputs.project-dir }}
        OSMO_TOKEN: ${{ inputs.token }}

    - if: ${{ !cancelled() && inputs.check == 'true' }}
      shell: bash
      run: '"$OSMO_PYTHON" -P -m osmo.cli.action check'
      env:
        OSMO_PYTHON: ${{ steps.install.outputs.python || 'python' }}
        OSMO_PROJECT_DIR: ${{ inputs.project-dir }}
        OSMO_BASE: ${{ inputs.base }}
        OSMO_ONLINE: ${{ inputs.online }}
        OSMO_ARGS: ${{ inputs.args }}
        OSMO_CHECK_ARGS: ${{ inputs.check-args }}
