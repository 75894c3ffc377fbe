"""From a failing case to a finding: minimize it, blame a pass, and tell it from other bugs."""
