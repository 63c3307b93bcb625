- id: linkgraph
  name: linkgraph
  description: Block a commit that will fail to link or to start. Builds linkgraph from source.
  entry: linkgraph hook
  language: golang
  # A header can have any name, and pre-commit matches no pattern against deleted files.
  always_run: true
  pass_filenames: false
  # Without this, pre-commit hides the warnings of a hook that passes.
  verbose: true

- id: linkgraph-system
  name: linkgraph
  description: Block a commit that will fail to link or to start. Uses the linkgraph on PATH.
  entry: linkgraph hook
  language: system
  always_run: true
  pass_filenames: false
  verbose: true
