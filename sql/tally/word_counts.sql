{# How often each word of a text column occurs in each class. #}
{% from "tally/_rows.sql" import from_rows, key_names, key_texts, key_values %}
WITH nbsql_words AS (
    SELECT
        {{ key_values(rows) }},
        {{ rows.weight or 1 }} AS weight,
        {{ sql.each_of(sql.words(bag, bag.text)) }} AS word
    {{ from_rows(rows) }}
)
SELECT
    {{ feature_id }} AS feature_id,
    word AS level,
    {{ sql.exact("''") }} AS second_level,
    {{ key_texts(rows) }},
    COUNT(*) AS row_count,
    {{ sql.as_double("SUM(weight)" if rows.weight else "COUNT(*)") }} AS weight
FROM nbsql_words
WHERE LENGTH(word) > 1
GROUP BY word, {{ key_names(rows) }}
