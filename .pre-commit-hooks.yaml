# Hooks for https://pre-commit.com. docs/repair.md shows how to use them.
- id: cera
  name: cera
  description: Refuse a commit that changes a premise until what rests on it is assessed. Builds cera.
  entry: cera check --staged
  language: rust
  stages: [pre-commit, pre-merge-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
- id: cera-push
  name: cera (push)
  description: Check what rebase, cherry-pick and revert bring past the commit hooks. Builds cera.
  entry: cera check --pre-push
  language: rust
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
- id: cera-system
  name: cera
  description: The same as cera, with the cera that is on the PATH.
  entry: cera check --staged
  language: system
  stages: [pre-commit, pre-merge-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
- id: cera-push-system
  name: cera (push)
  description: The same as cera-push, with the cera that is on the PATH.
  entry: cera check --pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
