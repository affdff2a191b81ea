{# What each feature's value counts come to in each class. #}
SELECT
    feature_id, label,
    SUM(row_count) AS row_count,
    MIN(row_count) AS fewest,
    MAX(row_count) AS most,
    MAX(CASE WHEN level = {{ DOCUMENT | literal }} THEN row_count ELSE 0 END) AS documents
{%- if merged %},
    MIN(weight / turnover) AS share_left
{%- endif %}

FROM {{ value_counts }} AS counts
GROUP BY feature_id, label
