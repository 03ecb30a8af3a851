"""Words and meaning. Nothing here touches a database."""
