"""The processes that run UDFs in CPython. src/workers starts them and talks to them."""
