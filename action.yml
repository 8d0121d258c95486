name: archhook
description: Fail the build when a project breaks its architecture rules or its Claude Code hooks are off
branding:
  icon: anchor
  color: green

inputs:
  working-directory:
    description: The project's folder
    default: .
  release:
    description: >
      The path or URL of a release archive, or of the folder that holds it. By default, the release of the
      tag that the action is used at; at a branch or a commit, archhook is built from source.
    default: ""

runs:
  using: composite
  steps:
    - name: Install archhook
      shell: bash
      env:
        RELEASE: ${{ inputs.release }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/dist/action-install"
    - name: Run the gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
      run: bash "$GITHUB_ACTION_PATH/dist/action-gate"
