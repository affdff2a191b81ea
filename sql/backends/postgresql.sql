{# Where PostgreSQL differs from default.sql. #}

{# Compiling a wide query takes longer than running it. #}
{% macro begin(level, autocommit) -%}
{{ "BEGIN" if autocommit else "SET TRANSACTION" }} ISOLATION LEVEL {{ level }}; SET LOCAL jit = off; SET LOCAL extra_float_digits = 3
{%- endmacro %}

{% macro commit_and_chain() %}COMMIT AND CHAIN{% endmacro %}

{% macro set_float_digits(digits) %}SET LOCAL extra_float_digits = {{ digits }}{% endmacro %}

{% macro lock(key) %}SELECT pg_advisory_xact_lock({{ key }}){% endmacro %}

{% macro lock_tables(tables) %}LOCK TABLE {{ tables | join(", ") }}{% endmacro %}

{% macro set_lock_timeout(limit) %}SET LOCAL lock_timeout = {{ limit | literal }}{% endmacro %}

{% macro analyze(table) %}ANALYZE {{ table }}{% endmacro %}

{# For an empty table. Unlike a column that is dropped and added, it keeps its indexes and grants. #}
{% macro retype_column(table, name, type) -%}
ALTER TABLE {{ table | quote }} ALTER COLUMN {{ name | quote }} TYPE {{ type }} USING NULL
{%- endmacro %}

{% macro open_cursor(select) -%}
DECLARE nbsql_cursor NO SCROLL CURSOR FOR
{{ select }}
{%- endmacro %}

{% macro fetch_from_cursor() %}FETCH 10000 FROM nbsql_cursor{% endmacro %}

{% macro close_cursor() %}CLOSE nbsql_cursor{% endmacro %}

{# ---- The catalog ---- #}

{% macro _oid(table) %}CAST({{ table | quote | literal }} AS regclass){% endmacro %}

{% macro type_names(types) -%}
SELECT asked.type, asked.modifier, format_type(asked.type, asked.modifier), typtype = 'e'
FROM {{ sql.rows(["type", "modifier"], types) }} AS asked
JOIN pg_type ON pg_type.oid = asked.type
{%- endmacro %}

{% macro find(table) -%}
SELECT
    NULL, nspname, relname,
    CASE relkind WHEN 'v' THEN 'view' ELSE 'table' END,
    relpersistence = 't',
    CASE relkind WHEN 'v' THEN pg_get_viewdef(c.oid) ELSE obj_description(c.oid, 'pg_class') END
FROM pg_class AS c
JOIN pg_namespace AS n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'f', 'm', 'v')
    AND lower(CAST(relname AS TEXT)) = lower({{ table.name | literal }} COLLATE "C")
{% if table.schema %}
    AND nspname = COALESCE((SELECT nspname FROM pg_namespace WHERE nspname = {{ table.schema | literal }}), lower({{ table.schema | literal }}))
{% else %}
    AND pg_table_is_visible(c.oid)
{% endif %}
{%- endmacro %}

{% macro find_schema(table) %}SELECT 1 FROM pg_namespace WHERE nspname = {{ table.schema | literal }}{% endmacro %}

{% macro primary_key(table) -%}
SELECT attname
FROM pg_index
JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
WHERE indisprimary AND indrelid = {{ _oid(table) }}
{%- endmacro %}

{% macro stored_columns(table) -%}
SELECT attname, col_description(attrelid, attnum), attgenerated <> ''
FROM pg_attribute
WHERE attrelid = {{ _oid(table) }} AND attnum > 0 AND NOT attisdropped
ORDER BY attnum
{%- endmacro %}

{% macro tables_tied_to(table) -%}
SELECT relname FROM pg_class
WHERE oid IN (SELECT conrelid FROM pg_constraint WHERE confrelid = {{ _oid(table) }} AND conrelid <> confrelid)
    OR oid IN (SELECT inhrelid FROM pg_inherits WHERE inhparent = {{ _oid(table) }})
{%- endmacro %}

{# Whether its rows can be updated by their addresses, and how many tables hold them. They must be
   stored in the usual way, and no trigger, rule or policy may skip one. #}
{% macro storage(table) -%}
SELECT
    bool_and(relkind = 'p' OR amname IS NOT DISTINCT FROM 'heap' AND NOT relhassubclass)
        AND SUM(pg_relation_size(c.oid)) > 0
        AND NOT bool_or(relhasrules OR relrowsecurity OR c.oid IN (SELECT tgrelid FROM pg_trigger WHERE tgtype & 16 > 0 AND NOT tgisinternal))
        AND has_table_privilege({{ _oid(table) }}, 'SELECT') AND has_database_privilege(current_database(), 'TEMP'),
    COUNT(*)
FROM pg_class AS c
LEFT JOIN pg_am ON pg_am.oid = relam
WHERE c.oid IN (SELECT {{ _oid(table) }} UNION SELECT relid FROM pg_partition_tree({{ _oid(table) }}))
{%- endmacro %}

{# Whether a publication would refuse to delete its rows. #}
{% macro lacks_replica_identity(table) -%}
SELECT relreplident = 'd' AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary) AND EXISTS (
    SELECT FROM pg_publication_tables JOIN pg_publication USING (pubname)
    WHERE pubdelete AND schemaname = {{ table.schema | literal }} AND tablename = relname
)
FROM pg_class AS c WHERE oid = {{ _oid(table) }}
{%- endmacro %}

{% macro identify_by_all_columns(table) %}ALTER TABLE {{ table | quote }} REPLICA IDENTITY FULL{% endmacro %}

{% macro lacks_index(table, start) -%}
SELECT pg_has_role(relowner, 'USAGE') AND NOT EXISTS (
    SELECT FROM pg_index JOIN pg_class AS i ON i.oid = indexrelid WHERE indrelid = c.oid AND starts_with(i.relname, {{ start | literal }})
)
FROM pg_class AS c WHERE oid = {{ _oid(table) }}
{%- endmacro %}

{% macro has_unicode_words() -%}
SELECT current_setting('server_encoding') = 'UTF8' AND EXISTS (SELECT FROM pg_collation WHERE collname = 'und-x-icu')
{%- endmacro %}

{% macro session() -%}
SELECT
    has_database_privilege(current_database(), 'TEMP') AS may_use_temporary,
    current_setting('transaction_read_only') = 'on' AS is_read_only,
    pg_backend_pid() AS process
{%- endmacro %}

{# ---- Rows as JSON, where no table can hold them ---- #}

{% macro as_json(select) -%}
(SELECT COALESCE(CAST(json_agg(nbsql_row) AS TEXT), '[]') FROM (
{{ select }}
) AS nbsql_row)
{%- endmacro %}

{# The planner takes any JSON for 100 rows, and would join them one by one. #}
{% macro hold(name, json) -%}
SELECT set_config('nbsql.{{ name }}', {{ json }}, true) IS NULL, set_config('enable_nestloop', 'off', true)
{%- endmacro %}

{% macro held(name) %}current_setting('nbsql.{{ name }}'){% endmacro %}

{# With `numbered`, the keys are c0, c1 and so on, since a long name would be cut. #}
{% macro from_json(json, columns, numbered=false) -%}
(SELECT {% for column in columns %}{{ "c" ~ loop.index0 ~ " AS " if numbered }}{{ column.name | quote }}{{ ", " if not loop.last }}{% endfor %}

FROM json_to_recordset(CAST({{ json }} AS json)) AS held (
{% for column in columns %}
    {{ "c" ~ loop.index0 if numbered else column.name | quote }} {{ column.type }}{{ ' COLLATE "C"' if column.type | lower == "text" }}{{ "," if not loop.last }}
{% endfor %}
))
{%- endmacro %}

{# DROP statements for the scratch tables of dead sessions, and for helper views that nothing reads. #}
{% macro leftovers() -%}
SELECT format('DROP %s %s', CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END, CAST(c.oid AS regclass))
FROM pg_class AS c
WHERE pg_has_role(relowner, 'USAGE') AND has_schema_privilege(relnamespace, 'USAGE') AND CASE
    WHEN relkind = 'r' AND relpersistence = 'u' AND relname ~ '^nbsql_scratch_[0-9a-f]+_[0-9]+$'
    THEN NOT EXISTS (SELECT FROM pg_stat_activity WHERE CAST(pid AS TEXT) = split_part(relname, '_', 4))
    WHEN relkind = 'v' AND relname ~ '^nbsql_rows_[0-9a-f]{16}$'
    THEN NOT EXISTS (
        SELECT FROM pg_depend JOIN pg_rewrite AS rule ON rule.oid = objid
        WHERE refobjid = c.oid AND ev_class <> c.oid
    )
END
{%- endmacro %}

{# ---- Default privileges ---- #}

{% macro _role(oid) %}CASE {{ oid }} WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST({{ oid }} AS regrole) AS TEXT) END{% endmacro %}

{# What others get on a table that `owner` makes in the schema of the table c. #}
{% macro _defaults(owner) -%}
SELECT given.* FROM pg_default_acl, aclexplode(defaclacl) AS given
    WHERE defaclobjtype = 'r' AND defaclrole = {{ owner }} AND defaclnamespace IN (0, c.relnamespace) AND grantee <> defaclrole
{%- endmacro %}

{% set _is_closed = "COALESCE(obj_description(c.oid, 'pg_class'), '') LIKE '%nbsql (%closed=yes%'" %}

{# The locks tell what was read, also inside functions. A table that nbsql has closed counts too. #}
{% macro has_read_hidden_rows() -%}
SELECT EXISTS (
    SELECT FROM pg_locks JOIN pg_class AS c ON c.oid = relation
    WHERE pid = pg_backend_pid() AND (relrowsecurity OR {{ _is_closed }})
)
{%- endmacro %}

{# The roles that row-level security binds and default privileges let in, each with its REVOKE. #}
{% macro default_grants(tables) -%}
SELECT DISTINCT {{ _role("grantee") }}, format('REVOKE ALL ON %s FROM %s CASCADE', CAST(c.oid AS regclass), {{ _role("grantee") }})
FROM pg_class AS c, LATERAL (
    {{ _defaults("c.relowner") }}
) AS defaults
WHERE c.oid IN ({% for table in tables %}to_regclass({{ table | quote | literal }}){{ ", " if not loop.last }}{% endfor %})
    AND grantee IN (SELECT held.grantee FROM aclexplode(relacl) AS held)
    AND NOT EXISTS (SELECT FROM pg_roles WHERE oid = grantee AND (rolsuper OR rolbypassrls))
{%- endmacro %}

{# Statements that keep a new table or view of this name from regaining what this one has lost. #}
{% macro revoked_defaults(table) -%}
SELECT format('REVOKE %s ON %s FROM %s', privilege_type, {{ table | quote | literal }}, {{ _role("grantee") }})
FROM pg_class AS c, LATERAL (
    {{ _defaults("(SELECT oid FROM pg_roles WHERE rolname = current_user)") }}
) AS defaults
WHERE c.oid = {{ _oid(table) }} AND (relrowsecurity OR (grantee, privilege_type, is_grantable) NOT IN (
    SELECT held.grantee, held.privilege_type, held.is_grantable FROM aclexplode(relacl) AS held
))
{%- endmacro %}

{# ---- Views ---- #}

{# Replacing a view clears the options that the statement leaves out. #}
{% macro create_view(view, select, options=none) -%}
CREATE OR REPLACE VIEW {{ view | quote }}{{ " WITH (" ~ options | join(", ") ~ ")" if options }} AS
{{ select }}
{%- endmacro %}

{% macro drop_views(views) %}DROP VIEW {{ views | map("quote") | join(", ") }}{% endmacro %}

{% macro view_options(view) %}SELECT reloptions FROM pg_class WHERE oid = {{ _oid(view) }}{% endmacro %}

{% macro has_dependents(view) -%}
SELECT EXISTS (
    SELECT FROM pg_depend
    LEFT JOIN pg_rewrite AS rule ON rule.oid = objid AND classid = CAST('pg_rewrite' AS regclass)
    WHERE refobjid = {{ _oid(view) }} AND deptype = 'n' AND ev_class IS DISTINCT FROM refobjid
)
{%- endmacro %}

{% macro reordered(select, columns, zeros) -%}
SELECT
{% for column in columns %}
    {{ sql.as_double(0) ~ " AS " if column in zeros }}{{ column.name | quote }}{{ "," if not loop.last }}
{% endfor %}
FROM (
{{ select }}
) AS nbsql_reordered
{%- endmacro %}

{# The statements that give a view with these columns the grants and comment that it has now. #}
{% macro grants(view, names) -%}
SELECT format(
    'GRANT %s%s ON %s TO %s%s', privilege_type, columns, {{ view | quote | literal }},
    {{ _role("grantee") }},
    CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END
)
FROM (
    SELECT relacl AS rights, '' AS columns FROM pg_class WHERE oid = {{ _oid(view) }}
    UNION ALL
    SELECT attacl, format(' (%I)', attname) FROM pg_attribute
    WHERE attrelid = {{ _oid(view) }} AND attname IN ({{ names | map("literal") | join(", ") }})
) AS granted, aclexplode(rights)
UNION ALL
SELECT format('COMMENT ON VIEW %s IS %L', {{ view | quote | literal }}, obj_description({{ _oid(view) }}, 'pg_class'))
{%- endmacro %}

{% macro reads_as_reader(view) -%}
SELECT EXISTS (
    SELECT FROM pg_class, pg_options_to_table(reloptions)
    WHERE oid = {{ _oid(view) }} AND CASE option_name WHEN 'security_invoker' THEN CAST(option_value AS BOOLEAN) END
)
{%- endmacro %}

{% macro any_row_security(tables) -%}
SELECT bool_or(relrowsecurity), bool_or({{ _is_closed }}) FROM pg_class AS c
WHERE oid IN ({% for table in tables %}{{ _oid(table) }}{{ ", " if not loop.last }}{% endfor %})
{%- endmacro %}

{# Fails for a reader on whom row security was imposed after the view was made. #}
{% macro no_row_security(tables) -%}
CASE WHEN {% for table in tables %}row_security_active({{ _oid(table) }}){{ " OR " if not loop.last }}{% endfor %}
 THEN {{ sql.fail("nbsql: the source now has row-level security, so retrain the model or make this view again", "LEFT(current_user, 0)") }} END IS NULL
{%- endmacro %}

{% macro create_invoker_view(view, columns, source) -%}
CREATE VIEW {{ view | quote }} WITH (security_invoker = true) AS
SELECT {{ columns | map("quote") | join(", ") }} FROM {{ source }} AS r
{%- endmacro %}
