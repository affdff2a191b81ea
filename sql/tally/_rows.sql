{# What every statement over the training rows shares. #}

{% macro from_rows(rows) -%}
FROM {{ rows.source }} AS r
{%- if rows.conditions %} WHERE {{ rows.conditions | join(" AND ") }}{% endif %}
{%- endmacro %}

{% macro label_key(rows) %}{{ sql.groupable(rows.label.sql, rows.label.family) }}{% endmacro %}

{# The label and the group: as what GROUP BY takes, by those names, and then as text. #}
{% macro key_values(rows) %}{% for name, key in rows.keys.items() %}{{ sql.groupable(key.sql, key.family) }} AS {{ name }}_key{{ ", " if not loop.last }}{% endfor %}{% endmacro %}

{% macro key_names(rows) %}{{ rows.keys | join("_key, ") }}_key{% endmacro %}

{% macro key_texts(rows) %}{% for name, key in rows.keys.items() %}{{ sql.level(name ~ "_key", key.family) }} AS {{ name }}{{ ", " if not loop.last }}{% endfor %}{% endmacro %}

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
