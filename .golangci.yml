version: "2"
linters:
  enable: [bodyclose, errorlint, gochecknoinits, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [color] # FFmpeg's field, in a cgo preamble
    revive:
      rules:
        - name: context-as-argument
        - name: error-strings
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
