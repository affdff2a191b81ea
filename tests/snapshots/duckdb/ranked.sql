-- nbsql prediction, ranked plan
WITH nbsql_classes AS (
    SELECT c.class_id, CAST(c.label AS VARCHAR) AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN "main"."nbsql_log_priors" AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, error('nbsql: the model was retrained or dropped since this query was made')) >= 0
),
nbsql_ranges AS (
    SELECT
        MAX(CASE WHEN feature_id = 3 AND class_id = 0 THEN low END) AS f3_0_low,
        MAX(CASE WHEN feature_id = 3 AND class_id = 0 THEN high END) AS f3_0_high,
        MAX(CASE WHEN feature_id = 3 AND class_id = 0 THEN origin END) AS f3_0_origin,
        MAX(CASE WHEN feature_id = 3 AND class_id = 0 THEN per_scale END) AS f3_0_per_scale,
        MAX(CASE WHEN feature_id = 4 AND class_id = 0 THEN low END) AS f4_0_low,
        MAX(CASE WHEN feature_id = 4 AND class_id = 0 THEN high END) AS f4_0_high,
        MAX(CASE WHEN feature_id = 4 AND class_id = 0 THEN origin END) AS f4_0_origin,
        MAX(CASE WHEN feature_id = 4 AND class_id = 0 THEN per_scale END) AS f4_0_per_scale,
        0 * COUNT(*) AS zero
    FROM (
        SELECT
            feature_id, class_id, shared, origin, 1 / scale AS per_scale, curvature, slope, height,
            centre - 1e6 * spread AS low, centre + 1e6 * spread AS high
        FROM "main"."nbsql_gaussians" AS learned
        WHERE version_id = '…'
    ) AS curves
    WHERE feature_id IN (3, 4) AND class_id <= 0
),
nbsql_inputs AS MATERIALIZED (
    -- Each feature's level or number. NULL is missing, and adds nothing to any class.
    SELECT
        r."id" AS "id",
        CAST(r."plan" AS VARCHAR) COLLATE "C" AS _f1_plan,
        r."region" AS _f2_region,
        CASE WHEN isfinite(CAST(r."visits" AS DOUBLE)) THEN CASE WHEN CAST(r."visits" AS DOUBLE) <= 3.0e0 THEN CASE WHEN CAST(r."visits" AS DOUBLE) <= 1.0e0 THEN 0 ELSE 1 END ELSE 2 END END AS _f5_visits,
        ROW_NUMBER() OVER () AS _f6_remark,
        CAST(r."remark" AS VARCHAR) COLLATE "C" AS _f6_remark_text,
        (CASE WHEN ABS(CAST(r."age" AS DOUBLE) - (n.f3_0_low + n.f3_0_high) / 2) > (n.f3_0_high - n.f3_0_low) / 2
            THEN CASE WHEN isfinite(CAST(r."age" AS DOUBLE)) THEN GREATEST(n.f3_0_low, LEAST(CAST(r."age" AS DOUBLE), n.f3_0_high)) END
            ELSE CAST(r."age" AS DOUBLE) END - n.f3_0_origin) * n.f3_0_per_scale AS _f3_age,
        (CASE WHEN ABS(CAST(r."spend" AS DOUBLE) - (n.f4_0_low + n.f4_0_high) / 2) > (n.f4_0_high - n.f4_0_low) / 2
            THEN CASE WHEN isfinite(CAST(r."spend" AS DOUBLE)) THEN GREATEST(n.f4_0_low, LEAST(CAST(r."spend" AS DOUBLE), n.f4_0_high)) END
            ELSE CAST(r."spend" AS DOUBLE) END - n.f4_0_origin) * n.f4_0_per_scale AS _f4_spend,
        ROW_NUMBER() OVER () AS _row
    FROM "main"."t" AS r
    CROSS JOIN nbsql_ranges AS n
),
nbsql_sum_0 AS (
    SELECT
        r._row, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark, c.class_id AS _class,
        c.log_prior AS _score
    FROM nbsql_inputs AS r CROSS JOIN nbsql_classes AS c
),
nbsql_sum_1 AS (
    SELECT
        r._row, r._class,
        r._score
            + COALESCE(f1_plan.log_likelihood, 0)
            + COALESCE(f2_region.log_likelihood, 0)
            + ((g.f3_curvature * COALESCE(r._f3_age, 0) + g.f3_slope) * COALESCE(r._f3_age, 0) + g.f3_height * CAST(r._f3_age IS NOT NULL AS DOUBLE))
            + ((g.f4_curvature * COALESCE(r._f4_spend, 0) + g.f4_slope) * COALESCE(r._f4_spend, 0) + g.f4_height * CAST(r._f4_spend IS NOT NULL AS DOUBLE))
            + COALESCE(f5_visits.log_likelihood, 0)
            + COALESCE(f6_remark.log_likelihood, 0) AS _score
    FROM nbsql_sum_0 AS r
    JOIN (
    SELECT
        MAX(CASE WHEN feature_id = 3 THEN curvature END) AS f3_curvature,
        MAX(CASE WHEN feature_id = 3 THEN slope END) AS f3_slope,
        MAX(CASE WHEN feature_id = 3 THEN height END) AS f3_height,
        MAX(CASE WHEN feature_id = 4 THEN curvature END) AS f4_curvature,
        MAX(CASE WHEN feature_id = 4 THEN slope END) AS f4_slope,
        MAX(CASE WHEN feature_id = 4 THEN height END) AS f4_height,
        class_id
    FROM (
        SELECT
            feature_id, class_id, shared, origin, 1 / scale AS per_scale, curvature, slope, height,
            centre - 1e6 * spread AS low, centre + 1e6 * spread AS high
        FROM "main"."nbsql_gaussians" AS learned
        WHERE version_id = '…'
    ) AS curves
    WHERE feature_id IN (3, 4) GROUP BY class_id
    ) AS g ON g.class_id = r._class
    LEFT JOIN "main"."nbsql_log_likelihoods" AS f1_plan
        ON f1_plan.version_id = '…' AND f1_plan.feature_id = 1 AND f1_plan.class_id = r._class
        AND f1_plan.level = r._f1_plan
    LEFT JOIN "main"."nbsql_log_likelihoods" AS f2_region
        ON f2_region.version_id = '…' AND f2_region.feature_id = 2 AND f2_region.class_id = r._class
        AND f2_region.level = CAST(r._f2_region AS VARCHAR) COLLATE "C"
    LEFT JOIN "main"."nbsql_log_likelihoods" AS f5_visits
        ON f5_visits.version_id = '…' AND f5_visits.feature_id = 5 AND f5_visits.class_id = r._class
        AND f5_visits.level = CAST(r._f5_visits AS VARCHAR) COLLATE "C"
    LEFT JOIN (
        SELECT _document, class_id, SUM(log_likelihood) AS log_likelihood
        FROM (
            SELECT  _document, unnest(string_split(regexp_replace(lower(CASE WHEN regexp_matches(_text, '[\x{3005}-\x{3007}\x{3041}-\x{30ff}\x{3400}-\x{9fff}\x{f900}-\x{faff}\x{ff66}-\x{ff9f}\x{20000}-\x{323af}]') THEN regexp_replace(regexp_replace(_text, '[\x{3005}-\x{3007}\x{3041}-\x{30ff}\x{3400}-\x{9fff}\x{f900}-\x{faff}\x{ff66}-\x{ff9f}\x{20000}-\x{323af}]+', ' \0 ', 'g'), '[\x{3005}-\x{3007}\x{3041}-\x{30ff}\x{3400}-\x{9fff}\x{f900}-\x{faff}\x{ff66}-\x{ff9f}\x{20000}-\x{323af}]', '\0 \0', 'g') ELSE _text END), '[^\p{L}\p{N}_]+', ' ', 'g'), ' ')) COLLATE "C" AS word
            FROM (SELECT  r._f6_remark AS _document, r._f6_remark_text AS _text FROM nbsql_inputs AS r) AS r
        ) AS w
        JOIN (
        SELECT level AS level_key, class_id, MAX(log_likelihood) AS log_likelihood
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 6
        GROUP BY level, class_id
    ) AS l ON l.level_key = w.word
        GROUP BY _document, class_id
    ) AS f6_remark ON f6_remark._document = r._f6_remark AND f6_remark.class_id = r._class
),
nbsql_predictions AS (
    SELECT source_row."id", best.*
    FROM nbsql_inputs AS source_row
    CROSS JOIN LATERAL (
    WITH nbsql_gaps AS (
    SELECT r._class, _score - MAX(_score) OVER () AS _gap
    FROM nbsql_sum_1 AS r
    WHERE r._row = source_row._row
),
nbsql_probabilities AS (
    SELECT r._class, r._gap, EXP(_gap) / (SUM(CAST(EXP(_gap) * 1e18 AS BIGINT)) OVER () / 1e18) AS _probability
    FROM nbsql_gaps AS r
),
nbsql_with_others AS (
    SELECT
        r._class, r._probability,
        MAX(CASE WHEN _class = 0 THEN _probability END) OVER () AS _probability_0,
        MAX(CASE WHEN _class = 1 THEN _probability END) OVER () AS _probability_1,
        MAX(CASE WHEN _class = 2 THEN _probability END) OVER () AS _probability_2,
        MAX(CASE WHEN _class = 3 THEN _probability END) OVER () AS _probability_3,
        _gap
    FROM nbsql_probabilities AS r
)
SELECT _class, _probability, _probability_0, _probability_1, _probability_2, _probability_3
FROM nbsql_with_others AS r
-- Scores this close to the best are tied, and the first class wins.
ORDER BY CEIL(_gap / 1e-09) DESC, _class ASC
LIMIT 1
    ) AS best
)
SELECT
    r."id" AS "id",
    classes.label AS "predicted_y",
    r._probability AS "predicted_y_probability",
    r._probability_0 AS "probability_A",
    r._probability_1 AS "probability_B",
    r._probability_2 AS "probability_C",
    r._probability_3 AS "probability_D"
FROM nbsql_predictions AS r
JOIN nbsql_classes AS classes ON classes.class_id = r._class
