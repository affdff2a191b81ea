SELECT {{ per_first }}{{ shown("actual") }} AS actual, {{ shown("predicted") }} AS predicted, row_count
FROM nbsql_outcomes
{{ order_by(2) }}
