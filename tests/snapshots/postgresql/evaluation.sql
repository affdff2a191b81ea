-- nbsql evaluation, by summary
WITH nbsql_classes AS NOT MATERIALIZED (
    SELECT c.class_id, CAST(c.label || '' AS text) AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN "test"."nbsql_log_priors" AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, CAST(CONCAT('nbsql: the model was retrained or dropped since this query was made', c.class_id) AS INTEGER)) >= 0
),
nbsql_inputs AS (
    -- Each feature's level or number. NULL is missing, and adds nothing to any class.
    SELECT NULL + generate_series(1, 1) AS _fence,
        CAST(r."y" AS TEXT) COLLATE "C" AS _actual,
        CAST(r."plan" AS TEXT) COLLATE "C" AS _f1_plan,
        r."region" AS _f2_region,
        CASE WHEN ABS(CAST(r."visits" AS DOUBLE PRECISION)) <= 1.79769e+308 THEN CASE WHEN CAST(r."visits" AS DOUBLE PRECISION) <= 3.0e0 THEN CASE WHEN CAST(r."visits" AS DOUBLE PRECISION) <= 1.0e0 THEN 0 ELSE 1 END ELSE 2 END END AS _f5_visits,
        CASE WHEN octet_length(convert_to(CAST(r."remark" AS TEXT) COLLATE "C", 'UTF8')) = length(CAST(r."remark" AS TEXT) COLLATE "C")
    THEN string_to_array(regexp_replace(lower(CAST(r."remark" AS TEXT) COLLATE "C" COLLATE "C"), '[^a-z0-9_ ]+', ' ', 'g'), ' ')
    ELSE regexp_split_to_array(lower((CASE WHEN CAST(r."remark" AS TEXT) COLLATE "C" ~ E'[\\U00003005-\\U00003007\\U00003041-\\U000030ff\\U00003400-\\U00009fff\\U0000f900-\\U0000faff\\U0000ff66-\\U0000ff9f\\U00020000-\\U000323af]' THEN regexp_replace(regexp_replace(CAST(r."remark" AS TEXT) COLLATE "C", E'[\\U00003005-\\U00003007\\U00003041-\\U000030ff\\U00003400-\\U00009fff\\U0000f900-\\U0000faff\\U0000ff66-\\U0000ff9f\\U00020000-\\U000323af]+', E' \\& ', 'g'), E'[\\U00003005-\\U00003007\\U00003041-\\U000030ff\\U00003400-\\U00009fff\\U0000f900-\\U0000faff\\U0000ff66-\\U0000ff9f\\U00020000-\\U000323af]', E'\\& \\&', 'g') ELSE CAST(r."remark" AS TEXT) COLLATE "C" END) COLLATE "und-x-icu"), E'[^[:alnum:]_\\u00b2-\\u00b3\\u00b9\\u00bc-\\u00be\\u09f4-\\u09f9\\u0b72-\\u0b77\\u0bf0-\\u0bf2\\u0c78-\\u0c7e\\u0d58-\\u0d5e\\u0d70-\\u0d78\\u0f2a-\\u0f33\\u1369-\\u137c\\u16ee-\\u16f0\\u17f0-\\u17f9\\u19da\\u2070\\u2074-\\u2079\\u2080-\\u2089\\u2150-\\u2182\\u2185-\\u2189\\u2460-\\u249b\\u24ea-\\u24ff\\u2776-\\u2793\\u2cfd\\u3007\\u3021-\\u3029\\u3038-\\u303a\\u3192-\\u3195\\u3220-\\u3229\\u3248-\\u324f\\u3251-\\u325f\\u3280-\\u3289\\u32b1-\\u32bf\\ua6e6-\\ua6ef\\ua830-\\ua835]+') COLLATE "C"
END AS _f6_remark,
        (CASE WHEN CAST(r."age" AS DOUBLE PRECISION) NOT BETWEEN -8.93336e+06 AND 8.93343e+06
            THEN CASE WHEN ABS(CAST(r."age" AS DOUBLE PRECISION)) <= 1.79769e+308 THEN GREATEST(-8.93336e+06, LEAST(CAST(r."age" AS DOUBLE PRECISION), 8.93343e+06)) END
            ELSE CAST(r."age" AS DOUBLE PRECISION) END - 34.667) * 0.112 AS _f3_age,
        (CASE WHEN CAST(r."spend" AS DOUBLE PRECISION) NOT BETWEEN -957199 AND 957202
            THEN CASE WHEN ABS(CAST(r."spend" AS DOUBLE PRECISION)) <= 1.79769e+308 THEN GREATEST(-957199, LEAST(CAST(r."spend" AS DOUBLE PRECISION), 957202)) END
            ELSE CAST(r."spend" AS DOUBLE PRECISION) END - 1.521) * 1.045 AS _f4_spend,
        0 AS _row
    FROM "test"."t" AS r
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
    SELECT NULL + generate_series(1, 1) AS _fence,
        r._actual, r._row,
        priors._score_0 AS _score_0,
        priors._score_1
            + COALESCE((0.021 * r._f3_age + 0.039) * r._f3_age + -0.02, 0)
            + COALESCE((-0.28 * r._f4_spend + 0.78) * r._f4_spend + 0.305, 0)
            + COALESCE(f1_plan.odds_1, 0)
            + COALESCE(f2_region.odds_1, 0)
            + COALESCE(f5_visits.odds_1, 0)
            + COALESCE(f6_remark.odds_1, 0) AS _score_1,
        priors._score_2
            + COALESCE((0.0e0 * r._f3_age + 0.076) * r._f3_age + 0.001, 0)
            + COALESCE((0.0e0 * r._f4_spend + 0.247) * r._f4_spend + 0.086, 0)
            + COALESCE(f1_plan.odds_2, 0)
            + COALESCE(f2_region.odds_2, 0)
            + COALESCE(f5_visits.odds_2, 0)
            + COALESCE(f6_remark.odds_2, 0) AS _score_2,
        priors._score_3
            + COALESCE((0.0e0 * r._f3_age + 0.113) * r._f3_age + 0.0e0, 0)
            + COALESCE((-0.28 * r._f4_spend + 1.173) * r._f4_spend + 0.169, 0)
            + COALESCE(f1_plan.odds_3, 0)
            + COALESCE(f2_region.odds_3, 0)
            + COALESCE(f5_visits.odds_3, 0)
            + COALESCE(f6_remark.odds_3, 0) AS _score_3
    FROM nbsql_inputs AS r
    LEFT JOIN nbsql_priors AS priors ON priors.zero = 0 * num_nulls(r._row)
    LEFT JOIN (
        SELECT * FROM (SELECT DISTINCT ON (level_key) * FROM (
        SELECT level AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 1
        GROUP BY level
        ) AS levels) AS levels ORDER BY 1 DESC
    ) AS f1_plan ON f1_plan.level_key = r._f1_plan
    LEFT JOIN (
        SELECT * FROM (SELECT DISTINCT ON (level_key) * FROM (
        SELECT CAST(level AS BIGINT) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 2
        GROUP BY level
        ) AS levels) AS levels ORDER BY 1 DESC
    ) AS f2_region ON f2_region.level_key = r._f2_region
    LEFT JOIN (
        SELECT * FROM (SELECT DISTINCT ON (level_key) * FROM (
        SELECT CAST(level AS BIGINT) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 5
        GROUP BY level
        ) AS levels) AS levels ORDER BY 1 DESC
    ) AS f5_visits ON f5_visits.level_key = r._f5_visits
    LEFT JOIN LATERAL (
        SELECT SUM(odds_1) AS odds_1, SUM(odds_2) AS odds_2, SUM(odds_3) AS odds_3
        FROM (SELECT  0 AS _document, unnest(r._f6_remark) AS word) AS w
        LEFT JOIN (SELECT NULL + generate_series(1, 1) AS _fence, n > 0 AS is_there FROM generate_series(1, 20) AS n WHERE current_user IS NULL) AS phantoms ON TRUE
        CROSS JOIN LATERAL (
        SELECT level AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 6
            AND LEFT(level, 200) = LEFT(w.word, 200) AND level = w.word AND phantoms.is_there IS NULL
        GROUP BY level
    ) AS l
        
    ) AS f6_remark ON TRUE
),
nbsql_best AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
        r._actual, r._score_0, r._score_1, r._score_2, r._score_3,
        GREATEST(_score_0, _score_1, _score_2, _score_3) AS _best
    FROM nbsql_scores AS r
),
nbsql_totals AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
        r._actual, r._score_0, r._score_1, r._score_2, r._score_3, r._best,
        (CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END + CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END + CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END + CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END) AS _total,
        CASE WHEN _score_0 - _best > -1e-09 THEN 0 WHEN _score_1 - _best > -1e-09 THEN 1 WHEN _score_2 - _best > -1e-09 THEN 2 WHEN _score_3 - _best > -1e-09 THEN 3 END AS _class
    FROM nbsql_best AS r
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
    SELECT class_id, CAST(label AS TEXT) COLLATE "C" AS label FROM (SELECT * FROM (VALUES
        (0, 'A'),
        (1, 'B'),
        (2, 'C'),
        (3, 'D')) AS literal_rows (class_id, label)) AS listed
),
nbsql_scored AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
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
        SUM(n * positive * CAST(twice_rank AS DOUBLE PRECISION)) / 2 AS ranks,
        SUM(n * CASE WHEN positive = 0 THEN 0 ELSE CASE WHEN probability > 1e-15 THEN -LN(probability) ELSE -LN(CAST(1e-15 AS DOUBLE PRECISION)) END END) AS surprise,
        SUM(n * CASE WHEN ABS(probability - positive) < 1e-154 THEN 0e0 ELSE (probability - positive) * (probability - positive) END) AS squares
    FROM nbsql_ranks
    GROUP BY class_id, unseen
),
nbsql_by_class AS (
    SELECT
        class_id,
        CAST(SUM(row_count) AS DOUBLE PRECISION) AS row_count,
        CAST(SUM(positives) AS DOUBLE PRECISION) AS positives,
        CAST(SUM(chosen) AS DOUBLE PRECISION) AS chosen,
        CAST(SUM(hits) AS DOUBLE PRECISION) AS hits,
        CAST(SUM(ranks) AS DOUBLE PRECISION) AS ranks,
        CAST(SUM(surprise) AS DOUBLE PRECISION) AS surprise,
        CAST(SUM(squares) AS DOUBLE PRECISION) AS squares,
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
    SUM(surprise - unseen_rows * LN(CAST(1e-15 AS DOUBLE PRECISION))) / MAX(row_count) AS log_loss,
    SUM(squares + unseen_rows) / MAX(row_count) / CASE WHEN COUNT(*) + SUM(unseen_labels) = 2 THEN 2 ELSE 1 END AS brier,
    SUM(COALESCE(CAST(2 * hits AS DOUBLE PRECISION) / NULLIF(chosen + positives, 0), 0)) / SUM(SIGN(chosen + positives) + unseen_labels) AS macro_f1,
    AVG(CASE
        WHEN positives > 0 AND positives < row_count
        THEN (ranks - positives * (positives + 1) / 2) / positives / (row_count - positives)
    END) AS roc_auc
FROM nbsql_by_class
