{# One thread would score the first 122,880 rows of a table, and grouping shares them out among all.
   Unlike a row number, a random key lets a filter on the result reach the source. #}
SELECT DISTINCT *
FROM (SELECT *, uuid() AS _unique FROM {{ previous }})
