"""The servers of a process, their group commit, and each one's verbs."""
