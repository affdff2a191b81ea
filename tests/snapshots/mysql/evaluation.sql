-- nbsql evaluation, by summary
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
        CONVERT(r.`y` USING utf8mb4) COLLATE utf8mb4_0900_bin AS _actual,
        CONVERT(r.`plan` USING utf8mb4) COLLATE utf8mb4_0900_bin AS _f1_plan,
        r.`region` AS _f2_region,
        (CASE WHEN ABS(CAST(r.`age` AS DOUBLE) - n.f3_age_centre) >= 1e6 * n.f3_age_spread THEN CASE WHEN CAST(r.`age` AS DOUBLE) IS NOT NULL THEN n.f3_age_centre + SIGN(CAST(r.`age` AS DOUBLE) - n.f3_age_centre) * 1e6 * n.f3_age_spread END ELSE CAST(r.`age` AS DOUBLE) END - n.f3_age_centre) / n.f3_age_spread AS _f3_age,
        (CASE WHEN ABS(CAST(r.`spend` AS DOUBLE) - n.f4_spend_centre) >= 1e6 * n.f4_spend_spread THEN CASE WHEN CAST(r.`spend` AS DOUBLE) IS NOT NULL THEN n.f4_spend_centre + SIGN(CAST(r.`spend` AS DOUBLE) - n.f4_spend_centre) * 1e6 * n.f4_spend_spread END ELSE CAST(r.`spend` AS DOUBLE) END - n.f4_spend_centre) / n.f4_spend_spread AS _f4_spend,
        CASE WHEN CAST(r.`visits` AS DOUBLE) IS NOT NULL THEN CASE WHEN CAST(r.`visits` AS DOUBLE) <= 3.0e0 THEN CASE WHEN CAST(r.`visits` AS DOUBLE) <= 1.0e0 THEN 0 ELSE 1 END ELSE 2 END END AS _f5_visits,
        0 AS _row
    FROM `test`.`t` AS r
    CROSS JOIN nbsql_ranges AS n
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
    FROM `test`.`nbsql_gaussians` AS learned
    WHERE version_id = '…' AND feature_id IN (3, 4)
),
nbsql_scores AS (
    SELECT
        r._actual, r._row,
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
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_best AS (
    SELECT
        r._actual, r._score_0, r._score_1, r._score_2, r._score_3,
        GREATEST(_score_0, _score_1, _score_2, _score_3) AS _best
    FROM nbsql_scores AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_odds AS (
    SELECT
        r._actual,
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
        r._actual, r._odds_0, r._odds_1, r._odds_2, r._odds_3, r._class,
        (_odds_0 + _odds_1 + _odds_2 + _odds_3) AS _total
    FROM nbsql_odds AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_predictions AS (
    SELECT
        r._actual,
        _odds_0 / _total AS _probability_0,
        _odds_1 / _total AS _probability_1,
        _odds_2 / _total AS _probability_2,
        _odds_3 / _total AS _probability_3,
        _class,
        CASE _class WHEN 0 THEN _odds_0 WHEN 1 THEN _odds_1 WHEN 2 THEN _odds_2 WHEN 3 THEN _odds_3 END / _total AS _probability
    FROM nbsql_totals AS r
),
nbsql_labels AS (
    SELECT class_id, CONVERT(label USING utf8mb4) COLLATE utf8mb4_0900_bin AS label FROM (
    SELECT 0 AS class_id, CONVERT('A' USING utf8mb4) COLLATE utf8mb4_0900_bin AS label
    UNION ALL SELECT 1, 'B'
    UNION ALL SELECT 2, 'C'
    UNION ALL SELECT 3, 'D'
) AS listed
),
nbsql_scored AS (
SELECT
        c.class_id AS class_id,
        1 AS n,
        CASE c.class_id WHEN 0 THEN r._probability_0 WHEN 1 THEN r._probability_1 WHEN 2 THEN r._probability_2 WHEN 3 THEN r._probability_3 END AS probability,
        CASE WHEN r._class = c.class_id THEN 1 ELSE 0 END AS chosen,
        CASE WHEN actual.class_id = c.class_id THEN 1 ELSE 0 END AS positive,
        CASE WHEN actual.class_id IS NULL AND c.class_id = 0 THEN r._actual END AS unseen
    FROM nbsql_predictions AS r
    LEFT JOIN nbsql_labels AS actual ON actual.label = r._actual
    CROSS JOIN nbsql_labels AS c
    WHERE TRIM(r._actual) <> ''
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0)
,
nbsql_ranks AS (
    SELECT
        r.*,
        -- Rows with one probability share the mean of their ranks.
        RANK() OVER rising + COUNT(*) OVER rising AS twice_rank
    FROM nbsql_scored AS r
    WINDOW rising AS (PARTITION BY class_id ORDER BY probability ASC)
),
nbsql_sums AS (
    SELECT
        class_id, unseen,
        SUM(n) AS row_count,
        SUM(n * positive) AS positives,
        SUM(n * chosen) AS chosen,
        SUM(n * positive * chosen) AS hits,
        SUM(n * positive * CAST(twice_rank AS DOUBLE)) / 2 AS ranks,
        SUM(n * CASE WHEN positive = 0 THEN 0 WHEN probability > 1e-15 THEN -LN(probability) ELSE -LN(1e-15) END) AS surprise,
        SUM(n * CASE WHEN ABS(probability - positive) < 1e-154 THEN 0e0 ELSE (probability - positive) * (probability - positive) END) AS squares
    FROM nbsql_ranks
    GROUP BY class_id, unseen
),
nbsql_by_class AS (
    SELECT
        class_id,
        CAST(SUM(row_count) AS DOUBLE) AS row_count,
        CAST(SUM(positives) AS DOUBLE) AS positives,
        CAST(SUM(chosen) AS DOUBLE) AS chosen,
        CAST(SUM(hits) AS DOUBLE) AS hits,
        CAST(SUM(ranks) AS DOUBLE) AS ranks,
        CAST(SUM(surprise) AS DOUBLE) AS surprise,
        CAST(SUM(squares) AS DOUBLE) AS squares,
        COUNT(unseen) AS unseen_labels,
        SUM(CASE WHEN unseen IS NULL THEN 0 ELSE row_count END) AS unseen_rows,
        MAX(CASE WHEN unseen IS NULL THEN 0 ELSE row_count END) AS commonest_unseen
    FROM nbsql_sums
    GROUP BY class_id
)
SELECT
    CAST(COALESCE(MAX(row_count), 0) AS SIGNED) AS row_count,
    SUM(hits) / MAX(row_count) AS accuracy,
    GREATEST(MAX(positives), MAX(commonest_unseen)) / MAX(row_count) AS baseline_accuracy,
    SUM(surprise - unseen_rows * LN(CAST(1e-15 AS DOUBLE))) / MAX(row_count) AS log_loss,
    SUM(squares + unseen_rows) / MAX(row_count) / CASE WHEN COUNT(*) + SUM(unseen_labels) = 2 THEN 2 ELSE 1 END AS brier,
    SUM(COALESCE(CAST(2 * hits AS DOUBLE) / NULLIF(chosen + positives, 0), 0)) / SUM(SIGN(chosen + positives) + unseen_labels) AS macro_f1,
    AVG(CASE
        WHEN positives > 0 AND positives < row_count
        THEN (ranks - positives * (positives + 1) / 2) / positives / (row_count - positives)
    END) AS roc_auc
FROM nbsql_by_class
