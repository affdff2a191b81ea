{# For each feature, about what share of the doubt over the class it removes on its own. #}
{% from "score/_terms.sql" import of_version %}
WITH {% include "score/_version.sql" %}

nbsql_whole AS (
    SELECT SUM(weight) AS weight, -SUM(weight * LN(weight / total)) AS entropy
    FROM (
        SELECT weight, SUM(weight) OVER () AS total
        FROM {{ p.tables.class_counts }}
        WHERE {{ of_version(p) }} AND class_id IN (SELECT class_id FROM nbsql_classes)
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
    FROM {{ p.tables.value_counts }}
    WHERE {{ of_version(p) }}{% if bags %} AND NOT (feature_id IN ({{ bags | join(", ") }}) AND level = {{ DOCUMENT | literal }}){% endif %}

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
        feature_id, weight, mean, variance,
        -share * mean / (1 - share) AS rest_mean,
        {{ sql.greatest(["(1 - share * (variance + " ~ sql.square("mean") ~ ")) / (1 - share) - " ~ sql.square("share * mean / (1 - share)"), "1e-9"]) }} AS rest_variance
    FROM (
        SELECT
            s.feature_id, s.weight,
            s.weight / SUM(s.weight) OVER (PARTITION BY s.feature_id) AS share,
            (s.mean - g.centre) / g.spread AS mean,
            CASE WHEN s.variance > 0 THEN {{ sql.square("SQRT(s.variance) / g.spread") }} + 1e-9 ELSE 1e0 / s.row_count END AS variance
        FROM {{ p.tables.numeric_stats }} AS s
        JOIN {{ p.tables.gaussians }} AS g ON {{ of_version(p, "g") }} AND g.feature_id = s.feature_id AND g.class_id = 0
        WHERE {{ of_version(p, "s") }}
    ) AS classes
    WHERE share < 1
),
nbsql_terms AS (
    SELECT feature_id, {{ sql.greatest(["information", "0"]) }} / NULLIF(entropy, 0) AS share
    FROM nbsql_levels CROSS JOIN nbsql_whole
    UNION ALL
    -- One less the square of the two normals' overlap, which is Bhattacharyya's coefficient.
    SELECT feature_id, SUM(n.weight * (1 - 2 * SQRT(variance * rest_variance) / (variance + rest_variance)
        * {{ sql.exp("-" ~ sql.square("mean - rest_mean") ~ " / 2 / (variance + rest_variance)") }})) / MAX(whole.weight)
    FROM nbsql_normals AS n CROSS JOIN nbsql_whole AS whole
    GROUP BY feature_id
)
SELECT
    MIN(named.feature) AS feature,
    MIN(named.kind) AS kind,
    -- A text's words tell much the same, so their sum is bent to stay below 1.
    COALESCE(SUM(f.coefficient * CASE WHEN f.kind = 'text' THEN 1 - {{ sql.exp("-t.share") }} ELSE t.share END), 0) AS importance
FROM {{ sql.rows(["place", "feature", "kind", "feature_id"], names) }} AS named
LEFT JOIN nbsql_terms AS t ON t.feature_id = named.feature_id AND t.share IS NOT NULL
LEFT JOIN {{ p.tables.features }} AS f ON {{ of_version(p, "f") }} AND f.feature_id = t.feature_id
GROUP BY named.place
{% if ordered %}
ORDER BY importance DESC, named.place
{% endif %}
