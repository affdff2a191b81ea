{# The pivoted plan: a score column for each class, in nbsql_scores. Lookups and most numbers
   are stated relative to the first class, which saves that class's terms. #}
{% from "score/_terms.sql" import constants, in_map, join_odds, join_vocabulary, join_words, levels_of, matching, odds, of_version, parabola, pass_on %}
{% set scores = classes | numbered("_score_{}") %}
{% set others = classes[1:] %}
{% macro combination(pack) -%}
{% for term in pack %}{{ "(" * (pack | length - 1) if loop.first else " * " ~ (term.levels + 1) ~ " + " }}COALESCE({{ term.alias }}.level_id, 0){{ ")" if not loop.first }}{% endfor %}
{%- endmacro %}
nbsql_priors AS (
    SELECT
        0 * COUNT(*) AS zero,
{% for k in classes %}
        MAX(CASE WHEN class_id = {{ k }} THEN log_prior END) AS _score_{{ k }}{{ "," if not loop.last }}
{% endfor %}
    FROM nbsql_classes
),
{% for stage in stages %}
{% set n = stage.number %}
{% set packed = stage.packs | sum(start=[]) %}
{% set lookups = stage.lookups | reject("in", packed) | list if others else [] %}
{% set bags = stage.bags if others else [] %}
{% set mapped = stage.mapped if others else [] %}
{% set dotted = stage.quadratics | selectattr("shared") | list if dialect.pays_by_operator and others | length > 1 else [] %}
{% set parabolas = stage.quadratics | reject("in", dotted) | list if others else [] %}
{% set previous = "nbsql_inputs" if loop.first else "nbsql_scores_" ~ (n - 1) %}
{% if parabolas %}
nbsql_constants_{{ n }} AS (
    SELECT
        0 * COUNT(*) AS zero,
{% for term in parabolas %}
{% set last_term = loop.last %}
{% for k in (others if term.shared else classes) %}
        {{ constants(term, term.alias ~ "_" ~ k, " AND class_id = " ~ k) }}{{ "," if not (last_term and loop.last) }}
{% endfor %}
{% endfor %}
    FROM {{ p.tables.gaussians }} AS learned
    WHERE {{ of_version(p) }} AND feature_id IN ({{ parabolas | map(attribute="id") | join(", ") }})
),
{% endif %}
{% if dotted or packed %}
{% include "score/vectorized.sql" %}
{% endif %}
nbsql_scores{{ "_" ~ n if not loop.last }} AS (
{% filter fence %}
    SELECT{{ sql.small(lookups | map(attribute="alias") | list + (["k"] if parabolas else []) + (["priors"] if n == 1 else [])) }}
        {{ pass_on(carried + stage.later_inputs) }}
{% for k in classes %}
{% set terms = [("priors" if n == 1 else "r") ~ "._score_" ~ k] %}
{% for term in parabolas if k or not term.shared %}{{ terms.append(parabola(term, "k." ~ term.alias ~ "_" ~ k)) or "" }}{% endfor %}
{% if k %}
{% for term in lookups + bags %}{{ terms.append("COALESCE(" ~ term.alias ~ ".odds_" ~ k ~ ", 0)") or "" }}{% endfor %}
{% for term in mapped %}{{ terms.append("COALESCE(" ~ in_map(term) ~ ".odds_" ~ k ~ ", 0)") or "" }}{% endfor %}
{% for pack in stage.packs %}{{ terms.append("pack_" ~ loop.index ~ ".odds_" ~ k) or "" }}{% endfor %}
{% if dotted %}{{ terms.append("list_inner_product(r._powers, v.coefficients_" ~ k ~ ")") or "" }}{% endif %}
{% endif %}
        {{ terms | join("\n            + ") }} AS _score_{{ k }},
{% endfor %}
        r._row
    FROM {{ "nbsql_vectors_" ~ n if dotted or packed else previous }} AS r
{% if n == 1 %}
    {{ sql.join_one("nbsql_priors", "priors", "r._row") }}
{% endif %}
{% if parabolas and not dialect.joins_copy_rows %}
    {{ sql.join_one("nbsql_constants_" ~ n, "k", "r._row") }}
{% endif %}
{% if dotted %}
    CROSS JOIN nbsql_coefficients_{{ n }} AS v
{% endif %}
{% for pack in stage.packs %}
    {{ sql.certain_join }} nbsql_pack_{{ n }}_{{ loop.index }} AS pack_{{ loop.index }} ON pack_{{ loop.index }}.combination = r._pack_{{ loop.index }}
{% endfor %}
{% if mapped %}
    CROSS JOIN (
        SELECT /*+ BROADCAST */
{% for term in mapped %}
            {{ sql.level_map(term.id, sql.struct(others | numbered("odds_{}"))) }} AS {{ term.alias }}{{ "," if not loop.last }}
{% endfor %}
        FROM (
            SELECT feature_id, level{{ odds(others) }}
            FROM {{ p.tables.log_likelihoods }} AS learned
            WHERE {{ of_version(p) }} AND feature_id IN ({{ mapped | map(attribute="id") | join(", ") }})
            GROUP BY feature_id, level
        ) AS levels
    ) AS maps
{% endif %}
{% for term in lookups %}
{{ join_odds(p, term, others) -}}
{% endfor %}
{% for term in bags %}
{% call(words) join_words(p, term, "nbsql_inputs") %}
        SELECT{{ sql.small(["l"]) }} _document{% for k in others %}, SUM(odds_{{ k }}) AS odds_{{ k }}{% endfor %}

        FROM {{ words }}
        {{ join_vocabulary(p, term, "l", odds(others)) }}
        GROUP BY _document
{% endcall %}
{% endfor %}
{% if parabolas and dialect.joins_copy_rows %}
    {{ sql.join_one("nbsql_constants_" ~ n, "k", "r._row") }}
{% endif %}
{% endfilter %}
),
{% endfor %}
