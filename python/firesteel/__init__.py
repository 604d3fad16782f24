"""Unedited PySpark programs, with Python UDFs compiled to native code."""
