{# Each feature's commonest levels, or all its bins, with their share of each of some classes. #}
{% from "score/evaluate/_figures.sql" import share %}
WITH nbsql_levels AS (
    SELECT
        feature_id, level, second_level,
{% for k in class_ids %}
        SUM(CASE WHEN class_id = {{ k }} THEN weight ELSE 0 END) AS weight_{{ k }},
{% endfor %}
        SUM(weight) AS weight
    FROM {{ tables.value_counts }} AS learned
    WHERE version_id = {{ version_id | literal }} AND feature_id IN ({{ features | join(", ") }})
    GROUP BY feature_id, level, second_level
),
nbsql_shares AS (
    SELECT
        feature_id, level, second_level,
{% for k in class_ids %}
        {{ share("weight_" ~ k, "SUM(weight_" ~ k ~ ") OVER (PARTITION BY feature_id)") }} AS share_{{ k }},
{% endfor %}
        ROW_NUMBER() OVER (PARTITION BY feature_id ORDER BY weight DESC, level ASC, second_level ASC) AS place
    FROM nbsql_levels
)
SELECT feature_id, level, second_level, {{ class_ids | numbered("share_{}") | join(", ") }}
FROM nbsql_shares
WHERE place <= {{ count }}{% if binned %} OR feature_id IN ({{ binned | join(", ") }}){% endif %}

ORDER BY feature_id ASC, place ASC
