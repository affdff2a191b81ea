{# How often the rows repeat. A pattern is one combination of the features' values. #}
{% from "tally/_rows.sql" import hashed, label_key %}
SELECT
    COUNT(*) AS patterns,
    SUM(copies) AS observations,
    SUM(CASE WHEN copies > 1 THEN 1 ELSE 0 END) AS repeated,
    SUM(CASE WHEN labels > 1 THEN 1 ELSE 0 END) AS disputed,
    MAX(with_one_label) AS most_copies
FROM (
    SELECT SUM(copies) AS copies, COUNT(*) AS labels, MAX(copies) AS with_one_label
    FROM (
        SELECT pattern, SUM(observations) AS copies
        FROM {{ hashed(rows, {}, {"pattern": pattern, "label_key": label_key(rows), "observations": observations}) }}
        GROUP BY pattern, label_key
    ) AS equal_rows
    GROUP BY pattern
) AS patterns
