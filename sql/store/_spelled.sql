{# Another engine's text for a value, as this one spells it. #}
{% macro spelled(x, family) -%}
{% if family == "number" -%}
{% set is_float = "%s LIKE '%%.%%' OR LOWER(%s) LIKE '%%e%%'" | format(x, x) ~ ("" if dialect.typed_columns else " OR LENGTH(" ~ x ~ ") > 18") %}
{{ sql.exact("CASE WHEN %s THEN COALESCE(%s, %s) ELSE %s END" | format(is_float, sql.level(sql.parse_number(x), "number"), x, x)) }}
{%- elif family == "date" and dialect.typed_columns %}{{ sql.exact(sql.date_level(x)) }}
{%- else %}{{ sql.exact(x) }}{% endif %}
{%- endmacro %}
