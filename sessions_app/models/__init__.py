from sessions_app.models.accounts import ApiToken, Invitation, SignInLink
from sessions_app.models.additions import AttachedLog, Correction, Note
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

__all__ = [
    "ApiToken",
    "AttachedLog",
    "CompactionRow",
    "Correction",
    "FindingRow",
    "Generation",
    "IncidentRow",
    "InterventionRow",
    "Invitation",
    "MomentRow",
    "Note",
    "Original",
    "ServerEventRow",
    "Session",
    "Share",
    "SignInLink",
    "StreakRow",
    "StretchRow",
    "TargetRow",
    "TranscriptPage",
    "TurnRow",
    "Upload",
]
