from django.db import migrations


class Migration(migrations.Migration):
    """On PostgreSQL, Django gives a text key a second index for LIKE, which every write would pay for."""

    dependencies = [("memory", "0001_initial")]
    operations = [
        migrations.RunSQL("DROP INDEX IF EXISTS memory_memory_id_f80b7899_like", migrations.RunSQL.noop)
    ]
