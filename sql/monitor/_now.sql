{# The source's figures, in the shape of nbsql_figures. #}
{% from "tally/_rows.sql" import from_rows, key_texts, key_values %}
{% from "tally/_sums.sql" import sums %}
{% macro near(place) -%}
{% set curves = p.version.curves.get(place.feature_id) %}
{% if not curves %}1e-75
{%- elif p.follows_log %}(SELECT MAX(origin) FROM {{ p.tables.gaussians }} AS learned WHERE version_id {{ p.is_version }} AND feature_id = {{ place.feature_id }})
{%- else %}({{ curves[0].origin | literal }})
{%- endif %}
{%- endmacro %}
{% for scan in scans %}
{% set numbers = [] %}
{% set others = [] %}
{% set wanted = [] %}
{% for n in scan %}
{% set kind = places[n].kind %}
{% set _ = numbers.append(n) if kind == "numeric" else others.append(n) if kind in ["date", "text"] %}
{% for figure in [ALL, PRESENT, MEAN, DEVIATION][:4 if n in numbers else 2 if n in others else 1] %}
{% set _ = wanted.append([n, figure]) %}
{% endfor %}
{% endfor %}
    SELECT
        {{ key_texts(rows) }}, column_id, figure, {{ no_level }} AS level, 0e0 AS then_value, 0 AS then_rows,
        CASE figure WHEN {{ ALL }} THEN all_weight
{% if numbers or others %}
            WHEN {{ PRESENT }} THEN CASE column_id{{ (numbers + others) | numbered(" WHEN {0} THEN x{0}_weight") | join }} END
{% endif %}
{% if numbers %}
            WHEN {{ MEAN }} THEN CASE column_id{% for n in numbers %} WHEN {{ n }} THEN {{ near(places[n]) }} + x{{ n }}_sum / NULLIF(x{{ n }}_weight, 0){% endfor %} END
            WHEN {{ DEVIATION }} THEN SQRT(ABS(CASE column_id{% for n in numbers %} WHEN {{ n }} THEN x{{ n }}_squares / NULLIF(x{{ n }}_weight, 0) - {{ sql.square("x%d_sum / NULLIF(x%d_weight, 0)" | format(n, n)) }}{% endfor %} END))
{% endif %}
        END AS now_value,
        all_rows AS now_rows
    FROM (
        SELECT
            {{ "label_key" if per else "0 AS label_key" }}, COUNT(*) AS all_rows, {{ sql.as_double("SUM(weight)" if rows.weight else "COUNT(*)") }} AS all_weight
{%- for n in numbers + others %},
            {{ sums("x" ~ n, rows.weight) }}
{%- endfor %}

        FROM (
{% filter fence %}
            SELECT
{% for n in numbers %}
                {{ sql.distance(terms[n], near(places[n])) }} AS x{{ n }},
{% endfor %}
{% for n in others %}
                CASE WHEN {{ terms[n].text if places[n].kind == "text" else terms[n].sql }} IS NOT NULL THEN 1 END AS x{{ n }},
{% endfor %}
                {{ rows.weight or 1 }} AS weight,
                {{ key_values(rows) }}
            {{ from_rows(rows) }}
{% endfilter %}
        ) AS shifted
{% if per %}
        GROUP BY label_key
{% endif %}
    ) AS totals
    CROSS JOIN {{ sql.rows(["column_id", "figure"], wanted) }} AS wanted
{{ "    UNION ALL" if not loop.last }}
{% endfor %}
{% if level_counts %}
    UNION ALL
    SELECT label, feature_id, {{ LEVEL }}, level, 0e0, 0, weight, row_count
    FROM {{ level_counts }} AS counts
{% if texts %}
    WHERE feature_id NOT IN ({{ texts | join(", ") }}) OR level <> {{ DOCUMENT | literal }}
{% endif %}
{% endif %}
