version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, lll, misspell, nilnesserr, revive, unconvert, unparam, usestdlibvars]
  settings:
    # Each layer imports only from those below it: verb, render, rollout, images, engine, kube.
    depguard:
      rules:
        render:
          files: ["**/internal/render/**"]
          deny:
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb
        rollout:
          files: ["**/internal/rollout/**"]
          deny:
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render
        images:
          files: ["**/internal/images/**"]
          deny:
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout
        engine:
          files: ["**/internal/engine/**"]
          deny:
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images
        kube:
          files: ["**/internal/kube/**"]
          deny:
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine
        # No verb imports another, apart from status, which shows them all.
        verb:
          files: ["**/internal/verb/**", "!**/internal/verb/status/**"]
          list-mode: lax
          deny:
            - pkg: github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb
          allow:
            - github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/files/tree
            - github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/trigger/routing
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
