-- nbsql evaluation, by summary
WITH nbsql_classes AS (
    SELECT c.class_id, CAST(c.label AS VARCHAR) AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN "main"."nbsql_log_priors" AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, error('nbsql: the model was retrained or dropped since this query was made')) >= 0
),
nbsql_inputs AS MATERIALIZED (
    -- Each feature's level or number. NULL is missing, and adds nothing to any class.
    SELECT
        CAST(r."y" AS VARCHAR) COLLATE "C" AS _actual,
        CAST(r."plan" AS VARCHAR) COLLATE "C" AS _f1_plan,
        r."region" AS _f2_region,
        CASE WHEN isfinite(CAST(r."visits" AS DOUBLE)) THEN CASE WHEN CAST(r."visits" AS DOUBLE) <= 3.0e0 THEN CASE WHEN CAST(r."visits" AS DOUBLE) <= 1.0e0 THEN 0 ELSE 1 END ELSE 2 END END AS _f5_visits,
        ROW_NUMBER() OVER () AS _f6_remark,
        CAST(r."remark" AS VARCHAR) COLLATE "C" AS _f6_remark_text,
        (CASE WHEN ABS(CAST(r."age" AS DOUBLE) - (-8.93336e+06 + 8.93343e+06) / 2) > (8.93343e+06 - -8.93336e+06) / 2
            THEN CASE WHEN isfinite(CAST(r."age" AS DOUBLE)) THEN GREATEST(-8.93336e+06, LEAST(CAST(r."age" AS DOUBLE), 8.93343e+06)) END
            ELSE CAST(r."age" AS DOUBLE) END - 34.667) * 0.112 AS _f3_age,
        (CASE WHEN ABS(CAST(r."spend" AS DOUBLE) - (-957199 + 957202) / 2) > (957202 - -957199) / 2
            THEN CASE WHEN isfinite(CAST(r."spend" AS DOUBLE)) THEN GREATEST(-957199, LEAST(CAST(r."spend" AS DOUBLE), 957202)) END
            ELSE CAST(r."spend" AS DOUBLE) END - 1.521) * 1.045 AS _f4_spend,
        ROW_NUMBER() OVER () AS _row
    FROM "main"."t" AS r
    UNION ALL BY NAME
    SELECT 0 AS _row FROM range(1000000), (SELECT 1 FROM nbsql_classes WHERE log_prior > 1e300) AS none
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
nbsql_pack_1_1 AS (
    SELECT
f2_region.odds_1 + f5_visits.odds_1 + f1_plan.odds_1 AS odds_1,
f2_region.odds_2 + f5_visits.odds_2 + f1_plan.odds_2 AS odds_2,
f2_region.odds_3 + f5_visits.odds_3 + f1_plan.odds_3 AS odds_3,
        ((COALESCE(f2_region.level_id, 0) * 4 + COALESCE(f5_visits.level_id, 0)) * 3 + COALESCE(f1_plan.level_id, 0)) AS combination
    FROM (
        SELECT level_id, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 2
        GROUP BY level_id
        UNION ALL
        SELECT 0, 0, 0, 0
    ) AS f2_region
    CROSS JOIN (
        SELECT level_id, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 5
        GROUP BY level_id
        UNION ALL
        SELECT 0, 0, 0, 0
    ) AS f5_visits
    CROSS JOIN (
        SELECT level_id, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 1
        GROUP BY level_id
        UNION ALL
        SELECT 0, 0, 0, 0
    ) AS f1_plan
),
nbsql_vectors_1 AS (
    SELECT
        r.*,
        ((COALESCE(f2_region.level_id, 0) * 4 + COALESCE(f5_visits.level_id, 0)) * 3 + COALESCE(f1_plan.level_id, 0)) AS _pack_1,
        [
            COALESCE(r._f3_age, 0) * COALESCE(r._f3_age, 0), COALESCE(r._f3_age, 0), CAST(r._f3_age IS NOT NULL AS DOUBLE),
            COALESCE(r._f4_spend, 0) * COALESCE(r._f4_spend, 0), COALESCE(r._f4_spend, 0), CAST(r._f4_spend IS NOT NULL AS DOUBLE),
        ] AS _powers,
    FROM nbsql_inputs AS r
    LEFT JOIN (
        SELECT CAST(level AS BIGINT) AS level_key, level_id
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 2 AND class_id = 0
        UNION ALL SELECT NULL, 0
    ) AS f2_region ON f2_region.level_key IS NOT DISTINCT FROM r._f2_region
    LEFT JOIN (
        SELECT CAST(level AS BIGINT) AS level_key, level_id
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 5 AND class_id = 0
        UNION ALL SELECT NULL, 0
    ) AS f5_visits ON f5_visits.level_key IS NOT DISTINCT FROM r._f5_visits
    LEFT JOIN (
        SELECT level AS level_key, level_id
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 1 AND class_id = 0
        UNION ALL SELECT NULL, 0
    ) AS f1_plan ON f1_plan.level_key IS NOT DISTINCT FROM r._f1_plan
),
nbsql_scores AS (
    SELECT
        r._actual, r._row,
        priors._score_0 AS _score_0,
        priors._score_1
            + pack_1.odds_1
            + list_inner_product(r._powers, [0.021, 0.039, -0.02, -0.28, 0.78, 0.305])
            + COALESCE(f6_remark.odds_1, 0) AS _score_1,
        priors._score_2
            + pack_1.odds_2
            + list_inner_product(r._powers, [0.0e0, 0.076, 0.001, 0.0e0, 0.247, 0.086])
            + COALESCE(f6_remark.odds_2, 0) AS _score_2,
        priors._score_3
            + pack_1.odds_3
            + list_inner_product(r._powers, [0.0e0, 0.113, 0.0e0, -0.28, 1.173, 0.169])
            + COALESCE(f6_remark.odds_3, 0) AS _score_3
    FROM nbsql_vectors_1 AS r
    CROSS JOIN nbsql_priors AS priors
    JOIN nbsql_pack_1_1 AS pack_1 ON pack_1.combination = r._pack_1
    LEFT JOIN (
        SELECT _document, SUM(odds_1) AS odds_1, SUM(odds_2) AS odds_2, SUM(odds_3) AS odds_3
        FROM (
            SELECT  _document, unnest(string_split(regexp_replace(lower(CASE WHEN regexp_matches(_text, '[\x{3005}-\x{3007}\x{3041}-\x{30ff}\x{3400}-\x{9fff}\x{f900}-\x{faff}\x{ff66}-\x{ff9f}\x{20000}-\x{323af}]') THEN regexp_replace(regexp_replace(_text, '[\x{3005}-\x{3007}\x{3041}-\x{30ff}\x{3400}-\x{9fff}\x{f900}-\x{faff}\x{ff66}-\x{ff9f}\x{20000}-\x{323af}]+', ' \0 ', 'g'), '[\x{3005}-\x{3007}\x{3041}-\x{30ff}\x{3400}-\x{9fff}\x{f900}-\x{faff}\x{ff66}-\x{ff9f}\x{20000}-\x{323af}]', '\0 \0', 'g') ELSE _text END), '[^\p{L}\p{N}_]+', ' ', 'g'), ' ')) COLLATE "C" AS word
            FROM (SELECT  r._f6_remark AS _document, r._f6_remark_text AS _text FROM nbsql_inputs AS r) AS r
        ) AS w
        JOIN (
        SELECT level AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 6
        GROUP BY level
    ) AS l ON l.level_key = w.word
        GROUP BY _document
    ) AS f6_remark ON f6_remark._document = r._f6_remark
),
nbsql_best AS (
    SELECT
        r._actual, r._score_0, r._score_1, r._score_2, r._score_3,
        GREATEST(_score_0, _score_1, _score_2, _score_3) AS _best
    FROM nbsql_scores AS r
),
nbsql_totals AS (
    SELECT
        r._actual, r._score_0, r._score_1, r._score_2, r._score_3, r._best,
        (EXP(_score_0 - _best) + EXP(_score_1 - _best) + EXP(_score_2 - _best) + EXP(_score_3 - _best)) AS _total,
        CASE WHEN _score_0 - _best > -1e-09 THEN 0 WHEN _score_1 - _best > -1e-09 THEN 1 WHEN _score_2 - _best > -1e-09 THEN 2 WHEN _score_3 - _best > -1e-09 THEN 3 END AS _class
    FROM nbsql_best AS r
),
nbsql_predictions AS (
    SELECT
        r._actual,
        EXP(_score_0 - _best) / _total AS _probability_0,
        EXP(_score_1 - _best) / _total AS _probability_1,
        EXP(_score_2 - _best) / _total AS _probability_2,
        EXP(_score_3 - _best) / _total AS _probability_3,
        _class,
        CASE _class WHEN 0 THEN EXP(_score_0 - _best) / _total WHEN 1 THEN EXP(_score_1 - _best) / _total WHEN 2 THEN EXP(_score_2 - _best) / _total WHEN 3 THEN EXP(_score_3 - _best) / _total END AS _probability
    FROM nbsql_totals AS r
),
nbsql_labels AS (
    SELECT class_id, CAST(label AS VARCHAR) COLLATE "C" AS label FROM (SELECT * FROM (VALUES
        (0, 'A'),
        (1, 'B'),
        (2, 'C'),
        (3, 'D')) AS literal_rows (class_id, label)) AS listed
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
)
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
    CAST(COALESCE(MAX(row_count), 0) AS BIGINT) AS row_count,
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
