-- nbsql prediction, pivoted plan
WITH nbsql_inlined_log_priors AS (
    SELECT
        CAST(class_id AS SIGNED) AS class_id,
        CONVERT(label USING utf8mb4) COLLATE utf8mb4_nopad_bin AS label,
        CAST(log_prior AS DOUBLE) AS log_prior,
        '…' AS version_id
    FROM (
    SELECT 0 AS class_id, CONVERT('A' USING utf8mb4) COLLATE utf8mb4_nopad_bin AS label, -1.386 AS log_prior
    UNION ALL SELECT 1, 'B', -1.386
    UNION ALL SELECT 2, 'C', -1.386
    UNION ALL SELECT 3, 'D', -1.386
) AS listed
),
nbsql_inlined_log_likelihoods AS (
    SELECT
        CAST(feature_id AS SIGNED) AS feature_id,
        CAST(level_id AS SIGNED) AS level_id,
        CAST(class_id AS SIGNED) AS class_id,
        CONVERT(level USING utf8mb4) COLLATE utf8mb4_nopad_bin AS level,
        CONVERT(second_level USING utf8mb4) COLLATE utf8mb4_nopad_bin AS second_level,
        CAST(log_likelihood AS DOUBLE) AS log_likelihood,
        '…' AS version_id
    FROM (
    SELECT 1 AS feature_id, 1 AS level_id, 0 AS class_id, CONVERT('a' USING utf8mb4) COLLATE utf8mb4_nopad_bin AS level, CONVERT('' USING utf8mb4) COLLATE utf8mb4_nopad_bin AS second_level, -0.442 AS log_likelihood
    UNION ALL SELECT 1, 1, 1, 'a', '', -1.03
    UNION ALL SELECT 1, 1, 2, 'a', '', -0.442
    UNION ALL SELECT 1, 1, 3, 'a', '', -1.03
    UNION ALL SELECT 1, 2, 0, 'b', '', -1.03
    UNION ALL SELECT 1, 2, 1, 'b', '', -0.442
    UNION ALL SELECT 1, 2, 2, 'b', '', -1.03
    UNION ALL SELECT 1, 2, 3, 'b', '', -0.442
    UNION ALL SELECT 2, 1, 0, '0', '', -1.099
    UNION ALL SELECT 2, 1, 1, '0', '', -1.099
    UNION ALL SELECT 2, 1, 2, '0', '', -1.099
    UNION ALL SELECT 2, 1, 3, '0', '', -1.099
    UNION ALL SELECT 2, 2, 0, '1', '', -1.099
    UNION ALL SELECT 2, 2, 1, '1', '', -1.099
    UNION ALL SELECT 2, 2, 2, '1', '', -1.099
    UNION ALL SELECT 2, 2, 3, '1', '', -1.099
    UNION ALL SELECT 2, 3, 0, '2', '', -1.099
    UNION ALL SELECT 2, 3, 1, '2', '', -1.099
    UNION ALL SELECT 2, 3, 2, '2', '', -1.099
    UNION ALL SELECT 2, 3, 3, '2', '', -1.099
    UNION ALL SELECT 5, 1, 0, '0', '', -0.916
    UNION ALL SELECT 5, 1, 1, '0', '', -0.916
    UNION ALL SELECT 5, 1, 2, '0', '', -1.099
    UNION ALL SELECT 5, 1, 3, '0', '', -0.762
    UNION ALL SELECT 5, 2, 0, '1', '', -0.916
    UNION ALL SELECT 5, 2, 1, '1', '', -1.099
    UNION ALL SELECT 5, 2, 2, '1', '', -0.762
    UNION ALL SELECT 5, 2, 3, '1', '', -1.099
    UNION ALL SELECT 5, 3, 0, '2', '', -1.609
    UNION ALL SELECT 5, 3, 1, '2', '', -1.322
    UNION ALL SELECT 5, 3, 2, '2', '', -1.609
    UNION ALL SELECT 5, 3, 3, '2', '', -1.609
) AS listed
),
nbsql_inlined_gaussians AS (
    SELECT
        CAST(feature_id AS SIGNED) AS feature_id,
        CAST(class_id AS SIGNED) AS class_id,
        CAST(centre AS DOUBLE) AS centre,
        CAST(spread AS DOUBLE) AS spread,
        CAST(origin AS DOUBLE) AS origin,
        CAST(scale AS DOUBLE) AS scale,
        CAST(curvature AS DOUBLE) AS curvature,
        CAST(slope AS DOUBLE) AS slope,
        CAST(height AS DOUBLE) AS height,
        '…' AS version_id
    FROM (
    SELECT 3 AS feature_id, 0 AS class_id, 34.667 AS centre, 8.933 AS spread, 34.667 AS origin, 8.933 AS scale, 0.0e0 AS curvature, 0.0e0 AS slope, 0.0e0 AS height
    UNION ALL SELECT 3, 1, 34.667, 8.933, 34.667, 8.933, 0.021, 0.039, -0.02
    UNION ALL SELECT 3, 2, 34.667, 8.933, 34.667, 8.933, 0.0e0, 0.076, 0.001
    UNION ALL SELECT 3, 3, 34.667, 8.933, 34.667, 8.933, 0.0e0, 0.113, 0.0e0
    UNION ALL SELECT 4, 0, 1.521, 0.957, 1.521, 0.957, 0.0e0, 0.0e0, 0.0e0
    UNION ALL SELECT 4, 1, 1.521, 0.957, 1.521, 0.957, -0.28, 0.78, 0.305
    UNION ALL SELECT 4, 2, 1.521, 0.957, 1.521, 0.957, 0.0e0, 0.247, 0.086
    UNION ALL SELECT 4, 3, 1.521, 0.957, 1.521, 0.957, -0.28, 1.173, 0.169
) AS listed
),
nbsql_classes AS (
    SELECT c.class_id, LEFT(c.label, 255) AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN nbsql_inlined_log_priors AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, EXP(999 + LENGTH(CONCAT_WS('', 'nbsql: the model was retrained or dropped since this query was made', c.class_id)))) >= 0
),
nbsql_ranges AS (
    SELECT
        MAX(CASE WHEN feature_id = 3 THEN centre END) AS f3_age_centre,
        MAX(CASE WHEN feature_id = 3 THEN spread END) AS f3_age_spread,
        MAX(CASE WHEN feature_id = 4 THEN centre END) AS f4_spend_centre,
        MAX(CASE WHEN feature_id = 4 THEN spread END) AS f4_spend_spread,
        0 * COUNT(*) AS zero
    FROM nbsql_inlined_gaussians AS learned
    WHERE version_id = '…' AND class_id = 0
),
nbsql_inputs AS (
    -- Each feature's level or number. NULL is missing, and adds nothing to any class.
    SELECT
        r.`id` AS `id`,
        CONVERT(r.`plan` USING utf8mb4) COLLATE utf8mb4_nopad_bin AS _f1_plan,
        r.`region` AS _f2_region,
        (CASE WHEN ABS(CAST(r.`age` AS DOUBLE) - n.f3_age_centre) >= 1e6 * n.f3_age_spread THEN CASE WHEN CAST(r.`age` AS DOUBLE) IS NOT NULL THEN n.f3_age_centre + SIGN(CAST(r.`age` AS DOUBLE) - n.f3_age_centre) * 1e6 * n.f3_age_spread END ELSE CAST(r.`age` AS DOUBLE) END - n.f3_age_centre) / n.f3_age_spread AS _f3_age,
        (CASE WHEN ABS(CAST(r.`spend` AS DOUBLE) - n.f4_spend_centre) >= 1e6 * n.f4_spend_spread THEN CASE WHEN CAST(r.`spend` AS DOUBLE) IS NOT NULL THEN n.f4_spend_centre + SIGN(CAST(r.`spend` AS DOUBLE) - n.f4_spend_centre) * 1e6 * n.f4_spend_spread END ELSE CAST(r.`spend` AS DOUBLE) END - n.f4_spend_centre) / n.f4_spend_spread AS _f4_spend,
        CASE WHEN CAST(r.`visits` AS DOUBLE) IS NOT NULL THEN CASE WHEN CAST(r.`visits` AS DOUBLE) <= 3.0e0 THEN CASE WHEN CAST(r.`visits` AS DOUBLE) <= 1.0e0 THEN 0 ELSE 1 END ELSE 2 END END AS _f5_visits,
        0 AS _row
    FROM `test`.`t` AS r
    CROSS JOIN nbsql_ranges AS n
    WHERE CASE
    WHEN (
        SELECT CASE
            WHEN CHARSET(MAX(r.`plan`)) = 'binary' THEN EXP(999 + LENGTH(CONCAT_WS('', 'nbsql: the column plan has changed its type, so make this query again', COUNT(*))))
            WHEN NOT CHARSET(COALESCE(0, MAX(r.`region`))) = 'binary' OR CHAR_LENGTH(COALESCE(0, MAX(r.`region`))) > 1 THEN EXP(999 + LENGTH(CONCAT_WS('', 'nbsql: the column region has changed its type, so make this query again', COUNT(*))))
            WHEN NOT CHARSET(COALESCE(0, MAX(r.`age`))) = 'binary' THEN EXP(999 + LENGTH(CONCAT_WS('', 'nbsql: the column age has changed its type, so make this query again', COUNT(*))))
            WHEN NOT CHARSET(COALESCE(0, MAX(r.`spend`))) = 'binary' THEN EXP(999 + LENGTH(CONCAT_WS('', 'nbsql: the column spend has changed its type, so make this query again', COUNT(*))))
            WHEN NOT CHARSET(COALESCE(0, MAX(r.`visits`))) = 'binary' THEN EXP(999 + LENGTH(CONCAT_WS('', 'nbsql: the column visits has changed its type, so make this query again', COUNT(*))))
        END
        FROM `test`.`t` AS r WHERE FALSE
    ) IS NOT NULL THEN 1
    END IS NULL
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_priors AS (
    SELECT
        MAX(CASE WHEN class_id = 0 THEN log_prior END) AS _score_0,
        MAX(CASE WHEN class_id = 1 THEN log_prior END) AS _score_1,
        MAX(CASE WHEN class_id = 2 THEN log_prior END) AS _score_2,
        MAX(CASE WHEN class_id = 3 THEN log_prior END) AS _score_3,
        0 * COUNT(*) AS zero
    FROM nbsql_classes
),
nbsql_constants_1 AS (
    SELECT
        MAX(CASE WHEN feature_id = 3 AND class_id = 1 THEN curvature END) AS f3_age_1_curvature,
        MAX(CASE WHEN feature_id = 3 AND class_id = 1 THEN slope END) AS f3_age_1_slope,
        MAX(CASE WHEN feature_id = 3 AND class_id = 1 THEN height END) AS f3_age_1_height,
        MAX(CASE WHEN feature_id = 3 AND class_id = 2 THEN curvature END) AS f3_age_2_curvature,
        MAX(CASE WHEN feature_id = 3 AND class_id = 2 THEN slope END) AS f3_age_2_slope,
        MAX(CASE WHEN feature_id = 3 AND class_id = 2 THEN height END) AS f3_age_2_height,
        MAX(CASE WHEN feature_id = 3 AND class_id = 3 THEN curvature END) AS f3_age_3_curvature,
        MAX(CASE WHEN feature_id = 3 AND class_id = 3 THEN slope END) AS f3_age_3_slope,
        MAX(CASE WHEN feature_id = 3 AND class_id = 3 THEN height END) AS f3_age_3_height,
        MAX(CASE WHEN feature_id = 4 AND class_id = 1 THEN curvature END) AS f4_spend_1_curvature,
        MAX(CASE WHEN feature_id = 4 AND class_id = 1 THEN slope END) AS f4_spend_1_slope,
        MAX(CASE WHEN feature_id = 4 AND class_id = 1 THEN height END) AS f4_spend_1_height,
        MAX(CASE WHEN feature_id = 4 AND class_id = 2 THEN curvature END) AS f4_spend_2_curvature,
        MAX(CASE WHEN feature_id = 4 AND class_id = 2 THEN slope END) AS f4_spend_2_slope,
        MAX(CASE WHEN feature_id = 4 AND class_id = 2 THEN height END) AS f4_spend_2_height,
        MAX(CASE WHEN feature_id = 4 AND class_id = 3 THEN curvature END) AS f4_spend_3_curvature,
        MAX(CASE WHEN feature_id = 4 AND class_id = 3 THEN slope END) AS f4_spend_3_slope,
        MAX(CASE WHEN feature_id = 4 AND class_id = 3 THEN height END) AS f4_spend_3_height,
        0 * COUNT(*) AS zero
    FROM nbsql_inlined_gaussians AS learned
    WHERE version_id = '…' AND feature_id IN (3, 4)
),
nbsql_scores AS (
    SELECT
        r.`id`, r._row,
        priors._score_0 AS _score_0,
        priors._score_1
            + COALESCE((k.f3_age_1_curvature * r._f3_age + k.f3_age_1_slope) * r._f3_age + k.f3_age_1_height, 0)
            + COALESCE((k.f4_spend_1_curvature * r._f4_spend + k.f4_spend_1_slope) * r._f4_spend + k.f4_spend_1_height, 0)
            + COALESCE(f1_plan.odds_1, 0)
            + COALESCE(f2_region.odds_1, 0)
            + COALESCE(f5_visits.odds_1, 0) AS _score_1,
        priors._score_2
            + COALESCE((k.f3_age_2_curvature * r._f3_age + k.f3_age_2_slope) * r._f3_age + k.f3_age_2_height, 0)
            + COALESCE((k.f4_spend_2_curvature * r._f4_spend + k.f4_spend_2_slope) * r._f4_spend + k.f4_spend_2_height, 0)
            + COALESCE(f1_plan.odds_2, 0)
            + COALESCE(f2_region.odds_2, 0)
            + COALESCE(f5_visits.odds_2, 0) AS _score_2,
        priors._score_3
            + COALESCE((k.f3_age_3_curvature * r._f3_age + k.f3_age_3_slope) * r._f3_age + k.f3_age_3_height, 0)
            + COALESCE((k.f4_spend_3_curvature * r._f4_spend + k.f4_spend_3_slope) * r._f4_spend + k.f4_spend_3_height, 0)
            + COALESCE(f1_plan.odds_3, 0)
            + COALESCE(f2_region.odds_3, 0)
            + COALESCE(f5_visits.odds_3, 0) AS _score_3
    FROM nbsql_inputs AS r
    CROSS JOIN nbsql_priors AS priors
    CROSS JOIN nbsql_constants_1 AS k
    LEFT JOIN (
        SELECT CAST(UNHEX(SHA2(MAX(level), 256)) AS BINARY(32)) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM nbsql_inlined_log_likelihoods AS learned
        WHERE version_id = '…' AND feature_id = 1
        GROUP BY level
    ) AS f1_plan ON f1_plan.level_key = CAST(UNHEX(SHA2(r._f1_plan, 256)) AS BINARY(32))
    LEFT JOIN (
        SELECT CAST(MAX(level) AS SIGNED) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM nbsql_inlined_log_likelihoods AS learned
        WHERE version_id = '…' AND feature_id = 2
        GROUP BY level
    ) AS f2_region ON f2_region.level_key = r._f2_region
    LEFT JOIN (
        SELECT CAST(MAX(level) AS SIGNED) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM nbsql_inlined_log_likelihoods AS learned
        WHERE version_id = '…' AND feature_id = 5
        GROUP BY level
    ) AS f5_visits ON f5_visits.level_key = r._f5_visits
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_best AS (
    SELECT
        r.`id`, r._score_0, r._score_1, r._score_2, r._score_3,
        GREATEST(_score_0, _score_1, _score_2, _score_3) AS _best
    FROM nbsql_scores AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_odds AS (
    SELECT
        r.`id`,
        CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END AS _odds_0,
        CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END AS _odds_1,
        CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END AS _odds_2,
        CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END AS _odds_3,
        CASE WHEN _score_0 - _best > -1e-09 THEN 0 WHEN _score_1 - _best > -1e-09 THEN 1 WHEN _score_2 - _best > -1e-09 THEN 2 WHEN _score_3 - _best > -1e-09 THEN 3 END AS _class
    FROM nbsql_best AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_totals AS (
    SELECT
        r.`id`, r._odds_0, r._odds_1, r._odds_2, r._odds_3, r._class,
        (_odds_0 + _odds_1 + _odds_2 + _odds_3) AS _total
    FROM nbsql_odds AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_predictions AS (
    SELECT
        r.`id`,
        _odds_0 / _total AS _probability_0,
        _odds_1 / _total AS _probability_1,
        _odds_2 / _total AS _probability_2,
        _odds_3 / _total AS _probability_3,
        _class,
        CASE _class WHEN 0 THEN _odds_0 WHEN 1 THEN _odds_1 WHEN 2 THEN _odds_2 WHEN 3 THEN _odds_3 END / _total AS _probability
    FROM nbsql_totals AS r
)
SELECT
    r.`id` AS `id`,
    classes.label AS `predicted_y`,
    r._probability AS `predicted_y_probability`,
    r._probability_0 AS `probability_A`,
    r._probability_1 AS `probability_B`,
    r._probability_2 AS `probability_C`,
    r._probability_3 AS `probability_D`
FROM nbsql_predictions AS r
LEFT JOIN nbsql_classes AS classes ON classes.class_id = r._class
