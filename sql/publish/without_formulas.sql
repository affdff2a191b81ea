{# A result in which no cell is one that a spreadsheet would run. #}
SELECT
{% for column, name in columns %}
{% set x = "r." ~ column.name | quote %}
{% if column.family in ["text", "other"] %}
{% set x = sql.exact(x) %}
    CASE WHEN {{ x }} < 'A' AND {{ sql.has_match(x, formula) }} THEN CASE WHEN nextval('{{ counter }}') > 0 THEN '''' || {{ x }} END ELSE {{ x }} END
{%- else %}
    {{ x }}
{%- endif %} AS {{ name | quote }}{{ "," if not loop.last }}
{% endfor %}
FROM (
{{ select }}
) AS r
