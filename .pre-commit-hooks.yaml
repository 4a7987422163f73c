- id: ctx-validate
  name: ctx validate
  description: Check that no entry of the project's memory is lost, hidden or doubled.
  entry: ctx validate --all --against HEAD --tracked
  language: python
  # The checks span files, and pre-commit never passes a deleted one.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
