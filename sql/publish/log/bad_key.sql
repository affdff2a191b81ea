{# One key that is repeated or has no value, and how many rows have it. #}
{% set names = range(keys | length) | numbered("key_{}") %}
SELECT * FROM (
    SELECT COUNT(*) AS row_count, {{ names | join(", ") }}
    FROM (SELECT {% for key in keys %}{{ key }} AS {{ names[loop.index0] }}{{ ", " if not loop.last }}{% endfor %} FROM {{ source }} AS r) AS r
    GROUP BY {{ names | join(", ") }}
) AS r
WHERE row_count > 1 OR {{ names | numbered("{} IS NULL") | join(" OR ") }}
LIMIT 1
