"""Filling in what the schema left open, such as a missing text block."""

from __future__ import annotations

from textop.schema import Schema
from textop.training.dataset import Dataset
from textop.training.fitting import Recipe


def settle(recipe: Recipe, data: Dataset) -> Schema:
    context = recipe.context(data)
    return Schema(recipe.registry.op_type(f).for_training(f, context)[0] for f in recipe.fields)
