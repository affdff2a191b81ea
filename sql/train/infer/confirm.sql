{# Checks on all rows what the first rows suggested. Each column of the result is 1 for yes. #}
{% from "tally/_rows.sql" import from_rows %}
SELECT
{% for value, question in questions %}
{% set x = sql.groupable(value.sql, value.family) %}
{% set number = sql.finite(sql.number(value.sql, value.family)) %}
    CASE WHEN
{% if question == "flag" %}
        MIN(CASE WHEN {{ number }} IN (0, 1) THEN 1 WHEN {{ number }} IS NOT NULL THEN 0 END) = 1
{% elif question == "distinct" %}
        COUNT(NULLIF({{ x }}, '')) >= {{ enough }}
        AND COUNT(DISTINCT NULLIF({{ x }}, '')) >= {{ nearly_all }} * COUNT(NULLIF({{ x }}, ''))
{% elif question == "row_number" %}
        -- It may have gaps, where rows were held out or deleted.
        COUNT({{ x }}) >= {{ enough }}
        AND COUNT(DISTINCT {{ x }}) = COUNT({{ x }})
        AND MAX({{ number }}) - MIN({{ number }}) < 2 * COUNT({{ x }})
{% endif %}
    THEN 1 ELSE 0 END{{ "," if not loop.last }}
{% endfor %}
{{ from_rows(rows) }}
