"""Gemini CLI: JSON Lines, or one JSON document in older versions."""
