{# A saved model's value counts, as a tally has them. #}
{% from "store/_spelled.sql" import spelled %}
SELECT
    feature_id, {{ sql.exact("label") }} AS label, row_count, weight
{%- for column in ["level", "second_level"] %},
{% set part = loop.index0 %}
    CASE
{% for id, feature in features.items() if part < feature.inputs | length %}
{% set read = feature.inputs[part] %}
{% if read.transform.kind == "categorical" and read.family in ["number", "date"] %}
        WHEN feature_id = {{ id }} THEN {{ spelled(column, read.family) }}
{% endif %}
{% endfor %}
        WHEN TRUE THEN {{ sql.exact(column) }}
    END AS {{ column }}
{%- endfor %}

FROM {{ table }} AS saved
