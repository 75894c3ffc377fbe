"""Campaigns, findings and verdicts as text, JSON and files."""
