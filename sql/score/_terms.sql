{# What both plans share: where the parameters are, and the term that each shape adds. #}

{# A list of columns that a step hands on, each with its comma. #}
{% macro pass_on(names) %}{% for name in names | unique(case_sensitive=true) %}r.{{ name }}, {% endfor %}{% endmacro %}

{% macro of_version(p, alias=none) -%}
{{ alias ~ "." if alias }}version_id = {{ "(SELECT version_id FROM nbsql_version)" if p.follows_log else p.version.id | literal }}
{%- endmacro %}

{# ---- A number ---- #}

{# NULL if it is missing, and at most 1e6 standard deviations from the column's mean.
   NaN compares as larger than any number. #}
{% macro clipped(x, centre, spread) -%}
CASE WHEN ABS({{ x }} - {{ centre }}) >= 1e6 * {{ spread }} THEN CASE WHEN {{ sql.is_finite(x) }} THEN {{ centre }} + SIGN({{ x }} - {{ centre }}) * 1e6 * {{ spread }} END ELSE {{ x }} END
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

{# ---- A lookup with a column for each class but the first, relative to that one ---- #}

{% set _stored_keys = ["level", "second_level"] %}

{% macro odds(classes) -%}
{% for k in classes %}, SUM(CASE class_id WHEN {{ k }} THEN log_likelihood WHEN 0 THEN -log_likelihood END) AS odds_{{ k }}{% endfor %}
{%- endmacro %}

{% macro levels_of(p, term, columns, key="{}") -%}
SELECT {% for input in term.inputs %}{{ (sql.as_integer if input.is_integer else sql.join_key)(key.format(_stored_keys[loop.index0])) }} AS key_{{ loop.index }}{{ ", " if not loop.last }}{% endfor %}{{ columns }}
        FROM {{ p.tables.log_likelihoods }} AS learned
        WHERE {{ of_version(p) }} AND feature_id = {{ term.id }}
{%- endmacro %}

{% macro matching(term) -%}
{% for input in term.inputs %}{{ term.alias }}.key_{{ loop.index }} = {{ "r." ~ input.name if input.is_integer else sql.join_key("r." ~ input.name) }}{{ " AND " if not loop.last }}{% endfor %}
{%- endmacro %}

{% macro join_odds(p, term, classes) %}
    LEFT JOIN (
{% call sql.unique_by(range(1, term.inputs | length + 1) | numbered("key_{}")) %}
        {{ levels_of(p, term, odds(classes), sql.group_key) }}
        GROUP BY {{ _stored_keys[:term.inputs | length] | join(", ") }}
{% endcall %}
    ) AS {{ term.alias }} ON {{ matching(term) }}
{% endmacro %}

{# ---- A text ---- #}

{# Joins, under the term's alias, an aggregate over each row's words. The caller gives that
   aggregate, grouped by _document, from the FROM item w that it is handed. A lateral subquery
   splits its own row's text. Elsewhere the words of all `rows` are summed, and joined back. #}
{% macro join_words(p, term, rows, along=[], condition="") -%}
{% set input = term.inputs[0].name %}
{% if p.ranks_rows_by == "lateral" %}
    LEFT JOIN LATERAL (
{{ caller("(SELECT " ~ pass_on(along) ~ "0 AS _document, " ~ sql.each_of("r." ~ input) ~ " AS word) AS w") }}    ) AS {{ term.alias }} ON TRUE
{% else %}
{% set words -%}
(
            SELECT {{ pass_on(along) }}_document, {{ sql.each_of(sql.words(term.bag, "_text")) }} AS word
            FROM (SELECT {{ "DISTINCT " if sql.documents_share_keys }}{{ pass_on(along) }}r.{{ input }} AS _document, r.{{ input }}_text AS _text FROM {{ rows }} AS r) AS r
        ) AS w
{%- endset %}
    LEFT JOIN (
{{ caller(words) }}    ) AS {{ term.alias }} ON {{ term.alias }}._document = r.{{ input }}{{ condition }}
{% endif %}
{% endmacro %}

{# Joins w to its words' rows of nbsql_log_likelihoods, reduced to these columns. #}
{% macro join_vocabulary(p, term, alias, columns, by="level", class=none) -%}
{% set lateral = p.ranks_rows_by == "lateral" %}
JOIN {{ "LATERAL " if lateral }}(
            SELECT {{ by }}{{ columns }}
            FROM {{ p.tables.log_likelihoods }} AS learned
            WHERE {{ of_version(p) }} AND feature_id = {{ term.id }}
{% if lateral %}
                AND {{ sql.same_level("level", "w.word") }}{{ " AND class_id = " ~ class if class }}
{% endif %}
            GROUP BY {{ by }}
        ) AS {{ alias }} ON {{ alias }}.level = w.word{{ " AND " ~ alias ~ ".class_id = " ~ class if class }}
{%- endmacro %}

{% macro join_vocabulary_of(p, term, alias, class) -%}
{{ join_vocabulary(p, term, alias, ", MAX(log_likelihood) AS log_likelihood", "level, class_id", class) }}
{%- endmacro %}

{# ---- One class at a time: the class is a column ---- #}

{# The joins that term_of() reads for numbers and levels. A suffix tells two classes apart. #}
{% macro joins_for(p, stage, class, suffix="", lookups=true) %}
{% if stage.quadratics %}
    {{ sql.certain_join }} (
        SELECT
        class_id,
{% for term in stage.quadratics %}
        {{ constants(term, term.alias) }}{{ "," if not loop.last }}
{% endfor %}
        FROM {{ p.tables.gaussians }} AS learned
        WHERE {{ of_version(p) }} AND feature_id IN ({{ stage.quadratics | map(attribute="id") | join(", ") }})
        GROUP BY class_id
    ) AS g{{ suffix }} ON g{{ suffix }}.class_id = {{ class }}
{% endif %}
{% set mapped = stage.mapped %}
{% if mapped %}
    LEFT JOIN (
        SELECT /*+ BROADCAST */ class_id
{%- for term in mapped %},
            {{ sql.level_map(term.id, "log_likelihood") }} AS {{ term.alias }}
{%- endfor %}

        FROM {{ p.tables.log_likelihoods }} AS learned
        WHERE {{ of_version(p) }} AND feature_id IN ({{ mapped | map(attribute="id") | join(", ") }})
        GROUP BY class_id
    ) AS maps{{ suffix }} ON maps{{ suffix }}.class_id = {{ class }}
{% endif %}
{% for term in stage.lookups if lookups %}
{% set alias = term.alias ~ suffix %}
{% if p.indexed %}
    LEFT JOIN {{ p.tables.log_likelihoods }} AS {{ alias }}
        ON {{ of_version(p, alias) }} AND {{ alias }}.feature_id = {{ term.id }} AND {{ alias }}.class_id = {{ class }}
{% else %}
    LEFT JOIN (
        SELECT DISTINCT {{ sql.join_key("level") }} AS level, {{ sql.join_key("second_level") }} AS second_level, class_id, log_likelihood
        FROM {{ p.tables.log_likelihoods }} AS learned
        WHERE {{ of_version(p) }} AND feature_id = {{ term.id }}
    ) AS {{ alias }} ON {{ alias }}.class_id = {{ class }}
{% endif %}
{% for input in term.inputs %}
{% set stored = alias ~ (".level" if loop.first else ".second_level") %}
{% set level = sql.level("r." ~ input.name, "integer" if input.is_integer else "text") %}
        AND {{ stored ~ " = " ~ sql.join_key(level) if not p.indexed else sql.same_level(stored, level) if loop.first else stored ~ " = " ~ level }}
{% endfor %}
{% endfor %}
{% endmacro %}

{# The hint that those joins are to small relations. #}
{% macro small_joins(stage, suffixes=[""], lookups=true) -%}
{% set aliases = (stage.lookups if lookups else []) | map(attribute="alias") | list + (["g"] if stage.quadratics else []) %}
{% for suffix in suffixes %}{{ sql.small(aliases | numbered("{}" ~ suffix)) }}{% endfor %}
{%- endmacro %}

{% macro in_map(term, suffix="") -%}
maps{{ suffix }}.{{ term.alias }}[{{ sql.level("r." ~ term.inputs[0].name, "integer" if term.inputs[0].is_integer else "text") }}]
{%- endmacro %}

{% macro term_of(term, suffix="") -%}
{% if term.shape == "quadratic" %}{{ parabola(term, "g" ~ suffix ~ "." ~ term.alias) }}
{%- elif term.mapped %}COALESCE({{ in_map(term, suffix) }}, 0)
{%- else %}COALESCE({{ term.alias }}{{ suffix }}.log_likelihood, 0)
{%- endif %}
{%- endmacro %}

{# ---- Decisions ---- #}

{# What a rule makes of class k, given its score's gap to the best and its probability. The most
   merit wins. `of_class` is the pattern of any class's probability. #}
{% macro merit(rule, k, gap, probability, of_class) -%}
{% if rule.excess is defined -%}
{% set savings = [rule.mistake | literal ~ " * " ~ sql.not_tiny(probability)] %}
{% for actual, excess in rule.excess.get(k, {}).items() %}{{ savings.append("(" ~ (-excess) | literal ~ ") * " ~ sql.not_tiny(of_class.format(actual))) or "" }}{% endfor %}
{{ savings | added }}
{%- elif k == rule.class_id -%}
CASE WHEN {{ probability }} >= {{ rule.value | literal }} - 1e-12 THEN 1 ELSE -1e280 END
{%- else %}{{ gap }}{% endif %}
{%- endmacro %}
