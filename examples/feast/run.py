"""Train on generated work orders, apply the repository, and fetch features offline and online."""

from pathlib import Path

import pandas as pd
from feast import FeatureStore

import textop
from textop.demo import GOAL, SCHEMA, work_orders

HERE = Path(__file__).parent
DATA = HERE / "data"
FEATURES = ["order_features:notes__counts__leak", "order_risk:probability_true"]


def main() -> None:
    DATA.mkdir(exist_ok=True)
    table = work_orders(300)
    table["time"] = pd.date_range("2025-01-01", periods=len(table), freq="h", tz="UTC")
    table.to_parquet(DATA / "orders.parquet")
    textop.fit(table, SCHEMA[:-1]).save(DATA / "features.onnx")
    textop.train(table, GOAL, SCHEMA, learner="linear").save(DATA / "model.onnx")

    # The definitions read the two files. `feast apply` in this folder does the same as this.
    from definitions import order, order_features, order_risk, orders

    store = FeatureStore(str(HERE))
    store.apply([order, orders, order_features, order_risk])

    wanted = table[["order", "time"]][5:10].rename(columns={"time": "event_timestamp"})
    offline = store.get_historical_features(wanted, FEATURES).to_df()
    print("Offline:", offline.filter(regex="order|leak|probability"), sep="\n")

    store.materialize(table["time"].min(), table["time"].max() + pd.Timedelta(hours=1))
    keys = wanted[["order"]].to_dict("records")
    print("Online:", store.get_online_features(FEATURES, keys).to_df(), sep="\n")


if __name__ == "__main__":
    main()
