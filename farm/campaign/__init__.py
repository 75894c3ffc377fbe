"""Planning a campaign, and handing out its batches and its triage."""
