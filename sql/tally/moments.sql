{# Sums from which each class's means and variances follow, in one scan. Each number is shifted
   to near zero first, or the sum of its squares would swallow the variance. #}
{% from "tally/_rows.sql" import from_rows, key_names, key_texts, key_values %}
{% from "tally/_sums.sql" import sums %}
SELECT {{ key_texts(rows) }}, totals.*
FROM (
    SELECT
        {{ key_names(rows) }},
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
            {{ key_values(rows) }}
        {{ from_rows(rows) }}
{% endfilter %}
    ) AS shifted
    GROUP BY {{ key_names(rows) }}
) AS totals
