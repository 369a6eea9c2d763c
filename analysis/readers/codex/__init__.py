"""Codex CLI and the Codex desktop app."""
