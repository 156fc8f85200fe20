"""The feature repository: stored work orders, and two views that textop computes from them."""

from pathlib import Path

from feast import Entity, FeatureView, Field, FileSource, ValueType
from feast.types import Float64, String

from textop_feast import feature_view

DATA = Path(__file__).parent / "data"

order = Entity(name="order", value_type=ValueType.STRING)

orders = FeatureView(
    name="orders",
    entities=[order],
    schema=[
        Field(name="machine", dtype=String),
        Field(name="hours", dtype=Float64),
        Field(name="notes", dtype=String),
    ],
    source=FileSource(name="logged", path=str(DATA / "orders.parquet"), timestamp_field="time"),
)

order_features = feature_view(DATA / "features.onnx", orders, name="order_features")
order_risk = feature_view(DATA / "model.onnx", orders, name="order_risk")
