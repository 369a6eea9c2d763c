"""The search index is no model: each database has its own kind. See `sessions_app.search.index`."""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

INDEX = {
    "sqlite": [
        "CREATE VIRTUAL TABLE search_index USING fts5(tokens, content='', detail=none, columnsize=0, tokenize=ascii)",
        # Few, large segments, merged seldom: merging was half of the index's cost.
        "INSERT INTO search_index (search_index, rank) VALUES ('hashsize', 8388608)",
        "INSERT INTO search_index (search_index, rank) VALUES ('pgsz', 16000)",
        "INSERT INTO search_index (search_index, rank) VALUES ('automerge', 16)",
        "INSERT INTO search_index (search_index, rank) VALUES ('crisismerge', 64)",
    ],
    "postgresql": [
        "CREATE TABLE search_index (page_id bigint PRIMARY KEY, tokens tsvector NOT NULL)",
        "CREATE INDEX search_index_tokens ON search_index USING gin (tokens)",
    ],
}


def create_index(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in INDEX[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0001_initial")]
    operations = [migrations.RunPython(create_index)]
