import jinja2

from nbsql import resources


class DuckDB:
    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def literal(self, value: object) -> str:
        if isinstance(value, str):
            return "'" + value.replace("'", "''") + "'"
        return "NULL" if value is None else str(value)

    def render(self, template: str, /, **variables: object) -> str:
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(resources.SQL),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters.update(quote=self.quote, literal=self.literal)
        return environment.get_template(f"{template}.sql").render(variables)


DUCKDB = DuckDB()
