-- nbsql prediction, pivoted plan
WITH nbsql_classes AS NOT MATERIALIZED (
    SELECT c.class_id, CAST(c.label AS text) AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN "test"."nbsql_log_priors" AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, CAST(CONCAT('nbsql: the model was retrained or dropped since this query was made', c.class_id) AS INTEGER)) >= 0
),
nbsql_ranges AS (
    SELECT
        MAX(CASE WHEN feature_id = 3 THEN centre END) AS f3_age_centre,
        MAX(CASE WHEN feature_id = 3 THEN spread END) AS f3_age_spread,
        MAX(CASE WHEN feature_id = 4 THEN centre END) AS f4_spend_centre,
        MAX(CASE WHEN feature_id = 4 THEN spread END) AS f4_spend_spread,
        0 * COUNT(*) AS zero
    FROM "test"."nbsql_gaussians" AS learned
    WHERE version_id = '…' AND class_id = 0
),
nbsql_inputs AS (
    -- Each feature's level or number. NULL is missing, and adds nothing to any class.
    SELECT generate_series(1, 1) AS _fence,
        r."id" AS "id",
        r."plan" AS _value_0,
        r."region" AS _value_1,
        r."age" AS _value_2,
        r."spend" AS _value_3,
        r."visits" AS _value_4,
        CAST(r."plan" AS TEXT) COLLATE "C" AS _f1_plan,
        r."region" AS _f2_region,
        (CASE WHEN ABS(CAST(r."age" AS DOUBLE PRECISION) - n.f3_age_centre) >= 1e6 * n.f3_age_spread THEN CASE WHEN ABS(CAST(r."age" AS DOUBLE PRECISION)) <= 1.79769e+308 THEN n.f3_age_centre + SIGN(CAST(r."age" AS DOUBLE PRECISION) - n.f3_age_centre) * 1e6 * n.f3_age_spread END ELSE CAST(r."age" AS DOUBLE PRECISION) END - n.f3_age_centre) / n.f3_age_spread AS _f3_age,
        (CASE WHEN ABS(CAST(r."spend" AS DOUBLE PRECISION) - n.f4_spend_centre) >= 1e6 * n.f4_spend_spread THEN CASE WHEN ABS(CAST(r."spend" AS DOUBLE PRECISION)) <= 1.79769e+308 THEN n.f4_spend_centre + SIGN(CAST(r."spend" AS DOUBLE PRECISION) - n.f4_spend_centre) * 1e6 * n.f4_spend_spread END ELSE CAST(r."spend" AS DOUBLE PRECISION) END - n.f4_spend_centre) / n.f4_spend_spread AS _f4_spend,
        CASE WHEN ABS(CAST(r."visits" AS DOUBLE PRECISION)) <= 1.79769e+308 THEN CASE WHEN CAST(r."visits" AS DOUBLE PRECISION) <= 3.0e0 THEN CASE WHEN CAST(r."visits" AS DOUBLE PRECISION) <= 1.0e0 THEN 0 ELSE 1 END ELSE 2 END END AS _f5_visits,
        CASE WHEN octet_length(convert_to(CAST(r."remark" AS TEXT) COLLATE "C", 'UTF8')) = length(CAST(r."remark" AS TEXT) COLLATE "C")
    THEN regexp_split_to_array(lower(CAST(r."remark" AS TEXT) COLLATE "C" COLLATE "C"), '[^a-z0-9_]+')
    ELSE regexp_split_to_array(lower((CASE WHEN CAST(r."remark" AS TEXT) COLLATE "C" ~ E'[\\U00003005-\\U00003007\\U00003041-\\U000030ff\\U00003400-\\U00009fff\\U0000f900-\\U0000faff\\U0000ff66-\\U0000ff9f\\U00020000-\\U000323af]' THEN regexp_replace(regexp_replace(CAST(r."remark" AS TEXT) COLLATE "C", E'[\\U00003005-\\U00003007\\U00003041-\\U000030ff\\U00003400-\\U00009fff\\U0000f900-\\U0000faff\\U0000ff66-\\U0000ff9f\\U00020000-\\U000323af]+', E' \\& ', 'g'), E'[\\U00003005-\\U00003007\\U00003041-\\U000030ff\\U00003400-\\U00009fff\\U0000f900-\\U0000faff\\U0000ff66-\\U0000ff9f\\U00020000-\\U000323af]', E'\\& \\&', 'g') ELSE CAST(r."remark" AS TEXT) COLLATE "C" END) COLLATE "und-x-icu"), E'[^[:alnum:]_\\u00b2-\\u00b3\\u00b9\\u00bc-\\u00be\\u09f4-\\u09f9\\u0b72-\\u0b77\\u0bf0-\\u0bf2\\u0c78-\\u0c7e\\u0d58-\\u0d5e\\u0d70-\\u0d78\\u0f2a-\\u0f33\\u1369-\\u137c\\u16ee-\\u16f0\\u17f0-\\u17f9\\u19da\\u2070\\u2074-\\u2079\\u2080-\\u2089\\u2150-\\u2182\\u2185-\\u2189\\u2460-\\u249b\\u24ea-\\u24ff\\u2776-\\u2793\\u2cfd\\u3007\\u3021-\\u3029\\u3038-\\u303a\\u3192-\\u3195\\u3220-\\u3229\\u3248-\\u324f\\u3251-\\u325f\\u3280-\\u3289\\u32b1-\\u32bf\\ua6e6-\\ua6ef\\ua830-\\ua835]+') COLLATE "C"
END AS _f6_remark,
        0 AS _row
    FROM "test"."t" AS r
    LEFT JOIN nbsql_ranges AS n ON n.zero = 0 * num_nulls(CAST(r."age" AS DOUBLE PRECISION))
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
    FROM "test"."nbsql_gaussians" AS learned
    WHERE version_id = '…' AND feature_id IN (3, 4)
),
nbsql_scores AS (
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark, r._row,
        priors._score_0 AS _score_0,
        priors._score_1
            + COALESCE((k.f3_age_1_curvature * r._f3_age + k.f3_age_1_slope) * r._f3_age + k.f3_age_1_height, 0)
            + COALESCE((k.f4_spend_1_curvature * r._f4_spend + k.f4_spend_1_slope) * r._f4_spend + k.f4_spend_1_height, 0)
            + COALESCE(f1_plan.odds_1, 0)
            + COALESCE(f2_region.odds_1, 0)
            + COALESCE(f5_visits.odds_1, 0)
            + COALESCE(f6_remark.odds_1, 0) AS _score_1,
        priors._score_2
            + COALESCE((k.f3_age_2_curvature * r._f3_age + k.f3_age_2_slope) * r._f3_age + k.f3_age_2_height, 0)
            + COALESCE((k.f4_spend_2_curvature * r._f4_spend + k.f4_spend_2_slope) * r._f4_spend + k.f4_spend_2_height, 0)
            + COALESCE(f1_plan.odds_2, 0)
            + COALESCE(f2_region.odds_2, 0)
            + COALESCE(f5_visits.odds_2, 0)
            + COALESCE(f6_remark.odds_2, 0) AS _score_2,
        priors._score_3
            + COALESCE((k.f3_age_3_curvature * r._f3_age + k.f3_age_3_slope) * r._f3_age + k.f3_age_3_height, 0)
            + COALESCE((k.f4_spend_3_curvature * r._f4_spend + k.f4_spend_3_slope) * r._f4_spend + k.f4_spend_3_height, 0)
            + COALESCE(f1_plan.odds_3, 0)
            + COALESCE(f2_region.odds_3, 0)
            + COALESCE(f5_visits.odds_3, 0)
            + COALESCE(f6_remark.odds_3, 0) AS _score_3
    FROM nbsql_inputs AS r
    LEFT JOIN nbsql_priors AS priors ON priors.zero = 0 * num_nulls(r._row)
    LEFT JOIN nbsql_constants_1 AS k ON k.zero = 0 * num_nulls(r._row)
    LEFT JOIN (
        SELECT DISTINCT ON (level_key) * FROM (
        SELECT level AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 1
        GROUP BY level
        ) AS levels
    ) AS f1_plan ON f1_plan.level_key = r._f1_plan
    LEFT JOIN (
        SELECT DISTINCT ON (level_key) * FROM (
        SELECT CAST(level AS BIGINT) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 2
        GROUP BY level
        ) AS levels
    ) AS f2_region ON f2_region.level_key = r._f2_region
    LEFT JOIN (
        SELECT DISTINCT ON (level_key) * FROM (
        SELECT CAST(level AS BIGINT) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 5
        GROUP BY level
        ) AS levels
    ) AS f5_visits ON f5_visits.level_key = r._f5_visits
    LEFT JOIN LATERAL (
        SELECT _document, SUM(odds_1) AS odds_1, SUM(odds_2) AS odds_2, SUM(odds_3) AS odds_3
        FROM (SELECT  0 AS _document, unnest(r._f6_remark) AS word) AS w
        JOIN LATERAL (
        SELECT level AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 6
            AND LEFT(level, 200) = LEFT(w.word, 200) AND level = w.word
        GROUP BY level
    ) AS l ON l.level_key = w.word
        GROUP BY _document
    ) AS f6_remark ON TRUE
),
nbsql_best AS (
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark, r._score_0, r._score_1, r._score_2, r._score_3,
        GREATEST(_score_0, _score_1, _score_2, _score_3) AS _best
    FROM nbsql_scores AS r
),
nbsql_odds AS (
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark, r._score_0, r._score_1, r._score_2, r._score_3, r._best,
        CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END AS _odds_0,
        CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END AS _odds_1,
        CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END AS _odds_2,
        CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END AS _odds_3,
        CASE WHEN _score_0 - _best > -1e-09 THEN 0 WHEN _score_1 - _best > -1e-09 THEN 1 WHEN _score_2 - _best > -1e-09 THEN 2 WHEN _score_3 - _best > -1e-09 THEN 3 END AS _class
    FROM nbsql_best AS r
),
nbsql_totals AS (
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._odds_0, r._odds_1, r._odds_2, r._odds_3, r._class,
        (_odds_0 + _odds_1 + _odds_2 + _odds_3) AS _total
    FROM nbsql_odds AS r
),
nbsql_merits AS (
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._odds_0, r._odds_1, r._odds_2, r._odds_3, r._total,
        _score_0 - _best AS _merit_0,
        CASE WHEN _odds_1 / _total >= 0.3e0 - 1e-12 THEN 1 ELSE -1e280 END AS _merit_1,
        _score_2 - _best AS _merit_2,
        _score_3 - _best AS _merit_3
    FROM nbsql_totals AS r
),
nbsql_most_merit AS (
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._odds_0, r._odds_1, r._odds_2, r._odds_3, r._total, r._merit_0, r._merit_1, r._merit_2, r._merit_3,
        GREATEST(_merit_0, _merit_1, _merit_2, _merit_3) AS _most
    FROM nbsql_merits AS r
),
nbsql_decided AS (
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._odds_0, r._odds_1, r._odds_2, r._odds_3, r._total,
        CASE WHEN _merit_0 - _most > -1e-09 THEN 0 WHEN _merit_1 - _most > -1e-09 THEN 1 WHEN _merit_2 - _most > -1e-09 THEN 2 WHEN _merit_3 - _most > -1e-09 THEN 3 END AS _class
    FROM nbsql_most_merit AS r
),
nbsql_compared AS (
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._odds_0, r._odds_1, r._odds_2, r._odds_3, r._total, r._class,
        GREATEST(CASE WHEN _class = 0 THEN -1e300 ELSE _score_0 END, CASE WHEN _class = 1 THEN -1e300 ELSE _score_1 END, CASE WHEN _class = 2 THEN -1e300 ELSE _score_2 END, CASE WHEN _class = 3 THEN -1e300 ELSE _score_3 END) AS _next
    FROM nbsql_decided AS r
),
nbsql_predictions AS (
    SELECT
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark,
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
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark,
        _class AS _subject,
        _other AS _other
    FROM nbsql_predictions AS r
),
nbsql_terms_1 AS (
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._subject, r._other,
        COALESCE((g_subject.f3_age_curvature * r._f3_age + g_subject.f3_age_slope) * r._f3_age + g_subject.f3_age_height, 0)
            - COALESCE((g_other.f3_age_curvature * r._f3_age + g_other.f3_age_slope) * r._f3_age + g_other.f3_age_height, 0) AS _term_3,
        COALESCE((g_subject.f4_spend_curvature * r._f4_spend + g_subject.f4_spend_slope) * r._f4_spend + g_subject.f4_spend_height, 0)
            - COALESCE((g_other.f4_spend_curvature * r._f4_spend + g_other.f4_spend_slope) * r._f4_spend + g_other.f4_spend_height, 0) AS _term_4,
        COALESCE(CASE r._subject WHEN 1 THEN f1_plan.odds_1 WHEN 2 THEN f1_plan.odds_2 WHEN 3 THEN f1_plan.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f1_plan.odds_1 WHEN 2 THEN f1_plan.odds_2 WHEN 3 THEN f1_plan.odds_3 ELSE 0 END, 0) AS _term_1,
        COALESCE(CASE r._subject WHEN 1 THEN f2_region.odds_1 WHEN 2 THEN f2_region.odds_2 WHEN 3 THEN f2_region.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f2_region.odds_1 WHEN 2 THEN f2_region.odds_2 WHEN 3 THEN f2_region.odds_3 ELSE 0 END, 0) AS _term_2,
        COALESCE(CASE r._subject WHEN 1 THEN f5_visits.odds_1 WHEN 2 THEN f5_visits.odds_2 WHEN 3 THEN f5_visits.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f5_visits.odds_1 WHEN 2 THEN f5_visits.odds_2 WHEN 3 THEN f5_visits.odds_3 ELSE 0 END, 0) AS _term_5,
        COALESCE(f6_remark.evidence, 0) AS _term_6,
        f6_remark.words AS _words_6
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
    FROM "test"."nbsql_gaussians" AS learned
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
    FROM "test"."nbsql_gaussians" AS learned
    WHERE version_id = '…' AND feature_id IN (3, 4) GROUP BY class_id
    ) AS g_other ON g_other.class_id = r._other
    LEFT JOIN (
        SELECT DISTINCT ON (level_key) * FROM (
        SELECT level AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 1
        GROUP BY level
        ) AS levels
    ) AS f1_plan ON f1_plan.level_key = r._f1_plan
    LEFT JOIN (
        SELECT DISTINCT ON (level_key) * FROM (
        SELECT CAST(level AS BIGINT) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 2
        GROUP BY level
        ) AS levels
    ) AS f2_region ON f2_region.level_key = r._f2_region
    LEFT JOIN (
        SELECT DISTINCT ON (level_key) * FROM (
        SELECT CAST(level AS BIGINT) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 5
        GROUP BY level
        ) AS levels
    ) AS f5_visits ON f5_visits.level_key = r._f5_visits
    LEFT JOIN LATERAL (
        SELECT
            _document, _subject, _other,
            SUM(evidence) AS evidence,
            NULLIF(CASE
                WHEN SUM(evidence) >= 0 THEN array_to_string((array_agg(word ORDER BY ROUND(evidence * 1e9) DESC, word ASC) FILTER (WHERE evidence > 0 AND word <> '(document)'))[1:3], ', ')
                ELSE array_to_string((array_agg(word ORDER BY ROUND(evidence * -1e9) DESC, word ASC) FILTER (WHERE evidence < 0 AND word <> '(document)'))[1:3], ', ')
            END, '') AS words
        FROM (
        SELECT _document, _subject, _other, word, SUM(l_subject.log_likelihood - l_other.log_likelihood) AS evidence
        FROM (SELECT r._subject, r._other, 0 AS _document, unnest(r._f6_remark) AS word) AS w
        JOIN LATERAL (
        SELECT level AS level_key, class_id, MAX(log_likelihood) AS log_likelihood
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 6
            AND LEFT(level, 200) = LEFT(w.word, 200) AND level = w.word AND class_id = w._subject
        GROUP BY level, class_id
    ) AS l_subject ON l_subject.level_key = w.word AND l_subject.class_id = w._subject
        JOIN LATERAL (
        SELECT level AS level_key, class_id, MAX(log_likelihood) AS log_likelihood
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 6
            AND LEFT(level, 200) = LEFT(w.word, 200) AND level = w.word AND class_id = w._other
        GROUP BY level, class_id
    ) AS l_other ON l_other.level_key = w.word AND l_other.class_id = w._other
        GROUP BY _document, _subject, _other, word
        ) AS by_word
        GROUP BY _document, _subject, _other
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
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._words_6,
        _evidence_1 - (ABS(_evidence_1) + 1) * 1 * 1e-13 AS _strength_1,
        _evidence_2 - (ABS(_evidence_2) + 1) * 2 * 1e-13 AS _strength_2,
        _evidence_3 - (ABS(_evidence_3) + 1) * 3 * 1e-13 AS _strength_3,
        _evidence_4 - (ABS(_evidence_4) + 1) * 4 * 1e-13 AS _strength_4,
        _evidence_5 - (ABS(_evidence_5) + 1) * 5 * 1e-13 AS _strength_5,
        _evidence_6 - (ABS(_evidence_6) + 1) * 6 * 1e-13 AS _strength_6
    FROM nbsql_evidence AS r
),
nbsql_place_1 AS (
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._words_6, r._strength_1, r._strength_2, r._strength_3, r._strength_4, r._strength_5, r._strength_6,
        GREATEST(_strength_1, _strength_2, _strength_3, _strength_4, _strength_5, _strength_6) AS _place_1
    FROM nbsql_strengths AS r
),
nbsql_place_2 AS (
    SELECT generate_series(1, 1) AS _fence,
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._words_6, r._strength_1, r._strength_2, r._strength_3, r._strength_4, r._strength_5, r._strength_6, r._place_1,
        GREATEST(CASE WHEN _strength_1 < _place_1 THEN _strength_1 ELSE 0 END, CASE WHEN _strength_2 < _place_1 THEN _strength_2 ELSE 0 END, CASE WHEN _strength_3 < _place_1 THEN _strength_3 ELSE 0 END, CASE WHEN _strength_4 < _place_1 THEN _strength_4 ELSE 0 END, CASE WHEN _strength_5 < _place_1 THEN _strength_5 ELSE 0 END, CASE WHEN _strength_6 < _place_1 THEN _strength_6 ELSE 0 END) AS _place_2
    FROM nbsql_place_1 AS r
),
nbsql_reasons AS (
    SELECT
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3,
        CASE
            WHEN _place_1 < 1e-9 THEN NULL
            WHEN _place_1 = _strength_1 THEN ('plan = ' || COALESCE(CAST(r._value_0 AS TEXT) COLLATE "C", '(missing)'))
            WHEN _place_1 = _strength_2 THEN ('region = ' || COALESCE(CAST(r._value_1 AS TEXT) COLLATE "C", '(missing)'))
            WHEN _place_1 = _strength_3 THEN ('age = ' || COALESCE(CASE WHEN ABS(r._value_2) < 1e15 AND r._value_2 = FLOOR(r._value_2) THEN CAST(CAST(r._value_2 AS BIGINT) AS TEXT) COLLATE "C" WHEN ABS(r._value_2) <= 1.79769e+308 THEN CAST(CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 OR pg_typeof(r._value_2) = CAST('numeric' AS regtype) THEN CAST(r._value_2 AS TEXT) ELSE CASE WHEN r._value_2 = 0 OR (ABS(r._value_2) >= 1e-4 OR ABS(r._value_2) = CAST(1e-4 AS REAL)) AND ABS(r._value_2) < CASE WHEN r._value_2 = ROUND(r._value_2) THEN 1e15 ELSE 1e15 END THEN CAST(trim_scale(CAST(CASE WHEN pg_typeof(r._value_2) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_2, '9.99999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.99999EEEE') WHEN CAST(to_char(r._value_2, '9.999999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.999999EEEE') WHEN CAST(to_char(r._value_2, '10EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '10EEEE') ELSE to_char(r._value_2, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') END END AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM(CASE WHEN pg_typeof(r._value_2) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_2, '9.99999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.99999EEEE') WHEN CAST(to_char(r._value_2, '9.999999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.999999EEEE') WHEN CAST(to_char(r._value_2, '10EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '10EEEE') ELSE to_char(r._value_2, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') END END), '[.]?0*e', 'e') END END AS TEXT) COLLATE "C" END, '(missing)'))
            WHEN _place_1 = _strength_4 THEN ('spend = ' || COALESCE(CASE WHEN ABS(r._value_3) < 1e15 AND r._value_3 = FLOOR(r._value_3) THEN CAST(CAST(r._value_3 AS BIGINT) AS TEXT) COLLATE "C" WHEN ABS(r._value_3) <= 1.79769e+308 THEN CAST(CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 OR pg_typeof(r._value_3) = CAST('numeric' AS regtype) THEN CAST(r._value_3 AS TEXT) ELSE CASE WHEN r._value_3 = 0 OR (ABS(r._value_3) >= 1e-4 OR ABS(r._value_3) = CAST(1e-4 AS REAL)) AND ABS(r._value_3) < CASE WHEN r._value_3 = ROUND(r._value_3) THEN 1e15 ELSE 1e15 END THEN CAST(trim_scale(CAST(CASE WHEN pg_typeof(r._value_3) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_3, '9.99999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.99999EEEE') WHEN CAST(to_char(r._value_3, '9.999999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.999999EEEE') WHEN CAST(to_char(r._value_3, '10EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '10EEEE') ELSE to_char(r._value_3, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') END END AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM(CASE WHEN pg_typeof(r._value_3) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_3, '9.99999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.99999EEEE') WHEN CAST(to_char(r._value_3, '9.999999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.999999EEEE') WHEN CAST(to_char(r._value_3, '10EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '10EEEE') ELSE to_char(r._value_3, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') END END), '[.]?0*e', 'e') END END AS TEXT) COLLATE "C" END, '(missing)'))
            WHEN _place_1 = _strength_5 THEN ('visits = ' || COALESCE(CASE WHEN ABS(r._value_4) < 1e15 AND r._value_4 = FLOOR(r._value_4) THEN CAST(CAST(r._value_4 AS BIGINT) AS TEXT) COLLATE "C" WHEN ABS(r._value_4) <= 1.79769e+308 THEN CAST(CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 OR pg_typeof(r._value_4) = CAST('numeric' AS regtype) THEN CAST(r._value_4 AS TEXT) ELSE CASE WHEN r._value_4 = 0 OR (ABS(r._value_4) >= 1e-4 OR ABS(r._value_4) = CAST(1e-4 AS REAL)) AND ABS(r._value_4) < CASE WHEN r._value_4 = ROUND(r._value_4) THEN 1e15 ELSE 1e15 END THEN CAST(trim_scale(CAST(CASE WHEN pg_typeof(r._value_4) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_4, '9.99999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.99999EEEE') WHEN CAST(to_char(r._value_4, '9.999999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.999999EEEE') WHEN CAST(to_char(r._value_4, '10EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '10EEEE') ELSE to_char(r._value_4, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') END END AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM(CASE WHEN pg_typeof(r._value_4) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_4, '9.99999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.99999EEEE') WHEN CAST(to_char(r._value_4, '9.999999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.999999EEEE') WHEN CAST(to_char(r._value_4, '10EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '10EEEE') ELSE to_char(r._value_4, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') END END), '[.]?0*e', 'e') END END AS TEXT) COLLATE "C" END, '(missing)'))
            WHEN _place_1 = _strength_6 THEN ('remark = ' || COALESCE(CAST(r._words_6 AS TEXT) COLLATE "C", '(absent words)'))
        END AS _reason_1,
        CASE
            WHEN _place_2 < 1e-9 THEN NULL
            WHEN _place_2 = _strength_1 THEN ('plan = ' || COALESCE(CAST(r._value_0 AS TEXT) COLLATE "C", '(missing)'))
            WHEN _place_2 = _strength_2 THEN ('region = ' || COALESCE(CAST(r._value_1 AS TEXT) COLLATE "C", '(missing)'))
            WHEN _place_2 = _strength_3 THEN ('age = ' || COALESCE(CASE WHEN ABS(r._value_2) < 1e15 AND r._value_2 = FLOOR(r._value_2) THEN CAST(CAST(r._value_2 AS BIGINT) AS TEXT) COLLATE "C" WHEN ABS(r._value_2) <= 1.79769e+308 THEN CAST(CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 OR pg_typeof(r._value_2) = CAST('numeric' AS regtype) THEN CAST(r._value_2 AS TEXT) ELSE CASE WHEN r._value_2 = 0 OR (ABS(r._value_2) >= 1e-4 OR ABS(r._value_2) = CAST(1e-4 AS REAL)) AND ABS(r._value_2) < CASE WHEN r._value_2 = ROUND(r._value_2) THEN 1e15 ELSE 1e15 END THEN CAST(trim_scale(CAST(CASE WHEN pg_typeof(r._value_2) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_2, '9.99999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.99999EEEE') WHEN CAST(to_char(r._value_2, '9.999999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.999999EEEE') WHEN CAST(to_char(r._value_2, '10EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '10EEEE') ELSE to_char(r._value_2, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') END END AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM(CASE WHEN pg_typeof(r._value_2) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_2, '9.99999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.99999EEEE') WHEN CAST(to_char(r._value_2, '9.999999EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '9.999999EEEE') WHEN CAST(to_char(r._value_2, '10EEEE') AS REAL) = r._value_2 THEN to_char(r._value_2, '10EEEE') ELSE to_char(r._value_2, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_2 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_2 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_2 AS DOUBLE PRECISION), '10EEEE') END END), '[.]?0*e', 'e') END END AS TEXT) COLLATE "C" END, '(missing)'))
            WHEN _place_2 = _strength_4 THEN ('spend = ' || COALESCE(CASE WHEN ABS(r._value_3) < 1e15 AND r._value_3 = FLOOR(r._value_3) THEN CAST(CAST(r._value_3 AS BIGINT) AS TEXT) COLLATE "C" WHEN ABS(r._value_3) <= 1.79769e+308 THEN CAST(CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 OR pg_typeof(r._value_3) = CAST('numeric' AS regtype) THEN CAST(r._value_3 AS TEXT) ELSE CASE WHEN r._value_3 = 0 OR (ABS(r._value_3) >= 1e-4 OR ABS(r._value_3) = CAST(1e-4 AS REAL)) AND ABS(r._value_3) < CASE WHEN r._value_3 = ROUND(r._value_3) THEN 1e15 ELSE 1e15 END THEN CAST(trim_scale(CAST(CASE WHEN pg_typeof(r._value_3) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_3, '9.99999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.99999EEEE') WHEN CAST(to_char(r._value_3, '9.999999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.999999EEEE') WHEN CAST(to_char(r._value_3, '10EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '10EEEE') ELSE to_char(r._value_3, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') END END AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM(CASE WHEN pg_typeof(r._value_3) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_3, '9.99999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.99999EEEE') WHEN CAST(to_char(r._value_3, '9.999999EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '9.999999EEEE') WHEN CAST(to_char(r._value_3, '10EEEE') AS REAL) = r._value_3 THEN to_char(r._value_3, '10EEEE') ELSE to_char(r._value_3, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_3 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_3 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_3 AS DOUBLE PRECISION), '10EEEE') END END), '[.]?0*e', 'e') END END AS TEXT) COLLATE "C" END, '(missing)'))
            WHEN _place_2 = _strength_5 THEN ('visits = ' || COALESCE(CASE WHEN ABS(r._value_4) < 1e15 AND r._value_4 = FLOOR(r._value_4) THEN CAST(CAST(r._value_4 AS BIGINT) AS TEXT) COLLATE "C" WHEN ABS(r._value_4) <= 1.79769e+308 THEN CAST(CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 OR pg_typeof(r._value_4) = CAST('numeric' AS regtype) THEN CAST(r._value_4 AS TEXT) ELSE CASE WHEN r._value_4 = 0 OR (ABS(r._value_4) >= 1e-4 OR ABS(r._value_4) = CAST(1e-4 AS REAL)) AND ABS(r._value_4) < CASE WHEN r._value_4 = ROUND(r._value_4) THEN 1e15 ELSE 1e15 END THEN CAST(trim_scale(CAST(CASE WHEN pg_typeof(r._value_4) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_4, '9.99999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.99999EEEE') WHEN CAST(to_char(r._value_4, '9.999999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.999999EEEE') WHEN CAST(to_char(r._value_4, '10EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '10EEEE') ELSE to_char(r._value_4, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') END END AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM(CASE WHEN pg_typeof(r._value_4) = CAST('real' AS regtype) THEN CASE WHEN CAST(to_char(r._value_4, '9.99999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.99999EEEE') WHEN CAST(to_char(r._value_4, '9.999999EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '9.999999EEEE') WHEN CAST(to_char(r._value_4, '10EEEE') AS REAL) = r._value_4 THEN to_char(r._value_4, '10EEEE') ELSE to_char(r._value_4, '10EEEE') END ELSE CASE WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') WHEN ABS(CAST(r._value_4 AS DOUBLE PRECISION)) < 1.79769e+308 AND CAST(to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') AS DOUBLE PRECISION) = CAST(r._value_4 AS DOUBLE PRECISION) THEN to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') ELSE to_char(CAST(r._value_4 AS DOUBLE PRECISION), '10EEEE') END END), '[.]?0*e', 'e') END END AS TEXT) COLLATE "C" END, '(missing)'))
            WHEN _place_2 = _strength_6 THEN ('remark = ' || COALESCE(CAST(r._words_6 AS TEXT) COLLATE "C", '(absent words)'))
        END AS _reason_2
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
