version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, lll, misspell, nilnesserr, revive, unconvert, unparam, usestdlibvars]
  settings:
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      ignore-rules: [colour, colours, behaviour, cancelled, spelt]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kubectl-deploy/kubectl-deploy]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
