"""The index: one entry of tokens for each page, in SQLite's FTS5 or as a PostgreSQL tsvector."""

from collections.abc import Collection, Iterable

from django.db import connection
from django.db.models.expressions import RawSQL

from analysis.model import Step
from sessions_app.models import TranscriptPage
from sessions_app.search.fields import fields_of
from sessions_app.search.query import Token
from sessions_app.search.tokens import LONGEST, tokens_of

_MOST_BYTES = 1_000_000  # of one entry: a tsvector holds no more
_EVERYTHING = "z" * (LONGEST + 1)  # stands for the tokens of a page that has too many; no text gives it
_MERGE_PAGES = 500  # of the FTS5 table, in one transaction


def entry_for(steps: Iterable[Step]) -> str:
    tokens = tokens_of("\n".join([field[2] for field in fields_of(step)]) for step in steps)
    entry = " ".join(tokens)
    return entry if len(entry.encode()) <= _MOST_BYTES else _EVERYTHING


def add(page_id: int, entry: str) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("INSERT INTO search_index (rowid, tokens) VALUES (%s, %s)", [page_id, entry])
        else:
            vector = "array_to_tsvector(string_to_array(%s, ' '))"
            cursor.execute(f"INSERT INTO search_index (page_id, tokens) VALUES (%s, {vector})", [page_id, entry])


def remove(page: TranscriptPage) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # The table keeps no list of a page's tokens, and before SQLite 3.43 it must be told them again.
            delete = "INSERT INTO search_index (search_index, rowid, tokens) VALUES ('delete', %s, %s)"
            cursor.execute(delete, [page.pk, entry_for(page.steps())])
        else:
            cursor.execute("DELETE FROM search_index WHERE page_id = %s", [page.pk])


def purge() -> None:
    """FTS5 only notes a removal, words and all. Merging its segments into one makes it forget them."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        pages = -_MERGE_PAGES  # a negative number begins a merge of everything, and a positive one carries it on
        while True:
            before = connection.connection.total_changes
            cursor.execute("INSERT INTO search_index (search_index, rank) VALUES ('merge', %s)", [pages])
            if connection.connection.total_changes - before < 2:
                return
            pages = _MERGE_PAGES


def nominated(tokens: Collection[Token]) -> RawSQL:
    """The ids of the pages that may hold all the tokens, as a subquery. No token holds a quote or an operator."""
    if connection.vendor == "sqlite":
        wanted = " AND ".join(f'"{token.text}"' + "*" * token.is_prefix for token in tokens)
        return RawSQL("SELECT rowid FROM search_index WHERE search_index MATCH %s", [f"({wanted}) OR {_EVERYTHING}"])
    wanted = " & ".join(f"'{token.text}'" + ":*" * token.is_prefix for token in tokens)
    return RawSQL("SELECT page_id FROM search_index WHERE tokens @@ %s::tsquery", [f"({wanted}) | {_EVERYTHING}"])
