{# Each class's label and log prior. A version that is gone is an error, and not an empty answer. #}
SELECT c.class_id, {{ sql.typed("c.label", p.version.definition.label) }} AS label, c.log_prior
FROM (SELECT 1 AS one) AS always
LEFT JOIN {{ p.tables.log_priors }} AS c ON c.version_id {{ p.is_version }}
WHERE COALESCE(c.class_id, {{ sql.fail("nbsql: the model was retrained or dropped since this query was made", "c.class_id") }}) >= 0
