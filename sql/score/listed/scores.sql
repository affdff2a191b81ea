{# Each row's score for every class c, which is the k-th. #}
SELECT
    {{ carried }}
    list_transform(v.classes, lambda c, k: c.log_prior
{% for value in values %}
            + {{ value }}
{% endfor %}
    ) AS _scores
FROM {{ previous }} AS r
{% for join in joins %}
{{ join }}
{% endfor %}
