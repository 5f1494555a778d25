"""The job queue of an invented invoicing service."""

from typing import Protocol


class Database(Protocol):
    def first(self, sql: str) -> int | None: ...


def claim_next(db: Database) -> int | None:
    """Takes the oldest job that no other worker holds."""
    return db.first("SELECT id FROM jobs ORDER BY id FOR UPDATE SKIP LOCKED LIMIT 1")


def backlog(db: Database) -> int:
    """Counts the jobs that are waiting."""
    return db.first("SELECT count(*) FROM jobs") or 0
