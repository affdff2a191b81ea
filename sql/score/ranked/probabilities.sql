{# The softmax: a class's probability is its share of the odds. #}
{% set odds = sql.exp("_gap") %}
{% set total = sql.sum_over(odds, per_row) %}
{% if choice.logarithms %}
SELECT {{ carried }} _gap - LN({{ total }}) AS _probability
{% else %}
SELECT {{ carried }} {{ odds }} / {{ total }} AS _probability
{% endif %}
FROM {{ previous }} AS r
