{# Two versions' mean loss on the same rows, and how the losses rise when each counts up to `cap`. #}
{% set capped = sql.least(["paired.old_loss", cap | literal]) %}
{% set rise = sql.least(["paired.new_loss", cap | literal]) ~ " - " ~ capped %}
SELECT
    COUNT(*) AS row_count, AVG(paired.old_loss) AS old_loss, AVG(paired.new_loss) AS new_loss,
    COUNT(CASE WHEN paired.old_loss > 34 AND paired.new_loss > 34 THEN 1 END) AS hopeless,
    AVG({{ capped }}) AS capped, AVG({{ rise }}) AS rise, AVG({{ sql.square(rise) }}) AS squared_rise
FROM (
    SELECT SUM(old_loss) AS old_loss, SUM(new_loss) AS new_loss
    FROM (
        SELECT {{ row }}, loss AS old_loss, 0e0 AS new_loss FROM {{ losses[0] }} AS r
        UNION ALL
        SELECT {{ row }}, 0e0, loss FROM {{ losses[1] }} AS r
    ) AS losses
    GROUP BY {{ row }}
) AS paired
