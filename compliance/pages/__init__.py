"""The officer's pages. Each module registers its own with `guards.page`."""
