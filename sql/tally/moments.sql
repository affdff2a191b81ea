{# Sums from which each class's means and variances follow, in one scan. Each number is shifted
   to near zero first, or the sum of its squares would swallow the variance. #}
{% from "tally/_rows.sql" import from_rows, label_key %}
{% from "tally/_sums.sql" import sums %}
SELECT {{ sql.level("label_key", rows.label.family) }} AS label, totals.*
FROM (
    SELECT
        label_key,
{% for number in numbers %}
        {{ sums("x" ~ loop.index, rows.weight) }}{{ "," if not loop.last }}
{% endfor %}
    FROM (
{% filter fence %}
        SELECT
{% for number, shift in numbers %}
            {{ sql.shifted(number, shift, largest) }} AS x{{ loop.index }},
{% endfor %}
            {{ rows.weight or 1 }} AS weight,
            {{ label_key(rows) }} AS label_key
        {{ from_rows(rows) }}
{% endfilter %}
    ) AS shifted
    GROUP BY label_key
) AS totals
