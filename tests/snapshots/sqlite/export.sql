-- nbsql prediction, pivoted plan
WITH nbsql_inlined_log_priors AS (
    SELECT
        CAST(class_id AS INTEGER) AS class_id,
        CAST(label AS TEXT) COLLATE BINARY AS label,
        CAST(log_prior AS REAL) AS log_prior,
        '…' AS version_id
    FROM (SELECT column1 AS class_id, column2 AS label, column3 AS log_prior FROM (VALUES
        (0, 'A', -1.386),
        (1, 'B', -1.386),
        (2, 'C', -1.386),
        (3, 'D', -1.386))) AS listed
),
nbsql_inlined_log_likelihoods AS (
    SELECT
        CAST(feature_id AS INTEGER) AS feature_id,
        CAST(level_id AS INTEGER) AS level_id,
        CAST(class_id AS INTEGER) AS class_id,
        CAST(level AS TEXT) COLLATE BINARY AS level,
        CAST(second_level AS TEXT) COLLATE BINARY AS second_level,
        CAST(log_likelihood AS REAL) AS log_likelihood,
        '…' AS version_id
    FROM (SELECT column1 AS feature_id, column2 AS level_id, column3 AS class_id, column4 AS level, column5 AS second_level, column6 AS log_likelihood FROM (VALUES
        (1, 1, 0, 'a', '', -0.442),
        (1, 1, 1, 'a', '', -1.03),
        (1, 1, 2, 'a', '', -0.442),
        (1, 1, 3, 'a', '', -1.03),
        (1, 2, 0, 'b', '', -1.03),
        (1, 2, 1, 'b', '', -0.442),
        (1, 2, 2, 'b', '', -1.03),
        (1, 2, 3, 'b', '', -0.442),
        (2, 1, 0, '0', '', -1.099),
        (2, 1, 1, '0', '', -1.099),
        (2, 1, 2, '0', '', -1.099),
        (2, 1, 3, '0', '', -1.099),
        (2, 2, 0, '1', '', -1.099),
        (2, 2, 1, '1', '', -1.099),
        (2, 2, 2, '1', '', -1.099),
        (2, 2, 3, '1', '', -1.099),
        (2, 3, 0, '2', '', -1.099),
        (2, 3, 1, '2', '', -1.099),
        (2, 3, 2, '2', '', -1.099),
        (2, 3, 3, '2', '', -1.099),
        (5, 1, 0, '0', '', -0.916),
        (5, 1, 1, '0', '', -0.916),
        (5, 1, 2, '0', '', -1.099),
        (5, 1, 3, '0', '', -0.762),
        (5, 2, 0, '1', '', -0.916),
        (5, 2, 1, '1', '', -1.099),
        (5, 2, 2, '1', '', -0.762),
        (5, 2, 3, '1', '', -1.099),
        (5, 3, 0, '2', '', -1.609),
        (5, 3, 1, '2', '', -1.322),
        (5, 3, 2, '2', '', -1.609),
        (5, 3, 3, '2', '', -1.609))) AS listed
),
nbsql_inlined_gaussians AS (
    SELECT
        CAST(feature_id AS INTEGER) AS feature_id,
        CAST(class_id AS INTEGER) AS class_id,
        CAST(shared AS INTEGER) AS shared,
        CAST(centre AS REAL) AS centre,
        CAST(spread AS REAL) AS spread,
        CAST(origin AS REAL) AS origin,
        CAST(scale AS REAL) AS scale,
        CAST(curvature AS REAL) AS curvature,
        CAST(slope AS REAL) AS slope,
        CAST(height AS REAL) AS height,
        '…' AS version_id
    FROM (SELECT column1 AS feature_id, column2 AS class_id, column3 AS shared, column4 AS centre, column5 AS spread, column6 AS origin, column7 AS scale, column8 AS curvature, column9 AS slope, column10 AS height FROM (VALUES
        (3, 0, 1, 34.667, 8.933, 34.667, 8.933, 0.0e0, 0.0e0, 0.0e0),
        (3, 1, 1, 34.667, 8.933, 34.667, 8.933, 0.021, 0.039, -0.02),
        (3, 2, 1, 34.667, 8.933, 34.667, 8.933, 0.0e0, 0.076, 0.001),
        (3, 3, 1, 34.667, 8.933, 34.667, 8.933, 0.0e0, 0.113, 0.0e0),
        (4, 0, 1, 1.521, 0.957, 1.521, 0.957, 0.0e0, 0.0e0, 0.0e0),
        (4, 1, 1, 1.521, 0.957, 1.521, 0.957, -0.28, 0.78, 0.305),
        (4, 2, 1, 1.521, 0.957, 1.521, 0.957, 0.0e0, 0.247, 0.086),
        (4, 3, 1, 1.521, 0.957, 1.521, 0.957, -0.28, 1.173, 0.169))) AS listed
),
nbsql_classes AS (
    SELECT c.class_id, c.label AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN nbsql_inlined_log_priors AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, json_extract('{}', 'nbsql: the model was retrained or dropped since this query was made' || COALESCE(c.class_id, ''))) >= 0
    UNION ALL SELECT NULL, NULL, NULL WHERE 0
),
nbsql_inputs AS (
    -- Each feature's level or number. NULL is missing, and adds nothing to any class.
    SELECT
        r."id" AS "id",
        CASE WHEN +(r."plan" COLLATE BINARY) BETWEEN '' AND CHAR(1114111) THEN r."plan" COLLATE BINARY WHEN typeof(r."plan" COLLATE BINARY) = 'blob' THEN quote(r."plan" COLLATE BINARY) WHEN typeof(r."plan" COLLATE BINARY) <> 'real' THEN CAST(r."plan" COLLATE BINARY AS TEXT) WHEN r."plan" COLLATE BINARY = CAST(r."plan" COLLATE BINARY AS INTEGER) THEN CAST(CAST(r."plan" COLLATE BINARY AS INTEGER) AS TEXT) WHEN ABS(r."plan" COLLATE BINARY) <= 1.79769e+308 THEN quote(r."plan" COLLATE BINARY) END AS _f1_plan,
        CASE WHEN typeof(r."region" COLLATE BINARY) = 'blob' THEN quote(r."region" COLLATE BINARY) WHEN typeof(r."region" COLLATE BINARY) <> 'real' THEN CAST(r."region" COLLATE BINARY AS TEXT) WHEN r."region" COLLATE BINARY = CAST(r."region" COLLATE BINARY AS INTEGER) THEN CAST(CAST(r."region" COLLATE BINARY AS INTEGER) AS TEXT) WHEN ABS(r."region" COLLATE BINARY) <= 1.79769e+308 THEN quote(r."region" COLLATE BINARY) END AS _f2_region,
        CASE WHEN ABS(CASE WHEN CAST(r."visits" AS NUMERIC) = r."visits" THEN CAST(r."visits" AS REAL) END) <= 1.79769e+308 THEN CASE WHEN CASE WHEN CAST(r."visits" AS NUMERIC) = r."visits" THEN CAST(r."visits" AS REAL) END <= 3.0e0 THEN CASE WHEN CASE WHEN CAST(r."visits" AS NUMERIC) = r."visits" THEN CAST(r."visits" AS REAL) END <= 1.0e0 THEN 0 ELSE 1 END ELSE 2 END END AS _f5_visits,
        (CASE WHEN +(r."age") NOT BETWEEN -8.93336e+06 AND 8.93343e+06
            THEN CASE WHEN ABS(CASE WHEN CAST(r."age" AS NUMERIC) = r."age" THEN CAST(r."age" AS REAL) END) <= 1.79769e+308 THEN MAX(-8.93336e+06, MIN(CASE WHEN CAST(r."age" AS NUMERIC) = r."age" THEN CAST(r."age" AS REAL) END, 8.93343e+06)) END
            ELSE +(r."age") END - 34.667) * 0.112 AS _f3_age,
        (CASE WHEN +(r."spend") NOT BETWEEN -957199 AND 957202
            THEN CASE WHEN ABS(CASE WHEN CAST(r."spend" AS NUMERIC) = r."spend" THEN CAST(r."spend" AS REAL) END) <= 1.79769e+308 THEN MAX(-957199, MIN(CASE WHEN CAST(r."spend" AS NUMERIC) = r."spend" THEN CAST(r."spend" AS REAL) END, 957202)) END
            ELSE +(r."spend") END - 1.521) * 1.045 AS _f4_spend,
        0 AS _row
    FROM "t" AS r
    WHERE CASE
    WHEN +r."plan" < '' AND NOT EXISTS (SELECT 1 FROM "t" AS r WHERE +r."plan" >= '' AND typeof(r."plan") = 'text') THEN json_extract('{}', 'nbsql: the column plan has changed its type, so make this query again' || COALESCE(substr(r."plan", 1, 0), ''))
    WHEN +r."region" >= '' AND typeof(r."region") = 'text' AND TRIM(r."region") <> '' AND CASE WHEN typeof(CASE WHEN CAST(r."region" AS NUMERIC) = r."region" THEN CAST(r."region" AS REAL) END) = 'blob' THEN quote(CASE WHEN CAST(r."region" AS NUMERIC) = r."region" THEN CAST(r."region" AS REAL) END) WHEN typeof(CASE WHEN CAST(r."region" AS NUMERIC) = r."region" THEN CAST(r."region" AS REAL) END) <> 'real' THEN CAST(CASE WHEN CAST(r."region" AS NUMERIC) = r."region" THEN CAST(r."region" AS REAL) END AS TEXT) WHEN CASE WHEN CAST(r."region" AS NUMERIC) = r."region" THEN CAST(r."region" AS REAL) END = CAST(CASE WHEN CAST(r."region" AS NUMERIC) = r."region" THEN CAST(r."region" AS REAL) END AS INTEGER) THEN CAST(CAST(CASE WHEN CAST(r."region" AS NUMERIC) = r."region" THEN CAST(r."region" AS REAL) END AS INTEGER) AS TEXT) WHEN ABS(CASE WHEN CAST(r."region" AS NUMERIC) = r."region" THEN CAST(r."region" AS REAL) END) <= 1.79769e+308 THEN quote(CASE WHEN CAST(r."region" AS NUMERIC) = r."region" THEN CAST(r."region" AS REAL) END) END IS NOT r."region" AND NOT EXISTS (SELECT 1 FROM "t" AS r WHERE +r."region" < '') THEN json_extract('{}', 'nbsql: the column region has changed its type, so make this query again' || COALESCE(substr(r."region", 1, 0), ''))
    WHEN +r."age" >= '' AND typeof(r."age") = 'text' AND TRIM(r."age") <> '' AND CASE WHEN CAST(r."age" AS NUMERIC) = r."age" THEN CAST(r."age" AS REAL) END IS NULL AND NOT EXISTS (SELECT 1 FROM "t" AS r WHERE +r."age" < '') THEN json_extract('{}', 'nbsql: the column age has changed its type, so make this query again' || COALESCE(substr(r."age", 1, 0), ''))
    WHEN +r."spend" >= '' AND typeof(r."spend") = 'text' AND TRIM(r."spend") <> '' AND CASE WHEN CAST(r."spend" AS NUMERIC) = r."spend" THEN CAST(r."spend" AS REAL) END IS NULL AND NOT EXISTS (SELECT 1 FROM "t" AS r WHERE +r."spend" < '') THEN json_extract('{}', 'nbsql: the column spend has changed its type, so make this query again' || COALESCE(substr(r."spend", 1, 0), ''))
    WHEN +r."visits" >= '' AND typeof(r."visits") = 'text' AND TRIM(r."visits") <> '' AND CASE WHEN CAST(r."visits" AS NUMERIC) = r."visits" THEN CAST(r."visits" AS REAL) END IS NULL AND NOT EXISTS (SELECT 1 FROM "t" AS r WHERE +r."visits" < '') THEN json_extract('{}', 'nbsql: the column visits has changed its type, so make this query again' || COALESCE(substr(r."visits", 1, 0), ''))
    END IS NULL
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0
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
        r."id", r._row,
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
        SELECT level AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM nbsql_inlined_log_likelihoods AS learned
        WHERE version_id = '…' AND feature_id = 1
        GROUP BY level
    ) AS f1_plan ON f1_plan.level_key = r._f1_plan
    LEFT JOIN (
        SELECT level AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM nbsql_inlined_log_likelihoods AS learned
        WHERE version_id = '…' AND feature_id = 2
        GROUP BY level
    ) AS f2_region ON f2_region.level_key = r._f2_region
    LEFT JOIN (
        SELECT CAST(level AS INTEGER) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM nbsql_inlined_log_likelihoods AS learned
        WHERE version_id = '…' AND feature_id = 5
        GROUP BY level
    ) AS f5_visits ON f5_visits.level_key = r._f5_visits
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL WHERE 0
),
nbsql_best AS (
    SELECT
        r."id", r._score_0, r._score_1, r._score_2, r._score_3,
        MAX(_score_0, _score_1, _score_2, _score_3) AS _best
    FROM nbsql_scores AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL WHERE 0
),
nbsql_totals AS (
    SELECT
        r."id", r._score_0, r._score_1, r._score_2, r._score_3, r._best,
        (CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END + CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END + CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END + CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END) AS _total,
        CASE WHEN _score_0 - _best > -1e-09 THEN 0 WHEN _score_1 - _best > -1e-09 THEN 1 WHEN _score_2 - _best > -1e-09 THEN 2 WHEN _score_3 - _best > -1e-09 THEN 3 END AS _class
    FROM nbsql_best AS r
    UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0
),
nbsql_predictions AS (
    SELECT
        r."id",
        CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END / _total AS _probability_0,
        CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END / _total AS _probability_1,
        CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END / _total AS _probability_2,
        CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END / _total AS _probability_3,
        _class,
        CASE _class WHEN 0 THEN CASE WHEN _score_0 - _best > -700 THEN EXP(_score_0 - _best) ELSE 0e0 END / _total WHEN 1 THEN CASE WHEN _score_1 - _best > -700 THEN EXP(_score_1 - _best) ELSE 0e0 END / _total WHEN 2 THEN CASE WHEN _score_2 - _best > -700 THEN EXP(_score_2 - _best) ELSE 0e0 END / _total WHEN 3 THEN CASE WHEN _score_3 - _best > -700 THEN EXP(_score_3 - _best) ELSE 0e0 END / _total END AS _probability
    FROM nbsql_totals AS r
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
