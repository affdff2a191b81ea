{# For each text and class, the words that most set the class apart: common in it, rare outside. #}
WITH nbsql_words AS (
    SELECT
        feature_id, class_id, level,
        weight / SUM(weight) OVER (PARTITION BY feature_id, class_id) AS in_class,
        SUM(weight) OVER (PARTITION BY feature_id, level) / SUM(weight) OVER (PARTITION BY feature_id) AS overall
    FROM {{ tables.value_counts }} AS learned
    WHERE version_id = {{ version_id | literal }} AND feature_id IN ({{ features | join(", ") }})
        AND level <> {{ DOCUMENT | literal }}
),
nbsql_ranked AS (
    SELECT
        feature_id, class_id, level,
        ROW_NUMBER() OVER (
            PARTITION BY feature_id, class_id ORDER BY in_class * LN(in_class / overall) DESC, in_class DESC, level ASC
        ) AS place
    FROM nbsql_words
    WHERE in_class >= overall AND class_id IN ({{ class_ids | join(", ") }})
)
SELECT feature_id, class_id, level AS word
FROM nbsql_ranked
WHERE place <= {{ count }}
ORDER BY feature_id ASC, class_id ASC, place ASC
