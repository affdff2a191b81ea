-- nbsql prediction, ranked plan
WITH nbsql_classes AS (
    SELECT c.class_id, CAST(c.label AS string) AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_log_priors`) AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, raise_error('nbsql: the model was retrained or dropped since this query was made')) >= 0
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
        FROM (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_gaussians`) AS learned
        WHERE version_id = '…'
    ) AS curves
    WHERE feature_id IN (3, 4) AND class_id <= 0
),
nbsql_inputs AS (
    -- Each feature's level or number. NULL is missing, and adds nothing to any class.
    SELECT /*+ COALESCE(1000000) */ /*+ BROADCAST(n) */
        r.`id` AS `id`,
        CAST(r.`plan` AS STRING) AS _f1_plan,
        r.`region` AS _f2_region,
        CASE WHEN ABS(CAST(r.`visits` AS DOUBLE)) <= 1.79769e+308 THEN CASE WHEN CAST(r.`visits` AS DOUBLE) <= 3.0e0 THEN CASE WHEN CAST(r.`visits` AS DOUBLE) <= 1.0e0 THEN 0 ELSE 1 END ELSE 2 END END AS _f5_visits,
        sha2(CAST(r.`remark` AS STRING), 256) AS _f6_remark,
        CAST(r.`remark` AS STRING) AS _f6_remark_text,
        (CASE WHEN CAST(r.`age` AS DOUBLE) NOT BETWEEN n.f3_0_low AND n.f3_0_high
            THEN CASE WHEN ABS(CAST(r.`age` AS DOUBLE)) <= 1.79769e+308 THEN GREATEST(n.f3_0_low, LEAST(CAST(r.`age` AS DOUBLE), n.f3_0_high)) END
            ELSE CAST(r.`age` AS DOUBLE) END - n.f3_0_origin) * n.f3_0_per_scale AS _f3_age,
        (CASE WHEN CAST(r.`spend` AS DOUBLE) NOT BETWEEN n.f4_0_low AND n.f4_0_high
            THEN CASE WHEN ABS(CAST(r.`spend` AS DOUBLE)) <= 1.79769e+308 THEN GREATEST(n.f4_0_low, LEAST(CAST(r.`spend` AS DOUBLE), n.f4_0_high)) END
            ELSE CAST(r.`spend` AS DOUBLE) END - n.f4_0_origin) * n.f4_0_per_scale AS _f4_spend,
        monotonically_increasing_id() AS _row
    FROM `test`.`t` AS r
    CROSS JOIN nbsql_ranges AS n
),
nbsql_sum_0 AS (
    SELECT /*+ BROADCAST(c) */
        r.`id`, r._row, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark, c.class_id AS _class,
        c.log_prior AS _score
    FROM nbsql_inputs AS r CROSS JOIN nbsql_classes AS c
),
nbsql_sum_1 AS (
    SELECT /*+ COALESCE(1000000) */ /*+ BROADCAST(g, f1_plan, f2_region, f5_visits) */
        r.`id`, r._row, r._class,
        r._score
            + COALESCE(f1_plan.log_likelihood, 0)
            + COALESCE(f2_region.log_likelihood, 0)
            + COALESCE((g.f3_curvature * r._f3_age + g.f3_slope) * r._f3_age + g.f3_height, 0)
            + COALESCE((g.f4_curvature * r._f4_spend + g.f4_slope) * r._f4_spend + g.f4_height, 0)
            + COALESCE(f5_visits.log_likelihood, 0)
            + COALESCE(f6_remark.log_likelihood, 0) AS _score
    FROM nbsql_sum_0 AS r
    LEFT JOIN (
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
        FROM (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_gaussians`) AS learned
        WHERE version_id = '…'
    ) AS curves
    WHERE feature_id IN (3, 4) GROUP BY class_id
    ) AS g ON g.class_id = r._class
    LEFT JOIN (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_log_likelihoods`) AS f1_plan
        ON f1_plan.version_id = '…' AND f1_plan.feature_id = 1 AND f1_plan.class_id = r._class
        AND f1_plan.level = r._f1_plan
    LEFT JOIN (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_log_likelihoods`) AS f2_region
        ON f2_region.version_id = '…' AND f2_region.feature_id = 2 AND f2_region.class_id = r._class
        AND f2_region.level = CAST(r._f2_region AS STRING)
    LEFT JOIN (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_log_likelihoods`) AS f5_visits
        ON f5_visits.version_id = '…' AND f5_visits.feature_id = 5 AND f5_visits.class_id = r._class
        AND f5_visits.level = CAST(r._f5_visits AS STRING)
    LEFT JOIN (
        SELECT _document, class_id, SUM(log_likelihood) AS log_likelihood
        FROM (
            SELECT  _document, explode(split(lower(CASE WHEN regexp_like(_text, '[\u005Cx{3005}-\u005Cx{3007}\u005Cx{3041}-\u005Cx{30ff}\u005Cx{3400}-\u005Cx{9fff}\u005Cx{f900}-\u005Cx{faff}\u005Cx{ff66}-\u005Cx{ff9f}\u005Cx{20000}-\u005Cx{323af}]') THEN regexp_replace(regexp_replace(_text, '[\u005Cx{3005}-\u005Cx{3007}\u005Cx{3041}-\u005Cx{30ff}\u005Cx{3400}-\u005Cx{9fff}\u005Cx{f900}-\u005Cx{faff}\u005Cx{ff66}-\u005Cx{ff9f}\u005Cx{20000}-\u005Cx{323af}]+', ' \u00240 '), '[\u005Cx{3005}-\u005Cx{3007}\u005Cx{3041}-\u005Cx{30ff}\u005Cx{3400}-\u005Cx{9fff}\u005Cx{f900}-\u005Cx{faff}\u005Cx{ff66}-\u005Cx{ff9f}\u005Cx{20000}-\u005Cx{323af}]', '\u00240 \u00240') ELSE _text END), '[^\u005Cp{L}\u005Cp{N}_]+')) AS word
            FROM (SELECT DISTINCT  r._f6_remark AS _document, r._f6_remark_text AS _text FROM nbsql_inputs AS r) AS r
        ) AS w
        JOIN (
        SELECT level AS level_key, class_id, MAX(log_likelihood) AS log_likelihood
        FROM (SELECT /*+ COALESCE(1) */ * FROM `test`.`nbsql_log_likelihoods`) AS learned
        WHERE version_id = '…' AND feature_id = 6
        GROUP BY level, class_id
    ) AS l ON xxhash64(l.level_key) = xxhash64(w.word) AND l.level_key >= w.word AND l.level_key <= w.word
        GROUP BY _document, class_id
    ) AS f6_remark ON f6_remark._document = r._f6_remark AND f6_remark.class_id = r._class
),
nbsql_gaps AS (
    SELECT r.`id`, r._row, r._class, _score - MAX(_score) OVER (PARTITION BY _row) AS _gap
    FROM nbsql_sum_1 AS r
),
nbsql_probabilities AS (
    SELECT r.`id`, r._row, r._class, r._gap, EXP(_gap) / SUM(EXP(_gap)) OVER (PARTITION BY _row ORDER BY _class ASC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS _probability
    FROM nbsql_gaps AS r
),
nbsql_with_others AS (
    SELECT
        r.`id`, r._row, r._class, r._probability,
        MAX(CASE WHEN _class = 0 THEN _probability END) OVER (PARTITION BY _row) AS _probability_0,
        MAX(CASE WHEN _class = 1 THEN _probability END) OVER (PARTITION BY _row) AS _probability_1,
        MAX(CASE WHEN _class = 2 THEN _probability END) OVER (PARTITION BY _row) AS _probability_2,
        MAX(CASE WHEN _class = 3 THEN _probability END) OVER (PARTITION BY _row) AS _probability_3,
        _gap
    FROM nbsql_probabilities AS r
),
nbsql_predictions AS (
    SELECT `id`, _class, _probability, _probability_0, _probability_1, _probability_2, _probability_3
    FROM (
        SELECT `id`, _class, _probability, _probability_0, _probability_1, _probability_2, _probability_3, ROW_NUMBER() OVER (PARTITION BY _row ORDER BY (_gap / 1e-09 - (_gap / 1e-09) % 1) DESC, _class ASC) AS _rank
        FROM nbsql_with_others AS r
    ) AS r
    WHERE _rank = 1
)
SELECT /*+ BROADCAST(classes) */
    r.`id` AS `id`,
    classes.label AS `predicted_y`,
    r._probability AS `predicted_y_probability`,
    r._probability_0 AS `probability_A`,
    r._probability_1 AS `probability_B`,
    r._probability_2 AS `probability_C`,
    r._probability_3 AS `probability_D`
FROM nbsql_predictions AS r
LEFT JOIN nbsql_classes AS classes ON classes.class_id = r._class
