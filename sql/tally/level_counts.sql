{# How many levels each feature has. #}
SELECT feature_id, COUNT(*) AS levels
FROM (SELECT DISTINCT feature_id, level, second_level FROM {{ value_counts }} AS counts) AS levels
GROUP BY feature_id
