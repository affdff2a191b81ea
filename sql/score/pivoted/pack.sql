{# Several small lookups as one: their summed odds for every combination of levels. 0 is unseen. #}
SELECT
{% for k in classes[1:] %}
    {% for term in pack %}{{ term.alias }}.odds_{{ k }}{{ " + " if not loop.last }}{% endfor %} AS odds_{{ k }},
{% endfor %}
    {{ combination }} AS combination
{% for term in pack %}
{{ "FROM" if loop.first else "CROSS JOIN" }} (
    SELECT level_id, {{ odds }}
    FROM {{ p.tables.log_likelihoods }} AS learned
    WHERE version_id = {{ p.version_id }} AND feature_id = {{ term.id }}
    GROUP BY level_id
    UNION ALL
    SELECT 0{% for _ in classes[1:] %}, 0{% endfor %}

) AS {{ term.alias }}
{% endfor %}
