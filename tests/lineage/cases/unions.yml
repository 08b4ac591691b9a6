a union with swapped columns:
  sql: select x, y from a union all select y, x from a
  columns: {x: a.x a.y, y: a.x a.y}
a union by name with swapped columns:
  sql: select x, y from a union all by name select y, x from a
  columns: {x: a.x, y: a.y}
a union by name on Snowflake:
  adapter: snowflake
  sql: select id, x from up union all by name select z, id from b
  columns: {ID: b.id up.ID, X: up.X, Z: b.z}
a full union by name:
  adapter: bigquery
  sql: select id, x from a full outer union all by name select z, id from b
  columns: {id: a.id b.id, x: a.x, z: b.z}
intersect before union:
  sql: select x from a union select z from b intersect select k from c
  columns: {x: a.x b.z c.k}
except then union:
  sql: select x from a except select z from b union select k from c
  columns: {x: a.x c.k}
minus:
  adapter: snowflake
  sql: select x from up minus select z from b
  columns: {X: up.X}
union_relations:
  adapter: postgres
  sql: >
    (select cast('a' as text) as _dbt_source_relation, cast("x" as int) as "x", cast(null as int) as "z" from a) union
    all (select cast('b' as text), cast(null as int), cast("z" as int) from b)
  columns: {_dbt_source_relation: , x: a.x, z: b.z}
