project:
  roots:
    - path: policies
      rego-version: 1

capabilities:
  minus:
    builtins:
      # Gone from Rego since 1.0, so the names are free.
      - name: all
      - name: any
  plus:
    builtins:
      - name: ensemble.input
        type: function
        decl: {args: [{type: object}]}
        result: {type: object}
      - name: ensemble.quantity
        type: function
        decl: {args: [{type: any}]}
        result: {type: any}
      - name: ensemble.pod_security
        type: function
        decl: {args: [{type: string}, {type: any}, {type: any}]}
        result: {type: array}
      - name: ensemble.cycles
        type: function
        decl: {args: [{type: any}]}
        result: {type: any}
      - name: ensemble.group
        type: function
        decl: {args: [{type: any}]}
        result: {type: any}
      - name: ensemble.named
        type: function
        decl: {args: [{type: any}, {type: any}]}
        result: {type: any}
      - name: ensemble.slips
        type: function
        decl: {args: [{type: any}, {type: any}]}
        result: {type: any}
      - name: ensemble.syntax_error
        type: function
        decl: {args: [{type: any}, {type: any}]}
        result: {type: any}
      - name: ensemble.shell
        type: function
        decl: {args: [{type: object}]}
        result: {type: object}

rules:
  idiomatic:
    # Every package starts with "ensemble", which is no folder, and a library is one file.
    directory-package-mismatch:
      level: ignore
    # The engine finds each rule's results by their names.
    no-defined-entrypoint:
      level: ignore
    # A comprehension is built once; a partial rule is evaluated again for each key looked up.
    prefer-set-or-object-rule:
      level: ignore
  imports:
    # The engine loads these from lib/*.data.json.
    unresolved-import:
      level: error
      except-imports: [data.ensemble.tables.*]
    unresolved-reference:
      level: error
      except-paths: [data.ensemble.tables.*, data.ensemble.tables.**]
  performance:
    # The helpers of tests are test context too.
    with-outside-test-context:
      level: error
      ignore:
        files: ["*_test.rego"]
  style:
    # Regal does not read the arity of the builtins declared above.
    function-arg-return:
      level: error
      except-functions: [
        print, walk, ensemble.cycles, ensemble.group, ensemble.input, ensemble.named, ensemble.pod_security,
        ensemble.quantity, ensemble.shell, ensemble.slips, ensemble.syntax_error,
      ]
