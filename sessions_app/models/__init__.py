from sessions_app.models.accounts import ApiToken, Invitation, SignInLink
from sessions_app.models.additions import AttachedLog, Correction, Note, Tag
from sessions_app.models.digests import Digest, NotableMoment
from sessions_app.models.findings import (
    CompactionRow,
    FindingRow,
    Generation,
    IncidentRow,
    InterventionRow,
    MomentRow,
    ServerEventRow,
    StreakRow,
    StretchRow,
    TargetRow,
    TranscriptPage,
    TurnRow,
)
from sessions_app.models.sessions import Original, Session, Upload
from sessions_app.models.shares import Share
from sessions_app.models.syncing import SyncedPath

__all__ = [
    "ApiToken",
    "AttachedLog",
    "CompactionRow",
    "Correction",
    "Digest",
    "FindingRow",
    "Generation",
    "IncidentRow",
    "InterventionRow",
    "Invitation",
    "MomentRow",
    "NotableMoment",
    "Note",
    "Original",
    "ServerEventRow",
    "Session",
    "Share",
    "SignInLink",
    "StreakRow",
    "StretchRow",
    "SyncedPath",
    "Tag",
    "TargetRow",
    "TranscriptPage",
    "TurnRow",
    "Upload",
]
