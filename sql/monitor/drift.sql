{# How far each column's values are from the training counts. docs/nightly.md gives the rules.
   Both sides' figures go down one stream, so that nothing is joined on text or read twice. #}
{% from "monitor/_words.sql" import rounded, step_for %}
{% from "tally/_rows.sql" import from_rows, key_texts, key_values %}
{% set LEVEL, ALL, PRESENT, MEAN, DEVIATION = range(5) %}
{% set no_level = sql.exact("''") %}
{% set texts, dates, named = [], [], [] %}
{% for n, place in places.items() %}
{% set _ = texts.append(n) if place.kind == "text" else dates.append(n) if place.kind == "date" %}
{% set _ = named.append([n, place.input.column, place.kind, place.feature_id, place.part]) %}
{% endfor %}
{% macro when_date(this, other) %}{{ "CASE WHEN column_id IN (%s) THEN %s ELSE %s END" | format(dates | join(", "), this, other) if dates else other }}{% endmacro %}
{% macro total(x, figure) %}SUM(CASE WHEN figure = {{ figure }} THEN {{ x }} END){% endmacro %}
{# One cell's part of the population stability index. An empty cell counts as a nearly empty one. #}
{% macro index(old, new) -%}
{% set old, new = sql.greatest([old, "least_share"]), sql.greatest([new, "least_share"]) %}
({{ new }} - {{ old }}) * LN({{ new }} / {{ old }})
{%- endmacro %}
{# How much a change of share is worth naming. Where a level was renamed, the new name says more. #}
{% macro moved(old, new) %}CASE WHEN {{ new }} > {{ old }} THEN 1.2 * ({{ new }} - {{ old }}) ELSE {{ old }} - {{ new }} END{% endmacro %},
nbsql_figures AS (
    SELECT
        label, column_id, figure, level,
{% for name in ["then_value", "then_rows", "now_value", "now_rows"] %}
        {{ sql.as_double("SUM(" ~ name ~ ")") }} AS {{ name }}{{ "," if not loop.last }}
{% endfor %}
    FROM (
{% include "monitor/_now.sql" %}
    UNION ALL
    SELECT {{ key_texts(rows) }}, learned.*, 0e0, 0
    FROM (
{% include "monitor/_then.sql" %}
    ) AS learned
    CROSS JOIN (SELECT {% if per %}DISTINCT {{ key_values(rows) }} {{ from_rows(rows) }}{% else %}0 AS label_key{% endif %}) AS periods
    ) AS sides
    GROUP BY label, column_id, figure, level
),
nbsql_totals AS (
    SELECT
        f.*,
{% for side in ["then", "now"] %}
        {{ total(side ~ "_rows", ALL) }} OVER by_column AS all_{{ side }}_rows,
        {{ total(side ~ "_rows", LEVEL) }} OVER by_column AS level_{{ side }}_rows,
        NULLIF({{ total(side ~ "_value", LEVEL) }} OVER by_column, 0) AS level_{{ side }}_weight,
        COALESCE({{ total(side ~ "_value", PRESENT) }} OVER by_column, {{ total(side ~ "_value", LEVEL) }} OVER by_column, 0)
            / NULLIF({{ total(side ~ "_value", ALL) }} OVER by_column, 0) AS present_{{ side }}{{ "," if not loop.last }}
{% endfor %}
    FROM nbsql_figures AS f
    WINDOW by_column AS (PARTITION BY label, column_id)
),
nbsql_sized AS (
    SELECT
        t.*,
{% if texts %}
        -- Training counts words, and not how many texts had none.
        CASE WHEN column_id NOT IN ({{ texts | join(", ") }}) THEN present_then WHEN level_now_weight IS NULL THEN 1 ELSE present_now END AS filled_then,
{% else %}
        present_then AS filled_then,
{% endif %}
        {{ sql.greatest(["1e-4", "0.5 / NULLIF(" ~ sql.least(["all_then_rows", "all_now_rows"]) ~ ", 0)"]) }} AS least_share
    FROM nbsql_totals AS t
),
nbsql_shares AS (
    SELECT
        t.*,
        CASE WHEN figure = {{ LEVEL }} THEN COALESCE(then_value / level_then_weight * filled_then, 0) ELSE 0 END AS was,
        CASE WHEN figure = {{ LEVEL }} THEN COALESCE(now_value / level_now_weight * present_now, 0) ELSE 0 END AS has
    FROM nbsql_sized AS t
),
{% set fewer_rows = sql.least(["level_then_rows", "level_now_rows"]) %}
nbsql_cells AS (
    SELECT
        s.*,
        -- By chance alone, each cell adds about 1 / then's rows + 1 / now's rows to the index.
        CASE
            WHEN figure <> {{ LEVEL }} THEN 'none'
            WHEN then_rows = 0 AND has * {{ fewer_rows }} >= 10 THEN 'new'
            WHEN then_rows = 0 THEN 'unseen'
            WHEN (was + has) / 2 * {{ fewer_rows }} >= 10
                AND ROW_NUMBER() OVER (PARTITION BY label, column_id ORDER BY SIGN(then_rows) * (was + has) DESC, level ASC)
                    <= 1 + 0.03 * all_then_rows * all_now_rows / (all_then_rows + all_now_rows) THEN 'own'
            ELSE 'pooled'
        END AS cell,
        ROW_NUMBER() OVER (
            PARTITION BY label, column_id
            ORDER BY {{ moved("was", "has") }} * CASE WHEN then_rows = 0 THEN 1.5 ELSE 1 END DESC, figure ASC, level ASC
        ) AS place
    FROM nbsql_shares AS s
),
nbsql_columns AS (
    SELECT
        label, column_id,
        MAX(least_share) AS least_share,
        {{ sql.greatest(["1 - MAX(filled_then)", "0"]) }} AS missing_then,
        {{ sql.greatest(["1 - MAX(present_now)", "0"]) }} AS missing_now,
        MAX(present_now) AS present_now,
        SUM(CASE WHEN cell = 'own' THEN {{ index("was", "has") }} ELSE 0 END) AS own_cells,
        SUM(CASE WHEN cell = 'pooled' THEN was ELSE 0 END) AS pooled_then,
        SUM(CASE WHEN cell = 'pooled' THEN has ELSE 0 END) AS pooled_now,
        -- Pooled levels may trade places. This is their chi-square distance, less three deviations of chance.
{% set old, new = "then_rows / level_then_rows", "now_rows / NULLIF(level_now_rows, 0)" %}
        COALESCE(MAX(present_now) * (
            SUM(CASE WHEN cell = 'pooled' THEN
                ({{ sql.square(old ~ " - " ~ new) }} - {{ old }} / level_then_rows - {{ new }} / level_now_rows)
                * (level_then_rows + level_now_rows) / (then_rows + now_rows)
            END) - 3 * SQRT(2e0 * COUNT(CASE WHEN cell = 'pooled' THEN 1 END)) * MAX(1 / NULLIF(level_then_rows, 0) + 1 / NULLIF(level_now_rows, 0))
        ), 0) AS within_pool,
        MAX(all_now_rows * present_now) AS values_now,
        SUM(CASE WHEN cell = 'new' THEN has ELSE 0 END) AS common_unseen,
        SUM(CASE WHEN cell IN ('new', 'unseen') THEN has ELSE 0 END) AS unseen,
        -- Fresh rows have rare unseen levels as often as training's rows had levels of their own.
        {{ sql.least(["SUM(CASE WHEN cell = 'pooled' AND then_rows = 1 THEN was ELSE 0 END)", "SUM(CASE WHEN cell = 'unseen' THEN has ELSE 0 END)"]) }} AS expected,
        MAX(CASE WHEN place = 1 AND figure = {{ LEVEL }} THEN level END) AS level,
        MAX(CASE WHEN place = 1 THEN was END) AS was,
        MAX(CASE WHEN place = 1 THEN has END) AS has,
{% for side in ["then", "now"] %}
        {{ total(side ~ "_value", MEAN) }} AS mean_{{ side }},
        {{ total(side ~ "_value", DEVIATION) }} AS deviation_{{ side }}{{ "," if not loop.last }}
{% endfor %}
    FROM nbsql_cells
    GROUP BY label, column_id
),
-- A curve with no width would be infinitely far from any other, and a few values tell no width.
nbsql_curves AS (
    SELECT c.*, {{ sql.greatest(["deviation_then", "narrowest"]) }} AS wide_then, {{ sql.greatest(["CASE WHEN values_now < 10 THEN deviation_then ELSE deviation_now END", "narrowest"]) }} AS wide_now
    FROM (
        SELECT
            c.*,
            1e-3 * {{ sql.greatest(["deviation_then", "deviation_now", "ABS(mean_now - mean_then)", "CASE WHEN deviation_then = 0 THEN 1e-3 * ABS(mean_then) + 1e-60 ELSE 0 END"]) }} AS narrowest
        FROM nbsql_columns AS c
    ) AS c
),
{# Words and weighted rows are not drawn one by one, which that allowance for chance assumes. #}
{% set within_pool = "0" if p.version.definition.options.weight else "CASE WHEN watched.kind = 'text' THEN 0 ELSE within_pool END" %}
{% set has_curves = "watched.kind = 'numeric' AND missing_then < 1 AND missing_now < 1" %}
nbsql_parts AS {{ sql.materialized }}(
    SELECT
        c.*, watched.feature, watched.kind, watched.feature_id, watched.part,
        {{ index("missing_then", "missing_now") }} + CASE
            WHEN watched.kind IN ('numeric', 'date') THEN {{ index("(1 - missing_then)", "(1 - missing_now)") }}
            ELSE own_cells + {{ sql.greatest([index("(pooled_then - expected)", "pooled_now"), within_pool]) }} + CASE
                WHEN expected = 0 THEN {{ index("0", "unseen") }}
                ELSE {{ index("0", "common_unseen") }} + {{ index("expected", "(unseen - common_unseen)") }}
            END
        END AS of_cells,
        CASE WHEN {{ has_curves }} THEN ({{ sql.square("(mean_now - mean_then) / wide_then") }} + {{ sql.square("(mean_now - mean_then) / wide_now") }}) / 2 ELSE 0 END AS of_mean,
        CASE WHEN {{ has_curves }} THEN {{ sql.square("wide_now / wide_then - wide_then / wide_now") }} / 2 ELSE 0 END AS of_deviation,
        {{ moved("missing_then", "missing_now") }} AS missing_moved,
        {{ moved("was", "has") }} AS level_moved,
        0.8 * (unseen - expected) AS unseen_moved
    FROM nbsql_curves AS c
    JOIN {{ sql.rows(["column_id", "feature", "kind", "feature_id", "part"], named) }} AS watched ON watched.column_id = c.column_id
),
nbsql_largest AS {{ sql.materialized }}(
    SELECT
        r.*,
        CASE
            WHEN of_mean + of_deviation > of_cells THEN CASE WHEN 2 * of_mean >= of_deviation THEN 'mean' ELSE 'standard deviation' END
            WHEN level IS NULL OR missing_moved > level_moved AND missing_moved > unseen_moved THEN 'missing'
            WHEN unseen_moved > level_moved THEN 'unseen'
        END AS what,
        of_mean + of_deviation > of_cells AS is_number
    FROM nbsql_parts AS r
),
nbsql_changes AS {{ sql.materialized }}(
    SELECT r.*, CASE WHEN is_number THEN {{ step_for("old_figure", "new_figure") }} WHEN old_figure < 10 AND new_figure < 10 THEN 10 ELSE 1 END AS step
    FROM (
        SELECT
            r.*,
{% for name, side, unseen, level in [["old_figure", "then", "expected", "was"], ["new_figure", "now", "unseen", "has"]] %}
            CASE what
                WHEN 'mean' THEN mean_{{ side }} WHEN 'standard deviation' THEN deviation_{{ side }}
                WHEN 'missing' THEN 100 * missing_{{ side }} WHEN 'unseen' THEN 100 * {{ unseen }} ELSE 100 * {{ level }}
            END AS {{ name }},
{% endfor %}
            CASE WHEN is_number THEN '' ELSE '%' END AS unit
        FROM nbsql_largest AS r
    ) AS r
)
SELECT
{% if per %}
    {{ "r.label" if per.family == "text" else sql.typed("r.label", per) }} AS {{ per.name | quote }},
{% endif %}
    feature,
    CASE WHEN present_now IS NOT NULL THEN of_cells + of_mean + of_deviation END AS drift,
    CASE WHEN kind <> 'text' THEN missing_then END AS missing_then,
    CASE WHEN present_now IS NOT NULL THEN missing_now END AS missing_now,
    CASE WHEN present_now IS NOT NULL AND kind IN ('categorical', 'text') THEN unseen END AS unseen,
    CASE WHEN present_now IS NOT NULL THEN {{ sql.concat(["COALESCE(" ~ sql.exact("what") ~ ", bins.bin, r.level)", "': '", rounded("old_figure"), sql.exact("unit"), "' to '", rounded("new_figure"), sql.exact("unit")]) }} END AS {{ "change" | quote }}
FROM nbsql_changes AS r
LEFT JOIN (
    SELECT feature_id, part, level, bin FROM {{ p.tables.bins }} AS learned WHERE version_id {{ p.is_version }}
) AS bins ON bins.feature_id = r.feature_id AND bins.part = r.part AND bins.level = r.level
{% if ordered %}
ORDER BY {{ "1 ASC, 3" if per else "2" }} DESC, column_id ASC
{% endif %}
