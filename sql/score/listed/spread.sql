{# One thread would score the first 122,880 rows of a table, and grouping shares them out among all.
   A row number brings back their order, but would keep a filter on a view from its source. #}
SELECT DISTINCT *
FROM (SELECT *, {{ "uuid()" if p.for_view else sql.row_number }} AS _unique FROM {{ previous }})
