{# For each feature, its rows that have a level, and those whose label the level gives away. #}
SELECT feature_id, SUM(present) AS present, SUM(CASE WHEN best > 1 THEN best ELSE 0 END) AS hits
FROM (
    SELECT feature_id, SUM(row_count) AS present, MAX(row_count) AS best
    FROM {{ value_counts }} AS counts
    WHERE feature_id IN ({{ features | join(", ") }})
    GROUP BY feature_id, level
) AS levels
GROUP BY feature_id
