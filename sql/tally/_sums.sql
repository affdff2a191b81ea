{# The count, weight, sum and sum of squares of the column x. #}
{% macro sums(x, weighted, square=none) -%}
{% set square = square or x ~ " * " ~ x %}
COUNT({{ x }}) AS {{ x }}_rows,
{%- if weighted %}
 SUM(CASE WHEN {{ x }} IS NOT NULL THEN weight END) AS {{ x }}_weight, SUM(weight * {{ x }}) AS {{ x }}_sum, SUM(weight * ({{ square }})) AS {{ x }}_squares
{%- else %}
 COUNT({{ x }}) AS {{ x }}_weight, SUM({{ x }}) AS {{ x }}_sum, SUM({{ square }}) AS {{ x }}_squares
{%- endif %}
{%- endmacro %}
