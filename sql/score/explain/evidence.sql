{# From nbsql_predictions to nbsql_evidence, which has _evidence_<n> for each witness: its terms
   for the class _subject, less its terms for the class _other. #}
{% from "score/_terms.sql" import join_odds, join_vocabulary_of, join_words, joins_for, pass_on, small_joins, term_of %}
{% set subject = "_class" if choice.subject is none else choice.subject %}
{% set kept = kept + ["_subject", "_other"] %}
{% set found = [] %}
{# With few classes, one join to a lookup's columns is quicker than two to its rows. #}
{% set pivoted = choice.plan == "pivoted" and classes > 1 %}
{% macro odds_of(term, class) -%}
CASE {{ class }}{% for k in range(1, classes) %} WHEN {{ k }} THEN {{ term.alias }}.odds_{{ k }}{% endfor %} ELSE 0 END
{%- endmacro %}
nbsql_evidence_0 AS (
{% filter fence %}
    SELECT
        {{ pass_on(kept[:-2] + inputs + texts) }}
        {{ subject }} AS _subject,
        {{ "_other" if classes > 2 else (classes - 1) ~ " - " ~ subject }} AS _other
    FROM nbsql_predictions AS r
{% endfilter %}
),
{% for stage in stages %}
nbsql_evidence_{{ stage.number }} AS (
{% filter fence %}
    SELECT{{ small_joins(stage, ["_for", "_against"], not pivoted) }}{{ sql.small(stage.lookups | map(attribute="alias") | list if pivoted else []) }}
        {{ pass_on(kept[:-1] + stage.later_inputs + found) }}
{% for term in stage.terms %}
{% if term.bag %}
        COALESCE({{ term.alias }}.evidence, 0) AS _term_{{ term.id }},
        {{ term.alias }}.words AS _words_{{ term.id }},{{ found.append("_words_" ~ term.id) or "" }}
{% elif pivoted and term in stage.lookups %}
        COALESCE({{ term.alias ~ ".odds_1 * (r._subject - r._other)" if classes == 2 else odds_of(term, "r._subject") ~ " - " ~ odds_of(term, "r._other") }}, 0) AS _term_{{ term.id }},
{% else %}
        {{ term_of(term, "_for") }}
            - {{ term_of(term, "_against") }} AS _term_{{ term.id }},
{% endif %}
{{- found.append("_term_" ~ term.id) or "" -}}
{% endfor %}
        r._other
    FROM nbsql_evidence_{{ stage.number - 1 }} AS r
{{ joins_for(p, stage, "r._subject", "_for", not pivoted) -}}
{{ joins_for(p, stage, "r._other", "_against", not pivoted) -}}
{% for term in stage.lookups if pivoted %}
{{ join_odds(p, term, range(1, classes)) -}}
{% endfor %}
{% for term in stage.bags %}
{% call(words) join_words(p, term, "nbsql_evidence_0", ["_subject", "_other"], " AND (" ~ term.alias ~ "._subject, " ~ term.alias ~ "._other) = (r._subject, r._other)") %}
{% set is_word = "word <> " ~ DOCUMENT | literal %}
        SELECT
            _document, _subject, _other,
            SUM(evidence) AS evidence,
            NULLIF(CASE
                WHEN SUM(evidence) >= 0 THEN {{ sql.heaviest_words("ROUND(evidence * 1e9)", "evidence > 0 AND " ~ is_word, 3) }}
                ELSE {{ sql.heaviest_words("ROUND(evidence * -1e9)", "evidence < 0 AND " ~ is_word, 3) }}
            END, '') AS words
        FROM (
        SELECT _document, _subject, _other, word, SUM(l_for.log_likelihood - l_against.log_likelihood) AS evidence
        FROM {{ words }}
        {{ join_vocabulary_of(p, term, "l_for", "w._subject") }}
        {{ join_vocabulary_of(p, term, "l_against", "w._other") }}
        GROUP BY _document, _subject, _other, word
        ) AS by_word
        GROUP BY _document, _subject, _other
{% endcall %}
{% endfor %}
{% endfilter %}
),
{% endfor %}
nbsql_evidence AS (
    SELECT
        {{ pass_on(kept[:-1] + stages | sum("bags", []) | map(attribute="id") | numbered("_words_{}")) }}
{% for witness in witnesses %}
        {{ witness.terms | numbered("_term_{}") | added if witness.terms else sql.as_double(0) }} AS _evidence_{{ loop.index }},
{% endfor %}
        r._other
    FROM nbsql_evidence_{{ stages | length }} AS r
)
