{# A source's own predictions, in the shape that scoring gives them. #}
SELECT
{% for alias, expression in columns.items() %}
    {{ expression }} AS {{ alias }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }} AS r
WHERE {{ conditions | select | join(" AND ") }}
