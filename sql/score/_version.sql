{# The CTEs that every question begins with, each with its comma. #}
{% from "score/_terms.sql" import of_version %}
{% if p.inlined %}
{{ p.inlined }}
{% endif %}
{% if p.follows_log %}
-- The current version, if it is one that this text fits.
nbsql_version AS (
    SELECT CASE WHEN layout = {{ p.version.layout | literal }} THEN version_id END AS version_id
    FROM {{ p.tables.models }} AS learned
    WHERE model = {{ p.version.definition.model | literal }}
    ORDER BY sequence DESC
    LIMIT 1
),
{% endif %}
nbsql_classes AS {{ sql.not_materialized }}(
    SELECT c.class_id, {{ sql.typed("c.label", p.version.definition.label) }} AS label, c.log_prior
    FROM (SELECT 1 AS one) AS always
    LEFT JOIN {{ p.tables.log_priors }} AS c ON {{ of_version(p, "c") }}
    WHERE COALESCE(c.class_id, {{ sql.fail("nbsql: the model was retrained or dropped since this query was made", "c.class_id") }}) >= 0
),
