version: "2"

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/rrwd/rrwd]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign

  exclusions:
    presets:
      - std-error-handling # Close, Flush, Print and the like

  settings:
    errcheck:
      exclude-functions:
        - (github.com/jackc/pgx/v5.Tx).Rollback # deferred, and a no-op after Commit
    govet:
      enable: [nilness, unusedwrite] # on top of go vet's own
    nolintlint:
      require-explanation: true
      require-specific: true

    # The layout, which CONTRIBUTING.md describes. Each folder lists all of rrwd that it may import, so
    # imports run one way. A pkg is a prefix of import paths, unless it ends in $.
    depguard:
      rules:
        computation:
          files: ["${base-path}/{rrw,alert,crowd,rank,settings}/**", "${base-path}/internal/{clock,codec,fault,leiden,lineage,radix,seq,spill,unionfind}/**"]
          list-mode: lax
          allow:
            - github.com/rrwd/rrwd/alert
            - github.com/rrwd/rrwd/crowd
            - github.com/rrwd/rrwd/internal/codec
            - github.com/rrwd/rrwd/internal/fault
            - github.com/rrwd/rrwd/internal/leiden
            - github.com/rrwd/rrwd/internal/lineage
            - github.com/rrwd/rrwd/internal/radix
            - github.com/rrwd/rrwd/internal/spill
            - github.com/rrwd/rrwd/internal/unionfind
            - github.com/rrwd/rrwd/rank
            - github.com/rrwd/rrwd/rrw
            - github.com/rrwd/rrwd/settings
          deny:
            - { pkg: github.com/rrwd/rrwd, desc: &pure these packages are pure computation }
            - { pkg: database/sql, desc: *pure }
            - { pkg: github.com/jackc, desc: *pure }

        store:
          files: ["${base-path}/{store,sql,migrations}/**"]
          deny:
            - { pkg: github.com/rrwd/rrwd$, desc: &below the store lies below the engine and the client }
            - { pkg: github.com/rrwd/rrwd/internal/engine, desc: *below }
            - { pkg: github.com/rrwd/rrwd/internal/digest, desc: *below }
            - { pkg: github.com/rrwd/rrwd/internal/replay, desc: *below }

        store-core:
          files: ["${base-path}/store/*.go"]
          deny:
            - { pkg: github.com/rrwd/rrwd/store/, desc: the core of the store knows no feature }

        store-features:
          files: ["${base-path}/store/*/*.go"]
          list-mode: lax
          allow: [github.com/rrwd/rrwd/store/graphstore]
          deny:
            - { pkg: github.com/rrwd/rrwd/store/, desc: "a feature's tables may build on the graph's, and on no other's" }

        stages:
          files: ["${base-path}/internal/engine/*/*.go"]
          list-mode: lax
          allow: [github.com/rrwd/rrwd/internal/engine/work]
          deny:
            - { pkg: github.com/rrwd/rrwd/internal/engine, desc: no stage of an update knows another }

        internal:
          files: ["${base-path}/internal/**", "!**/internal/e2e/**"]
          deny:
            - { pkg: github.com/rrwd/rrwd$, desc: internal lies below the client }

        # All that a program gets by importing the root package.
        library:
          files: ["$all", "!$test", "!**/cmd/**", "!**/bench/**", "!**/internal/{embedded,pgtest,e2e}/**"]
          deny:
            - { pkg: flag$, desc: &lean "importing rrwd must pull in no CLI, HTTP or test library" }
            - { pkg: github.com/spf13, desc: *lean }
            - { pkg: golang.org/x/term, desc: *lean }
            - { pkg: net/http, desc: *lean }
            - { pkg: testing, desc: *lean }
            - { pkg: github.com/stretchr/testify, desc: *lean }
            - { pkg: pgregory.net/rapid, desc: *lean }
            - { pkg: github.com/fergusstrange, desc: *lean }
            - { pkg: github.com/rrwd/rrwd/cmd, desc: *lean }
            - { pkg: github.com/rrwd/rrwd/internal/embedded, desc: *lean }
            - { pkg: github.com/rrwd/rrwd/internal/pgtest, desc: *lean }

        command:
          files: ["${base-path}/cmd/**", "!**/sortedlists/**"] # which tests a part of crowd
          list-mode: lax
          allow:
            - github.com/rrwd/rrwd/bench
            - github.com/rrwd/rrwd/cmd
            - github.com/rrwd/rrwd/examples
            - github.com/rrwd/rrwd/internal/embedded
            - github.com/rrwd/rrwd/internal/pgtest
          deny:
            - { pkg: github.com/rrwd/rrwd/, desc: the root package is the only door to the graph }
