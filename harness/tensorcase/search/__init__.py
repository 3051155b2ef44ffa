"""The search for a finding: generate programs, have them judged, shrink a failure and confirm it."""
