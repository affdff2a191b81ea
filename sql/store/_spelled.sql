{# Another engine's text for a value, as this one spells it. #}
{% macro spelled(x, family) -%}
{% set number = sql.level(sql.parse_number(x), "number") %}
{% if family == "number" %}{{ sql.exact("CASE WHEN %s LIKE '%%.%%' OR LOWER(%s) LIKE '%%e%%' THEN COALESCE(%s, %s) ELSE %s END" | format(x, x, number, x, x)) }}
{%- elif family == "date" and dialect.typed_columns %}{{ sql.exact(sql.date_level(x)) }}
{%- else %}{{ sql.exact(x) }}{% endif %}
{%- endmacro %}
