"""Profiles: a few conditions whose rows have an unusual goal, confirmed on rows set aside."""

from textop.analytics.profiles.finding import Settings, find_profiles, profiles, related_rows

__all__ = ["Settings", "find_profiles", "profiles", "related_rows"]
