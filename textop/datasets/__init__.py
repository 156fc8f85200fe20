"""Rows with a goal: what to predict, which rows are related, and which fields tell most."""
