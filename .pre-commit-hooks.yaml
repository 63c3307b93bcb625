- id: linkgraph
  name: linkgraph
  description: Block a commit that will fail to link or to start. Builds linkgraph from source.
  entry: linkgraph hook
  language: golang
  files: &files >-
    (?x)(^|/)(CMakeLists\.txt|CMake(User)?Presets\.json|\.linkgraph\.toml)$
    |\.(cmake|[cChH]|cc|cpp|cxx|c\+\+|hh|hpp|hxx|h\+\+|inc|inl|ipp|tpp|tcc|cppm|ixx|cu|cuh|hip|[sS]|map|lds?|ver)(\.in)?$
  pass_filenames: false
  # Without this, pre-commit hides the warnings of a hook that passes.
  verbose: true

- id: linkgraph-system
  name: linkgraph
  description: Block a commit that will fail to link or to start. Uses the linkgraph on PATH.
  entry: linkgraph hook
  language: system
  files: *files
  pass_filenames: false
  verbose: true
