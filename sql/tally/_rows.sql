{# What every statement over the training rows shares. #}

{% macro from_rows(rows) -%}
FROM {{ rows.source }} AS r
{%- if rows.conditions %} WHERE {{ rows.conditions | join(" AND ") }}{% endif %}
{%- endmacro %}

{% macro label_key(rows) %}{{ sql.groupable(rows.label.sql, rows.label.family) }}{% endmacro %}

{% macro total_weight(rows) %}{{ "SUM(" ~ rows.weight ~ ")" if rows.weight else "COUNT(*)" }}{% endmacro %}

{# These columns of the rows and some that are costly to compute, as a FROM item. #}
{% macro hashed(rows, columns, more) -%}
(
{% filter fence %}
        SELECT
{% for name, expression in dict(columns, **more).items() %}
            {{ expression }} AS {{ name }}{{ "," if not loop.last }}
{% endfor %}
        {{ from_rows(rows) }}
{% endfilter %}
    ) AS hashed
{%- endmacro %}
