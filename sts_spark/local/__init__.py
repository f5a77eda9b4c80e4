"""Running a job in this process: the case of one partition, on threads, with no JVM."""
