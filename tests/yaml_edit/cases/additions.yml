a new file has dbt's usual style:
  text: ""
  edits:
    - Set: {at: [version], value: 2}
    - Insert: {at: [models], value: {name: a, columns: [{name: x}, {name: z}]}}
    - Insert: {at: [models], value: {name: b}}
  expected: |
    version: 2

    models:
      - name: a
        columns:
          - name: x
          - name: z

      - name: b

a file of comments follows its neighbour:
  like: |
    models:
    -   name: m
        description: 'Old.'
  text: |
    # Generated
  edits:
    - Insert: {at: [models], value: {name: a, description: Text., columns: [{name: x}]}}
  expected: |
    # Generated
    models:
    -   name: a
        description: 'Text.'
        columns:
        -   name: x

a document with markers only:
  text: |
    ---
    ...
  edits:
    - Set: {at: [version], value: 2}
  expected: |
    ---
    version: 2
    ...

comments stay with their items:
  text: |
    columns:
      # about a
      - name: a
        # description: later
      # about b
      - name: b
    #    description: at the margin

      # - name: retired
  edits:
    - Insert: {at: [columns], value: {name: n0}, index: 0}
    - Insert: {at: [columns], value: {name: n1}, index: 1}
    - Insert: {at: [columns], value: {name: n2}, index: 2}
  expected: |
    columns:
      - name: n0
      # about a
      - name: a
        # description: later
      - name: n1
      # about b
      - name: b
    #    description: at the margin
      - name: n2

      # - name: retired

blank lines and quotes follow the list:
  text: |
    columns:
      - name: a
        description: "A."

      - name: b
  edits:
    - Insert: {at: [columns], value: {name: new, description: Text.}}
  expected: |
    columns:
      - name: a
        description: "A."

      - name: b

      - name: new
        description: "Text."

a key goes after those named:
  text: |
    name: a
    data_tests: [unique]
  edits:
    - Set: {at: [data_type], value: int, after: [name, description]}
    - Set: {at: [description], value: A., after: [name]}
    - Set: {at: [quote], value: true}
  expected: |
    name: a
    description: A.
    data_type: int
    data_tests: [unique]
    quote: true

edits share a missing parent:
  text: |
    name: a
  edits:
    - Insert: {at: [config, tags], value: pii}
    - Set: {at: [config, meta, owner], value: me}
  expected: |
    name: a

    config:
      tags: [pii]
      meta:
        owner: me

null and empty parents are filled:
  text: |
    columns:  # none yet
    config: {}
    tags: []
    tables: []
  edits:
    - Insert: {at: [columns], value: {name: new, description: Text.}}
    - Set: {at: [config, a], value: 1}
    - Insert: {at: [tags], value: pii}
    - Insert: {at: [tables], value: {name: t}}
  expected: |
    columns:  # none yet
      - name: new
        description: Text.
    config:
      a: 1
    tags: [pii]
    tables:
      - name: t

tags follow the file's tags:
  text: |
    a:
      tags:
      - x
    b:
      name: b
  edits:
    - Set: {at: [b, tags], value: [p, q]}
  expected: |
    a:
      tags:
      - x
    b:
      name: b
      tags:
      - p
      - q

flow collections keep their spacing:
  text: |
    config: { tags: [ a,b ], url: http://x }
    tags: [
      a,  # first
      b  # last
    ]
  edits:
    - Insert: {at: [config, tags], value: 'c, d'}
    - Set: {at: [config, k], value: v}
    - Insert: {at: [tags], value: c}
  expected: |
    config: { tags: [ a,b,"c, d" ], url: http://x, k: v }
    tags: [
      a,  # first
      b,  # last
      c
    ]

text that looks like something else is quoted:
  text: |
    name: a
  edits:
    - Set: {at: [tags], value: ['no', 'on', '12:30', '1.10', '1e3', '08', '=', '<<', '']}
  expected: |
    name: a

    tags: ["no", "on", "12:30", "1.10", "1e3", "08", "=", "<<", ""]

quotes avoid escapes:
  text: |
    name: a
  edits:
    - Set: {at: [meta], value: {a: '{{ doc("x") }}', b: "{{ doc('x') }}", c: "顧客: 🙂", d: 2024-01-31, e: null}}
  expected: |
    name: a

    meta:
      a: '{{ doc("x") }}'
      b: "{{ doc('x') }}"
      c: "顧客: 🙂"
      d: 2024-01-31
      e: null

lines become block scalars:
  text: |
    name: a
  edits:
    - Set: {at: [meta], value: {a: "x\ny", b: "x\n\ny\n", c: "x\n\n"}}
    - Set: {at: [description], value: "One long line that came from a folded scalar.\n"}
  expected: |
    name: a

    meta:
      a: |-
        x
        y
      b: |
        x

        y
      c: "x\n\n"

    description: >
      One long line that came from a folded scalar.

a new block scalar takes in no blank line:
  text: "a:\n  name: a\n          \nb: 1\n"
  edits:
    - Set: {at: [a, description], value: "x\ny"}
  expected: "a:\n  name: a\n  description: \"x\\ny\"\n          \nb: 1\n"

a scalar that keeps blank lines gains none:
  text: "columns:\n  - name: a\n\n  - description: |+\n      x\n\n"
  edits:
    - Insert: {at: [columns], value: {name: new, description: Text.}}
  expected: |
    columns:
      - name: a

      - description: |+
          x

      - name: new
        description: Text.

BOM and CRLF:
  text: "\ufeffcolumns:\r\n- name: a\r\n"
  edits:
    - Insert: {at: [columns], value: {name: new, description: Text.}}
  expected: "\ufeffcolumns:\r\n- name: a\r\n- name: new\r\n  description: Text.\r\n"

a last block scalar keeps its value:
  text: "columns:\n  - description: >\n      x"
  edits:
    - Insert: {at: [columns], value: {name: new, description: Text.}}
  expected: |
    columns:
      - description: >-
          x
      - name: new
        description: Text.

a last line that stays last gains nothing:
  text: "columns:\n  - name: a\nend: |\n  x"
  edits:
    - Insert: {at: [columns], value: {name: new, description: Text.}}
  expected: "columns:\n  - name: a\n  - name: new\n    description: Text.\nend: |\n  x"
