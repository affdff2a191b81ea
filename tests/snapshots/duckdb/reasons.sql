-- nbsql prediction, pivoted plan
WITH nbsql_classes AS (
    SELECT c.class_id, CAST(c.label AS VARCHAR) AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN "main"."nbsql_log_priors" AS c ON c.version_id = '…'
    WHERE COALESCE(c.class_id, error('nbsql: the model was retrained or dropped since this query was made')) >= 0
),
nbsql_inputs AS MATERIALIZED (
    -- Each feature's level or number. NULL is missing, and adds nothing to any class.
    SELECT
        r."id" AS "id",
        r."plan" AS _value_0,
        r."region" AS _value_1,
        r."age" AS _value_2,
        r."spend" AS _value_3,
        r."visits" AS _value_4,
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
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f6_remark_text, r._f3_age, r._f4_spend, r._row,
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
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f6_remark_text, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3,
        GREATEST(_score_0, _score_1, _score_2, _score_3) AS _best
    FROM nbsql_scores AS r
),
nbsql_totals AS (
    SELECT
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f6_remark_text, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best,
        (EXP(_score_0 - _best) + EXP(_score_1 - _best) + EXP(_score_2 - _best) + EXP(_score_3 - _best)) AS _total,
        CASE WHEN _score_0 - _best > -1e-09 THEN 0 WHEN _score_1 - _best > -1e-09 THEN 1 WHEN _score_2 - _best > -1e-09 THEN 2 WHEN _score_3 - _best > -1e-09 THEN 3 END AS _class
    FROM nbsql_best AS r
),
nbsql_merits AS (
    SELECT
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f6_remark_text, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._total,
        _score_0 - _best AS _merit_0,
        CASE WHEN EXP(_score_1 - _best) / _total >= 0.3e0 - 1e-12 THEN 1 ELSE -1e280 END AS _merit_1,
        _score_2 - _best AS _merit_2,
        _score_3 - _best AS _merit_3
    FROM nbsql_totals AS r
),
nbsql_most_merit AS (
    SELECT
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f6_remark_text, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._total, r._merit_0, r._merit_1, r._merit_2, r._merit_3,
        GREATEST(_merit_0, _merit_1, _merit_2, _merit_3) AS _most
    FROM nbsql_merits AS r
),
nbsql_decided AS (
    SELECT
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f6_remark_text, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._total,
        CASE WHEN _merit_0 - _most > -1e-09 THEN 0 WHEN _merit_1 - _most > -1e-09 THEN 1 WHEN _merit_2 - _most > -1e-09 THEN 2 WHEN _merit_3 - _most > -1e-09 THEN 3 END AS _class
    FROM nbsql_most_merit AS r
),
nbsql_compared AS (
    SELECT
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f6_remark_text, r._f3_age, r._f4_spend, r._score_0, r._score_1, r._score_2, r._score_3, r._best, r._total, r._class,
        GREATEST(CASE WHEN _class = 0 THEN -1e300 ELSE _score_0 END, CASE WHEN _class = 1 THEN -1e300 ELSE _score_1 END, CASE WHEN _class = 2 THEN -1e300 ELSE _score_2 END, CASE WHEN _class = 3 THEN -1e300 ELSE _score_3 END) AS _next
    FROM nbsql_decided AS r
),
nbsql_predictions AS (
    SELECT
        r."id", r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f6_remark_text, r._f3_age, r._f4_spend,
        EXP(_score_0 - _best) / _total AS _probability_0,
        EXP(_score_1 - _best) / _total AS _probability_1,
        EXP(_score_2 - _best) / _total AS _probability_2,
        EXP(_score_3 - _best) / _total AS _probability_3,
        CASE WHEN _score_0 - _next > -1e-09 AND _class <> 0 THEN 0 WHEN _score_1 - _next > -1e-09 AND _class <> 1 THEN 1 WHEN _score_2 - _next > -1e-09 AND _class <> 2 THEN 2 WHEN _score_3 - _next > -1e-09 AND _class <> 3 THEN 3 END AS _other,
        _class,
        CASE _class WHEN 0 THEN EXP(_score_0 - _best) / _total WHEN 1 THEN EXP(_score_1 - _best) / _total WHEN 2 THEN EXP(_score_2 - _best) / _total WHEN 3 THEN EXP(_score_3 - _best) / _total END AS _probability
    FROM nbsql_compared AS r
),
nbsql_subjects AS (
    SELECT
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._f1_plan, r._f2_region, r._f5_visits, r._f6_remark, r._f6_remark_text, r._f3_age, r._f4_spend,
        _class AS _subject,
        _other AS _other
    FROM nbsql_predictions AS r
),
nbsql_terms_1 AS (
    SELECT
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._subject, r._other,
        ((g_subject.f3_curvature * COALESCE(r._f3_age, 0) + g_subject.f3_slope) * COALESCE(r._f3_age, 0) + g_subject.f3_height * CAST(r._f3_age IS NOT NULL AS DOUBLE))
            - ((g_other.f3_curvature * COALESCE(r._f3_age, 0) + g_other.f3_slope) * COALESCE(r._f3_age, 0) + g_other.f3_height * CAST(r._f3_age IS NOT NULL AS DOUBLE)) AS _term_3,
        ((g_subject.f4_curvature * COALESCE(r._f4_spend, 0) + g_subject.f4_slope) * COALESCE(r._f4_spend, 0) + g_subject.f4_height * CAST(r._f4_spend IS NOT NULL AS DOUBLE))
            - ((g_other.f4_curvature * COALESCE(r._f4_spend, 0) + g_other.f4_slope) * COALESCE(r._f4_spend, 0) + g_other.f4_height * CAST(r._f4_spend IS NOT NULL AS DOUBLE)) AS _term_4,
        COALESCE(CASE r._subject WHEN 1 THEN f1_plan.odds_1 WHEN 2 THEN f1_plan.odds_2 WHEN 3 THEN f1_plan.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f1_plan.odds_1 WHEN 2 THEN f1_plan.odds_2 WHEN 3 THEN f1_plan.odds_3 ELSE 0 END, 0) AS _term_1,
        COALESCE(CASE r._subject WHEN 1 THEN f2_region.odds_1 WHEN 2 THEN f2_region.odds_2 WHEN 3 THEN f2_region.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f2_region.odds_1 WHEN 2 THEN f2_region.odds_2 WHEN 3 THEN f2_region.odds_3 ELSE 0 END, 0) AS _term_2,
        COALESCE(CASE r._subject WHEN 1 THEN f5_visits.odds_1 WHEN 2 THEN f5_visits.odds_2 WHEN 3 THEN f5_visits.odds_3 ELSE 0 END - CASE r._other WHEN 1 THEN f5_visits.odds_1 WHEN 2 THEN f5_visits.odds_2 WHEN 3 THEN f5_visits.odds_3 ELSE 0 END, 0) AS _term_5,
        COALESCE(f6_remark.evidence, 0) AS _term_6,
        f6_remark.words AS _words_6
    FROM nbsql_subjects AS r
    JOIN (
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
        FROM "main"."nbsql_gaussians" AS learned
        WHERE version_id = '…'
    ) AS curves
    WHERE feature_id IN (3, 4) GROUP BY class_id
    ) AS g_subject ON g_subject.class_id = r._subject
    JOIN (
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
        FROM "main"."nbsql_gaussians" AS learned
        WHERE version_id = '…'
    ) AS curves
    WHERE feature_id IN (3, 4) GROUP BY class_id
    ) AS g_other ON g_other.class_id = r._other
    LEFT JOIN (
        SELECT level AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 1
        GROUP BY level
        UNION ALL SELECT NULL, 0, 0, 0
    ) AS f1_plan ON f1_plan.level_key IS NOT DISTINCT FROM r._f1_plan
    LEFT JOIN (
        SELECT CAST(level AS BIGINT) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 2
        GROUP BY level
        UNION ALL SELECT NULL, 0, 0, 0
    ) AS f2_region ON f2_region.level_key IS NOT DISTINCT FROM r._f2_region
    LEFT JOIN (
        SELECT CAST(level AS BIGINT) AS level_key, SUM(CASE class_id WHEN 1 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_1, SUM(CASE class_id WHEN 2 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_2, SUM(CASE class_id WHEN 3 THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_3
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 5
        GROUP BY level
        UNION ALL SELECT NULL, 0, 0, 0
    ) AS f5_visits ON f5_visits.level_key IS NOT DISTINCT FROM r._f5_visits
    LEFT JOIN (
        SELECT
            _document, _subject, _other,
            SUM(evidence) AS evidence,
            NULLIF(CASE
                WHEN SUM(evidence) >= 0 THEN array_to_string((array_agg(word ORDER BY ROUND(evidence * 1e9) DESC, word ASC) FILTER (WHERE evidence > 0 AND word <> '(document)'))[1:3], ', ')
                ELSE array_to_string((array_agg(word ORDER BY ROUND(evidence * -1e9) DESC, word ASC) FILTER (WHERE evidence < 0 AND word <> '(document)'))[1:3], ', ')
            END, '') AS words
        FROM (
        SELECT _document, _subject, _other, word, SUM(l_subject.log_likelihood - l_other.log_likelihood) AS evidence
        FROM (
            SELECT r._subject, r._other, _document, unnest(string_split(regexp_replace(lower(CASE WHEN regexp_matches(_text, '[\x{3005}-\x{3007}\x{3041}-\x{30ff}\x{3400}-\x{9fff}\x{f900}-\x{faff}\x{ff66}-\x{ff9f}\x{20000}-\x{323af}]') THEN regexp_replace(regexp_replace(_text, '[\x{3005}-\x{3007}\x{3041}-\x{30ff}\x{3400}-\x{9fff}\x{f900}-\x{faff}\x{ff66}-\x{ff9f}\x{20000}-\x{323af}]+', ' \0 ', 'g'), '[\x{3005}-\x{3007}\x{3041}-\x{30ff}\x{3400}-\x{9fff}\x{f900}-\x{faff}\x{ff66}-\x{ff9f}\x{20000}-\x{323af}]', '\0 \0', 'g') ELSE _text END), '[^\p{L}\p{N}_]+', ' ', 'g'), ' ')) COLLATE "C" AS word
            FROM (SELECT r._subject, r._other, r._f6_remark AS _document, r._f6_remark_text AS _text FROM nbsql_subjects AS r) AS r
        ) AS w
        JOIN (
        SELECT level AS level_key, class_id, MAX(log_likelihood) AS log_likelihood
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 6
        GROUP BY level, class_id
    ) AS l_subject ON l_subject.level_key = w.word AND l_subject.class_id = w._subject
        JOIN (
        SELECT level AS level_key, class_id, MAX(log_likelihood) AS log_likelihood
        FROM "main"."nbsql_log_likelihoods" AS learned
        WHERE version_id = '…' AND feature_id = 6
        GROUP BY level, class_id
    ) AS l_other ON l_other.level_key = w.word AND l_other.class_id = w._other
        GROUP BY _document, _subject, _other, word
        ) AS by_word
        GROUP BY _document, _subject, _other
    ) AS f6_remark ON f6_remark._document = r._f6_remark AND f6_remark._subject = r._subject AND f6_remark._other = r._other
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
    SELECT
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
    SELECT
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._words_6, r._strength_1, r._strength_2, r._strength_3, r._strength_4, r._strength_5, r._strength_6,
        GREATEST(_strength_1, _strength_2, _strength_3, _strength_4, _strength_5, _strength_6) AS _place_1
    FROM nbsql_strengths AS r
),
nbsql_place_2 AS (
    SELECT
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3, r._value_0, r._value_1, r._value_2, r._value_3, r._value_4, r._words_6, r._strength_1, r._strength_2, r._strength_3, r._strength_4, r._strength_5, r._strength_6, r._place_1,
        GREATEST(CASE WHEN _strength_1 < _place_1 THEN _strength_1 ELSE 0 END, CASE WHEN _strength_2 < _place_1 THEN _strength_2 ELSE 0 END, CASE WHEN _strength_3 < _place_1 THEN _strength_3 ELSE 0 END, CASE WHEN _strength_4 < _place_1 THEN _strength_4 ELSE 0 END, CASE WHEN _strength_5 < _place_1 THEN _strength_5 ELSE 0 END, CASE WHEN _strength_6 < _place_1 THEN _strength_6 ELSE 0 END) AS _place_2
    FROM nbsql_place_1 AS r
),
nbsql_reasons AS (
    SELECT
        r."id", r._class, r._probability, r._probability_0, r._probability_1, r._probability_2, r._probability_3,
        CASE WHEN _place_1 >= 1e-9 THEN CASE _place_1
            WHEN _strength_1 THEN ('plan = ' || COALESCE(CAST(r._value_0 AS VARCHAR) COLLATE "C", '(missing)'))
            WHEN _strength_2 THEN ('region = ' || COALESCE(CAST(r._value_1 AS VARCHAR) COLLATE "C", '(missing)'))
            WHEN _strength_3 THEN ('age = ' || COALESCE(CASE WHEN ABS(r._value_2) < 1e15 AND r._value_2 = ROUND(r._value_2) THEN CAST(CAST(r._value_2 AS BIGINT) AS VARCHAR) COLLATE "C" WHEN isfinite(r._value_2) THEN CAST(r._value_2 AS VARCHAR) COLLATE "C" END, '(missing)'))
            WHEN _strength_4 THEN ('spend = ' || COALESCE(CASE WHEN ABS(r._value_3) < 1e15 AND r._value_3 = ROUND(r._value_3) THEN CAST(CAST(r._value_3 AS BIGINT) AS VARCHAR) COLLATE "C" WHEN isfinite(r._value_3) THEN CAST(r._value_3 AS VARCHAR) COLLATE "C" END, '(missing)'))
            WHEN _strength_5 THEN ('visits = ' || COALESCE(CASE WHEN ABS(r._value_4) < 1e15 AND r._value_4 = ROUND(r._value_4) THEN CAST(CAST(r._value_4 AS BIGINT) AS VARCHAR) COLLATE "C" WHEN isfinite(r._value_4) THEN CAST(r._value_4 AS VARCHAR) COLLATE "C" END, '(missing)'))
            WHEN _strength_6 THEN ('remark = ' || COALESCE(CAST(r._words_6 AS VARCHAR) COLLATE "C", '(absent words)'))
        END END AS _reason_1,
        CASE WHEN _place_2 >= 1e-9 THEN CASE _place_2
            WHEN _strength_1 THEN ('plan = ' || COALESCE(CAST(r._value_0 AS VARCHAR) COLLATE "C", '(missing)'))
            WHEN _strength_2 THEN ('region = ' || COALESCE(CAST(r._value_1 AS VARCHAR) COLLATE "C", '(missing)'))
            WHEN _strength_3 THEN ('age = ' || COALESCE(CASE WHEN ABS(r._value_2) < 1e15 AND r._value_2 = ROUND(r._value_2) THEN CAST(CAST(r._value_2 AS BIGINT) AS VARCHAR) COLLATE "C" WHEN isfinite(r._value_2) THEN CAST(r._value_2 AS VARCHAR) COLLATE "C" END, '(missing)'))
            WHEN _strength_4 THEN ('spend = ' || COALESCE(CASE WHEN ABS(r._value_3) < 1e15 AND r._value_3 = ROUND(r._value_3) THEN CAST(CAST(r._value_3 AS BIGINT) AS VARCHAR) COLLATE "C" WHEN isfinite(r._value_3) THEN CAST(r._value_3 AS VARCHAR) COLLATE "C" END, '(missing)'))
            WHEN _strength_5 THEN ('visits = ' || COALESCE(CASE WHEN ABS(r._value_4) < 1e15 AND r._value_4 = ROUND(r._value_4) THEN CAST(CAST(r._value_4 AS BIGINT) AS VARCHAR) COLLATE "C" WHEN isfinite(r._value_4) THEN CAST(r._value_4 AS VARCHAR) COLLATE "C" END, '(missing)'))
            WHEN _strength_6 THEN ('remark = ' || COALESCE(CAST(r._words_6 AS VARCHAR) COLLATE "C", '(absent words)'))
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
JOIN nbsql_classes AS classes ON classes.class_id = r._class
