-- nbsql prediction, pivoted plan
WITH nbsql_classes AS NOT MATERIALIZED (
    SELECT c.class_id, CAST(c.label || '' AS text) AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN "test"."nbsql_log_priors" AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, CAST(CONCAT('nbsql: the model was retrained or dropped since this query was made', c.class_id) AS INTEGER)) >= 0
),
nbsql_inputs AS (
    -- Each feature's level or number. NULL is missing, and adds nothing to any class.
    SELECT NULL + generate_series(1, 1) AS _fence,
        r."id" AS "id",
        r."plan" AS _value_0,
        r."region" AS _value_1,
        r."age" AS _value_2,
        r."spend" AS _value_3,
        r."visits" AS _value_4,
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
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f3_age, r._f4_spend, r._row,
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
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3,
        GREATEST(_score_0, _score_1, _score_2, _score_3) AS _best
    FROM nbsql_scores AS r
),
nbsql_totals AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best,
        (CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END + CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END + CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END + CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END) AS _total,
        CASE WHEN _score_0 - _best > -1e-09 THEN 0 WHEN _score_1 - _best > -1e-09 THEN 1 WHEN _score_2 - _best > -1e-09 THEN 2 WHEN _score_3 - _best > -1e-09 THEN 3 END AS _class
    FROM nbsql_best AS r
),
nbsql_merits AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._total,
        _score_0 - _best AS _merit_0,
        CASE WHEN CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END / _total >= 0.3e0 - 1e-12 THEN 1 ELSE -1e280 END AS _merit_1,
        _score_2 - _best AS _merit_2,
        _score_3 - _best AS _merit_3
    FROM nbsql_totals AS r
),
nbsql_most_merit AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._total, r._merit_0, r._merit_1, r._merit_2, r._merit_3,
        GREATEST(_merit_0, _merit_1, _merit_2, _merit_3) AS _most
    FROM nbsql_merits AS r
),
nbsql_decided AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._total,
        CASE WHEN _merit_0 - _most > -1e-09 THEN 0 WHEN _merit_1 - _most > -1e-09 THEN 1 WHEN _merit_2 - _most > -1e-09 THEN 2 WHEN _merit_3 - _most > -1e-09 THEN 3 END AS _class
    FROM nbsql_most_merit AS r
),
nbsql_compared AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._total, r._class,
        GREATEST(CASE WHEN _class = 0 THEN -1e300 ELSE _score_0 END, CASE WHEN _class = 1 THEN -1e300 ELSE _score_1 END, CASE WHEN _class = 2 THEN -1e300 ELSE _score_2 END, CASE WHEN _class = 3 THEN -1e300 ELSE _score_3 END) AS _next
    FROM nbsql_decided AS r
),
nbsql_predictions AS (
    SELECT
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f3_age, r._f4_spend,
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
    SELECT NULL + generate_series(1, 1) AS _fence,
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f3_age, r._f4_spend,
        _class AS _subject,
        _other AS _other
    FROM nbsql_predictions AS r
),
nbsql_terms_1 AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._subject, r._other,
        COALESCE((g_subject.f3_curvature * r._f3_age + g_subject.f3_slope) * r._f3_age + g_subject.f3_height, 0)
            - COALESCE((g_other.f3_curvature * r._f3_age + g_other.f3_slope) * r._f3_age + g_other.f3_height, 0) AS _term_3,
        COALESCE((g_subject.f4_curvature * r._f4_spend + g_subject.f4_slope) * r._f4_spend + g_subject.f4_height, 0)
            - COALESCE((g_other.f4_curvature * r._f4_spend + g_other.f4_slope) * r._f4_spend + g_other.f4_height, 0) AS _term_4,
        COALESCE(CASE r._subject WHEN 1 THEN f1_plan.odds_1 WHEN 2 THEN f1_plan.odds_2 WHEN 3 THEN f1_plan.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f1_plan.odds_1 WHEN 2 THEN f1_plan.odds_2 WHEN 3 THEN f1_plan.odds_3 ELSE 0 END, 0) AS _term_1,
        COALESCE(CASE r._subject WHEN 1 THEN f2_region.odds_1 WHEN 2 THEN f2_region.odds_2 WHEN 3 THEN f2_region.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f2_region.odds_1 WHEN 2 THEN f2_region.odds_2 WHEN 3 THEN f2_region.odds_3 ELSE 0 END, 0) AS _term_2,
        COALESCE(CASE r._subject WHEN 1 THEN f5_visits.odds_1 WHEN 2 THEN f5_visits.odds_2 WHEN 3 THEN f5_visits.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f5_visits.odds_1 WHEN 2 THEN f5_visits.odds_2 WHEN 3 THEN f5_visits.odds_3 ELSE 0 END, 0) AS _term_5,
        COALESCE(f6_remark.evidence, 0) AS _term_6,
        f6_remark.words AS _words_6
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
        FROM "test"."nbsql_gaussians" AS learned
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
        FROM "test"."nbsql_gaussians" AS learned
        WHERE version_id = '…'
    ) AS curves
    WHERE feature_id IN (3, 4) GROUP BY class_id
    ) AS g_other ON g_other.class_id = r._other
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
        SELECT
            
            SUM(evidence) AS evidence,
            NULLIF(CASE
                WHEN SUM(evidence) >= 0 THEN array_to_string((array_agg(word ORDER BY ROUND(evidence * 1e9) DESC, word ASC) FILTER (WHERE evidence > 0 AND word <> '(document)'))[1:3], ', ')
                ELSE array_to_string((array_agg(word ORDER BY ROUND(evidence * -1e9) DESC, word ASC) FILTER (WHERE evidence < 0 AND word <> '(document)'))[1:3], ', ')
            END, '') AS words
        FROM (
        SELECT _document, _subject, _other, word, SUM(l_subject.log_likelihood - l_other.log_likelihood) AS evidence
        FROM (SELECT r._subject, r._other, 0 AS _document, unnest(r._f6_remark) AS word) AS w
        LEFT JOIN (SELECT NULL + generate_series(1, 1) AS _fence, n > 0 AS is_there FROM generate_series(1, 20) AS n WHERE current_user IS NULL) AS phantoms ON TRUE
        CROSS JOIN LATERAL (
        SELECT level AS level_key, class_id, MAX(log_likelihood) AS log_likelihood
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 6
            AND LEFT(level, 200) = LEFT(w.word, 200) AND level = w.word AND class_id = w._subject AND phantoms.is_there IS NULL
        GROUP BY level, class_id
    ) AS l_subject
        CROSS JOIN LATERAL (
        SELECT level AS level_key, class_id, MAX(log_likelihood) AS log_likelihood
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 6
            AND LEFT(level, 200) = LEFT(w.word, 200) AND level = w.word AND class_id = w._other AND phantoms.is_there IS NULL
        GROUP BY level, class_id
    ) AS l_other
        GROUP BY _document, _subject, _other, word
        ) AS by_word
        
    ) AS f6_remark ON TRUE
),
nbsql_evidence AS (
    SELECT
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._subject, r._other, r._words_6,
        _term_1 AS _evidence_1,
        _term_2 AS _evidence_2,
        _term_3 AS _evidence_3,
        _term_4 AS _evidence_4,
        _term_5 AS _evidence_5,
        _term_6 AS _evidence_6
    FROM nbsql_terms_1 AS r
),
nbsql_strengths AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._words_6,
        r._evidence_1 - (ABS(r._evidence_1) + 1) * 1 * 1e-13 AS _strength_1,
        r._evidence_2 - (ABS(r._evidence_2) + 1) * 2 * 1e-13 AS _strength_2,
        r._evidence_3 - (ABS(r._evidence_3) + 1) * 3 * 1e-13 AS _strength_3,
        r._evidence_4 - (ABS(r._evidence_4) + 1) * 4 * 1e-13 AS _strength_4,
        r._evidence_5 - (ABS(r._evidence_5) + 1) * 5 * 1e-13 AS _strength_5,
        r._evidence_6 - (ABS(r._evidence_6) + 1) * 6 * 1e-13 AS _strength_6
    FROM nbsql_evidence AS r
),
nbsql_place_1 AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._words_6, r._strength_1, r._strength_2, r._strength_3, r._strength_4, r._strength_5, r._strength_6,
        GREATEST(_strength_1, _strength_2, _strength_3, _strength_4, _strength_5, _strength_6) AS _place_1
    FROM nbsql_strengths AS r
),
nbsql_place_2 AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._words_6, r._strength_1, r._strength_2, r._strength_3, r._strength_4, r._strength_5, r._strength_6, r._place_1,
        GREATEST(CASE WHEN _strength_1 < _place_1 THEN _strength_1 ELSE 0 END, CASE WHEN _strength_2 < _place_1 THEN _strength_2 ELSE 0 END, CASE WHEN _strength_3 < _place_1 THEN _strength_3 ELSE 0 END, CASE WHEN _strength_4 < _place_1 THEN _strength_4 ELSE 0 END, CASE WHEN _strength_5 < _place_1 THEN _strength_5 ELSE 0 END, CASE WHEN _strength_6 < _place_1 THEN _strength_6 ELSE 0 END) AS _place_2
    FROM nbsql_place_1 AS r
),
nbsql_reasons AS (
    SELECT
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3,
        CASE WHEN _place_1 >= 1e-9 THEN CASE _place_1
            WHEN _strength_1 THEN ('plan = ' || COALESCE(CAST(r._value_0 AS TEXT) COLLATE "C", '(missing)'))
            WHEN _strength_2 THEN ('region = ' || COALESCE(CAST(r._value_1 AS TEXT) COLLATE "C", '(missing)'))
            WHEN _strength_3 THEN ('age = ' || COALESCE(CASE WHEN ABS(r._value_2) < 1e15 AND r._value_2 = ROUND(r._value_2) THEN CAST(CAST(r._value_2 AS BIGINT) AS TEXT) COLLATE "C" WHEN ABS(r._value_2) <= 1.79769e+308 THEN CAST(CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 OR pg_typeof(r._value_2) = CAST('numeric' AS regtype) THEN CAST(r._value_2 AS TEXT) ELSE CASE WHEN r._value_2 = 0 OR (ABS(r._value_2) >= 1e-4 OR ABS(r._value_2) = CAST(1e-4 AS REAL)) AND ABS(r._value_2) < CASE WHEN r._value_2 = ROUND(r._value_2) THEN 1e15 ELSE 1e15 END THEN CAST(trim_scale(CAST(CASE WHEN pg_typeof(r._value_2) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_2, '9.99999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.99999EEEE') WHEN CAST(to_char(r._value_2, '9.999999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.999999EEEE') WHEN CAST(to_char(r._value_2, '10EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '10EEEE') ELSE to_char(r._value_2, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') END END AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM(CASE WHEN pg_typeof(r._value_2) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_2, '9.99999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.99999EEEE') WHEN CAST(to_char(r._value_2, '9.999999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.999999EEEE') WHEN CAST(to_char(r._value_2, '10EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '10EEEE') ELSE to_char(r._value_2, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') END END), '[.]?0*e', 'e') END END AS TEXT) COLLATE "C" END, '(missing)'))
            WHEN _strength_4 THEN ('spend = ' || COALESCE(CASE WHEN ABS(r._value_3) < 1e15 AND r._value_3 = ROUND(r._value_3) THEN CAST(CAST(r._value_3 AS BIGINT) AS TEXT) COLLATE "C" WHEN ABS(r._value_3) <= 1.79769e+308 THEN CAST(CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 OR pg_typeof(r._value_3) = CAST('numeric' AS regtype) THEN CAST(r._value_3 AS TEXT) ELSE CASE WHEN r._value_3 = 0 OR (ABS(r._value_3) >= 1e-4 OR ABS(r._value_3) = CAST(1e-4 AS REAL)) AND ABS(r._value_3) < CASE WHEN r._value_3 = ROUND(r._value_3) THEN 1e15 ELSE 1e15 END THEN CAST(trim_scale(CAST(CASE WHEN pg_typeof(r._value_3) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_3, '9.99999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.99999EEEE') WHEN CAST(to_char(r._value_3, '9.999999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.999999EEEE') WHEN CAST(to_char(r._value_3, '10EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '10EEEE') ELSE to_char(r._value_3, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') END END AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM(CASE WHEN pg_typeof(r._value_3) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_3, '9.99999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.99999EEEE') WHEN CAST(to_char(r._value_3, '9.999999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.999999EEEE') WHEN CAST(to_char(r._value_3, '10EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '10EEEE') ELSE to_char(r._value_3, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') END END), '[.]?0*e', 'e') END END AS TEXT) COLLATE "C" END, '(missing)'))
            WHEN _strength_5 THEN ('visits = ' || COALESCE(CASE WHEN ABS(r._value_4) < 1e15 AND r._value_4 = ROUND(r._value_4) THEN CAST(CAST(r._value_4 AS BIGINT) AS TEXT) COLLATE "C" WHEN ABS(r._value_4) <= 1.79769e+308 THEN CAST(CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 OR pg_typeof(r._value_4) = CAST('numeric' AS regtype) THEN CAST(r._value_4 AS TEXT) ELSE CASE WHEN r._value_4 = 0 OR (ABS(r._value_4) >= 1e-4 OR ABS(r._value_4) = CAST(1e-4 AS REAL)) AND ABS(r._value_4) < CASE WHEN r._value_4 = ROUND(r._value_4) THEN 1e15 ELSE 1e15 END THEN CAST(trim_scale(CAST(CASE WHEN pg_typeof(r._value_4) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_4, '9.99999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.99999EEEE') WHEN CAST(to_char(r._value_4, '9.999999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.999999EEEE') WHEN CAST(to_char(r._value_4, '10EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '10EEEE') ELSE to_char(r._value_4, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') END END AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM(CASE WHEN pg_typeof(r._value_4) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_4, '9.99999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.99999EEEE') WHEN CAST(to_char(r._value_4, '9.999999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.999999EEEE') WHEN CAST(to_char(r._value_4, '10EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '10EEEE') ELSE to_char(r._value_4, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') END END), '[.]?0*e', 'e') END END AS TEXT) COLLATE "C" END, '(missing)'))
            WHEN _strength_6 THEN ('remark = ' || COALESCE(CAST(r._words_6 AS TEXT) COLLATE "C", '(absent words)'))
        END END AS _reason_1,
        CASE WHEN _place_2 >= 1e-9 THEN CASE _place_2
            WHEN _strength_1 THEN ('plan = ' || COALESCE(CAST(r._value_0 AS TEXT) COLLATE "C", '(missing)'))
            WHEN _strength_2 THEN ('region = ' || COALESCE(CAST(r._value_1 AS TEXT) COLLATE "C", '(missing)'))
            WHEN _strength_3 THEN ('age = ' || COALESCE(CASE WHEN ABS(r._value_2) < 1e15 AND r._value_2 = ROUND(r._value_2) THEN CAST(CAST(r._value_2 AS BIGINT) AS TEXT) COLLATE "C" WHEN ABS(r._value_2) <= 1.79769e+308 THEN CAST(CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 OR pg_typeof(r._value_2) = CAST('numeric' AS regtype) THEN CAST(r._value_2 AS TEXT) ELSE CASE WHEN r._value_2 = 0 OR (ABS(r._value_2) >= 1e-4 OR ABS(r._value_2) = CAST(1e-4 AS REAL)) AND ABS(r._value_2) < CASE WHEN r._value_2 = ROUND(r._value_2) THEN 1e15 ELSE 1e15 END THEN CAST(trim_scale(CAST(CASE WHEN pg_typeof(r._value_2) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_2, '9.99999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.99999EEEE') WHEN CAST(to_char(r._value_2, '9.999999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.999999EEEE') WHEN CAST(to_char(r._value_2, '10EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '10EEEE') ELSE to_char(r._value_2, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') END END AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM(CASE WHEN pg_typeof(r._value_2) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_2, '9.99999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.99999EEEE') WHEN CAST(to_char(r._value_2, '9.999999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.999999EEEE') WHEN CAST(to_char(r._value_2, '10EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '10EEEE') ELSE to_char(r._value_2, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') END END), '[.]?0*e', 'e') END END AS TEXT) COLLATE "C" END, '(missing)'))
            WHEN _strength_4 THEN ('spend = ' || COALESCE(CASE WHEN ABS(r._value_3) < 1e15 AND r._value_3 = ROUND(r._value_3) THEN CAST(CAST(r._value_3 AS BIGINT) AS TEXT) COLLATE "C" WHEN ABS(r._value_3) <= 1.79769e+308 THEN CAST(CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 OR pg_typeof(r._value_3) = CAST('numeric' AS regtype) THEN CAST(r._value_3 AS TEXT) ELSE CASE WHEN r._value_3 = 0 OR (ABS(r._value_3) >= 1e-4 OR ABS(r._value_3) = CAST(1e-4 AS REAL)) AND ABS(r._value_3) < CASE WHEN r._value_3 = ROUND(r._value_3) THEN 1e15 ELSE 1e15 END THEN CAST(trim_scale(CAST(CASE WHEN pg_typeof(r._value_3) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_3, '9.99999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.99999EEEE') WHEN CAST(to_char(r._value_3, '9.999999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.999999EEEE') WHEN CAST(to_char(r._value_3, '10EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '10EEEE') ELSE to_char(r._value_3, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') END END AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM(CASE WHEN pg_typeof(r._value_3) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_3, '9.99999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.99999EEEE') WHEN CAST(to_char(r._value_3, '9.999999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.999999EEEE') WHEN CAST(to_char(r._value_3, '10EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '10EEEE') ELSE to_char(r._value_3, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') END END), '[.]?0*e', 'e') END END AS TEXT) COLLATE "C" END, '(missing)'))
            WHEN _strength_5 THEN ('visits = ' || COALESCE(CASE WHEN ABS(r._value_4) < 1e15 AND r._value_4 = ROUND(r._value_4) THEN CAST(CAST(r._value_4 AS BIGINT) AS TEXT) COLLATE "C" WHEN ABS(r._value_4) <= 1.79769e+308 THEN CAST(CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 OR pg_typeof(r._value_4) = CAST('numeric' AS regtype) THEN CAST(r._value_4 AS TEXT) ELSE CASE WHEN r._value_4 = 0 OR (ABS(r._value_4) >= 1e-4 OR ABS(r._value_4) = CAST(1e-4 AS REAL)) AND ABS(r._value_4) < CASE WHEN r._value_4 = ROUND(r._value_4) THEN 1e15 ELSE 1e15 END THEN CAST(trim_scale(CAST(CASE WHEN pg_typeof(r._value_4) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_4, '9.99999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.99999EEEE') WHEN CAST(to_char(r._value_4, '9.999999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.999999EEEE') WHEN CAST(to_char(r._value_4, '10EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '10EEEE') ELSE to_char(r._value_4, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') END END AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM(CASE WHEN pg_typeof(r._value_4) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_4, '9.99999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.99999EEEE') WHEN CAST(to_char(r._value_4, '9.999999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.999999EEEE') WHEN CAST(to_char(r._value_4, '10EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '10EEEE') ELSE to_char(r._value_4, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') END END), '[.]?0*e', 'e') END END AS TEXT) COLLATE "C" END, '(missing)'))
            WHEN _strength_6 THEN ('remark = ' || COALESCE(CAST(r._words_6 AS TEXT) COLLATE "C", '(absent words)'))
        END END AS _reason_2
    FROM nbsql_place_2 AS r
)
SELECT
    r."id" AS "id",
    classes.label AS "predicted_y",
    r._probability AS "predicted_y_probability",
    r._probability_0 AS "probability_A",
    r._probability_1 AS "probability_B",
    r._probability_2 AS "probability_C",
    r._probability_3 AS "probability_D",
    r._reason_1 AS "reason_1",
    r._reason_2 AS "reason_2"
FROM nbsql_reasons AS r
LEFT JOIN nbsql_classes AS classes ON classes.class_id = r._class
