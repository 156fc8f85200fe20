"""Prescriptions: for each row, the lever values that a model likes best."""

from textop.analytics.prescriptions.prescribing import prescribe, prescribe_batches

__all__ = ["prescribe", "prescribe_batches"]
