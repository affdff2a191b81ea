{# Each class's odds against the best, and the winner. #}
SELECT
    {{ carried }}
{% for k in classes %}
    {{ sql.exp("_score_%d - _best" % k) }} AS _odds_{{ k }},
{% endfor %}
    {{ winner }} AS _class
FROM {{ previous }} AS r
