-- nbsql prediction, pivoted plan
WITH nbsql_inlined_log_priors AS (
    SELECT
        CAST(class_id AS SIGNED) AS class_id,
        CONVERT(label USING utf8mb4) COLLATE utf8mb4_0900_bin AS label,
        CAST(log_prior AS DOUBLE) AS log_prior,
        '…' AS version_id
    FROM (
    SELECT 0 AS class_id, CONVERT('A' USING utf8mb4) COLLATE utf8mb4_0900_bin AS label, -1.386 AS log_prior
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
        CONVERT(level USING utf8mb4) COLLATE utf8mb4_0900_bin AS level,
        CONVERT(second_level USING utf8mb4) COLLATE utf8mb4_0900_bin AS second_level,
        CAST(log_likelihood AS DOUBLE) AS log_likelihood,
        '…' AS version_id
    FROM (
    SELECT 1 AS feature_id, 1 AS level_id, 0 AS class_id, CONVERT('a' USING utf8mb4) COLLATE utf8mb4_0900_bin AS level, CONVERT('' USING utf8mb4) COLLATE utf8mb4_0900_bin AS second_level, -0.442 AS log_likelihood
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
        CAST(shared AS SIGNED) AS shared,
        CAST(centre AS DOUBLE) AS centre,
        CAST(spread AS DOUBLE) AS spread,
        CAST(origin AS DOUBLE) AS origin,
        CAST(scale AS DOUBLE) AS scale,
        CAST(curvature AS DOUBLE) AS curvature,
        CAST(slope AS DOUBLE) AS slope,
        CAST(height AS DOUBLE) AS height,
        '…' AS version_id
    FROM (
    SELECT 3 AS feature_id, 0 AS class_id, 1 AS shared, 34.667 AS centre, 8.933 AS spread, 34.667 AS origin, 8.933 AS scale, 0.0e0 AS curvature, 0.0e0 AS slope, 0.0e0 AS height
    UNION ALL SELECT 3, 1, 1, 34.667, 8.933, 34.667, 8.933, 0.021, 0.039, -0.02
    UNION ALL SELECT 3, 2, 1, 34.667, 8.933, 34.667, 8.933, 0.0e0, 0.076, 0.001
    UNION ALL SELECT 3, 3, 1, 34.667, 8.933, 34.667, 8.933, 0.0e0, 0.113, 0.0e0
    UNION ALL SELECT 4, 0, 1, 1.521, 0.957, 1.521, 0.957, 0.0e0, 0.0e0, 0.0e0
    UNION ALL SELECT 4, 1, 1, 1.521, 0.957, 1.521, 0.957, -0.28, 0.78, 0.305
    UNION ALL SELECT 4, 2, 1, 1.521, 0.957, 1.521, 0.957, 0.0e0, 0.247, 0.086
    UNION ALL SELECT 4, 3, 1, 1.521, 0.957, 1.521, 0.957, -0.28, 1.173, 0.169
) AS listed
),
nbsql_classes AS (
    SELECT c.class_id, LEFT(c.label, 255) AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN nbsql_inlined_log_priors AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, EXP(999 + LENGTH(CONCAT_WS('', 'nbsql: the model was retrained or dropped since this query was made', c.class_id)))) >= 0
    UNION ALL SELECT NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_inputs AS (
    -- Each feature's level or number. NULL is missing, and adds nothing to any class.
    SELECT
        r.`id` AS `id`,
        CONVERT(r.`plan` USING utf8mb4) COLLATE utf8mb4_0900_bin AS _f1_plan,
        r.`region` AS _f2_region,
        CASE WHEN CAST(r.`visits` AS DOUBLE) IS NOT NULL THEN CASE WHEN CAST(r.`visits` AS DOUBLE) <= 3.0e0 THEN CASE WHEN CAST(r.`visits` AS DOUBLE) <= 1.0e0 THEN 0 ELSE 1 END ELSE 2 END END AS _f5_visits,
        (CASE WHEN CAST(r.`age` AS DOUBLE) NOT BETWEEN -8.93336e+06 AND 8.93343e+06
            THEN CASE WHEN CAST(r.`age` AS DOUBLE) IS NOT NULL THEN GREATEST(-8.93336e+06, LEAST(CAST(r.`age` AS DOUBLE), 8.93343e+06)) END
            ELSE CAST(r.`age` AS DOUBLE) END - 34.667) * 0.112 AS _f3_age,
        (CASE WHEN CAST(r.`spend` AS DOUBLE) NOT BETWEEN -957199 AND 957202
            THEN CASE WHEN CAST(r.`spend` AS DOUBLE) IS NOT NULL THEN GREATEST(-957199, LEAST(CAST(r.`spend` AS DOUBLE), 957202)) END
            ELSE CAST(r.`spend` AS DOUBLE) END - 1.521) * 1.045 AS _f4_spend,
        0 AS _row
    FROM `test`.`t` AS r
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
nbsql_scores AS (
    SELECT
        r.`id`, r._row,
        priors._score_0 AS _score_0,
        priors._score_1
            + COALESCE((0.021 * r._f3_age + 0.039) * r._f3_age + -0.02, 0)
            + COALESCE((-0.28 * r._f4_spend + 0.78) * r._f4_spend + 0.305, 0)
            + COALESCE(f1_plan.odds_1, 0)
            + COALESCE(f2_region.odds_1, 0)
            + COALESCE(f5_visits.odds_1, 0) AS _score_1,
        priors._score_2
            + COALESCE((0.0e0 * r._f3_age + 0.076) * r._f3_age + 0.001, 0)
            + COALESCE((0.0e0 * r._f4_spend + 0.247) * r._f4_spend + 0.086, 0)
            + COALESCE(f1_plan.odds_2, 0)
            + COALESCE(f2_region.odds_2, 0)
            + COALESCE(f5_visits.odds_2, 0) AS _score_2,
        priors._score_3
            + COALESCE((0.0e0 * r._f3_age + 0.113) * r._f3_age + 0.0e0, 0)
            + COALESCE((-0.28 * r._f4_spend + 1.173) * r._f4_spend + 0.169, 0)
            + COALESCE(f1_plan.odds_3, 0)
            + COALESCE(f2_region.odds_3, 0)
            + COALESCE(f5_visits.odds_3, 0) AS _score_3
    FROM nbsql_inputs AS r
    CROSS JOIN nbsql_priors AS priors
    LEFT JOIN (
        SELECT LEFT(IF(LENGTH(MAX(level)) < 32, CAST(MAX(level) AS BINARY), CAST(UNHEX(SHA2(MAX(level), 256)) AS BINARY(32))), 32) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM nbsql_inlined_log_likelihoods AS learned
        WHERE version_id = '…' AND feature_id = 1
        GROUP BY level
    ) AS f1_plan ON f1_plan.level_key = LEFT(IF(LENGTH(r._f1_plan) < 32, CAST(r._f1_plan AS BINARY), CAST(UNHEX(SHA2(r._f1_plan, 256)) AS BINARY(32))), 32)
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
nbsql_totals AS (
    SELECT
        r.`id`, r._score_0, r._score_1, r._score_2, r._score_3, r._best,
        (CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END + CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END + CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END + CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END) AS _total,
        CASE WHEN _score_0 - _best > -1e-09 THEN 0 WHEN _score_1 - _best > -1e-09 THEN 1 WHEN _score_2 - _best > -1e-09 THEN 2 WHEN _score_3 - _best > -1e-09 THEN 3 END AS _class
    FROM nbsql_best AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_predictions AS (
    SELECT
        r.`id`,
        CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END / _total AS _probability_0,
        CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END / _total AS _probability_1,
        CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END / _total AS _probability_2,
        CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END / _total AS _probability_3,
        _class,
        CASE _class WHEN 0 THEN CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END / _total WHEN 1 THEN CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END / _total WHEN 2 THEN CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END / _total WHEN 3 THEN CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END / _total END AS _probability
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
