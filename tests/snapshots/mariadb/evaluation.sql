-- nbsql evaluation, by summary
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
        CONVERT(r.`y` USING utf8mb4) COLLATE utf8mb4_nopad_bin AS _actual,
        CONVERT(r.`plan` USING utf8mb4) COLLATE utf8mb4_nopad_bin AS _f1_plan,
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
        r._actual, r._row,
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
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_best AS (
    SELECT
        r._actual, r._score_0, r._score_1, r._score_2, r._score_3,
        GREATEST(_score_0, _score_1, _score_2, _score_3) AS _best
    FROM nbsql_scores AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_totals AS (
    SELECT
        r._actual, r._score_0, r._score_1, r._score_2, r._score_3, r._best,
        (CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END + CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END + CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END + CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END) AS _total,
        CASE WHEN _score_0 - _best > -1e-09 THEN 0 WHEN _score_1 - _best > -1e-09 THEN 1 WHEN _score_2 - _best > -1e-09 THEN 2 WHEN _score_3 - _best > -1e-09 THEN 3 END AS _class
    FROM nbsql_best AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM DUAL WHERE 0
),
nbsql_predictions AS (
    SELECT
        r._actual,
        CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END / _total AS _probability_0,
        CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END / _total AS _probability_1,
        CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END / _total AS _probability_2,
        CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END / _total AS _probability_3,
        _class,
        CASE _class WHEN 0 THEN CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END / _total WHEN 1 THEN CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END / _total WHEN 2 THEN CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END / _total WHEN 3 THEN CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END / _total END AS _probability
    FROM nbsql_totals AS r
),
nbsql_labels AS (
    SELECT class_id, CONVERT(label USING utf8mb4) COLLATE utf8mb4_nopad_bin AS label FROM (
    SELECT 0 AS class_id, CONVERT('A' USING utf8mb4) COLLATE utf8mb4_nopad_bin AS label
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
        SUM(n * CASE WHEN positive = 0 THEN 0 ELSE CASE WHEN probability > 1e-15 THEN -LN(probability) ELSE -LN(CAST(1e-15 AS DOUBLE)) END END) AS surprise,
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
