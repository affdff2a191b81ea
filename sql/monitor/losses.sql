{# Two versions' mean loss on the same rows, and the mean square of their differences. #}
SELECT COUNT(*), AVG(old_loss), AVG(new_loss), AVG({{ sql.square("new_loss - old_loss") }})
FROM (
    SELECT SUM(old_loss) AS old_loss, SUM(new_loss) AS new_loss
    FROM (
        SELECT {{ row }}, loss AS old_loss, 0e0 AS new_loss FROM {{ losses[0] }} AS r
        UNION ALL
        SELECT {{ row }}, 0e0, loss FROM {{ losses[1] }} AS r
    ) AS losses
    GROUP BY {{ row }}
) AS paired
