core:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: ../mesh.duckdb
      schema: core
