{# For engines that pay by the operator: a stage's parabolas become one inner product per class,
   and its small lookups are merged into a few, each with a row for every combination of levels. #}
{% if dotted %}
nbsql_coefficients_{{ n }} AS (
    SELECT
{% for k in others %}
        any_value(coefficients) FILTER (class_id = {{ k }}) AS coefficients_{{ k }}{{ "," if not loop.last }}
{% endfor %}
    FROM (
        SELECT class_id, flatten(list([curvature, slope, height] ORDER BY feature_id ASC)) AS coefficients
        FROM {{ p.tables.gaussians }} AS learned
        WHERE {{ of_version(p) }} AND feature_id IN ({{ dotted | map(attribute="id") | join(", ") }})
        GROUP BY class_id
    )
),
{% endif %}
{% for pack in stage.packs %}
nbsql_pack_{{ n }}_{{ loop.index }} AS (
    SELECT
{% for k in others %}
        {% for term in pack %}{{ term.alias }}.odds_{{ k }}{{ " + " if not loop.last }}{% endfor %} AS odds_{{ k }},
{% endfor %}
        {{ combination(pack) }} AS combination
{% for term in pack %}
    {{ "FROM" if loop.first else "CROSS JOIN" }} (
        SELECT level_id{{ odds(others) }}
        FROM {{ p.tables.log_likelihoods }} AS learned
        WHERE {{ of_version(p) }} AND feature_id = {{ term.id }}
        GROUP BY level_id
        UNION ALL
        SELECT 0{{ ", 0" * others | length }}
    ) AS {{ term.alias }}
{% endfor %}
),
{% endfor %}
nbsql_vectors_{{ n }} AS (
    SELECT
        r.*,
{% for pack in stage.packs %}
        {{ combination(pack) }} AS _pack_{{ loop.index }},
{% endfor %}
{% if dotted %}
        [
{% for term in dotted %}
{% set d = "COALESCE(r." ~ term.inputs[0].name ~ ", 0)" %}
            {{ d }} * {{ d }}, {{ d }}, CAST(r.{{ term.inputs[0].name }} IS NOT NULL AS DOUBLE),
{% endfor %}
        ] AS _powers,
{% endif %}
    FROM {{ previous }} AS r
{% for term in packed %}
    LEFT JOIN (
        {{ levels_of(p, term, ", level_id") }} AND class_id = 0
    ) AS {{ term.alias }} ON {{ matching(term) }}
{% endfor %}
),
