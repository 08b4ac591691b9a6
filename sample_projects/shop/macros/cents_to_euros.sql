{% macro cents_to_euros(cents) -%}
    cast({{ cents }} / 100 as decimal(12, 2))
{%- endmacro %}
