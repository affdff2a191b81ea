{# One thread numbers a text file's rows. Apart from that step, all threads can score them. #}
(WITH nbsql_file AS {{ sql.materialized }}{{ source }} SELECT * FROM nbsql_file)
