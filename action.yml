name: osmo
description: Report how a pull request changes a dbt project's columns, docs and sensitive data.
branding:
  icon: git-pull-request
  color: blue

inputs:
  project-dir:
    description: The dbt project's folder. Each folder gets its own pull request comment.
    default: ""
  base:
    description: The git ref to compare with. The default is the pull request's target branch.
    default: ""
  args:
    description: Extra options for both osmo yaml refactor and osmo check, such as --profiles-dir or --search-root.
    default: ""
  refactor-args:
    description: Extra options for osmo yaml refactor, which builds the report, such as --check to fail when the YAML is out of date.
    default: ""
  check-args:
    description: Extra options for osmo check, such as --fail-on warning.
    default: ""
  check:
    description: Run osmo check, annotate its new findings, and fail on new errors.
    default: "true"
  comment:
    description: Post the report as a pull request comment, in addition to the job summary.
    default: "true"
  online:
    description: Query the warehouse for columns and types.
    default: "false"
  install:
    description: Install osmo in its own virtual environment. If false, the python on the PATH must already have osmo.
    default: "true"
  cache:
    description: Keep osmo's cache between runs, so that dbt parses only what has changed.
    default: "true"
  token:
    description: The GitHub token that is used to post the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: install
      if: inputs.install == 'true'
      shell: bash
      run: |
        python -I -m venv "$RUNNER_TEMP/osmo"
        interpreter="$RUNNER_TEMP/osmo/bin/python"
        [ -e "$interpreter" ] || interpreter="$RUNNER_TEMP/osmo/Scripts/python.exe"
        "$interpreter" -I -m pip install --quiet --only-binary sqlglotc "$GITHUB_ACTION_PATH[fast]" ||
          "$interpreter" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "python=$interpreter" >> "$GITHUB_OUTPUT"

    - id: cache
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ inputs.project-dir || '.' }}/.osmo_cache/cache
        key: osmo-${{ runner.os }}-${{ inputs.project-dir }}-${{ github.sha }}
        restore-keys: osmo-${{ runner.os }}-${{ inputs.project-dir }}-

    # These steps leave the checkout off Python's path, so that no file in it is taken for a module.
    - shell: bash
      run: |
        "$OSMO_PYTHON" -c 'import sys; sys.path[:] = filter(None, sys.path); from osmo.cli.action import main; main()' report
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
      run: |
        "$OSMO_PYTHON" -c 'import sys; sys.path[:] = filter(None, sys.path); from osmo.cli.action import main; main()' comment
      env:
        OSMO_PYTHON: ${{ steps.install.outputs.python || 'python' }}
        OSMO_PROJECT_DIR: ${{ inputs.project-dir }}
        OSMO_TOKEN: ${{ inputs.token }}

    - if: ${{ !cancelled() && inputs.check == 'true' }}
      shell: bash
      run: |
        "$OSMO_PYTHON" -c 'import sys; sys.path[:] = filter(None, sys.path); from osmo.cli.action import main; main()' check
      env:
        OSMO_PYTHON: ${{ steps.install.outputs.python || 'python' }}
        OSMO_PROJECT_DIR: ${{ inputs.project-dir }}
        OSMO_BASE: ${{ inputs.base }}
        OSMO_ONLINE: ${{ inputs.online }}
        OSMO_ARGS: ${{ inputs.args }}
        OSMO_CHECK_ARGS: ${{ inputs.check-args }}

    # actions/cache by itself would save nothing after a failed check.
    - if: ${{ !cancelled() && inputs.cache == 'true' && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ inputs.project-dir || '.' }}/.osmo_cache/cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
