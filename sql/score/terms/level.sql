{# A level, a bin or a pair of them adds its log-likelihood. An unseen one adds nothing. #}

{% macro value(alias, column) %}COALESCE({{ alias }}.{{ column }}, 0){% endmacro %}

{# The model table itself, joined by its index. #}
{% macro join_stored(p, term, alias, class) -%}
LEFT JOIN {{ p.tables.log_likelihoods }} AS {{ alias }}
        ON {{ alias }}.version_id = {{ p.version_id }} AND {{ alias }}.feature_id = {{ term.id }} AND {{ alias }}.class_id = {{ class }}
        AND {{ sql.same_level(alias ~ ".level", term.inputs[0].level) }}
{%- for input in term.inputs[1:] %} AND {{ alias }}.second_level = {{ input.level }}{% endfor %}
{%- endmacro %}

{# The same table, reduced to a row with these `columns` for each level, or level and class. With
   `one_by_one`, each row finds its own level by the index. #}
{% macro join_levels(p, term, alias, columns, by_class=false, class=none, join="LEFT JOIN", one_by_one=false) -%}
{% set levels -%}
SELECT {% for input in term.inputs %}{{ input.stored_key }} AS {{ input.stored }}_key, {% endfor %}{{ "class_id, " if by_class }}{{ columns }}
        FROM {{ p.tables.log_likelihoods }} AS learned
        WHERE version_id = {{ p.version_id }} AND feature_id = {{ term.id }}
{% if one_by_one %}
            AND {{ sql.same_level("level", term.inputs[0].level) }}{% if class %} AND class_id = {{ class }}{% endif %}

{% endif %}
{% if columns == number %}
            AND class_id = 0
{%- else %}
        GROUP BY {{ term.inputs | map(attribute="stored") | join(", ") }}{{ ", class_id" if by_class }}
{%- endif %}
{%- endset %}
{{ join }} {{ "LATERAL " if one_by_one }}(
        {{ levels if one_by_one else sql.unique_by(levels, term.inputs | map(attribute="stored") | numbered("{}_key"), by_class) }}
    ) AS {{ alias }} ON {% for input in term.inputs %}{{ alias }}.{{ input.stored }}_key = {{ input.key }}{{ " AND " if not loop.last }}{% endfor %}
{%- if class %} AND {{ alias }}.class_id = {{ class }}{% endif %}
{%- endmacro %}

{% set of_one_class = "MAX(log_likelihood) AS log_likelihood" %}
{# Every class has the same number for a level, so this needs no grouping, which is slow to start. #}
{% set number = "level_id" %}

{# A column for each class but the first: its log-likelihood less the first's. #}
{% macro odds(others) -%}
{% for k in others %}SUM(CASE class_id WHEN {{ k }} THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_{{ k }}{{ ", " if not loop.last }}{% endfor %}
{%- endmacro %}

{# Where there are too many features for a join each: one join, to a map for each from level to
   `entry`. Without a class, the entries are structs of odds. #}
{% macro join_maps(p, terms, alias, entry, class=none, others=[]) -%}
{{ "LEFT" if class else "CROSS" }} JOIN (
        SELECT /*+ BROADCAST */ {{ "class_id," if class }}
{% for term in terms %}
            {{ sql.level_map(term.id, entry) }} AS {{ term.alias }}{{ "," if not loop.last }}
{% endfor %}
        FROM (
            SELECT feature_id, level, {{ "class_id, log_likelihood" if class else odds(others) }}
            FROM {{ p.tables.log_likelihoods }} AS learned
            WHERE version_id = {{ p.version_id }} AND feature_id IN ({{ terms | map(attribute="id") | join(", ") }})
            {{ "" if class else "GROUP BY feature_id, level" }}
        ) AS levels{{ " GROUP BY class_id" if class }}
    ) AS {{ alias }}{% if class %} ON {{ alias }}.class_id = {{ class }}{% endif %}
{%- endmacro %}

{% macro in_map(alias, term, field="") %}COALESCE({{ alias }}.{{ term.alias }}[{{ term.inputs[0].level }}]{{ field }}, 0){% endmacro %}
