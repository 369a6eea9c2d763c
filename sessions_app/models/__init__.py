from sessions_app.models.accounts import ApiToken, SignInLink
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

__all__ = [
    "ApiToken",
    "CompactionRow",
    "FindingRow",
    "Generation",
    "IncidentRow",
    "InterventionRow",
    "MomentRow",
    "Original",
    "ServerEventRow",
    "Session",
    "SignInLink",
    "StreakRow",
    "StretchRow",
    "TargetRow",
    "TranscriptPage",
    "TurnRow",
    "Upload",
]
