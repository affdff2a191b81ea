{# Whether the log entry m is its model's latest. #}
{% macro is_current(home) -%}
m.sequence = (SELECT MAX(later.sequence) FROM {{ home }}nbsql_models AS later WHERE later.model = m.model)
{%- endmacro %}
