{# What every statement over the training rows shares. #}

{% macro from_rows(rows) -%}
FROM {{ rows.source }} AS r
{%- if rows.conditions %} WHERE {{ rows.conditions | join(" AND ") }}{% endif %}
{%- endmacro %}

{% macro label_key(rows) %}{{ sql.groupable(rows.label.sql, rows.label.family) }}{% endmacro %}

{% macro total_weight(rows) %}{{ "SUM(" ~ rows.weight ~ ")" if rows.weight else "COUNT(*)" }}{% endmacro %}
