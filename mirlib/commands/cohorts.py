"""`mirlib cohorts`."""


def cohorts() -> None:
    """List the cohorts that can be given by name, and what each has still to download."""
    from mirlib.reading.named import catalogue

    table = catalogue().reset_index()
    for name, download, about in [table.columns, *table.to_numpy()]:
        print(f"{name:<16} {download:<9} {about}")
