"""Each module has `run(tables) -> Iterator[Row]`."""
