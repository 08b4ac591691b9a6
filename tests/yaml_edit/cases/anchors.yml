an alias becomes a merge:
  text: |
    columns:
      - &key
        name: id
      - *key
  edits:
    - Set: {at: [columns, 1, description], value: A.}
  expected: |
    columns:
      - &key
        name: id
      - <<: *key
        description: A.

an anchor keeps its aliases' value:
  text: |
    columns:
      - &key
        name: id
      - *key
  edits:
    - Set: {at: [columns, 0, description], value: A.}
  expected: |
    columns:
      - <<: &key
          name: id
        description: A.
      - *key

the same edit everywhere goes to the anchor:
  text: |
    columns:
      - &key
        name: id
      - *key
  edits:
    - Set: {at: [columns, 0, description], value: A.}
    - Set: {at: [columns, 1, description], value: A.}
  expected: |
    columns:
      - &key
        name: id
        description: A.
      - *key

only what differs stays out of the anchor:
  text: |
    columns:
      - &key
        name: id
      - *key
  edits:
    - Set: {at: [columns, 0, description], value: A.}
    - Set: {at: [columns, 1, description], value: B.}
    - Set: {at: [columns, 0, data_type], value: int}
    - Set: {at: [columns, 1, data_type], value: int}
  expected: |
    columns:
      - <<: &key
          name: id
          data_type: int
        description: A.
      - <<: *key
        description: B.

a flow anchor:
  text: |
    columns:
      - &key {name: id}  # shared
      - *key
  edits:
    - Set: {at: [columns, 0, description], value: A.}
  expected: |
    columns:
      - <<: &key {name: id}  # shared
        description: A.
      - *key

a key that every merge overrides is edited in place:
  text: |
    columns:
      - &key
        description: Old.
      - <<: *key
        description: Mine.
  edits:
    - Set: {at: [columns, 0, description], value: A.}
  expected: |
    columns:
      - &key
        description: A.
      - <<: *key
        description: Mine.

an aliased list is written out:
  text: |
    a: &tags [x]
    b: *tags
  edits:
    - Insert: {at: [b], value: z}
  expected: |
    a: &tags [x]
    b: [x, z]

an edited list hands its anchor on:
  text: |
    a: &tags [x]
    b: *tags
    c: *tags
  edits:
    - Insert: {at: [a], value: z}
  expected: |
    a: [x, z]
    b: &tags [x]
    c: *tags

a location under a merge:
  text: |
    a: &base
      config: {tags: [x]}
    b:
      <<: *base
  edits:
    - Insert: {at: [b, config, tags], value: z}
  expected: |
    a: &base
      config: {tags: [x]}
    b:
      <<: *base
      config:
        tags: [x, z]

removing a merged key writes the others out:
  text: |
    a: &base {p: 1, q: 2}
    b:
      <<: *base
      r: 3
  edits:
    - Remove: {at: [b, p]}
  expected: |
    a: &base {p: 1, q: 2}
    b:
      q: 2
      r: 3

removing an anchor:
  text: |
    columns:
      - &key
        name: id
      - *key
      - *key
  edits:
    - Remove: {at: [columns, 0]}
  expected: |
    columns:
      - &key
        name: id
      - *key

reordering puts the anchor first:
  text: |
    columns:
      - &key
        name: id
      - <<: *key
        quote: true
  edits:
    - Reorder: {at: [columns], order: [1, 0]}
  expected: |
    columns:
      - <<: &key
          name: id
        quote: true
      - name: id
