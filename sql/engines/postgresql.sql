{# Where PostgreSQL differs from default.sql. #}

{% set double = "DOUBLE PRECISION" %}
{% set single = "REAL" %}

{% macro exact(x) %}CAST({{ x }} AS TEXT) COLLATE "C"{% endmacro %}

{# A NUMERIC can lie outside the range of a double, and casting it would then fail. #}
{% macro readable(x, column) -%}
{% if column.type == "numeric" -%}
CASE WHEN ABS({{ x }}) < 1e-300 THEN 0 WHEN ABS({{ x }}) > 1e300 AND ABS({{ x }}) < 'Infinity' THEN SIGN({{ x }}) * 1e300 ELSE {{ x }} END
{%- elif column.type == "bytea" %}({{ "\\x" | literal }} || encode({{ x }}, 'hex'))
{%- else %}{{ x }}{% endif %}
{%- endmacro %}

{# JSON has ISO dates under every DateStyle. #}
{% macro steady_time(x) %}replace(to_json({{ x }}) #>> '{}', 'T', ' '){% endmacro %}

{% macro utc_text(x) %}({{ sql.steady_time(x ~ " AT TIME ZONE 'UTC'") }} || CASE WHEN isfinite({{ x }}) THEN '+00' ELSE '' END){% endmacro %}

{% macro time_habits() %}SHOW DateStyle{% endmacro %}

{# Whether 01/02 began with the day is taken from the session that makes the query. #}
{% macro respelled_time(x, habits, instant) -%}
{% set iso = "regexp_replace(regexp_replace(" ~ x ~ ", '^([0-9]{2})[.]([0-9]{2})[.]([0-9]{4})', " ~ "\\3-\\2-\\1" | literal
    ~ "), '^([0-9]{2})[-/]([0-9]{2})[-/]([0-9]{4})', " ~ ("\\3-\\2-\\1" if "DMY" in habits else "\\3-\\1-\\2") | literal ~ ")" %}
CASE WHEN {{ x }} ~ ' [0-9]{2}:[0-9:.]+( [0-9]{4})? ?([-+][0-9:]+|[A-Z]{3,5})$' THEN {{ sql.utc_text("CAST(" ~ iso ~ " AS timestamptz)") }}
{#- #} WHEN {{ x }} ~ '^([0-9]{2}[-/.][0-9]{2}[-/.][0-9]{4}|[A-Z][a-z]{2} .*:)' THEN {{ sql.date_level(sql.steady_time("CAST(" ~ iso ~ " AS timestamp)")) }} ELSE {{ x }} END
{%- endmacro %}

{# A column under a view cannot change its type. That of an export is not known. #}
{% macro retyped(columns, source) %}
{% for each in columns %}
{% if not each.column.type %}
    WHEN pg_typeof(r.{{ each.column.name | quote }}) = ANY (CAST('{int2,int4,int8,numeric,float4,float8}' AS regtype[])) THEN {{ sql.fail(each.message, "LEFT(current_user, 0)") }}
{% endif %}
{% for name, value in each.settings.items() %}
    WHEN current_setting('{{ name }}') <> {{ value | literal }} THEN {{ sql.fail("nbsql: this view needs the setting " ~ name ~ " = " ~ value, "LEFT(current_user, 0)") }}
{% endfor %}
{% endfor %}
{% endmacro %}

{# A float's text is rounded where extra_float_digits is below 1, and to_char() is not. This is
   the exponent form with the fewest digits that read back as x. #}
{% macro _scientific(x, type, fewest, most) -%}
CASE
{%- for count in range(fewest, most) %}
{% set text = "to_char(" ~ x ~ ", '9." ~ "9" * (count - 1) ~ "EEEE')" %}
 WHEN {{ "ABS(" ~ x ~ ") < 1.79769313486231e308 AND " if type != "REAL" }}CAST({{ text }} AS {{ type }}) = {{ x }} THEN {{ text }}
{%- endfor %} ELSE to_char({{ x }}, '9.{{ "9" * (most - 1) }}EEEE') END
{%- endmacro %}

{% set _is_exact = "CAST(current_setting('extra_float_digits') AS INTEGER) > 0" %}

{% macro single_digits(x) %}{{ _scientific(x, "REAL", 6, 9) }}{% endmacro %}

{# What the session would write if it wrote floats in full. #}
{% macro _in_full(x, plain_below) -%}
{% set double = sql.as_double(x) %}
{% set text = "CASE WHEN pg_typeof(" ~ x ~ ") = CAST('real' AS regtype) THEN " ~ sql.single_digits(x) ~ " ELSE " ~ _scientific(double, sql.double, 15, 17) ~ " END" %}
CASE WHEN {{ x }} = 0 OR (ABS({{ x }}) >= 1e-4 OR ABS({{ x }}) = CAST(1e-4 AS REAL)) AND ABS({{ x }}) < CASE WHEN {{ x }} = ROUND({{ x }}) THEN {{ plain_below }} ELSE 1e15 END
{#- #} THEN CAST(trim_scale(CAST({{ text }} AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM({{ text }}), '[.]?0*e', 'e') END
{%- endmacro %}

{% macro _is_numeric(x) %}pg_typeof({{ x }}) = CAST('numeric' AS regtype){% endmacro %}

{% macro digits(x) -%}
{{ sql.exact("CASE WHEN " ~ _is_exact ~ " OR " ~ _is_numeric(x) ~ " THEN CAST(" ~ x ~ " AS TEXT) ELSE " ~ _in_full(x, "1e15") ~ " END") }}
{%- endmacro %}

{% macro number_level(x) -%}
CASE WHEN {{ _is_exact }} OR {{ _is_numeric(x) }} AND ABS({{ x }}) < 1e37 AND {{ x }} = ROUND({{ x }}) THEN {{ sql.usual_number_level(x) }}
{#- #} WHEN {{ sql.is_finite(x) }} THEN {{ sql.exact(_in_full(x, "1e37")) }} END
{%- endmacro %}

{# A float's cast to NUMERIC keeps only 6 or 15 digits. #}
{% macro whole(x) %}CAST(CAST({{ x }} AS TEXT) AS NUMERIC(38, 0)){% endmacro %}

{% macro parse_number(x) -%}
CASE WHEN {{ x }} ~ '^[-+]?([0-9]{1,40}[.]?[0-9]{0,40}|[.][0-9]{1,40})([eE][-+]?[0-9]{1,2})?$' THEN {{ sql.as_double(x) }} END
{%- endmacro %}

{% macro same_level(stored, x) %}LEFT({{ stored }}, 200) = LEFT({{ x }}, 200) AND {{ stored }} = {{ x }}{% endmacro %}

{% macro fail(message, unknown) %}CAST(CONCAT({{ message | literal }}, {{ unknown }}) AS INTEGER){% endmacro %}

{# Unlike IS NOT DISTINCT FROM, this can be hashed. #}
{% macro fingerprint(values) %}{{ sql.exact("ROW(" ~ values | join(", ") ~ ")") }}{% endmacro %}

{% macro row_hash(values) %}(hashtextextended({{ sql.fingerprint(values) }}, 0) & 9223372036854775807){% endmacro %}

{% set code_point = "\\U{:08x}" %}
{% set whole_match = "\\&" %}

{# [:alnum:] leaves out fractions, superscripts and other numerals that are no decimal digits. #}
{% set not_a_word = "[^[:alnum:]_" ~
    "\\u00b2-\\u00b3\\u00b9\\u00bc-\\u00be\\u09f4-\\u09f9\\u0b72-\\u0b77\\u0bf0-\\u0bf2\\u0c78-\\u0c7e" ~
    "\\u0d58-\\u0d5e\\u0d70-\\u0d78\\u0f2a-\\u0f33\\u1369-\\u137c\\u16ee-\\u16f0\\u17f0-\\u17f9\\u19da" ~
    "\\u2070\\u2074-\\u2079\\u2080-\\u2089\\u2150-\\u2182\\u2185-\\u2189\\u2460-\\u249b\\u24ea-\\u24ff" ~
    "\\u2776-\\u2793\\u2cfd\\u3007\\u3021-\\u3029\\u3038-\\u303a\\u3192-\\u3195\\u3220-\\u3229" ~
    "\\u3248-\\u324f\\u3251-\\u325f\\u3280-\\u3289\\u32b1-\\u32bf\\ua6e6-\\ua6ef\\ua830-\\ua835" ~ "]+" %}

{% macro has_match(x, pattern) %}{{ x }} ~ {{ pattern | literal }}{% endmacro %}

{# ICU knows every script, whatever the server's locale. ASCII is much faster without it. #}
{% macro split_words(x) -%}
CASE WHEN octet_length(convert_to({{ x }}, 'UTF8')) = length({{ x }})
    THEN regexp_split_to_array(lower({{ x }} COLLATE "C"), '[^a-z0-9_]+')
    ELSE regexp_split_to_array(lower(({{ sql.in_pairs(x) }}) COLLATE "und-x-icu"), {{ sql.not_a_word | literal }}) COLLATE "C"
END
{%- endmacro %}

{% macro array_distinct(x) %}ARRAY(SELECT DISTINCT unnest({{ x }})){% endmacro %}

{# The planner does not conclude this from GROUP BY. Expecting each join to multiply the rows,
   it would spend seconds compiling a view's query even for a small table. #}
{% macro unique_by(names) %}
        SELECT DISTINCT ON ({{ names | join(", ") }}) * FROM (
{{ caller() }}        ) AS levels
{% endmacro %}

{# Parallel workers would compute a cross join's aggregate anew for every row. #}
{% macro join_one(relation, alias, x) -%}
LEFT JOIN {{ relation }} AS {{ alias }} ON {{ alias }}.zero = 0 * num_nulls({{ x }})
{%- endmacro %}

{% set not_materialized = "NOT MATERIALIZED " %}

{# Compiling a wide query takes longer than running it. #}
{% macro begin(level, autocommit) -%}
{{ "BEGIN" if autocommit else "SET TRANSACTION" }} ISOLATION LEVEL {{ level }}; SET LOCAL jit = off; SET LOCAL extra_float_digits = 3
{%- endmacro %}

{% macro commit_and_chain() %}COMMIT AND CHAIN{% endmacro %}

{% macro set_float_digits(digits) %}SET LOCAL extra_float_digits = {{ digits }}{% endmacro %}

{% macro lock(key) %}SELECT pg_advisory_xact_lock({{ key }}){% endmacro %}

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
SELECT attname, col_description(attrelid, attnum), attgenerated <> '' OR attidentity <> '' OR pg_get_serial_sequence({{ table | quote | literal }}, attname) IS NOT NULL
FROM pg_attribute
WHERE attrelid = {{ _oid(table) }} AND attnum > 0 AND NOT attisdropped
ORDER BY attnum
{%- endmacro %}

{% macro tables_tied_to(table) -%}
SELECT relname FROM pg_class
WHERE oid IN (SELECT conrelid FROM pg_constraint WHERE confrelid = {{ _oid(table) }})
    OR oid IN (SELECT inhrelid FROM pg_inherits WHERE inhparent = {{ _oid(table) }})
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

{# The locks tell what was read, also inside functions. A table that nbsql has closed counts too. #}
{% macro has_read_hidden_rows() -%}
SELECT EXISTS (
    SELECT FROM pg_locks JOIN pg_class AS c ON c.oid = relation
    WHERE pid = pg_backend_pid() AND (relrowsecurity OR obj_description(c.oid, 'pg_class') LIKE '%nbsql (%closed=yes%')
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
SELECT bool_or(relrowsecurity) FROM pg_class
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
