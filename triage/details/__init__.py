"""What an engineer wants to see of one reproducer. Workers gather it, so that reading needs no compiler."""
