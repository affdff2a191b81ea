{# A row for each source row and witness, and one for the prior. #}
{% from "score/_terms.sql" import pass_on %}
{% from "score/explain/_witnesses.sql" import strength, value_of %}
{% set numbers = range(1, witnesses | length + 1) %}
{% set stronger = ["1"] %}
{% for n in numbers %}
{{ stronger.append("CASE WHEN " ~ strength("_evidence_" ~ n, n) ~ " > " ~ strength("_evidence", "_witness") ~ " THEN 1 ELSE 0 END") or "" -}}
{% endfor %}
-- nbsql explanation, {{ plan }} plan
WITH {{ steps }},
nbsql_witnesses AS (
{% filter fence %}
    SELECT{{ sql.small(["w", "subject", "other"]) }}
        {{ pass_on(kept + numbers | numbered("_evidence_{}") + ["_subject", "_other"]) }}
        w.witness AS _witness,
        w.feature AS _feature,
        CASE w.witness
{% for witness in witnesses %}
            WHEN {{ loop.index }} THEN {{ value_of(witness) }}
{% endfor %}
            WHEN 0 THEN {{ sql.exact("NULL") }}
        END AS _value,
        CASE w.witness{% for n in numbers %} WHEN {{ n }} THEN _evidence_{{ n }}{% endfor %} WHEN 0 THEN subject.log_prior - other.log_prior END AS _evidence
    FROM nbsql_evidence AS r
    LEFT JOIN nbsql_classes AS subject ON subject.class_id = r._subject
    LEFT JOIN nbsql_classes AS other ON other.class_id = r._other
    CROSS JOIN {{ sql.rows(["witness", "feature"], names) }} AS w
{% endfilter %}
),
nbsql_ranked AS (
    SELECT
        {{ pass_on(kept + ["_subject", "_other", "_feature", "_value", "_evidence"]) }}
        CASE WHEN _witness = 0 THEN {{ names | length }} ELSE {{ stronger | added }} END AS _rank
    FROM nbsql_witnesses AS r
)
SELECT{{ sql.small(["classes", "other"]) }}
{% for name, expression in columns %}
    {{ expression }} AS {{ name | quote }}{{ "," if not loop.last }}
{% endfor %}
FROM nbsql_ranked AS r
LEFT JOIN nbsql_classes AS classes ON classes.class_id = r._class
LEFT JOIN nbsql_classes AS other ON other.class_id = r._other AND r._other <> r._subject
{% if reasons %}
WHERE r._rank <= {{ [reasons, witnesses | length] | min }}
{% endif %}
{% if order %}
ORDER BY {{ order | numbered("{} ASC") | join(", ") }}, r._rank ASC
{% endif %}
