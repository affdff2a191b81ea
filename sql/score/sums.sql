{# Adds up terms. The files in terms/ give each one's expression, and the join that it reads. #}
SELECT{{ sql.small(joins.small) }}
    {{ carried }}
{% for name, terms in sums.items() %}
    {{ terms | join("\n            + ") }} AS {{ name }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ previous }} AS r
{% for join in joins %}
{{ join }}
{% endfor %}
