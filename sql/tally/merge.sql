{# Adds up value counts. A part whose sign is -1 is taken out. #}
SELECT
    feature_id, level, second_level, label,
    {{ sql.as_integer("SUM(row_count)") }} AS row_count,
    SUM(weight) AS weight,
    SUM(ABS(weight)) AS turnover
FROM (
{% for part, sign in parts %}
    SELECT feature_id, level, second_level, label, {{ sign }} * row_count AS row_count, {{ sign }} * weight AS weight
    FROM {{ part }} AS part
{{ "    UNION ALL" if not loop.last }}
{% endfor %}
) AS parts
GROUP BY feature_id, level, second_level, label
-- Sums of fractions differ in their last digits from run to run.
HAVING SUM(row_count) <> 0 OR ABS(SUM(weight)) > {{ tolerance | literal }} * SUM(ABS(weight))
