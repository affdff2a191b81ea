{# A text adds the log-likelihood of each of its words, which are looked up like levels. #}

{# A row for each word, called w. Either a lateral subquery splits its own row's text, or all
   `rows` are split at once. The phantoms outnumber the ten words that the planner expects. #}
{% macro of_this_row(term, carried) -%}
(SELECT {{ carried }} 0 AS _document, {{ sql.each_of(term.inputs[0].sql) }} AS word) AS w
        {{ sql.join_phantoms(20) }}
{%- endmacro %}

{% macro of_all_rows(term, carried, rows) -%}
(
            SELECT {{ carried }} _document, {{ sql.each_of(sql.words(term.bag, "_text")) }} AS word
            FROM (SELECT {{ "DISTINCT " if sql.documents_share_keys }}{{ carried }} {{ term.inputs[0].sql }} AS _document, {{ term.inputs[0].sql }}_text AS _text FROM {{ rows }} AS r) AS r
        ) AS w
{%- endmacro %}

{# Each text's sums of these columns of `levels`, the join to its words' log-likelihoods. A lateral
   subquery has one text and class, and only without GROUP BY does the planner know that. #}
{% macro sums(p, words, levels, columns, by_class=false) -%}
{% set keys = [] if p.ranks_rows_by == "lateral" else ["_document"] + ["class_id"] * by_class %}
SELECT{{ sql.small([] if by_class else ["l"]) }} {{ (keys + columns | numbered("SUM({0}) AS {0}")) | join(", ") }}
        FROM {{ words }}
        {{ levels }}
        {{ "GROUP BY " ~ keys | join(", ") if keys }}
{%- endmacro %}

{# Joins such sums back to their rows. `same` pairs further columns of theirs and of the row. #}
{% macro join(term, sums, is_lateral, same) -%}
LEFT JOIN {{ "LATERAL " if is_lateral }}(
        {{ sums }}
    ) AS {{ term.alias }} ON {% if is_lateral %}TRUE{% else %}{{ term.alias }}._document = {{ term.inputs[0].sql }}
{%- for own, other in same.items() %} AND {{ term.alias }}.{{ own }} = r.{{ other }}{% endfor %}{% endif %}
{%- endmacro %}
