-- nbsql prediction, pivoted plan
WITH nbsql_classes AS (
    SELECT c.class_id, LEFT(c.label, 255) AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN `test`.`nbsql_log_priors` AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, EXP(999 + LENGTH(CONCAT_WS('', 'nbsql: the model was retrained or dropped since this query was made', c.class_id)))) >= 0
),
nbsql_ranges AS (
    SELECT
        MAX(CASE WHEN feature_id = 3 THEN centre END) AS f3_age_centre,
        MAX(CASE WHEN feature_id = 3 THEN spread END) AS f3_age_spread,
        MAX(CASE WHEN feature_id = 4 THEN centre END) AS f4_spend_centre,
        MAX(CASE WHEN feature_id = 4 THEN spread END) AS f4_spend_spread,
        0 * COUNT(*) AS zero
    FROM `test`.`nbsql_gaussians` AS learned
    WHERE version_id = '…' AND class_id = 0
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
        (CASE WHEN ABS(CAST(r.`age` AS DOUBLE) - n.f3_age_centre) >= 1e6 * n.f3_age_spread THEN CASE WHEN CAST(r.`age` AS DOUBLE) IS NOT NULL THEN n.f3_age_centre + SIGN(CAST(r.`age` AS DOUBLE) - n.f3_age_centre) * 1e6 * n.f3_age_spread END ELSE CAST(r.`age` AS DOUBLE) END - n.f3_age_centre) / n.f3_age_spread AS _f3_age,
        (CASE WHEN ABS(CAST(r.`spend` AS DOUBLE) - n.f4_spend_centre) >= 1e6 * n.f4_spend_spread THEN CASE WHEN CAST(r.`spend` AS DOUBLE) IS NOT NULL THEN n.f4_spend_centre + SIGN(CAST(r.`spend` AS DOUBLE) - n.f4_spend_centre) * 1e6 * n.f4_spend_spread END ELSE CAST(r.`spend` AS DOUBLE) END - n.f4_spend_centre) / n.f4_spend_spread AS _f4_spend,
        CASE WHEN CAST(r.`visits` AS DOUBLE) IS NOT NULL THEN CASE WHEN CAST(r.`visits` AS DOUBLE) <= 3.0e0 THEN CASE WHEN CAST(r.`visits` AS DOUBLE) <= 1.0e0 THEN 0 ELSE 1 END ELSE 2 END END AS _f5_visits,
        0 AS _row
    FROM `test`.`t` AS r
    CROSS JOIN nbsql_ranges AS n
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
    FROM `test`.`nbsql_gaussians` AS learned
    WHERE version_id = '…' AND feature_id IN (3, 4)
),
nbsql_scores AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._row,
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
        FROM `test`.`nbsql_log_likelihoods` AS learned
        WHERE version_id = '…' AND feature_id = 1
        GROUP BY level
    ) AS f1_plan ON f1_plan.level_key = CAST(UNHEX(SHA2(r._f1_plan, 256)) AS BINARY(32))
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
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._score_0, r._score_1, r._score_2, r._score_3,
        GREATEST(_score_0, _score_1, _score_2, _score_3) AS _best
    FROM nbsql_scores AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_odds AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._score_0, r._score_1, r._score_2, r._score_3, r._best,
        CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END AS _odds_0,
        CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END AS _odds_1,
        CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END AS _odds_2,
        CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END AS _odds_3,
        CASE WHEN _score_0 - _best > -1e-09 THEN 0 WHEN _score_1 - _best > -1e-09 THEN 1 WHEN _score_2 - _best > -1e-09 THEN 2 WHEN _score_3 - _best > -1e-09 THEN 3 END AS _class
    FROM nbsql_best AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_totals AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._odds_0, r._odds_1, r._odds_2, r._odds_3, r._class,
        (_odds_0 + _odds_1 + _odds_2 + _odds_3) AS _total
    FROM nbsql_odds AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_merits AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._odds_0, r._odds_1, r._odds_2, r._odds_3, r._total,
        _score_0 - _best AS _merit_0,
        CASE WHEN _odds_1 / _total >= 0.3e0 - 1e-12 THEN 1 ELSE -1e280 END AS _merit_1,
        _score_2 - _best AS _merit_2,
        _score_3 - _best AS _merit_3
    FROM nbsql_totals AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_most_merit AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._odds_0, r._odds_1, r._odds_2, r._odds_3, r._total, r._merit_0, r._merit_1, r._merit_2, r._merit_3,
        GREATEST(_merit_0, _merit_1, _merit_2, _merit_3) AS _most
    FROM nbsql_merits AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_decided AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._odds_0, r._odds_1, r._odds_2, r._odds_3, r._total,
        CASE WHEN _merit_0 - _most > -1e-09 THEN 0 WHEN _merit_1 - _most > -1e-09 THEN 1 WHEN _merit_2 - _most > -1e-09 THEN 2 WHEN _merit_3 - _most > -1e-09 THEN 3 END AS _class
    FROM nbsql_most_merit AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_compared AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._odds_0, r._odds_1, r._odds_2, r._odds_3, r._total, r._class,
        GREATEST(CASE WHEN _class = 0 THEN -1e300 ELSE _score_0 END, CASE WHEN _class = 1 THEN -1e300 ELSE _score_1 END, CASE WHEN _class = 2 THEN -1e300 ELSE _score_2 END, CASE WHEN _class = 3 THEN -1e300 ELSE _score_3 END) AS _next
    FROM nbsql_decided AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_predictions AS (
    SELECT
        r.`id`, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits,
        _odds_0 / _total AS _probability_0,
        _odds_1 / _total AS _probability_1,
        _odds_2 / _total AS _probability_2,
        _odds_3 / _total AS _probability_3,
        CASE WHEN _score_0 - _next > -1e-09 AND _class <> 0 THEN 0 WHEN _score_1 - _next > -1e-09 AND _class <> 1 THEN 1 WHEN _score_2 - _next > -1e-09 AND _class <> 2 THEN 2 WHEN _score_3 - _next > -1e-09 AND _class <> 3 THEN 3 END AS _other,
        _class,
        CASE _class WHEN 0 THEN _odds_0 WHEN 1 THEN _odds_1 WHEN 2 THEN _odds_2 WHEN 3 THEN _odds_3 END / _total AS _probability
    FROM nbsql_compared AS r
),
nbsql_subjects AS (
    SELECT
        r.`id`, r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits,
        _class AS _subject,
        _other AS _other
    FROM nbsql_predictions AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_terms_1 AS (
    SELECT
        r.`id`, r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._subject, r._other,
        COALESCE((g_subject.f3_age_curvature * r._f3_age + g_subject.f3_age_slope) * r._f3_age + g_subject.f3_age_height, 0)
            - COALESCE((g_other.f3_age_curvature * r._f3_age + g_other.f3_age_slope) * r._f3_age + g_other.f3_age_height, 0) AS _term_3,
        COALESCE((g_subject.f4_spend_curvature * r._f4_spend + g_subject.f4_spend_slope) * r._f4_spend + g_subject.f4_spend_height, 0)
            - COALESCE((g_other.f4_spend_curvature * r._f4_spend + g_other.f4_spend_slope) * r._f4_spend + g_other.f4_spend_height, 0) AS _term_4,
        COALESCE(CASE r._subject WHEN 1 THEN f1_plan.odds_1 WHEN 2 THEN f1_plan.odds_2 WHEN 3 THEN f1_plan.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f1_plan.odds_1 WHEN 2 THEN f1_plan.odds_2 WHEN 3 THEN f1_plan.odds_3 ELSE 0 END, 0) AS _term_1,
        COALESCE(CASE r._subject WHEN 1 THEN f2_region.odds_1 WHEN 2 THEN f2_region.odds_2 WHEN 3 THEN f2_region.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f2_region.odds_1 WHEN 2 THEN f2_region.odds_2 WHEN 3 THEN f2_region.odds_3 ELSE 0 END, 0) AS _term_2,
        COALESCE(CASE r._subject WHEN 1 THEN f5_visits.odds_1 WHEN 2 THEN f5_visits.odds_2 WHEN 3 THEN f5_visits.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f5_visits.odds_1 WHEN 2 THEN f5_visits.odds_2 WHEN 3 THEN f5_visits.odds_3 ELSE 0 END, 0) AS _term_5
    FROM nbsql_subjects AS r
    LEFT JOIN (
    SELECT
        MAX(CASE WHEN feature_id = 3 THEN curvature END) AS f3_age_curvature,
        MAX(CASE WHEN feature_id = 3 THEN slope END) AS f3_age_slope,
        MAX(CASE WHEN feature_id = 3 THEN height END) AS f3_age_height,
        MAX(CASE WHEN feature_id = 4 THEN curvature END) AS f4_spend_curvature,
        MAX(CASE WHEN feature_id = 4 THEN slope END) AS f4_spend_slope,
        MAX(CASE WHEN feature_id = 4 THEN height END) AS f4_spend_height,
        class_id
    FROM `test`.`nbsql_gaussians` AS learned
    WHERE version_id = '…' AND feature_id IN (3, 4) GROUP BY class_id
    ) AS g_subject ON g_subject.class_id = r._subject
    LEFT JOIN (
    SELECT
        MAX(CASE WHEN feature_id = 3 THEN curvature END) AS f3_age_curvature,
        MAX(CASE WHEN feature_id = 3 THEN slope END) AS f3_age_slope,
        MAX(CASE WHEN feature_id = 3 THEN height END) AS f3_age_height,
        MAX(CASE WHEN feature_id = 4 THEN curvature END) AS f4_spend_curvature,
        MAX(CASE WHEN feature_id = 4 THEN slope END) AS f4_spend_slope,
        MAX(CASE WHEN feature_id = 4 THEN height END) AS f4_spend_height,
        class_id
    FROM `test`.`nbsql_gaussians` AS learned
    WHERE version_id = '…' AND feature_id IN (3, 4) GROUP BY class_id
    ) AS g_other ON g_other.class_id = r._other
    LEFT JOIN (
        SELECT CAST(UNHEX(SHA2(MAX(level), 256)) AS BINARY(32)) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM `test`.`nbsql_log_likelihoods` AS learned
        WHERE version_id = '…' AND feature_id = 1
        GROUP BY level
    ) AS f1_plan ON f1_plan.level_key = CAST(UNHEX(SHA2(r._f1_plan, 256)) AS BINARY(32))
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
        _evidence_1 - (ABS(_evidence_1) + 1) * 1 * 1e-13 AS _strength_1,
        _evidence_2 - (ABS(_evidence_2) + 1) * 2 * 1e-13 AS _strength_2,
        _evidence_3 - (ABS(_evidence_3) + 1) * 3 * 1e-13 AS _strength_3,
        _evidence_4 - (ABS(_evidence_4) + 1) * 4 * 1e-13 AS _strength_4,
        _evidence_5 - (ABS(_evidence_5) + 1) * 5 * 1e-13 AS _strength_5
    FROM nbsql_evidence AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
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
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_reasons AS (
    SELECT
        r.`id`, r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3,
        CASE
            WHEN _place_1 < 1e-9 THEN NULL
            WHEN _place_1 = _strength_1 THEN CONCAT('plan = ', COALESCE(CONVERT(r._value_0 USING utf8mb4) COLLATE utf8mb4_0900_bin, '(missing)'))
            WHEN _place_1 = _strength_2 THEN CONCAT('region = ', COALESCE(CONVERT(r._value_1 USING utf8mb4) COLLATE utf8mb4_0900_bin, '(missing)'))
            WHEN _place_1 = _strength_3 THEN CONCAT('age = ', COALESCE(CASE WHEN ABS(r._value_2) < 1e15 AND r._value_2 = FLOOR(r._value_2) THEN CONVERT(CAST(r._value_2 AS SIGNED) USING utf8mb4) COLLATE utf8mb4_0900_bin WHEN r._value_2 IS NOT NULL THEN CONVERT(r._value_2 USING utf8mb4) COLLATE utf8mb4_0900_bin END, '(missing)'))
            WHEN _place_1 = _strength_4 THEN CONCAT('spend = ', COALESCE(CASE WHEN ABS(r._value_3) < 1e15 AND r._value_3 = FLOOR(r._value_3) THEN CONVERT(CAST(r._value_3 AS SIGNED) USING utf8mb4) COLLATE utf8mb4_0900_bin WHEN r._value_3 IS NOT NULL THEN CONVERT(r._value_3 USING utf8mb4) COLLATE utf8mb4_0900_bin END, '(missing)'))
            WHEN _place_1 = _strength_5 THEN CONCAT('visits = ', COALESCE(CASE WHEN ABS(r._value_4) < 1e15 AND r._value_4 = FLOOR(r._value_4) THEN CONVERT(CAST(r._value_4 AS SIGNED) USING utf8mb4) COLLATE utf8mb4_0900_bin WHEN r._value_4 IS NOT NULL THEN CONVERT(r._value_4 USING utf8mb4) COLLATE utf8mb4_0900_bin END, '(missing)'))
        END AS _reason_1,
        CASE
            WHEN _place_2 < 1e-9 THEN NULL
            WHEN _place_2 = _strength_1 THEN CONCAT('plan = ', COALESCE(CONVERT(r._value_0 USING utf8mb4) COLLATE utf8mb4_0900_bin, '(missing)'))
            WHEN _place_2 = _strength_2 THEN CONCAT('region = ', COALESCE(CONVERT(r._value_1 USING utf8mb4) COLLATE utf8mb4_0900_bin, '(missing)'))
            WHEN _place_2 = _strength_3 THEN CONCAT('age = ', COALESCE(CASE WHEN ABS(r._value_2) < 1e15 AND r._value_2 = FLOOR(r._value_2) THEN CONVERT(CAST(r._value_2 AS SIGNED) USING utf8mb4) COLLATE utf8mb4_0900_bin WHEN r._value_2 IS NOT NULL THEN CONVERT(r._value_2 USING utf8mb4) COLLATE utf8mb4_0900_bin END, '(missing)'))
            WHEN _place_2 = _strength_4 THEN CONCAT('spend = ', COALESCE(CASE WHEN ABS(r._value_3) < 1e15 AND r._value_3 = FLOOR(r._value_3) THEN CONVERT(CAST(r._value_3 AS SIGNED) USING utf8mb4) COLLATE utf8mb4_0900_bin WHEN r._value_3 IS NOT NULL THEN CONVERT(r._value_3 USING utf8mb4) COLLATE utf8mb4_0900_bin END, '(missing)'))
            WHEN _place_2 = _strength_5 THEN CONCAT('visits = ', COALESCE(CASE WHEN ABS(r._value_4) < 1e15 AND r._value_4 = FLOOR(r._value_4) THEN CONVERT(CAST(r._value_4 AS SIGNED) USING utf8mb4) COLLATE utf8mb4_0900_bin WHEN r._value_4 IS NOT NULL THEN CONVERT(r._value_4 USING utf8mb4) COLLATE utf8mb4_0900_bin END, '(missing)'))
        END AS _reason_2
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
