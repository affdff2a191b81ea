{# A level, a bin or a pair of them adds its log-likelihood. An unseen one adds nothing. #}

{% macro value(alias, column) %}COALESCE({{ alias }}.{{ column }}, 0){% endmacro %}

{# The model table itself, joined by its index. #}
{% macro join_stored(p, term, alias, class) -%}
LEFT JOIN {{ p.tables.log_likelihoods }} AS {{ alias }}
        ON {{ alias }}.version_id = {{ p.version_id }} AND {{ alias }}.feature_id = {{ term.id }} AND {{ alias }}.class_id = {{ class }}
        AND {{ sql.same_level(alias ~ ".level", term.inputs[0].level) }}
{%- for input in term.inputs[1:] %} AND {{ alias }}.second_level = {{ input.level }}{% endfor %}
{%- endmacro %}

{# The same table as a subquery, with each level in the form that it is joined on. #}
{% macro _levels(p, term, columns, is_version=none) -%}
SELECT {% for input in term.inputs %}{{ input.stored_key }} AS {{ input.stored }}_key, {% endfor %}{{ columns }}
        FROM {{ p.tables.log_likelihoods }} AS learned
        WHERE version_id {{ is_version or p.is_version }} AND feature_id = {{ term.id }}
{%- endmacro %}

{% macro _by_level(term) %}GROUP BY {{ term.inputs | map(attribute="stored") | join(", ") }}{% endmacro %}

{# With `zeros`, a missing level may find a row that has 0 in so many columns. #}
{% macro _join(term, alias, levels, zeros=0, class=none, by_class=false, join="LEFT JOIN") -%}
{% set finds_missing = zeros and dialect.pays_for_nulls and term.inputs | length == 1 %}
{% macro same(key, input) -%}
{% if finds_missing %}{{ key }} IS NOT DISTINCT FROM {{ input.key }}
{%- elif input.is_integer %}{{ key }} = {{ input.key }}
{%- else %}{{ sql.same_key(key, input.key) }}{% endif %}
{%- endmacro %}
{{ join }} (
        {{ sql.unique_by(levels, term.inputs | map(attribute="stored") | numbered("{}_key"), by_class) }}
{% if finds_missing %}
        UNION ALL SELECT NULL{{ ", 0" * zeros }}
{% endif %}
    ) AS {{ alias }} ON {% for input in term.inputs %}{{ same(alias ~ "." ~ input.stored ~ "_key", input) }}{{ " AND " if not loop.last }}{% endfor %}
{%- if class %} AND {{ alias }}.class_id = {{ class }}{% endif %}
{%- endmacro %}

{# A row for each level and class, or only for the class in a column. #}
{% macro join_by_class(p, term, alias, class, join="LEFT JOIN") -%}
{% set levels = _levels(p, term, of_one_class) ~ "\n        " ~ _by_level(term) ~ ", class_id" %}
{{ _join(term, alias, levels, class=class, by_class=true, join=join) }}
{%- endmacro %}

{# A row for each level, with these aggregates of its classes. #}
{% macro join_by_level(p, term, alias, columns, zeros=0, join="LEFT JOIN") -%}
{{ _join(term, alias, _levels(p, term, columns) ~ "\n        " ~ _by_level(term), zeros, join=join) }}
{%- endmacro %}

{# Every class has the same number for a level, so this needs no grouping, which is slow to start. #}
{% macro join_number(p, term) -%}
{{ _join(term, term.alias, _levels(p, term, "level_id") ~ " AND class_id = 0", 1) }}
{%- endmacro %}

{# Each word is looked up in the index, which suits one row. For a scan, the engine keeps what it
   finds in a hash table, because the phantoms, which this must follow, seem to repeat each word. #}
{% macro join_one_by_one(p, term, alias, columns, class) -%}
CROSS JOIN LATERAL (
        {{ _levels(p, term, columns, "= " ~ p.version_id) }}
            AND {{ sql.same_level("level", term.inputs[0].level) }}{% if class %} AND class_id = {{ class }}{% endif %} AND {{ sql.phantom }} IS NULL
        {{ _by_level(term) }}{{ ", class_id" if class }}
    ) AS {{ alias }}
{%- endmacro %}

{% set of_one_class = "class_id, MAX(log_likelihood) AS log_likelihood" %}
{% set in_a_list = "list(log_likelihood ORDER BY class_id ASC) AS log_likelihoods" %}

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
