{# How much more likely each level makes each class. #}
{% from "store/views/_current.sql" import is_current %}
SELECT
    cells.model, cells.feature,
    COALESCE(first_bin.bin, cells.level) AS level,
    CASE WHEN cells.kind = 'pair' THEN COALESCE(second_bin.bin, cells.second_level) END AS second_level,
    cells.label, cells.likelihood,
    cells.likelihood * cells.all_weight / cells.level_weight AS lift
FROM (
    SELECT
        l.version_id, l.feature_id, f.model, f.feature, f.kind, l.level, l.second_level, c.label,
        EXP(l.log_likelihood / f.coefficient) AS likelihood,
        SUM(c.weight) OVER (PARTITION BY l.version_id, l.feature_id, l.level_id) AS all_weight,
        SUM(c.weight * EXP(l.log_likelihood / f.coefficient)) OVER (PARTITION BY l.version_id, l.feature_id, l.level_id) AS level_weight
    FROM {{ home }}nbsql_models AS m
    JOIN {{ home }}nbsql_features AS f ON f.version_id = m.version_id
    JOIN {{ home }}nbsql_log_likelihoods AS l ON l.version_id = f.version_id AND l.feature_id = f.feature_id
    JOIN {{ home }}nbsql_class_counts AS c ON c.version_id = l.version_id AND c.class_id = l.class_id
    WHERE f.kind <> 'text' AND {{ is_current(home) }}
) AS cells
LEFT JOIN {{ home }}nbsql_bins AS first_bin
    ON first_bin.version_id = cells.version_id AND first_bin.feature_id = cells.feature_id
    AND first_bin.part = 1 AND first_bin.level = cells.level
LEFT JOIN {{ home }}nbsql_bins AS second_bin
    ON second_bin.version_id = cells.version_id AND second_bin.feature_id = cells.feature_id
    AND second_bin.part = 2 AND second_bin.level = cells.second_level
