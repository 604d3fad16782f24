"""Puts Firesteel in the place of Spark in the processes that pytest starts, such as those of pytest-xdist."""

from firesteel import client

client.install()
