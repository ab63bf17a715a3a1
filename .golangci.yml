version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets:
      # Closing what was only read, and printing to a terminal, have no error worth handling.
      - std-error-handling
    rules:
      # Tests spell out methods and statuses, as the documentation does.
      - path: _test\.go
        linters: [usestdlibvars]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
