def pytest_collection_modifyitems(items):
    """Quick files go last, so that parallel runners end together."""
    items.sort(key=lambda item: item.nodeid.startswith("tests/analysis/"))
