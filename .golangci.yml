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

    # The layout. A pkg is a prefix of import paths, unless it ends in $.
    depguard:
      rules:
        engines:
          files: ["${base-path}/rrw/**", "${base-path}/crowd/**"]
          deny:
            - { pkg: database/sql, desc: &pure the engines are pure computation }
            - { pkg: github.com/jackc, desc: *pure }
            - { pkg: github.com/lib/pq, desc: *pure }
            - { pkg: github.com/golang-migrate, desc: *pure }
            - { pkg: github.com/rrwd/rrwd$, desc: *pure }
            - { pkg: github.com/rrwd/rrwd/store, desc: *pure }
            - { pkg: github.com/rrwd/rrwd/sql, desc: *pure }
            - { pkg: github.com/rrwd/rrwd/migrations, desc: *pure }
            - { pkg: github.com/rrwd/rrwd/internal/embedded, desc: *pure }
            - { pkg: github.com/rrwd/rrwd/internal/pgtest, desc: *pure }

        # All that a program gets by importing the root package.
        library:
          files:
            - "${base-path}/*.go"
            - "${base-path}/{rrw,crowd,store,sql,migrations,internal/engine,internal/leiden,internal/lineage,internal/radix,internal/seq,internal/spill,internal/unionfind}/**"
            - "!$test"
          deny:
            - { pkg: flag$, desc: &lean "importing rrwd must pull in no CLI, HTTP or test library" }
            - { pkg: github.com/spf13, desc: *lean }
            - { pkg: golang.org/x/term, desc: *lean }
            - { pkg: net/http, desc: *lean }
            - { pkg: testing, desc: *lean }
            - { pkg: github.com/stretchr/testify, desc: *lean }
            - { pkg: pgregory.net/rapid, desc: *lean }
            - { pkg: github.com/fergusstrange, desc: *lean }
            - { pkg: github.com/rrwd/rrwd/internal/embedded, desc: *lean }
            - { pkg: github.com/rrwd/rrwd/internal/pgtest, desc: *lean }

        clients:
          files: ["${base-path}/cmd/**", "!**/sortedlists/**"] # which tests a part of crowd
          deny:
            - { pkg: github.com/rrwd/rrwd/rrw, desc: &door the root package is the only door to the graph }
            - { pkg: github.com/rrwd/rrwd/crowd, desc: *door }
            - { pkg: github.com/rrwd/rrwd/store, desc: *door }
            - { pkg: github.com/rrwd/rrwd/sql, desc: *door }
            - { pkg: github.com/rrwd/rrwd/migrations, desc: *door }
            - { pkg: github.com/rrwd/rrwd/internal/engine, desc: *door }
