other sections stay and the emptied key goes:
  source: |
    version: 2
    models:  # ours
      # Agreed
      - name: a  # the grain
      # - name: retired
    exposures:
      - name: board
  targets:
    a.yml: |
      version: 2
  moves:
    - Move: {at: [models, 0], target: a.yml, to: [models]}
  expected source: |
    version: 2
    exposures:
      - name: board
  expected targets:
    a.yml: |
      version: 2
      models:
        # ours
        # Agreed
        - name: a  # the grain

        # - name: retired

an emptied file gives up its header and footer:
  source: |
    # Header
    version: 2

    models:
      - name: a

      # Banner

      - name: b

    # Footer
  targets:
    a.yml: |
      version: 2
    b.yml: |
      version: 2
  moves:
    - Move: {at: [models, 0], target: a.yml, to: [models]}
    - Move: {at: [models, 1], target: b.yml, to: [models]}
  expected source: ""
  expected targets:
    a.yml: |
      # Header
      version: 2

      models:
        - name: a
    b.yml: |
      version: 2

      models:
        # Banner

        - name: b

      # Footer

an entry takes the target's indentation:
  source: |
    models:
        -   name: a
            columns:
                # key
                -   name: id
                    description: |
                        Text.
        -   name: b
  targets:
    a.yml: |
      models:
      - name: z
  moves:
    - Move: {at: [models, 0], target: a.yml, to: [models]}
  expected source: |
    models:
        -   name: b
  expected targets:
    a.yml: |
      models:
      - name: z
      - name: a
        columns:
        # key
        - name: id
          description: |
              Text.

a table takes the target's line ends:
  source: "sources:\n  - name: s\n    tables:\n      - name: t\n      - name: u"
  targets:
    a.yml: "sources:\r\n  - name: s\r\n"
  moves:
    - Move: {at: [sources, 0, tables, 1], target: a.yml, to: [sources, 0, tables]}
  expected source: |
    sources:
      - name: s
        tables:
          - name: t
  expected targets:
    a.yml: "sources:\r\n  - name: s\r\n    tables:\r\n      - name: u\r\n"

anchors are defined on both sides and renamed where taken:
  source: |
    models:
      - name: a
        tags: &t [x]
      - name: b
        tags: *t
      - name: c
        tags: *t
  targets:
    a.yml: |
      version: 2
    b.yml: |
      models:
        - name: z
          tags: &t [other]
  moves:
    - Move: {at: [models, 0], target: a.yml, to: [models]}
    - Move: {at: [models, 1], target: b.yml, to: [models]}
  expected source: |
    models:
      - name: c
        tags: &t [x]
  expected targets:
    a.yml: |
      version: 2

      models:
        - name: a
          tags: &t [x]
    b.yml: |
      models:
        - name: z
          tags: &t [other]
        - name: b
          tags: &t_2 [x]

an item of a flow list:
  source: |
    models: [
      {name: a},  # why
      {name: b}
    ]
  targets:
    a.yml: |
      version: 2
  moves:
    - Move: {at: [models, 0], target: a.yml, to: [models]}
  expected source: |
    models: [
      {name: b}
    ]
  expected targets:
    a.yml: |
      version: 2

      models:
        # why
        - {name: a}
