"""Running a campaign's tasks, in local processes or on Celery workers."""
