{# Each row's score for every class _c, which is the _k-th. #}
SELECT
    {{ carried }}
    list_transform(v.classes, lambda _c, _k: _c.log_prior
{% for value in values %}
            + {{ value }}
{% endfor %}
    ) AS _scores
FROM {{ previous }} AS r
{% for join in joins %}
{{ join }}
{% endfor %}
