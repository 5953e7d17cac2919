version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilnesserr, revive, unconvert, unparam, usestdlibvars]
  settings:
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
