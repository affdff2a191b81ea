{% from "score/evaluate/_figures.sql" import surprise %}
SELECT {{ per_first }}{{ surprise("probability * positive") }} AS loss
FROM nbsql_scored
WHERE positive = 1 OR unseen IS NOT NULL
