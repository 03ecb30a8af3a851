from compliance.reviews import concluding

__all__ = ["concluding"]  # importing it registers its job
