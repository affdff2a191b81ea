SELECT
    label_key AS label,
    all_rows, row_count, weight, bad_weights
FROM (
    SELECT
        CAST(r.`y` AS STRING) AS label_key,
        COUNT(*) AS all_rows,
        COUNT(*) AS row_count,
        COUNT(*) AS weight,
        0 AS bad_weights
    FROM `test`.`t` AS r
    GROUP BY 1
    LIMIT 10100
) AS classes;

SELECT
    COUNT(x1),
    approx_count_distinct(x1),
    MIN(OCTET_LENGTH(x1)), MAX(OCTET_LENGTH(x1)),
    COUNT(x2),
    approx_count_distinct(x2),
    MIN(x2), MAX(x2),
    COUNT(x3),
    approx_count_distinct(x3),
    MIN(x3), MAX(x3),
    COUNT(x4),
    approx_count_distinct(x4),
    MIN(x4), MAX(x4),
    COUNT(x5),
    approx_count_distinct(x5),
    MIN(x5), MAX(x5),
    COUNT(x6),
    approx_count_distinct(x6),
    MIN(OCTET_LENGTH(x6)), MAX(OCTET_LENGTH(x6))
FROM (
    SELECT
        CAST(r.`plan` AS STRING) AS x1,
        CASE WHEN ABS(CAST(r.`region` AS DOUBLE)) <= 1.79769e+308 THEN CAST(r.`region` AS DOUBLE) END AS x2,
        CASE WHEN ABS(CAST(r.`age` AS DOUBLE)) <= 1.79769e+308 THEN CAST(r.`age` AS DOUBLE) END AS x3,
        CASE WHEN ABS(CAST(r.`spend` AS DOUBLE)) <= 1.79769e+308 THEN CAST(r.`spend` AS DOUBLE) END AS x4,
        CASE WHEN ABS(CAST(r.`visits` AS DOUBLE)) <= 1.79769e+308 THEN CAST(r.`visits` AS DOUBLE) END AS x5,
        CAST(r.`remark` AS STRING) AS x6
    FROM `test`.`t` AS r
    LIMIT 4096
) AS first_rows;

WITH nbsql_values AS (
    SELECT CASE WHEN ABS(CAST(r.`visits` AS DOUBLE)) <= 1.79769e+308 THEN CAST(r.`visits` AS DOUBLE) END AS x, CAST(COUNT(*) AS DOUBLE) AS weight
    FROM `test`.`t` AS r
    GROUP BY 1
),
nbsql_running AS (
    SELECT
        x,
        weight,
        LAG(x) OVER (ORDER BY x ASC) AS previous,
        SUM(weight) OVER (ORDER BY x ASC ROWS UNBOUNDED PRECEDING) AS so_far,
        SUM(weight) OVER () / 3 AS bin_weight
    FROM nbsql_values
    WHERE x IS NOT NULL
)
SELECT x AS edge, previous
FROM nbsql_running
-- The 1e-9 keeps rounding from moving an edge that falls exactly on a value.
WHERE FLOOR(so_far / bin_weight + 1e-9) > FLOOR((so_far - weight) / bin_weight + 1e-9)
ORDER BY x ASC;

WITH nbsql_words AS (
    SELECT
        CAST(r.`y` AS STRING) AS label_key,
        1 AS weight,
        explode(split(lower(CASE WHEN regexp_like(CAST(r.`remark` AS STRING), '[\u005Cx{3005}-\u005Cx{3007}\u005Cx{3041}-\u005Cx{30ff}\u005Cx{3400}-\u005Cx{9fff}\u005Cx{f900}-\u005Cx{faff}\u005Cx{ff66}-\u005Cx{ff9f}\u005Cx{20000}-\u005Cx{323af}]') THEN regexp_replace(regexp_replace(CAST(r.`remark` AS STRING), '[\u005Cx{3005}-\u005Cx{3007}\u005Cx{3041}-\u005Cx{30ff}\u005Cx{3400}-\u005Cx{9fff}\u005Cx{f900}-\u005Cx{faff}\u005Cx{ff66}-\u005Cx{ff9f}\u005Cx{20000}-\u005Cx{323af}]+', ' \u00240 '), '[\u005Cx{3005}-\u005Cx{3007}\u005Cx{3041}-\u005Cx{30ff}\u005Cx{3400}-\u005Cx{9fff}\u005Cx{f900}-\u005Cx{faff}\u005Cx{ff66}-\u005Cx{ff9f}\u005Cx{20000}-\u005Cx{323af}]', '\u00240 \u00240') ELSE CAST(r.`remark` AS STRING) END), '[^\u005Cp{L}\u005Cp{N}_]+')) AS word
    FROM `test`.`t` AS r
)
SELECT
    6 AS feature_id,
    word AS level,
    CAST('' AS STRING) AS second_level,
    label_key AS label,
    COUNT(*) AS row_count,
    CAST(COUNT(*) AS DOUBLE) AS weight
FROM nbsql_words
WHERE LENGTH(word) > 1
GROUP BY word, label_key;

WITH nbsql_combinations AS (
    SELECT
        CAST(r.`y` AS STRING) AS label_key,
        r.`region` AS key_0,
        CASE WHEN ABS(CAST(r.`visits` AS DOUBLE)) <= 1.79769e+308 THEN CASE WHEN CAST(r.`visits` AS DOUBLE) <= 3.0e0 THEN CASE WHEN CAST(r.`visits` AS DOUBLE) <= 1.0e0 THEN 0 ELSE 1 END ELSE 2 END END AS key_1,
        CAST(r.`plan` AS STRING) AS key_2,
        COUNT(*) AS row_count,
        COUNT(*) AS weight
    FROM `test`.`t` AS r
    GROUP BY 1, 2, 3, 4
),
nbsql_by_feature AS (
    SELECT
        feature_id,
        CASE feature_id
            WHEN 2 THEN CAST(key_0 AS STRING)
            WHEN 5 THEN CAST(key_1 AS STRING)
            WHEN 1 THEN key_2
        END AS level,
        CAST('' AS STRING) AS second_level,
        label_key AS label,
        row_count,
        weight
    FROM nbsql_combinations
    CROSS JOIN (SELECT * FROM (VALUES (2), (5), (1)) AS literal_rows (feature_id)) AS features
)
SELECT
    feature_id, level, second_level, label,
    CAST(SUM(row_count) AS BIGINT) AS row_count,
    CAST(SUM(weight) AS DOUBLE) AS weight
FROM nbsql_by_feature
WHERE level IS NOT NULL AND second_level IS NOT NULL
GROUP BY feature_id, level, second_level, label;

SELECT label_key AS label, totals.*
FROM (
    SELECT
        label_key,
        COUNT(x1) AS x1_rows, COUNT(x1) AS x1_weight, SUM(x1) AS x1_sum, SUM(x1 * x1) AS x1_squares,
        COUNT(x2) AS x2_rows, COUNT(x2) AS x2_weight, SUM(x2) AS x2_sum, SUM(x2 * x2) AS x2_squares
    FROM (
        SELECT /*+ COALESCE(1000000) */
            CAST(r.`age` AS DOUBLE) - (35.0e0) AS x1,
            CAST(r.`spend` AS DOUBLE) AS x2,
            1 AS weight,
            CAST(r.`y` AS STRING) AS label_key
        FROM `test`.`t` AS r
    ) AS shifted
    GROUP BY label_key
) AS totals;

SELECT feature_id, SUM(present) AS present, SUM(CASE WHEN best > 1 THEN best ELSE 0 END) AS hits
FROM (
    SELECT feature_id, SUM(row_count) AS present, MAX(row_count) AS best
    FROM (SELECT * FROM nbsql_scratch_… AS part UNION ALL SELECT * FROM nbsql_scratch_… AS part) AS counts
    WHERE feature_id IN (1, 2, 5)
    GROUP BY feature_id, level
) AS levels
GROUP BY feature_id;

SELECT feature_id, COUNT(*) AS levels
FROM (SELECT DISTINCT feature_id, level, second_level FROM (SELECT * FROM nbsql_scratch_… AS part UNION ALL SELECT * FROM nbsql_scratch_… AS part) AS counts) AS levels
GROUP BY feature_id;

CREATE OR REPLACE VIEW `test`.`nbsql_model_summary` AS
SELECT
    m.model, m.version, m.trained_at, m.action, m.target, m.row_count,
    CASE WHEN m.source_details LIKE '{"kind": "query"%' THEN '(a query)' ELSE m.source END AS source,
    v.views
FROM `test`.nbsql_models AS m
LEFT JOIN (
    SELECT model, array_join(sort_array(collect_list(view_name)), ', ') AS views
    FROM (SELECT DISTINCT model, view_name FROM `test`.nbsql_views) AS names
    GROUP BY model
) AS v ON v.model = m.model
WHERE m.sequence = (SELECT MAX(later.sequence) FROM `test`.nbsql_models AS later WHERE later.model = m.model);

INSERT INTO `test`.`nbsql_log_priors` (class_id, label, log_prior, version_id)
SELECT
    class_id,
    label,
    -- No evidence can make up for -1e250, and unlike -infinity it can be subtracted.
    COALESCE(LN(NULLIF(share, 0)) - LN(SUM(share) OVER ()) + bias, -1e250) AS log_prior,
    version_id
FROM (
    SELECT version_id, class_id, label, bias, COALESCE(prior, weight) AS share
    FROM (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_class_counts`) AS learned
    WHERE version_id = '…'
) AS classes;

INSERT INTO `test`.`nbsql_log_likelihoods` (feature_id, level, second_level, level_id, class_id, log_likelihood, version_id)
WITH nbsql_counts AS (
    SELECT feature_id, level, second_level, class_id, weight
    FROM (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_value_counts`) AS learned
    WHERE version_id = '…' AND feature_id IN (1, 2, 5, 6)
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
    FROM (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_class_counts`) AS learned
    WHERE version_id = '…'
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
    LEFT JOIN (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_features`) AS f
        ON f.version_id = '…' AND f.feature_id = n.feature_id
)

SELECT
    feature_id, level, second_level, level_id, class_id,
    coefficient * (LN(weight + alpha) - LN(total + alpha * levels)) AS log_likelihood,
    version_id
FROM nbsql_cells;

INSERT INTO `test`.`nbsql_gaussians` (feature_id, class_id, centre, spread, shared, origin, scale, curvature, slope, height, version_id)
WITH nbsql_stats AS (
    SELECT
        feature_id, class_id, weight, mean, variance,
        weight / SUM(weight) OVER (PARTITION BY feature_id) AS share,
        MIN(mean) OVER (PARTITION BY feature_id) AS lowest
    FROM (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_numeric_stats`) AS learned
    WHERE version_id = '…'
),
nbsql_centred AS (
    SELECT
        feature_id, weight, mean, variance, share,
        lowest + SUM(share * (mean - lowest)) OVER (PARTITION BY feature_id) AS centre
    FROM nbsql_stats
),
nbsql_overall AS (
    SELECT
        feature_id,
        MIN(centre) AS centre,
        SQRT(SUM(share * (variance + CASE WHEN ABS(mean - centre) < 1e-154 THEN 0e0 ELSE (mean - centre) * (mean - centre) END))) AS spread
    FROM nbsql_centred
    GROUP BY feature_id
    -- A constant column adds nothing.
    HAVING MAX(variance) > 0 OR MAX(mean) - MIN(mean) > 1e-15 * MAX(ABS(mean))
),
nbsql_normals AS (
    SELECT
        o.feature_id, c.class_id, o.centre, o.spread,
        COALESCE(s.mean, o.centre) AS mean,
        CASE
            WHEN s.variance > 0 THEN GREATEST(SQRT(s.variance), 1e-100 * o.spread)
            -- Its values are all equal, or it has none.
            WHEN s.weight > 1 THEN o.spread / SQRT(s.weight)
            ELSE o.spread
        END AS deviation
    FROM nbsql_overall AS o
    CROSS JOIN (SELECT class_id FROM (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_class_counts`) AS learned WHERE version_id = '…') AS c
    LEFT JOIN (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_numeric_stats`) AS s
        ON s.version_id = '…' AND s.feature_id = o.feature_id AND s.class_id = c.class_id
),
-- One d for all classes is much faster, and is precise while none is narrow or far out.
nbsql_judged AS (
    SELECT
        feature_id, class_id, centre, spread, mean, deviation,
        MIN(CASE WHEN spread < 30 * deviation AND ABS(mean - centre) < 30 * deviation THEN 1 ELSE 0 END)
            OVER (PARTITION BY feature_id) AS shared
    FROM nbsql_normals
),
nbsql_axes AS (
    SELECT
        feature_id, class_id, spread, mean, deviation, shared,
        CASE WHEN ABS(centre) < 1e-30 * spread THEN 1e-30 * spread ELSE centre END AS centre,
        CASE WHEN shared = 1 THEN CASE WHEN ABS(centre) < 1e-30 * spread THEN 1e-30 * spread ELSE centre END ELSE CASE WHEN ABS(mean) < 1e-30 * deviation THEN 1e-30 * deviation ELSE mean END END AS origin,
        CASE WHEN shared = 1 THEN spread ELSE deviation END AS scale
    FROM nbsql_judged
),
nbsql_parabolas AS (
    SELECT
        feature_id, class_id, centre, spread, shared, origin, scale,
        -0.5e0 * CASE WHEN ABS(scale / deviation) < 1e-154 THEN 0e0 ELSE (scale / deviation) * (scale / deviation) END AS curvature,
        (mean - origin) / deviation * (scale / deviation) AS slope,
        -0.5e0 * CASE WHEN ABS((mean - origin) / deviation) < 1e-154 THEN 0e0 ELSE ((mean - origin) / deviation) * ((mean - origin) / deviation) END - LN(deviation / spread) AS height
    FROM nbsql_axes
)
SELECT
    p.feature_id, p.class_id, p.centre, p.spread, p.shared, p.origin, p.scale,
    -- What all classes share changes no probability. Without it, the first class needs no term.
    f.coefficient * (p.curvature - p.shared * FIRST_VALUE(p.curvature) OVER by_class) AS curvature,
    f.coefficient * (p.slope - p.shared * FIRST_VALUE(p.slope) OVER by_class) AS slope,
    f.coefficient * (p.height - p.shared * FIRST_VALUE(p.height) OVER by_class) AS height,
    f.version_id
FROM nbsql_parabolas AS p
JOIN (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_features`) AS f ON f.version_id = '…' AND f.feature_id = p.feature_id
WINDOW by_class AS (PARTITION BY p.feature_id ORDER BY p.class_id ASC)
