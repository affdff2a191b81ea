{# The CTE nbsql_cells: a row for every level of these features in every class, with its count,
   which may be 0, and the totals that smoothing needs. #}
nbsql_counts AS (
    SELECT feature_id, level, second_level, class_id, weight
    FROM {{ tables.value_counts }} AS learned
    WHERE version_id = {{ version_id | literal }} AND feature_id IN ({{ features | join(", ") }})
),
nbsql_levels AS (
    SELECT
        feature_id, level, second_level,
        ROW_NUMBER() OVER (PARTITION BY feature_id ORDER BY level ASC, second_level ASC) AS level_id
    FROM nbsql_counts
    GROUP BY feature_id, level, second_level
),
nbsql_classes AS (
    SELECT class_id, CASE WHEN weight > 0 THEN weight * COUNT(*) OVER () / SUM(weight) OVER () ELSE 1 END AS relative_size
    FROM {{ tables.class_counts }} AS learned
    WHERE version_id = {{ version_id | literal }}
),
nbsql_totals AS (
    SELECT feature_id, class_id, SUM(weight) AS total
    FROM nbsql_counts
    GROUP BY feature_id, class_id
),
-- A union needs no join on text, which some engines do row by row.
nbsql_filled AS (
    SELECT feature_id, level, second_level, class_id, MAX(level_id) AS level_id, SUM(weight) AS weight
    FROM (
        SELECT feature_id, level, second_level, class_id, 0 AS level_id, weight FROM nbsql_counts
        UNION ALL
        SELECT feature_id, level, second_level, class_id, level_id, 0 FROM nbsql_levels CROSS JOIN nbsql_classes
    ) AS seen_and_unseen
    GROUP BY feature_id, level, second_level, class_id
),
nbsql_cells AS (
    SELECT
        f.version_id, n.feature_id, n.level, n.second_level, n.level_id, n.class_id, n.weight,
        COALESCE(t.total, 0) AS total,
        c.relative_size,
        f.levels,
        f.coefficient,
        -- alpha = 0 is a very large penalty, so a row that no class allows still gets an answer.
        CASE WHEN f.alpha > 1e-300 THEN f.alpha ELSE 1e-300 END AS alpha
    FROM nbsql_filled AS n
    LEFT JOIN nbsql_totals AS t ON t.feature_id = n.feature_id AND t.class_id = n.class_id
    LEFT JOIN nbsql_classes AS c ON c.class_id = n.class_id
    LEFT JOIN {{ tables.features }} AS f
        ON f.version_id = {{ version_id | literal }} AND f.feature_id = n.feature_id
)
