-- nbsql prediction, pivoted plan
WITH nbsql_classes AS (
    SELECT c.class_id, LEFT(c.label, 255) AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN `test`.`nbsql_log_priors` AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, EXP(999 + LENGTH(CONCAT_WS('', 'nbsql: the model was retrained or dropped since this query was made', c.class_id)))) >= 0
    UNION ALL SELECT NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_inputs AS (
    -- Each feature's level or number. NULL is missing, and adds nothing to any class.
    SELECT
        r.`id` AS `id`,
        r.`plan` AS _value_0,
        r.`region` AS _value_1,
        r.`age` AS _value_2,
        r.`spend` AS _value_3,
        r.`visits` AS _value_4,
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
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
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
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f3_age, r._f4_spend, r._row,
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
        FROM `test`.`nbsql_log_likelihoods` AS learned
        WHERE version_id = '…' AND feature_id = 1
        GROUP BY level
    ) AS f1_plan ON f1_plan.level_key = LEFT(IF(LENGTH(r._f1_plan) < 32, CAST(r._f1_plan AS BINARY), CAST(UNHEX(SHA2(r._f1_plan, 256)) AS BINARY(32))), 32)
    LEFT JOIN (
        SELECT CAST(MAX(level) AS SIGNED) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM `test`.`nbsql_log_likelihoods` AS learned
        WHERE version_id = '…' AND feature_id = 2
        GROUP BY level
    ) AS f2_region ON f2_region.level_key = r._f2_region
    LEFT JOIN (
        SELECT CAST(MAX(level) AS SIGNED) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM `test`.`nbsql_log_likelihoods` AS learned
        WHERE version_id = '…' AND feature_id = 5
        GROUP BY level
    ) AS f5_visits ON f5_visits.level_key = r._f5_visits
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_best AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3,
        GREATEST(_score_0, _score_1, _score_2, _score_3) AS _best
    FROM nbsql_scores AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_totals AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best,
        (CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END + CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END + CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END + CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END) AS _total,
        CASE WHEN _score_0 - _best > -1e-09 THEN 0 WHEN _score_1 - _best > -1e-09 THEN 1 WHEN _score_2 - _best > -1e-09 THEN 2 WHEN _score_3 - _best > -1e-09 THEN 3 END AS _class
    FROM nbsql_best AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_merits AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._total,
        _score_0 - _best AS _merit_0,
        CASE WHEN CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END / _total >= 0.3e0 - 1e-12 THEN 1 ELSE -1e280 END AS _merit_1,
        _score_2 - _best AS _merit_2,
        _score_3 - _best AS _merit_3
    FROM nbsql_totals AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_most_merit AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._total, r._merit_0, r._merit_1, r._merit_2, r._merit_3,
        GREATEST(_merit_0, _merit_1, _merit_2, _merit_3) AS _most
    FROM nbsql_merits AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_decided AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._total,
        CASE WHEN _merit_0 - _most > -1e-09 THEN 0 WHEN _merit_1 - _most > -1e-09 THEN 1 WHEN _merit_2 - _most > -1e-09 THEN 2 WHEN _merit_3 - _most > -1e-09 THEN 3 END AS _class
    FROM nbsql_most_merit AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_compared AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._total, r._class,
        GREATEST(CASE WHEN _class = 0 THEN -1e300 ELSE _score_0 END, CASE WHEN _class = 1 THEN -1e300 ELSE _score_1 END, CASE WHEN _class = 2 THEN -1e300 ELSE _score_2 END, CASE WHEN _class = 3 THEN -1e300 ELSE _score_3 END) AS _next
    FROM nbsql_decided AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_predictions AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f3_age, r._f4_spend,
        CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END / _total AS _probability_0,
        CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END / _total AS _probability_1,
        CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END / _total AS _probability_2,
        CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END / _total AS _probability_3,
        CASE WHEN _score_0 - _next > -1e-09 AND _class <> 0 THEN 0 WHEN _score_1 - _next > -1e-09 AND _class <> 1 THEN 1 WHEN _score_2 - _next > -1e-09 AND _class <> 2 THEN 2 WHEN _score_3 - _next > -1e-09 AND _class <> 3 THEN 3 END AS _other,
        _class,
        CASE _class WHEN 0 THEN CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END / _total WHEN 1 THEN CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END / _total WHEN 2 THEN CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END / _total WHEN 3 THEN CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END / _total END AS _probability
    FROM nbsql_compared AS r
),
nbsql_subjects AS (
    SELECT
        r.`id`, r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f3_age, r._f4_spend,
        _class AS _subject,
        _other AS _other
    FROM nbsql_predictions AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_terms_1 AS (
    SELECT
        r.`id`, r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._subject, r._other,
        COALESCE((g_subject.f3_curvature * r._f3_age + g_subject.f3_slope) * r._f3_age + g_subject.f3_height, 0)
            - COALESCE((g_other.f3_curvature * r._f3_age + g_other.f3_slope) * r._f3_age + g_other.f3_height, 0) AS _term_3,
        COALESCE((g_subject.f4_curvature * r._f4_spend + g_subject.f4_slope) * r._f4_spend + g_subject.f4_height, 0)
            - COALESCE((g_other.f4_curvature * r._f4_spend + g_other.f4_slope) * r._f4_spend + g_other.f4_height, 0) AS _term_4,
        COALESCE(CASE r._subject WHEN 1 THEN f1_plan.odds_1 WHEN 2 THEN f1_plan.odds_2 WHEN 3 THEN f1_plan.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f1_plan.odds_1 WHEN 2 THEN f1_plan.odds_2 WHEN 3 THEN f1_plan.odds_3 ELSE 0 END, 0) AS _term_1,
        COALESCE(CASE r._subject WHEN 1 THEN f2_region.odds_1 WHEN 2 THEN f2_region.odds_2 WHEN 3 THEN f2_region.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f2_region.odds_1 WHEN 2 THEN f2_region.odds_2 WHEN 3 THEN f2_region.odds_3 ELSE 0 END, 0) AS _term_2,
        COALESCE(CASE r._subject WHEN 1 THEN f5_visits.odds_1 WHEN 2 THEN f5_visits.odds_2 WHEN 3 THEN f5_visits.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f5_visits.odds_1 WHEN 2 THEN f5_visits.odds_2 WHEN 3 THEN f5_visits.odds_3 ELSE 0 END, 0) AS _term_5
    FROM nbsql_subjects AS r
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
        FROM `test`.`nbsql_gaussians` AS learned
        WHERE version_id = '…'
    ) AS curves
    WHERE feature_id IN (3, 4) GROUP BY class_id
    ) AS g_subject ON g_subject.class_id = r._subject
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
        FROM `test`.`nbsql_gaussians` AS learned
        WHERE version_id = '…'
    ) AS curves
    WHERE feature_id IN (3, 4) GROUP BY class_id
    ) AS g_other ON g_other.class_id = r._other
    LEFT JOIN (
        SELECT LEFT(IF(LENGTH(MAX(level)) < 32, CAST(MAX(level) AS BINARY), CAST(UNHEX(SHA2(MAX(level), 256)) AS BINARY(32))), 32) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM `test`.`nbsql_log_likelihoods` AS learned
        WHERE version_id = '…' AND feature_id = 1
        GROUP BY level
    ) AS f1_plan ON f1_plan.level_key = LEFT(IF(LENGTH(r._f1_plan) < 32, CAST(r._f1_plan AS BINARY), CAST(UNHEX(SHA2(r._f1_plan, 256)) AS BINARY(32))), 32)
    LEFT JOIN (
        SELECT CAST(MAX(level) AS SIGNED) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM `test`.`nbsql_log_likelihoods` AS learned
        WHERE version_id = '…' AND feature_id = 2
        GROUP BY level
    ) AS f2_region ON f2_region.level_key = r._f2_region
    LEFT JOIN (
        SELECT CAST(MAX(level) AS SIGNED) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM `test`.`nbsql_log_likelihoods` AS learned
        WHERE version_id = '…' AND feature_id = 5
        GROUP BY level
    ) AS f5_visits ON f5_visits.level_key = r._f5_visits
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_evidence AS (
    SELECT
        r.`id`, r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._subject, r._other,
        _term_1 AS _evidence_1,
        _term_2 AS _evidence_2,
        _term_3 AS _evidence_3,
        _term_4 AS _evidence_4,
        _term_5 AS _evidence_5
    FROM nbsql_terms_1 AS r
),
nbsql_strengths AS (
    SELECT
        r.`id`, r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4,
        r._evidence_1 - (ABS(r._evidence_1) + 1) * 1 * 1e-13 AS _strength_1,
        r._evidence_2 - (ABS(r._evidence_2) + 1) * 2 * 1e-13 AS _strength_2,
        r._evidence_3 - (ABS(r._evidence_3) + 1) * 3 * 1e-13 AS _strength_3,
        r._evidence_4 - (ABS(r._evidence_4) + 1) * 4 * 1e-13 AS _strength_4,
        r._evidence_5 - (ABS(r._evidence_5) + 1) * 5 * 1e-13 AS _strength_5
    FROM nbsql_evidence AS r
),
nbsql_place_1 AS (
    SELECT
        r.`id`, r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._strength_1, r._strength_2, r._strength_3, r._strength_4, r._strength_5,
        GREATEST(_strength_1, _strength_2, _strength_3, _strength_4, _strength_5) AS _place_1
    FROM nbsql_strengths AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_place_2 AS (
    SELECT
        r.`id`, r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._strength_1, r._strength_2, r._strength_3, r._strength_4, r._strength_5, r._place_1,
        GREATEST(CASE WHEN _strength_1 < _place_1 THEN _strength_1 ELSE 0 END, CASE WHEN _strength_2 < _place_1 THEN _strength_2 ELSE 0 END, CASE WHEN _strength_3 < _place_1 THEN _strength_3 ELSE 0 END, CASE WHEN _strength_4 < _place_1 THEN _strength_4 ELSE 0 END, CASE WHEN _strength_5 < _place_1 THEN _strength_5 ELSE 0 END) AS _place_2
    FROM nbsql_place_1 AS r
),
nbsql_reasons AS (
    SELECT
        r.`id`, r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3,
        CASE WHEN _place_1 >= 1e-9 THEN CASE _place_1
            WHEN _strength_1 THEN CONCAT('plan = ', COALESCE(CONVERT(r._value_0 USING utf8mb4) COLLATE utf8mb4_0900_bin, '(missing)'))
            WHEN _strength_2 THEN CONCAT('region = ', COALESCE(CONVERT(r._value_1 USING utf8mb4) COLLATE utf8mb4_0900_bin, '(missing)'))
            WHEN _strength_3 THEN CONCAT('age = ', COALESCE(CASE WHEN ABS(r._value_2) < 1e15 AND r._value_2 = ROUND(r._value_2) THEN CONVERT(CAST(r._value_2 AS SIGNED) USING utf8mb4) COLLATE utf8mb4_0900_bin WHEN r._value_2 IS NOT NULL THEN CONVERT(CAST(r._value_2 AS CHAR(70)) USING utf8mb4) COLLATE utf8mb4_0900_bin END, '(missing)'))
            WHEN _strength_4 THEN CONCAT('spend = ', COALESCE(CASE WHEN ABS(r._value_3) < 1e15 AND r._value_3 = ROUND(r._value_3) THEN CONVERT(CAST(r._value_3 AS SIGNED) USING utf8mb4) COLLATE utf8mb4_0900_bin WHEN r._value_3 IS NOT NULL THEN CONVERT(CAST(r._value_3 AS CHAR(70)) USING utf8mb4) COLLATE utf8mb4_0900_bin END, '(missing)'))
            WHEN _strength_5 THEN CONCAT('visits = ', COALESCE(CASE WHEN ABS(r._value_4) < 1e15 AND r._value_4 = ROUND(r._value_4) THEN CONVERT(CAST(r._value_4 AS SIGNED) USING utf8mb4) COLLATE utf8mb4_0900_bin WHEN r._value_4 IS NOT NULL THEN CONVERT(CAST(r._value_4 AS CHAR(70)) USING utf8mb4) COLLATE utf8mb4_0900_bin END, '(missing)'))
        END END AS _reason_1,
        CASE WHEN _place_2 >= 1e-9 THEN CASE _place_2
            WHEN _strength_1 THEN CONCAT('plan = ', COALESCE(CONVERT(r._value_0 USING utf8mb4) COLLATE utf8mb4_0900_bin, '(missing)'))
            WHEN _strength_2 THEN CONCAT('region = ', COALESCE(CONVERT(r._value_1 USING utf8mb4) COLLATE utf8mb4_0900_bin, '(missing)'))
            WHEN _strength_3 THEN CONCAT('age = ', COALESCE(CASE WHEN ABS(r._value_2) < 1e15 AND r._value_2 = ROUND(r._value_2) THEN CONVERT(CAST(r._value_2 AS SIGNED) USING utf8mb4) COLLATE utf8mb4_0900_bin WHEN r._value_2 IS NOT NULL THEN CONVERT(CAST(r._value_2 AS CHAR(70)) USING utf8mb4) COLLATE utf8mb4_0900_bin END, '(missing)'))
            WHEN _strength_4 THEN CONCAT('spend = ', COALESCE(CASE WHEN ABS(r._value_3) < 1e15 AND r._value_3 = ROUND(r._value_3) THEN CONVERT(CAST(r._value_3 AS SIGNED) USING utf8mb4) COLLATE utf8mb4_0900_bin WHEN r._value_3 IS NOT NULL THEN CONVERT(CAST(r._value_3 AS CHAR(70)) USING utf8mb4) COLLATE utf8mb4_0900_bin END, '(missing)'))
            WHEN _strength_5 THEN CONCAT('visits = ', COALESCE(CASE WHEN ABS(r._value_4) < 1e15 AND r._value_4 = ROUND(r._value_4) THEN CONVERT(CAST(r._value_4 AS SIGNED) USING utf8mb4) COLLATE utf8mb4_0900_bin WHEN r._value_4 IS NOT NULL THEN CONVERT(CAST(r._value_4 AS CHAR(70)) USING utf8mb4) COLLATE utf8mb4_0900_bin END, '(missing)'))
        END END AS _reason_2
    FROM nbsql_place_2 AS r
)
SELECT
    r.`id` AS `id`,
    classes.label AS `predicted_y`,
    r._probability AS `predicted_y_probability`,
    r._probability_0 AS `probability_A`,
    r._probability_1 AS `probability_B`,
    r._probability_2 AS `probability_C`,
    r._probability_3 AS `probability_D`,
    r._reason_1 AS `reason_1`,
    r._reason_2 AS `reason_2`
FROM nbsql_reasons AS r
LEFT JOIN nbsql_classes AS classes ON classes.class_id = r._class
