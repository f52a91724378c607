name: caseharden
description: Finds the faults that a JVM project's tests miss, and keeps one comment or one branch up to date
inputs:
  command:
    description: >-
      A command and its flags, split at spaces. By default `improve`, on a pull request with `--since`
      its base
    default: ''
  publish:
    description: '`comment` on the pull request, a `branch` with the new tests, or `none`'
    default: comment
  branch:
    description: The branch that `publish` keeps
    default: caseharden/tests
  working-directory:
    description: The project's folder
    default: .
  binary:
    description: A caseharden that is installed already
    default: ''
  token:
    description: It needs to write pull requests
    default: ${{ github.token }}
outputs:
  folder:
    description: Holds the run's files, with summary.md, caseharden.sarif and junit.xml
    value: ${{ steps.run.outputs.folder }}
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        BINARY: ${{ inputs.binary }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: '"$GITHUB_ACTION_PATH/recipes/github/install.sh"'
    # This step runs the project's code, and so does not get the token.
    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BINARY: ${{ steps.install.outputs.binary }}
        COMMAND: ${{ inputs.command }}
        PUBLISH: ${{ inputs.publish }}
      run: '"$GITHUB_ACTION_PATH/recipes/github/run.sh"'
    - if: inputs.publish == 'comment' && github.event.pull_request.number
      shell: bash
      env:
        FOLDER: ${{ steps.run.outputs.folder }}
        TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        KEY: ${{ github.job }} ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/recipes/github/comment.sh"'
    - if: inputs.publish == 'branch'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FOLDER: ${{ steps.run.outputs.folder }}
        TOKEN: ${{ inputs.token }}
        BRANCH: ${{ inputs.branch }}
      run: '"$GITHUB_ACTION_PATH/recipes/github/branch.sh"'
    - if: steps.run.outputs.status != '0'
      shell: bash
      run: echo "::error::caseharden missed a bar, or could not judge it"; exit 1
