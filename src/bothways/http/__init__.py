"""What every route shares: origins, CSRF, limits, and who is asking."""
