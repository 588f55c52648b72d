version: "2"
linters:
  enable: [bodyclose, depguard, errorlint, gochecknoinits, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    # Imports go one way: cmd, app, the stages, internal, schemas. Tests may also use what lies above them.
    depguard:
      rules:
        schemas:
          files: ["${base-path}/schemas/**", "${base-path}/models/**"]
          deny: [{pkg: bushel/, desc: these lie below everything else}]
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          allow: [bushel/internal, bushel/models, bushel/schemas]
          deny: [{pkg: bushel/, desc: internal lies below the stages}]
        ingest:
          files: ["${base-path}/ingest/**", "!$test"]
          list-mode: lax
          allow: [bushel/ingest, bushel/internal, bushel/models, bushel/schemas]
          deny: [{pkg: bushel/, desc: a stage imports no other stage and nothing above it}]
        detect:
          files: ["${base-path}/detect/**", "!$test"]
          list-mode: lax
          allow: [bushel/detect, bushel/internal, bushel/models, bushel/schemas]
          deny: [{pkg: bushel/, desc: a stage imports no other stage and nothing above it}]
        track:
          files: ["${base-path}/track/**", "!$test"]
          list-mode: lax
          allow: [bushel/track, bushel/internal, bushel/models, bushel/schemas]
          deny: [{pkg: bushel/, desc: a stage imports no other stage and nothing above it}]
        aggregate:
          files: ["${base-path}/aggregate/**", "!$test"]
          list-mode: lax
          allow: [bushel/aggregate, bushel/internal, bushel/models, bushel/schemas]
          deny: [{pkg: bushel/, desc: a stage imports no other stage and nothing above it}]
        beneath-a-worker:
          files: ["${base-path}/{ingest,detect,track,aggregate}/*/**", "!$test"]
          deny:
            - {pkg: github.com/nats-io, desc: only the worker at the top of a stage uses NATS}
            - {pkg: bushel/internal/bus, desc: only the worker at the top of a stage uses NATS}
            - {pkg: bushel/internal/coordination, desc: only the worker at the top of a stage uses NATS}
            - {pkg: bushel/internal/metrics, desc: only the worker at the top of a stage uses NATS}
            - {pkg: bushel/internal/server, desc: only the worker at the top of a stage uses NATS}
            - {pkg: bushel/internal/store, desc: only the worker at the top of a stage uses NATS}
            - {pkg: bushel/ingest$, desc: a worker imports its packages and not the reverse}
            - {pkg: bushel/detect$, desc: a worker imports its packages and not the reverse}
            - {pkg: bushel/track$, desc: a worker imports its packages and not the reverse}
            - {pkg: bushel/aggregate$, desc: a worker imports its packages and not the reverse}
        eval:
          files: ["**/*.go", "!${base-path}/{cmd,eval,app/demo}/**", "!$test"]
          deny: [{pkg: bushel/eval, desc: only commands and the demo use the simulator and the scores}]
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [color] # FFmpeg's field, in a cgo preamble
    revive:
      rules:
        - name: context-as-argument
        - name: error-strings
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
