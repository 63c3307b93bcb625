version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Clean-up whose failure changes nothing. Files are written with os.WriteFile, which checks Close.
      exclude-functions:
        - (*os.File).Close
        - os.Remove
        - os.RemoveAll
    govet:
      enable:
        - nilness
        - unusedwrite
    misspell:
      locale: UK
      # Strings hold the flags and messages of tools that spell the American way.
      mode: restricted
      ignore-rules: [artifact, mold, rela]
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # QF checks are an editor's optional rewrites, and revive covers names and comments.
      checks: [all, -QF*, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  build-tags: [manual]
