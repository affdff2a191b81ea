{# Value counts by source column. `places` has each column's Place by its number. #}
{% macro levels_of(value_counts, places) -%}
{% set listed = [] %}
{% for number, place in places.items() %}
{% set _ = listed.append([number, place.feature_id, place.part]) %}
{% endfor %}
SELECT * FROM (
        SELECT{{ sql.small(["places"]) }} places.column_id, CASE places.part WHEN 1 THEN level ELSE second_level END AS level, label, row_count, weight
        FROM {{ value_counts }} AS learned
        JOIN {{ sql.rows(["column_id", "feature_id", "part"], listed) }} AS places ON places.feature_id = learned.feature_id
    ) AS learned
{% for marker in places.values() | map(attribute="no_value") | select | unique %}
    {{ "WHERE" if loop.first else "AND" }} NOT (level = {{ marker | literal }} AND column_id IN ({% for number, place in places.items() if place.no_value == marker %}{{ number }}{{ ", " if not loop.last }}{% endfor %}))
{% endfor %}
{%- endmacro %}
