a replaced scalar keeps its comment and quotes:
  text: |
    a: 'old'  # one
    b: >  # two
      old
    c: old  # three
    d: wrapped
      text
    e:  # four
  edits:
    - Set: {at: [a], value: new}
    - Set: {at: [b], value: new}
    - Set: {at: [c], value: "x\ny"}
    - Set: {at: [d], value: new}
    - Set: {at: [e], value: new}
  expected: |
    a: 'new'  # one
    b: new  # two
    c: |-  # three
      x
      y
    d: new
    e: new  # four

a new value for a collection keeps what stays:
  text: |
    tags:
      - a  # why
      - b
    meta:
      k: yes  # why
      gone: 1
  edits:
    - Set: {at: [tags], value: [a, c]}
    - Set: {at: [meta], value: {k: true, added: 1}}
  expected: |
    tags:
      - a  # why
      - c
    meta:
      k: yes  # why
      added: 1

missing values in a flow mapping:
  text: |
    a: {b, c: }
  edits:
    - Set: {at: [a, b], value: 1}
    - Set: {at: [a, c], value: 2}
  expected: |
    a: {b: 1, c: 2 }

one is not true:
  text: |
    a: 1
  edits:
    - Set: {at: [a], value: true}
  expected: |
    a: true

the last duplicate is edited, and all are removed:
  text: |
    a: 1
    b: 1
    a: 2
    b: 2
  edits:
    - Set: {at: [a], value: 3}
    - Remove: {at: [b]}
  expected: |
    a: 1
    a: 3

a removed item leaves its comments:
  text: |
    columns:
      - name: a

      # Banner

      # about b
      - name: b
        # inside b

      - name: c
  edits:
    - Remove: {at: [columns, 1]}
  expected: |
    columns:
      - name: a

      # Banner

      # about b
      # inside b
      - name: c

emptied collections go:
  text: |
    models:
      - config:
          tags: [a]
        name: m
  edits:
    - Remove: {at: [models, 0, config, tags, 0]}
  expected: |
    models:
      - name: m

removal from a flow list:
  text: |
    tags: [a, b, c]
  edits:
    - Remove: {at: [tags, 0]}
    - Remove: {at: [tags, 2]}
  expected: |
    tags: [b]

reordering carries comments and leaves blank lines:
  text: |
    columns:
      # about a
      - name: a

      - name: b  # b
        # inside b
  edits:
    - Insert: {at: [columns], value: {name: new, description: Text.}}
    - Reorder: {at: [columns], order: [1, 2, 0]}
  expected: |
    columns:
      - name: b  # b
        # inside b

      - name: new
        description: Text.

      # about a
      - name: a

a relocated key keeps its text and takes edits:
  text: |
    name: a
    # why
    meta:
      k: 'v'  # because
    tests: [ unique ]
  edits:
    - Relocate: {at: [meta], to: [config, meta]}
    - Relocate: {at: [tests], to: [data_tests]}
    - Set: {at: [meta, added], value: 1}
  expected: |
    name: a
    config:
      # why
      meta:
        k: 'v'  # because
        added: 1
    data_tests: [ unique ]

a key relocated into a flow mapping keeps its comments:
  text: |
    config: {a: 1}
    tags:  # why
      - x
  edits:
    - Relocate: {at: [tags], to: [config, tags]}
  expected: |
    config: {a: 1, tags:  # why
               [x]}
