{# For each feature, about what share of the doubt over the class it removes on its own. #}
WITH {{ steps }},
nbsql_whole AS (
    SELECT -SUM(weight * LN(weight / total)) AS entropy
    FROM (
        SELECT weight, SUM(weight) OVER () AS total
        FROM {{ p.tables.class_counts }} AS learned
        WHERE version_id = {{ p.version_id }} AND class_id IN (SELECT class_id FROM nbsql_classes)
    ) AS classes
),
nbsql_cells AS (
    SELECT
        feature_id,
        weight,
        weight / row_count AS one_row,
        SUM(weight) OVER (PARTITION BY feature_id, {{ sql.join_key("level") }}, {{ sql.join_key("second_level") }}) AS of_level,
        SUM(weight) OVER (PARTITION BY feature_id, class_id) AS of_class,
        SUM(weight) OVER (PARTITION BY feature_id) AS of_all
    FROM {{ p.tables.value_counts }} AS learned
    WHERE version_id = {{ p.version_id }}{% if bags %} AND NOT (feature_id IN ({{ bags | join(", ") }}) AND level = {{ DOCUMENT | literal }}){% endif %}

),
-- Mutual information, with each row left out of the counts that judge it. Otherwise a column
-- with a level for every row would come first.
nbsql_levels AS (
    SELECT feature_id, SUM(weight * LN((weight - one_row + one_row * {{ classes }} * prior) / (of_level - one_row + one_row * {{ classes }}) / prior)) AS information
    FROM (
        SELECT c.*, (of_class - one_row / 2) / (of_all - one_row + one_row * {{ classes }} / 2) AS prior
        FROM nbsql_cells AS c
    ) AS cells
    GROUP BY feature_id
),
-- Each class's normal and that of all other rows, in the column's own standard deviations.
nbsql_normals AS (
    SELECT
        feature_id, weight, share, mean, variance,
        -share * mean / (1 - share) AS rest_mean,
        {{ sql.greatest(["(1 - share * (variance + " ~ sql.square("mean") ~ ")) / (1 - share) - " ~ sql.square("share * mean / (1 - share)"), "1e-9"]) }} AS rest_variance
    FROM (
        SELECT
            s.feature_id, s.weight,
            s.weight / SUM(s.weight) OVER (PARTITION BY s.feature_id) AS share,
            (s.mean - g.centre) / g.spread AS mean,
            CASE WHEN s.variance > 0 THEN {{ sql.square("SQRT(s.variance) / g.spread") }} + 1e-9 ELSE 1e0 / s.row_count END AS variance
        FROM {{ p.tables.numeric_stats }} AS s
        JOIN {{ p.tables.gaussians }} AS g ON g.version_id = {{ p.version_id }} AND g.feature_id = s.feature_id AND g.class_id = 0
        WHERE s.version_id = {{ p.version_id }}
    ) AS classes
    WHERE share < 1
),
-- The same for normals, as an average over points that are spread like each class's values.
nbsql_numbers AS (
    SELECT feature_id, -SUM(weight * LN(share + (1 - share) * EXP(CASE WHEN ABS(rest) < 99 THEN rest ELSE 99 * SIGN(rest) END))) / {{ points | length }} AS information
    FROM (
        SELECT
            feature_id, weight, share,
            (LN(variance / rest_variance) + z * z - {{ sql.square("mean + z * SQRT(variance) - rest_mean") }} / rest_variance) / 2 AS rest
        FROM nbsql_normals
        CROSS JOIN {{ sql.rows(["z"], points | batch(1)) }} AS points
    ) AS log_ratios
    GROUP BY feature_id
),
nbsql_terms AS (
    SELECT feature_id, {{ sql.greatest(["information", "0"]) }} / NULLIF(entropy, 0) AS share
    FROM (SELECT * FROM nbsql_levels UNION ALL SELECT * FROM nbsql_numbers) AS terms
    CROSS JOIN nbsql_whole
)
SELECT
    MIN(named.feature) AS feature,
    MIN(named.kind) AS kind,
    -- A text's words tell much the same, so their sum is bent to stay below 1.
    {{ sql.greatest(["COALESCE(SUM(f.coefficient * CASE WHEN f.kind = 'text' THEN 1 - " ~ sql.exp("-t.share") ~ " ELSE t.share END), 0)", sql.as_double(0)]) }} AS importance
FROM {{ sql.rows(["place", "feature", "kind", "feature_id"], names) }} AS named
LEFT JOIN nbsql_terms AS t ON t.feature_id = named.feature_id AND t.share IS NOT NULL
LEFT JOIN {{ p.tables.features }} AS f ON f.version_id = {{ p.version_id }} AND f.feature_id = t.feature_id
GROUP BY named.place
{% if ordered %}
ORDER BY importance DESC, named.place ASC
{% endif %}
