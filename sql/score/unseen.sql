{# For each column, how many of its first values there are, and how many of them training saw. #}
SELECT
{% for _ in columns %}
    COUNT(r.level_{{ loop.index }}), COUNT(seen_{{ loop.index }}.level){{ "," if not loop.last }}
{% endfor %}
FROM (
    SELECT
{% for value, _, _ in columns %}
        {{ dialect.level(value) }} AS level_{{ loop.index }}{{ "," if not loop.last }}
{% endfor %}
    FROM {{ source }} AS r
    LIMIT {{ size }}
) AS r
{% for _, feature_id, stored in columns %}
LEFT JOIN (
    SELECT DISTINCT {{ sql.join_key(stored) }} AS level
    FROM {{ p.tables.value_counts }} AS learned
    WHERE version_id = {{ p.version.id | literal }} AND feature_id = {{ feature_id }}
) AS seen_{{ loop.index }} ON seen_{{ loop.index }}.level = {{ sql.join_key("r.level_" ~ loop.index) }}
{% endfor %}
