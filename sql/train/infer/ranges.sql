{# Each class's lowest and highest value of some numbers, in all rows or in the first. #}
{% from "tally/_rows.sql" import from_rows, label_key %}
SELECT {% for _ in numbers %}MIN(x{{ loop.index }}), MAX(x{{ loop.index }}){{ ", " if not loop.last }}{% endfor %}

FROM (
    SELECT
{% for number in numbers %}
        {{ sql.finite(number) }} AS x{{ loop.index }},
{% endfor %}
        {{ label_key(rows) }} AS label_key
    {{ from_rows(rows) }}
    {{ "LIMIT " ~ size if size }}
) AS numbers
GROUP BY label_key
