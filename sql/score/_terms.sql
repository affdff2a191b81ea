{# What both plans share: where the parameters are, and the term that each shape adds. #}

{# A list of columns that a step hands on, each with its comma. #}
{% macro pass_on(names) %}{% for name in names %}r.{{ name }}, {% endfor %}{% endmacro %}

{% macro of_version(p, alias=none) -%}
{{ alias ~ "." if alias }}version_id = {{ "(SELECT version_id FROM nbsql_version)" if p.follows_log else p.version.id | literal }}
{%- endmacro %}

{# ---- A number ---- #}

{# NULL if it is missing, and at most 1e6 standard deviations from the column's mean. #}
{% macro clipped(x, centre, spread) -%}
CASE WHEN ABS({{ x }} - {{ centre }}) < 1e6 * {{ spread }} THEN {{ x }} WHEN {{ sql.is_finite(x) }} THEN {{ centre }} + SIGN({{ x }} - {{ centre }}) * 1e6 * {{ spread }} END
{%- endmacro %}

{% macro distance(x, origin, scale) %}({{ x }} - {{ origin }}) / {{ scale }}{% endmacro %}

{# Its log density, from the columns <prefix>_curvature and so on. Where all classes share an
   origin, the input is the distance already. #}
{% macro parabola(term, prefix) -%}
{% set x = "r." ~ term.inputs[0].name %}
{% set d = x if term.shared else "(" ~ distance(x, prefix ~ "_origin", prefix ~ "_scale") ~ ")" %}
COALESCE(({{ prefix }}_curvature * {{ d }} + {{ prefix }}_slope) * {{ d }} + {{ prefix }}_height, 0)
{%- endmacro %}

{# Those columns, picked from the rows of nbsql_gaussians that meet a condition. #}
{% macro constants(term, prefix, condition="") -%}
{% for part in ["curvature", "slope", "height"] + ([] if term.shared else ["origin", "scale"]) %}
MAX(CASE WHEN feature_id = {{ term.id }}{{ condition }} THEN {{ part }} END) AS {{ prefix }}_{{ part }}{{ ",\n        " if not loop.last }}
{%- endfor %}
{%- endmacro %}

{# ---- One class at a time: the class is a column ---- #}

{% macro class_constants(p, stage) -%}
nbsql_gaussians_{{ stage.number }} AS (
    SELECT
        class_id,
{% for term in stage.quadratics %}
        {{ constants(term, term.alias) }}{{ "," if not loop.last }}
{% endfor %}
    FROM {{ p.tables.gaussians }}
    WHERE {{ of_version(p) }} AND feature_id IN ({{ stage.quadratics | map(attribute="id") | join(", ") }})
    GROUP BY class_id
)
{%- endmacro %}

{# The joins that term_of() reads. A suffix tells two classes' joins apart. #}
{% macro joins_for(p, stage, class, suffix="") %}
{% if stage.quadratics %}
    LEFT JOIN nbsql_gaussians_{{ stage.number }} AS g{{ suffix }} ON g{{ suffix }}.class_id = {{ class }}
{% endif %}
{% set mapped = stage.terms | selectattr("mapped") | list %}
{% if mapped %}
    LEFT JOIN (
        SELECT /*+ BROADCAST */ class_id
{%- for term in mapped %},
            {{ sql.level_map(term.id, "log_likelihood") }} AS {{ term.alias }}
{%- endfor %}

        FROM {{ p.tables.log_likelihoods }}
        WHERE {{ of_version(p) }} AND feature_id IN ({{ mapped | map(attribute="id") | join(", ") }})
        GROUP BY class_id
    ) AS maps{{ suffix }} ON maps{{ suffix }}.class_id = {{ class }}
{% endif %}
{% for term in stage.terms if term.shape == "lookup" and not term.mapped %}
{% set alias = term.alias ~ suffix %}
    LEFT JOIN {{ p.tables.log_likelihoods }} AS {{ alias }}
        ON {{ of_version(p, alias) }} AND {{ alias }}.feature_id = {{ term.id }} AND {{ alias }}.class_id = {{ class }}
{% for input in term.inputs %}
{% set level = sql.level("r." ~ input.name, "integer" if input.is_integer else "text") %}
        AND {{ sql.same_level(alias ~ ".level", level) if loop.first else alias ~ ".second_level = " ~ level }}
{% endfor %}
{% endfor %}
{% endmacro %}

{% macro in_map(term, suffix="") -%}
maps{{ suffix }}.{{ term.alias }}[{{ sql.level("r." ~ term.inputs[0].name, "integer" if term.inputs[0].is_integer else "text") }}]
{%- endmacro %}

{% macro term_of(term, suffix="") -%}
{% if term.shape == "quadratic" %}{{ parabola(term, "g" ~ suffix ~ "." ~ term.alias) }}
{%- elif term.mapped %}COALESCE({{ in_map(term, suffix) }}, 0)
{%- else %}COALESCE({{ term.alias }}{{ suffix }}.log_likelihood, 0)
{%- endif %}
{%- endmacro %}
