{# The softmax: a class's probability is its share of the odds. #}
SELECT
    {{ carried }}
{% for k in choice.probabilities %}
{% if choice.logarithms %}
    _score_{{ k }} - _best - LN(_total) AS _probability_{{ k }},
{% else %}
    {{ shares[k] }} AS _probability_{{ k }},
{% endif %}
{% endfor %}
{% if runner_up %}
    {{ runner_up }} AS _other,
{% endif %}
    _class,
    CASE _class{% for k in classes %} WHEN {{ k }} THEN {{ shares[k] }}{% endfor %} END AS _probability
FROM {{ previous }} AS r
