{# The curves of the numbers that add to a score, with all classes' if there are at `most` so many numbers. #}
{% from "score/terms/number.sql" import curves %}
SELECT * FROM (
    SELECT curves.*, COUNT(*) OVER (PARTITION BY class_id) AS numbers
    FROM {{ curves(sql.in_one_piece(tables.gaussians), "= " ~ version_id | literal) }}
) AS counted
WHERE class_id = 0 OR numbers <= {{ most }}
ORDER BY feature_id ASC, class_id ASC
