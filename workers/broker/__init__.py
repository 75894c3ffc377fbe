"""Many machines: Celery carries tasks to the workers, and a Redis stream carries the replies back.

Redis is disposable. Whatever it loses, the coordinator's ledger asks for again.
"""
