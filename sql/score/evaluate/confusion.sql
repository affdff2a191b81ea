SELECT {{ shown("actual") }} AS actual, {{ shown("predicted") }} AS predicted, row_count
FROM nbsql_outcomes
{{ "ORDER BY 1 ASC, 2 ASC" if ordered }}
