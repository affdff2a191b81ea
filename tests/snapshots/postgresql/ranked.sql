-- nbsql prediction, ranked plan
WITH nbsql_classes AS NOT MATERIALIZED (
    SELECT c.class_id, CAST(c.label || '' AS text) AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN "test"."nbsql_log_priors" AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, CAST(CONCAT('nbsql: the model was retrained or dropped since this query was made', c.class_id) AS INTEGER)) >= 0
),
nbsql_ranges AS (
    SELECT
        MAX(CASE WHEN feature_id = 3 AND class_id = 0 THEN low END) AS f3_0_low,
        MAX(CASE WHEN feature_id = 3 AND class_id = 0 THEN high END) AS f3_0_high,
        MAX(CASE WHEN feature_id = 3 AND class_id = 0 THEN origin END) AS f3_0_origin,
        MAX(CASE WHEN feature_id = 3 AND class_id = 0 THEN per_scale END) AS f3_0_per_scale,
        MAX(CASE WHEN feature_id = 4 AND class_id = 0 THEN low END) AS f4_0_low,
        MAX(CASE WHEN feature_id = 4 AND class_id = 0 THEN high END) AS f4_0_high,
        MAX(CASE WHEN feature_id = 4 AND class_id = 0 THEN origin END) AS f4_0_origin,
        MAX(CASE WHEN feature_id = 4 AND class_id = 0 THEN per_scale END) AS f4_0_per_scale,
        0 * COUNT(*) AS zero
    FROM (
        SELECT
            feature_id, class_id, shared, origin, 1 / scale AS per_scale, curvature, slope, height,
            centre - 1e6 * spread AS low, centre + 1e6 * spread AS high
        FROM "test"."nbsql_gaussians" AS learned
        WHERE version_id = '…'
    ) AS curves
    WHERE feature_id IN (3, 4) AND class_id <= 0
),
nbsql_inputs AS (
    -- Each feature's level or number. NULL is missing, and adds nothing to any class.
    SELECT NULL + generate_series(1, 1) AS _fence,
        r."id" AS "id",
        CAST(r."plan" AS TEXT) COLLATE "C" AS _f1_plan,
        r."region" AS _f2_region,
        CASE WHEN ABS(CAST(r."visits" AS DOUBLE PRECISION)) <= 1.79769e+308 THEN CASE WHEN CAST(r."visits" AS DOUBLE PRECISION) <= 3.0e0 THEN CASE WHEN CAST(r."visits" AS DOUBLE PRECISION) <= 1.0e0 THEN 0 ELSE 1 END ELSE 2 END END AS _f5_visits,
        CASE WHEN octet_length(convert_to(CAST(r."remark" AS TEXT) COLLATE "C", 'UTF8')) = length(CAST(r."remark" AS TEXT) COLLATE "C")
    THEN string_to_array(regexp_replace(lower(CAST(r."remark" AS TEXT) COLLATE "C" COLLATE "C"), '[^a-z0-9_ ]+', ' ', 'g'), ' ')
    ELSE regexp_split_to_array(lower((CASE WHEN CAST(r."remark" AS TEXT) COLLATE "C" ~ E'[\\U00003005-\\U00003007\\U00003041-\\U000030ff\\U00003400-\\U00009fff\\U0000f900-\\U0000faff\\U0000ff66-\\U0000ff9f\\U00020000-\\U000323af]' THEN regexp_replace(regexp_replace(CAST(r."remark" AS TEXT) COLLATE "C", E'[\\U00003005-\\U00003007\\U00003041-\\U000030ff\\U00003400-\\U00009fff\\U0000f900-\\U0000faff\\U0000ff66-\\U0000ff9f\\U00020000-\\U000323af]+', E' \\& ', 'g'), E'[\\U00003005-\\U00003007\\U00003041-\\U000030ff\\U00003400-\\U00009fff\\U0000f900-\\U0000faff\\U0000ff66-\\U0000ff9f\\U00020000-\\U000323af]', E'\\& \\&', 'g') ELSE CAST(r."remark" AS TEXT) COLLATE "C" END) COLLATE "und-x-icu"), E'[^[:alnum:]_\\u00b2-\\u00b3\\u00b9\\u00bc-\\u00be\\u09f4-\\u09f9\\u0b72-\\u0b77\\u0bf0-\\u0bf2\\u0c78-\\u0c7e\\u0d58-\\u0d5e\\u0d70-\\u0d78\\u0f2a-\\u0f33\\u1369-\\u137c\\u16ee-\\u16f0\\u17f0-\\u17f9\\u19da\\u2070\\u2074-\\u2079\\u2080-\\u2089\\u2150-\\u2182\\u2185-\\u2189\\u2460-\\u249b\\u24ea-\\u24ff\\u2776-\\u2793\\u2cfd\\u3007\\u3021-\\u3029\\u3038-\\u303a\\u3192-\\u3195\\u3220-\\u3229\\u3248-\\u324f\\u3251-\\u325f\\u3280-\\u3289\\u32b1-\\u32bf\\ua6e6-\\ua6ef\\ua830-\\ua835]+') COLLATE "C"
END AS _f6_remark,
        (CASE WHEN CAST(r."age" AS DOUBLE PRECISION) NOT BETWEEN n.f3_0_low AND n.f3_0_high
            THEN CASE WHEN ABS(CAST(r."age" AS DOUBLE PRECISION)) <= 1.79769e+308 THEN GREATEST(n.f3_0_low, LEAST(CAST(r."age" AS DOUBLE PRECISION), n.f3_0_high)) END
            ELSE CAST(r."age" AS DOUBLE PRECISION) END - n.f3_0_origin) * n.f3_0_per_scale AS _f3_age,
        (CASE WHEN CAST(r."spend" AS DOUBLE PRECISION) NOT BETWEEN n.f4_0_low AND n.f4_0_high
            THEN CASE WHEN ABS(CAST(r."spend" AS DOUBLE PRECISION)) <= 1.79769e+308 THEN GREATEST(n.f4_0_low, LEAST(CAST(r."spend" AS DOUBLE PRECISION), n.f4_0_high)) END
            ELSE CAST(r."spend" AS DOUBLE PRECISION) END - n.f4_0_origin) * n.f4_0_per_scale AS _f4_spend,
        0 AS _row
    FROM "test"."t" AS r
    LEFT JOIN nbsql_ranges AS n ON n.zero = 0 * num_nulls(r."plan")
),
nbsql_predictions AS (
    SELECT r."id", best.*
    FROM nbsql_inputs AS r
    CROSS JOIN LATERAL (
    WITH nbsql_sum_0 AS (
    SELECT
        r._f1_plan, r._f2_region, r._f3_age, r._f4_spend, r._f5_visits, r._f6_remark, c.class_id AS _class,
        c.log_prior AS _score
    FROM nbsql_classes AS c
),
nbsql_sum_1 AS (
    SELECT NULL + generate_series(1, 1) AS _fence,
        r._class,
        r._score
            + COALESCE(f1_plan.log_likelihood, 0)
            + COALESCE(f2_region.log_likelihood, 0)
            + COALESCE((g.f3_curvature * r._f3_age + g.f3_slope) * r._f3_age + g.f3_height, 0)
            + COALESCE((g.f4_curvature * r._f4_spend + g.f4_slope) * r._f4_spend + g.f4_height, 0)
            + COALESCE(f5_visits.log_likelihood, 0)
            + COALESCE(f6_remark.log_likelihood, 0) AS _score
    FROM nbsql_sum_0 AS r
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
    ) AS g ON g.class_id = r._class
    LEFT JOIN "test"."nbsql_log_likelihoods" AS f1_plan
        ON f1_plan.version_id = '…' AND f1_plan.feature_id = 1 AND f1_plan.class_id = r._class
        AND LEFT(f1_plan.level, 200) = LEFT(r._f1_plan, 200) AND f1_plan.level = r._f1_plan
    LEFT JOIN "test"."nbsql_log_likelihoods" AS f2_region
        ON f2_region.version_id = '…' AND f2_region.feature_id = 2 AND f2_region.class_id = r._class
        AND LEFT(f2_region.level, 200) = LEFT(CAST(r._f2_region AS TEXT) COLLATE "C", 200) AND f2_region.level = CAST(r._f2_region AS TEXT) COLLATE "C"
    LEFT JOIN "test"."nbsql_log_likelihoods" AS f5_visits
        ON f5_visits.version_id = '…' AND f5_visits.feature_id = 5 AND f5_visits.class_id = r._class
        AND LEFT(f5_visits.level, 200) = LEFT(CAST(r._f5_visits AS TEXT) COLLATE "C", 200) AND f5_visits.level = CAST(r._f5_visits AS TEXT) COLLATE "C"
    LEFT JOIN LATERAL (
        SELECT SUM(log_likelihood) AS log_likelihood
        FROM (SELECT  0 AS _document, unnest(r._f6_remark) AS word) AS w
        LEFT JOIN (SELECT NULL + generate_series(1, 1) AS _fence, n > 0 AS is_there FROM generate_series(1, 20) AS n WHERE current_user IS NULL) AS phantoms ON TRUE
        CROSS JOIN LATERAL (
        SELECT level AS level_key, class_id, MAX(log_likelihood) AS log_likelihood
        FROM "test"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 6
            AND LEFT(level, 200) = LEFT(w.word, 200) AND level = w.word AND class_id = r._class AND phantoms.is_there IS NULL
        GROUP BY level, class_id
    ) AS l
        
    ) AS f6_remark ON TRUE
),
nbsql_gaps AS (
    SELECT r._class, _score - MAX(_score) OVER () AS _gap
    FROM nbsql_sum_1 AS r
),
nbsql_probabilities AS (
    SELECT r._class, r._gap, CASE WHEN _gap > -700 THEN EXP(_gap) ELSE 0e0 END / SUM(CASE WHEN _gap > -700 THEN EXP(_gap) ELSE 0e0 END) OVER () AS _probability
    FROM nbsql_gaps AS r
),
nbsql_with_others AS (
    SELECT
        r._class, r._probability,
        MAX(CASE WHEN _class = 0 THEN _probability END) OVER () AS _probability_0,
        MAX(CASE WHEN _class = 1 THEN _probability END) OVER () AS _probability_1,
        MAX(CASE WHEN _class = 2 THEN _probability END) OVER () AS _probability_2,
        MAX(CASE WHEN _class = 3 THEN _probability END) OVER () AS _probability_3,
        _gap
    FROM nbsql_probabilities AS r
)
SELECT _class, _probability, _probability_0, _probability_1, _probability_2, _probability_3
FROM nbsql_with_others AS r
-- Scores this close to the best are tied, and the first class wins.
ORDER BY CEIL(_gap / 1e-09) DESC, _class ASC
LIMIT 1
    ) AS best
)
SELECT
    r."id" AS "id",
    classes.label AS "predicted_y",
    r._probability AS "predicted_y_probability",
    r._probability_0 AS "probability_A",
    r._probability_1 AS "probability_B",
    r._probability_2 AS "probability_C",
    r._probability_3 AS "probability_D"
FROM nbsql_predictions AS r
LEFT JOIN nbsql_classes AS classes ON classes.class_id = r._class
