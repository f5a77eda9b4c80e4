"""The only package that imports PySpark: the session, broadcasts, UDFs and distributed jobs."""
