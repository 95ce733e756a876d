- id: strauss-kb-check
  name: strauss-kb check
  description: Fail when the base is invalid, or when code that a live record is anchored to has changed.
  entry: strauss-kb check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
