{# Every word of the vocabulary is present or absent. The level that each document has holds the
   log-likelihood of all being absent, and a word holds what its presence changes. #}
WITH {% include "store/parameters/_cells.sql" %},
nbsql_documents AS (
    SELECT feature_id, class_id, weight AS documents
    FROM nbsql_counts
    WHERE level = {{ DOCUMENT | literal }}
),
nbsql_words AS (
    SELECT
        c.*,
        LN(c.weight + c.alpha) AS present,
        LN({{ sql.greatest(["COALESCE(d.documents, 0) - c.weight", "0"]) }} + c.alpha) AS absent,
        LN(COALESCE(d.documents, 0) + 2 * c.alpha) AS either
    FROM nbsql_cells AS c
    LEFT JOIN nbsql_documents AS d ON d.feature_id = c.feature_id AND d.class_id = c.class_id
)
SELECT
    feature_id, level, second_level, level_id, class_id,
    coefficient * CASE
        WHEN level = {{ DOCUMENT | literal }}
        THEN SUM(CASE WHEN level = {{ DOCUMENT | literal }} THEN 0 ELSE absent - either END) OVER (PARTITION BY feature_id, class_id)
        ELSE present - absent
    END AS log_likelihood,
    version_id
FROM nbsql_words
