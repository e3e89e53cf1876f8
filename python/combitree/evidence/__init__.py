"""Reports that say how sure a finding is."""
