"""Telling downstream systems of an erasure."""

from ipaddress import ip_network

from mnemosyne.settings.base import env

# Networks of your own that a webhook may reach although they are not public, such as 10.20.0.0/16.
WEBHOOK_NETWORKS = [ip_network(each.strip()) for each in env.list("MNEMOSYNE_WEBHOOK_NETWORKS", default=[])]
