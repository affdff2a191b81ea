{# A table of levels as a subquery, in which those of some features are spelled anew. #}
(
    SELECT
        {{ others }}
{%- for key, by_feature in cases.items() %},
        {% if by_feature %}CASE feature_id{% for id, new in by_feature.items() %} WHEN {{ id }} THEN {{ sql.exact(new) }}{% endfor %} ELSE {{ sql.exact(key) }} END{% else %}{{ sql.exact(key) }}{% endif %} AS {{ key }}
{%- endfor %}

    FROM {{ table }}
)
