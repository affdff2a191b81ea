{# A term's evidence is its value for the class _subject, less its value for the class _other. #}

{# The same from its odds for the second of two classes. #}
{% macro towards(odds) %}{{ odds }} * (r._subject - r._other){% endmacro %}

{# The same from a lookup's odds, which are relative to the first class. #}
{% macro from_odds(alias, classes) -%}
{% if classes | length == 2 -%}
COALESCE({{ towards(alias ~ ".odds_1") }}, 0)
{%- else -%}
COALESCE(
{%- for class in ["r._subject", "r._other"] -%}
CASE {{ class }}{% for k in classes[1:] %} WHEN {{ k }} THEN {{ alias }}.odds_{{ k }}{% endfor %} ELSE 0 END{{ " - " if loop.first }}
{%- endfor %}, 0)
{%- endif %}
{%- endmacro %}

{# Each text's evidence, and the three words that weigh most in its direction. #}
{% macro of_words(p, words, joins) -%}
{% set keys = "_document, _subject, _other" if p.ranks_rows_by != "lateral" else "" %}
{% set is_word = "word <> " ~ DOCUMENT | literal %}
SELECT
            {{ keys ~ "," if keys }}
            SUM(evidence) AS evidence,
            NULLIF(CASE
                WHEN SUM(evidence) >= 0 THEN {{ sql.heaviest_words("ROUND(evidence * 1e9)", "evidence > 0 AND " ~ is_word, 3) }}
                ELSE {{ sql.heaviest_words("ROUND(evidence * -1e9)", "evidence < 0 AND " ~ is_word, 3) }}
            END, '') AS words
        FROM (
        SELECT _document, _subject, _other, word, SUM(l_subject.log_likelihood - l_other.log_likelihood) AS evidence
        FROM {{ words }}
        {{ joins | join("\n        ") }}
        GROUP BY _document, _subject, _other, word
        ) AS by_word
        {{ "GROUP BY " ~ keys if keys }}
{%- endmacro %}

{# Evidence, lowered a trifle so that no two are equal and the earlier column wins a tie. #}
{% macro strength(evidence, number) %}{{ evidence }} - (ABS({{ evidence }}) + 1) * {{ number }} * 1e-13{% endmacro %}

{% macro below(strength, limit) %}CASE WHEN {{ strength }} < {{ limit }} THEN {{ strength }} ELSE 0 END{% endmacro %}
