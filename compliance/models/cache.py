from django.db import models


class CacheRow(models.Model):
    """The table of Django's database cache, through which all processes share the sign-in rate limits.

    It is a model so that `migrate` makes it, with the columns that `createcachetable` would.
    """

    cache_key = models.CharField(primary_key=True, max_length=255)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)
